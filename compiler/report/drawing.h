// A program's graph as a picture: strata, deliveries, stored state and verdicts.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

// `program` is what some of the passes made of the program as `written`. DOT is for Graphviz.
std::string draw_dot(const Program& program, const Program& written);
std::string draw_mermaid(const Program& program, const Program& written);

}  // namespace hfc
