// What the passes on chains of joins share: the operators between one join and the next, and what
// those do to an item, as terms.
#pragma once

#include <optional>
#include <vector>

#include "compiler/analysis/closures/conditions.h"
#include "compiler/analysis/exclusive.h"
#include "compiler/analysis/graph.h"
#include "compiler/analysis/purity.h"

namespace hfc {

// A join whose results reach a port, and nothing else, through `steps`. If an item of the join were
// dropped, only what the steps make of it would be missing at the port.
struct Link {
  NodeId join;
  std::vector<NodeId> steps;  // In the order in which items pass them.
};

// Describes the program, whose deliveries are chosen, as it was when this was made.
class JoinChains {
 public:
  // Whether joins may be rewritten on a timeline, and in a cycle with deletions.
  enum class Weights : uint8_t { Plain, Any };

  JoinChains(const Program& program, Weights weights);

  bool in_cycle(NodeId id) const { return graph_.in_cycle(id); }
  bool holds_set(Edge edge) const { return exclusive_[edge] != Exclusive::No; }
  // Whether this is a join that may be rewritten: it has no growth, and one instance.
  bool is_plain_join(NodeId id) const;
  std::optional<Link> link_into(Port port) const;
  // The item-by-item operators that alone read a node's results, one after another.
  std::vector<NodeId> steps_after(NodeId id) const;

 private:
  bool is_step(NodeId id) const;

  const Program& program_;
  const Weights weights_;
  const Graph graph_;
  const Purity purity_;
  const EdgeMap<Exclusive> exclusive_;
};

// An item on its way through steps, and the conditions that it has met, in order.
struct Passage {
  TermId item;
  std::vector<TermId> conditions = {};

  void pass(Terms& terms, const Node& step);
};

// What a join gives for one row of each input. Of equal columns, it takes those of `preferred`.
TermId joined(Terms& terms, const Node& join, const std::vector<TermId>& rows, uint32_t preferred);

// Whether it is a unique() whose result in a tick depends on no other tick's input.
bool is_forgetful_unique(const Node& node);

// The port itself or, if it alone reads a unique(), that one's port. Whatever drops rows should
// stand there, so that the unique() can still be absorbed.
Port before_unique(const Program& program, Port port);

}  // namespace hfc
