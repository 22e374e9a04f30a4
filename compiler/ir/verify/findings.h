// The parts of the verifier, and how they stop at the first fault in a function or a node.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc::verifier {

struct Fault {
  SourceRange range;
  std::string message;
};

inline void require(bool holds, SourceRange range, const char* otherwise) {
  if (!holds) throw Fault{range, otherwise};
}

// Each throws Fault, and assumes that those before it have passed for the whole program.
void verify_function(const Program& program, const Function& function);
void verify_ports(const Program& program, const Node& node);
void verify_types(const Program& program, const Node& node);
void verify_join(const Program& program, const Node& node);  // Part of verify_types.
void verify_deliveries(const Program& program, const Node& node);

}  // namespace hfc::verifier
