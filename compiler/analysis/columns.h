// What closures and operators do with the columns of their items (ir/columns.h).
#pragma once

#include <optional>
#include <set>

#include "compiler/ir/program.h"

namespace hfc {

// What a function does with the columns of one of its parameters.
struct ColumnUse {
  static constexpr uint32_t kComputed = ~uint32_t{0};

  Columns result;                // For each column of its result: the one that it copies.
  std::set<uint32_t> examined;   // Those that it does more with than copy.
  bool only_rearranges = false;  // It computes nothing at all.
};

ColumnUse column_use(const Program& program, FunctionId function, size_t parameter = 0);

// If a function of one parameter only rearranges it: the column that each of its result's copies.
std::optional<Columns> projection_of(const Program& program, FunctionId function);

// Whether calling it might be a run-time error, or do anything but give its result.
bool can_fail(const Program& program, FunctionId function);

// Whether it might fail on purpose: an `assert`, a `panic!` or an extern. No rewrite may spare it a
// row.
bool may_panic(const Program& program, const Node& node);

// The columns of an input that always equal these of the operator's output, if dropping the input's
// rows by their values there drops just the results with those values.
std::optional<Columns> source_columns(const Program& program, const Node& node, size_t port,
                                      const Columns& columns);

// Whether a value of this type is or has a lattice value.
bool holds_lattice(const Types& types, TypeId type);

}  // namespace hfc
