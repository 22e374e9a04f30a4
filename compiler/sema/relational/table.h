// A table: an input, and the operator that remembers it.
#pragma once

#include <deque>

#include "compiler/sema/relational/sugar.h"

namespace hfc::sema {

// Its one feed is the input.
class Table final : public Sugar {
 public:
  // `file` is where the rows are, if the declaration has a path.
  Table(Declared<ast::Table> decl, const std::string& file, const SemaOptions& options,
        Checker& checker);

  const InputStream& input() const { return input_; }
  // Of the input's items. Where rows can be removed, they end with the field `_diff`.
  Ty input_item() const { return input_item_; }
  bool is_batch() const { return is_batch_; }
  bool is_volatile() const { return is_volatile_; }
  // For a program that has only tick 0, in which there is nothing to remember.
  void forget() { remembers_ = false; }

  void check() override {}
  Stream write(PipelineWriter& out) override;

 private:
  Ty row_type(const std::string& file, const SemaOptions& options);
  Ty inferred_type(const std::string& file, const SemaOptions& options);
  void apply(const ast::Attribute& attribute);
  Stream write_keyed(const Rows& rows, const Variables& fields, TypedExpr* copies,
                     PipelineWriter& out);

  Declared<ast::Table> decl_;
  ExprBuilder& exprs_;
  Names& names_;
  Module inferred_;  // The structs that the file's rows need.
  InputStream input_;
  Ty input_item_;
  bool is_batch_;
  bool is_volatile_ = false;
  bool remembers_ = true;
};

// The row's type with a last field `_diff`.
Ty with_diff(Ty row, Ty diff, Names& names, Solver& solver);

}  // namespace hfc::sema
