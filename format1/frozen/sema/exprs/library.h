// The methods and functions that every program has, as tables. An entry is either one of the IR's
// builtins, or a few lines of .hf that are inlined where it is used.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "format1/frozen/ir/program.h"
#include "format1/frozen/syntax/ast.h"

namespace frozen::sema {

struct Method {
  // A type over one-letter variables, or "number", "integer" or "any". S is the type itself.
  std::string_view owner;
  std::string_view name;
  // After the receiver: types, "|T| U" for a closure, "integer" for any integer, "text" for a
  // String or char, and "[Set<T>]" for any collection, converted to that one.
  std::vector<std::string_view> params = {};
  std::string_view result = {};
  Builtin builtin = Builtin::Add;
  bool associated = false;       // Called as Owner::name(...), without a receiver.
  std::string_view source = {};  // If not empty, this is the method; only `params.size()` counts.
};

const Method* find_method(TypeKind owner, std::string_view name, bool associated,
                          std::optional<size_t> param_count);

std::optional<AggregateKind> find_aggregate(const ast::Path& path, size_t argument_count);
bool is_free_function(std::string_view name);

inline constexpr std::string_view kRepeatSource = "fn repeat(x, n: i64) { (0..n).map(|_| x) }";
std::string_view slice_source(bool has_end, bool inclusive, bool of_text);

}  // namespace frozen::sema
