// Writes the operators that a table, view or query stands for. All types are decided by then,
// so the closures are made of expressions directly.
#pragma once

#include <set>
#include <span>
#include <vector>

#include "compiler/sema/exprs/expr_builder.h"

namespace hfc::sema {

using Variables = std::vector<Variable*>;
using VariableSet = std::set<const Variable*>;

struct Stream {
  Edge edge = {};
  Ty item = nullptr;
  uint64_t bulk = 0;  // About the bytes of the largest file that it comes from, if that is known.
};

// A stream, and the variables that each of its items gives a value.
struct Rows {
  Stream stream = {};
  Pat* pattern = nullptr;
  std::vector<TypedExpr*> lets = {};  // More of them, which the next closure computes first.

  Variables variables() const;
};

struct WrittenOperator {
  Op op;
  SourceRange range;
  std::vector<Stream> inputs;
  Ty output;
  std::vector<Routine*> arguments;
};

// Adds the variables that `typed` reads.
void add_reads(const TypedExpr& typed, VariableSet& reads);
// Those of `variables` that are in `wanted`.
Variables among(const Variables& variables, const VariableSet& wanted);

class PipelineWriter {
 public:
  // The operators get the numbers from `first` on.
  PipelineWriter(ExprBuilder& exprs, NodeId first) : exprs(exprs), first_(first) {}

  const std::vector<WrittenOperator>& operators() const { return operators_; }

  Stream add(Op op, std::vector<Stream> inputs, Ty output, std::vector<Routine*> arguments = {});
  // For an operator that gives the type that it takes.
  Stream add(Op op, Stream input) { return add(op, {input}, input.item); }
  Routine* closure(const Rows& rows, TypedExpr* body);
  Routine* constant(TypedExpr* value);

  // Each item, as one variable.
  Rows items(Stream stream);
  Stream map(const Rows& rows, TypedExpr* value);
  Rows filter(const Rows& rows, TypedExpr* test);
  // The same rows, as tuples of these variables alone.
  Rows project(const Rows& rows, const Variables& kept);
  // With no lets left to compute, so that it can be read twice.
  Rows settle(const Rows& rows);

  // A row for each value of `keys`. `formula` is of the variables in `row`, and binds `result`.
  Rows aggregate(const Rows& rows, const Variables& keys, const Variables& row, TypedExpr* formula,
                 Pat* result);
  // For each value of `keys`, a last variable: the `count` least of `value`, as a Vec in order.
  Rows least(const Rows& rows, const Variables& keys, TypedExpr* count, TypedExpr* value);

  // One part is given as it is.
  TypedExpr* tuple(std::vector<TypedExpr*> parts);
  Pat* tuple(std::vector<Pat*> parts);
  TypedExpr* tuple(std::initializer_list<TypedExpr*> parts) { return tuple(std::vector(parts)); }
  Pat* tuple(std::initializer_list<Pat*> parts) { return tuple(std::vector(parts)); }
  TypedExpr* value_of(const Variables& variables);
  TypedExpr* record(Ty type, const Variables& fields);
  Pat* pattern_of(const Variables& variables);
  Pat* anything(Ty type) { return exprs.make(PatternKind::Wildcard, type, at); }
  TypedExpr* local(Variable* variable) { return exprs.local(variable, at); }

  ExprBuilder& exprs;
  SourceRange at = {};  // What the next operators are written for.

 private:
  Rows aggregate_keyed(const Rows& rows, const Variables& keys, const Variables& row,
                       TypedExpr* formula, Pat* result);
  Pat* only(const Pat& pattern, const VariableSet& wanted);

  NodeId first_;
  std::vector<WrittenOperator> operators_;
};

}  // namespace hfc::sema
