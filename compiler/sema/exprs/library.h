// The methods and functions that every program has, as tables. An entry is either one of the IR's
// builtins, or a few lines of .hf that are inlined where it is used.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/syntax/ast.h"

namespace hfc::sema {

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
// The version of a Vec's method that also advances its receiver, or null.
const Method* find_advancing_method(std::string_view name, size_t param_count);
std::vector<std::string> method_names(TypeKind owner, bool associated);

std::optional<AggregateKind> find_aggregate(const ast::Path& path, size_t argument_count);
// The source of a built-in aggregate that is a formula over the others, or "".
std::string_view written_aggregate(const ast::Path& path);
// Whether it gives something when there are no rows.
bool has_value_on_nothing(AggregateKind kind);
bool is_free_function(std::string_view name);
std::vector<std::string> free_function_names();

inline constexpr std::string_view kRepeatSource = "fn repeat(x, n: i64) { (0..n).map(|_| x) }";
inline constexpr std::string_view kParseUsizeSource =
    "fn parse(self) { self.parse::<i64>().filter(|n| n >= 0) }";
std::string_view slice_source(bool has_end, bool inclusive, bool of_text);

}  // namespace hfc::sema
