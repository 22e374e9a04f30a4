// The hashes by which a checkpoint finds its stores again, and knows its plan. They rest on those
// of analysis/identity.h, so the order of lines and the names of variables do not count.
#pragma once

#include <string>

#include "compiler/analysis/identity.h"
#include "compiler/plan/plan.h"

namespace hfc::planner {

// All different: nodes that are fed alike are told apart by what they feed.
NodeMap<uint64_t> node_identities(const Program& program, const NodeMap<uint64_t>& marks = {});

std::string store_identity(uint64_t node, std::string_view role, const plan::Store& store);

class PlanDigest {
 public:
  void add(const NodeMap<uint64_t>& nodes, const plan::Dataflow& flow);
  std::string finish(const plan::Plan& plan);

 private:
  Hasher hash_;
};

}  // namespace hfc::planner
