// The small edits that might strengthen a verdict. Each keeps what the program computes when all
// its input comes in one tick, or else its text states the condition under which it is right.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/analysis/verdicts/properties.h"

namespace hfc {

struct Edit {
  std::string text;
  std::function<void(Program&)> apply;
  bool last_resort = false;  // It gives up on live input.
};

// Around `cause`, an operator at which timing matters to `sink`. The likeliest come first.
std::vector<Edit> list_edits(const Properties& properties, NodeId cause, NodeId sink);

// The live inputs from which items reach a node, by one source of each.
std::vector<NodeId> live_sources(const Program& program, NodeId node);

}  // namespace hfc
