// How messages and reports refer to operators, ports and verdicts.
#pragma once

#include <string>
#include <string_view>

#include "format1/frozen/ir/program.h"

namespace frozen {

// "join()", "input `left`", "output `out`".
std::string mention(const Program& program, const Node& node);
// For tables and pictures: "join<'static, 'tick>", "input left", "batch table".
std::string title_of(const Program& program, const Node& node);

// "[neg]"; empty for an only port, or one of many alike.
std::string port_label(const Node& node, size_t input);
// "[late]"; empty for an only port.
std::string output_label(const Program& program, Edge edge);
// Where the user wrote it: for an operator from a flow's body, the use of the flow.
SourceRange written_at(const Node& node);

}  // namespace frozen
