// What the printer and the parser of IR text must agree on.
#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>

#include "format1/frozen/ir/program.h"

namespace frozen::ir_text {

// Each is indexed by its enum.
inline constexpr std::array<std::string_view, 3> kLifetimes = {"'tick", "'static", "'live"};
inline constexpr std::array<std::string_view, 4> kDeliveries = {"items", "Δ+", "Δ±", "Δ⊔"};

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr bool is_word_char(char c) {
  return is_digit(c) || c == '_' || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

// Between two `mark`s, with \n, \xHH and a backslash before itself and the mark.
std::string quote(std::string_view text, char mark = '"');
// Bare if it is an ASCII identifier; otherwise in backquotes.
std::string spell_name(std::string_view name);
// Likewise, but words that mean something in a type or expression are in backquotes too.
std::string spell_unreserved(std::string_view name);
std::string spell_type(const Types& types, TypeId id);

// The type that an expression has if the text gives none, going by what is inside it. May be none.
TypeId implied_type(const Expr& expr, const Function& function, const Program& program,
                    Types& types);

}  // namespace frozen::ir_text
