// The IR as text. docs/ir.md describes the format.
#pragma once

#include <string>
#include <string_view>

#include "format1/frozen/ir/program.h"

namespace frozen {

// Everything but source ranges. parse_ir() reads it back, and the result prints the same.
std::string print_ir(const Program& program);

// "'tick", "'static" or "'live".
std::string_view lifetime_name(Lifetime lifetime);
// "items", "Δ+", "Δ±" or "Δ⊔".
std::string_view delivery_name(Delivery delivery);
// The operator with its ports' lifetimes, unless all are plain 'tick: "join<'static, 'tick>".
std::string node_title(const Node& node);

}  // namespace frozen
