// Writes one join of two sets of rows. Equalities between the sides become its key, and a condition
// on one side is tested before the join if it cannot fail.
#pragma once

#include <span>
#include <vector>

#include "compiler/sema/exprs/names.h"
#include "compiler/sema/relational/steps.h"

namespace hfc::sema {

// A comparison of a value of the left rows with one of the right rows.
struct Comparison {
  TypedExpr* left = nullptr;
  TypedExpr* right = nullptr;
  std::string op = {};

  bool is_equality() const { return op == "==" || op == "same_as"; }
};

// Its op is empty if `condition` is nothing of the kind.
Comparison comparison_across(const Condition& condition, const Variables& left,
                             const Variables& right);

class JoinWriter {
 public:
  // Of the variables, the results keep those that are `needed`.
  JoinWriter(PipelineWriter& out, Names& names, std::span<const Condition> conditions,
             VariableSet needed)
      : out_(out),
        exprs_(out.exprs),
        names_(names),
        conditions_(conditions),
        needed_(std::move(needed)) {}

  Rows inner(const Rows& left, const Rows& right) { return pairs(left, right, needed_, false); }
  Rows semi(const Rows& left, const Rows& right);
  Rows anti(const Rows& left, const Rows& right);
  Rows outer(const Rows& left, const Rows& right, const std::vector<Padding>& padded, bool full);
  Rows asof(const Rows& left, const Rows& right, const std::vector<Padding>& padded);

 private:
  // The conditions, by where each is tested.
  struct Sorted {
    std::vector<TypedExpr*> left_tests, right_tests, later_tests;
    std::vector<TypedExpr*> left_key, right_key;
  };
  // For a test of whether left rows have a partner: the key to look up, and the keys that have one.
  struct Partners {
    TypedExpr* key;
    Stream keys;
  };

  Sorted sort_conditions(const Rows& left, const Rows& right);
  void add_key(const Comparison& equality, Sorted& sorted);
  Rows filtered(Rows rows, const std::vector<TypedExpr*>& tests);
  Rows keyed(const Rows& rows, TypedExpr* key, const VariableSet& wanted);
  // With `as_sets`, equal rows may merge.
  Rows pairs(const Rows& left, const Rows& right, VariableSet wanted, bool as_sets);
  Partners partners(const Rows& left, const Rows& right);
  Rows without_partner(const Rows& left, const Rows& right, const VariableSet& wanted);
  Variables padded_result(const Rows& left, const std::vector<Padding>& padded) const;
  Stream pad(const Rows& rows, const Variables& result, const std::vector<Padding>& padded);

  PipelineWriter& out_;
  ExprBuilder& exprs_;
  Names& names_;
  std::span<const Condition> conditions_;
  VariableSet needed_;
};

// A value whose order is the opposite of `value`'s.
TypedExpr* reversed(TypedExpr* value, Names& names, ExprBuilder& exprs);

}  // namespace hfc::sema
