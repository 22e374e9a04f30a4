// A program's graph as a picture: strata, deliveries, stored state and verdicts.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

// `program` is what some of the passes made of the program as `written`. DOT is for Graphviz.
std::string draw_dot(const Program& program, const Program& written);
std::string draw_mermaid(const Program& program, const Program& written);

// For any Graphviz picture: its first lines, and lines of raw text as a quoted label.
inline constexpr std::string_view kDotStyle =
    "  graph [fontname=Helvetica, fontsize=10, labeljust=l, style=rounded, color=gray60];\n"
    "  node [fontname=Helvetica, fontsize=11, shape=box, style=\"filled,rounded\"];\n"
    "  edge [fontname=Helvetica, fontsize=10];\n";
std::string dot_label(const std::vector<std::string>& lines);

}  // namespace hfc
