// The decisions about running a graph that its IR leaves open: what runs when, which side of a join
// is built first, where a cycle queues, and what things are called.
#pragma once

#include <optional>
#include <string>

#include "compiler/analysis/exclusive.h"

namespace hfc {

// Items are pushed from operator to operator as soon as they exist. A tick is a sequence of steps,
// in each of which operators pass on what they still hold.
struct Step {
  enum class Kind : uint8_t {
    Turn,  // Every input of the component is complete.
    Gate,  // The node's gate port is complete, so its other port may stream.
  };
  Kind kind;
  NodeId node;  // For a Turn, any node of the component.
};

class Plan {
 public:
  explicit Plan(const Program& program);

  const Graph& graph() const { return graph_; }
  const std::vector<Step>& steps() const { return steps_; }
  // A C++ identifier, unique among nodes, such as `pairs_join`.
  const std::string& name(NodeId id) const { return names_[id]; }

  // The port that must be complete before the node can take items on its other one.
  std::optional<uint32_t> gate(NodeId id) const;
  // The port of a multi_join whose items stream, once all of its other ports are complete.
  std::optional<uint32_t> probing_port(NodeId id) const;
  // Whether a union must queue its items, because no other operator on some loop through it does.
  bool queues(NodeId id) const { return queues_[id]; }
  bool may_shard(NodeId id) const { return shardable_[id]; }
  bool is_set(Edge edge) const { return exclusive_[edge] != Exclusive::No; }
  // Whether a replay or seal reads its feeder's accumulators in place, instead of a copy.
  bool scans_feeder(NodeId id) const;
  // For a unique() whose items are the keys of a join in its cycle, and so live in that join's
  // table: the port that they reach.
  std::optional<Port> shared_with(NodeId unique) const;
  // The other way round: the unique() that a join's port stands for, if any.
  NodeId shared_unique(Port port) const;
  // The timeline()s of the region that a node is in.
  const std::vector<NodeId>& timelines(NodeId id) const { return regions_[region_of_[id]]; }
  // The sources and defer_tick()s that decide whether a port has ended.
  std::vector<NodeId> deciders_of_end(Port port) const;

 private:
  bool has_gate(NodeId id) const { return gate(id) || probing_port(id); }
  void choose_names();
  void place_queues();
  void find_regions();
  void schedule();
  std::vector<Step> prerequisites(Step step) const;

  const Program& program_;
  Graph graph_;
  NodeMap<std::string> names_;
  NodeMap<bool> shardable_, queues_;
  EdgeMap<Exclusive> exclusive_;
  NodeMap<size_t> region_of_;
  std::vector<std::vector<NodeId>> regions_;
  std::vector<Step> steps_;
};

}  // namespace hfc
