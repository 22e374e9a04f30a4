// Names for what the interpreter keeps, by which a checkpoint finds it again. They depend neither
// on the order of the source's lines nor on the names of variables, functions and pipelines.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/program.h"

namespace hfc::interp {

struct NodeIdentity {
  NodeId node;
  std::string identity;  // A hash of the node and of all that feeds it.
};

struct Identities {
  // Nodes of one identity are in an order that follows what they feed.
  std::vector<NodeIdentity> nodes;
  std::string whole;
};

Identities identify(const Program& program);

}  // namespace hfc::interp
