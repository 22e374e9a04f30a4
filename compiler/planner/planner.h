// From a graph whose deliveries are chosen to its plan.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc {

plan::Plan make_plan(const Program& program);

// One fragment of a program on a cluster.
struct Fragment {
  Store<Node> nodes;
  Id<Part> part = {};
  bool sharded = false;
};

// `program` gives the types and functions that the fragments use.
plan::Plan make_cluster_plan(const Program& program, const std::vector<Fragment>& fragments,
                             std::vector<plan::Channel> channels);

}  // namespace hfc
