// A program's graph as a picture: strata, deliveries and stored state.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

// For Graphviz.
std::string draw_dot(const Program& program);
std::string draw_mermaid(const Program& program);

}  // namespace hfc
