// What a query does, as a list of steps. Each column is a variable, so that an expression
// is checked once, and can then stand in any closure that is given the variables it reads.
#pragma once

#include <string>
#include <vector>

#include "compiler/sema/relational/pipelines.h"

namespace hfc::sema {

struct Condition {
  TypedExpr* test;  // A bool.
  // If it is a comparison: its operator or "same_as", and its sides as written.
  std::string op = {};
  TypedExpr* left = nullptr;
  TypedExpr* right = nullptr;
};

struct Definition {
  Variable* variable;
  TypedExpr* value;
};

// A variable of one side of an outer join, and the Option that takes its place.
struct Padding {
  Variable* inner;
  Variable* outer;
};

struct QueryStep {
  enum class Kind : uint8_t {
    Join,   // With each row of a source. Its conditions are the Wheres after it.
    Where,  // conditions[0]
    Let,    // values[0]
    // These have a source and conditions.
    LeftJoin,
    FullJoin,
    SemiJoin,
    AntiJoin,
    AsofJoin,
    // These need all steps before them to be done.
    Group,     // A row of `values` for each value of `keys`. With no keys, exactly one.
    Distinct,  // A row for each value of `keys`.
    Limit,     // For each value of `keys`, the first `count` rows in `order`.
  };
  Kind kind;
  SourceRange range;
  size_t feed = 0;         // The source.
  Pat* pattern = nullptr;  // What its items bind.
  std::vector<Condition> conditions = {};
  std::vector<Definition> values = {};
  std::vector<Padding> padded = {};
  Variables keys = {};
  Variables order = {};
  TypedExpr* count = nullptr;
};

// How evaluating an expression can go wrong. One that never does may be tried on any row.
enum class Risk : uint8_t { None, Overflow, Any };
Risk risk_of(const TypedExpr& typed);

}  // namespace hfc::sema
