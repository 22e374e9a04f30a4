// The planner's decisions that span operators: which side of a join is built first, where a cycle
// queues, and which operators share a store.
#pragma once

#include <optional>

#include "compiler/analysis/exclusive.h"

namespace hfc::planner {

class Choices {
 public:
  Choices(const Program& program, const Graph& graph, const NodeMap<uint64_t>& identities);

  // The port whose rows stream past the node's other ports, which must be complete first.
  std::optional<uint32_t> streaming_port(NodeId id) const;
  // Whether a union must queue its items, because no other operator on some loop through it does.
  bool queues(NodeId id) const { return queues_[id]; }
  // Whether a port in a cycle may take its rows as soon as it has a block, so that a round's
  // results of the join before it never pile up. Such ports lead one way, so no join is run from
  // within itself.
  bool follows_at_once(Port port) const;
  bool is_set(Edge edge) const { return exclusive_[edge] != Exclusive::No; }
  // Whether a replay or seal reads its feeder's groups in place, instead of a copy.
  bool scans_feeder(NodeId id) const;
  // For a unique() whose items are the keys of a join in its cycle, and so live in that join's
  // table: the port that they reach.
  std::optional<Port> shared_with(NodeId unique) const;
  // The other way round: the unique() that a join's port stands for, if any.
  NodeId shared_unique(Port port) const;
  // The timeline()s of the region that a node is in, in the order of their identities.
  const std::vector<NodeId>& timelines(NodeId id) const { return regions_[region_of_[id]]; }
  // The sources and defer_tick()s that decide whether a port has ended.
  std::vector<NodeId> deciders_of_end(Port port) const;

 private:
  void place_queues();
  void find_regions(const NodeMap<uint64_t>& identities);
  bool is_all_key(const Node& project, Port port) const;

  const Program& program_;
  const Graph& graph_;
  NodeMap<bool> queues_, in_loop_of_joins_;
  EdgeMap<Exclusive> exclusive_;
  NodeMap<size_t> region_of_;
  std::vector<std::vector<NodeId>> regions_;
};

}  // namespace hfc::planner
