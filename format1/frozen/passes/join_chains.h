// What the passes on chains of joins share: the operators between one join and the next, and what
// those do to an item, as terms.
#pragma once

#include <optional>
#include <vector>

#include "format1/frozen/analysis/closures/terms.h"
#include "format1/frozen/analysis/exclusive.h"
#include "format1/frozen/analysis/graph.h"
#include "format1/frozen/analysis/purity.h"

namespace frozen {

// A join whose results reach a port, and nothing else, through `steps`. If an item of the join were
// dropped, only what the steps make of it would be missing at the port.
struct Link {
  NodeId join;
  std::vector<NodeId> steps;  // In the order in which items pass them.
};

// Describes the program, whose deliveries are chosen, as it was when this was made.
class JoinChains {
 public:
  explicit JoinChains(const Program& program);

  bool in_cycle(NodeId id) const { return graph_.in_cycle(id); }
  bool holds_set(Edge edge) const { return exclusive_[edge] != Exclusive::No; }
  // Whether this is a join that may be rewritten: it has no ranks, times or growth, and one
  // instance.
  bool is_plain_join(NodeId id) const;
  std::optional<Link> link_into(Port port) const;
  // The item-by-item operators that alone read a node's results, one after another.
  std::vector<NodeId> steps_after(NodeId id) const;

 private:
  bool is_step(NodeId id) const;

  const Program& program_;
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

// What a binary join gives for two rows, with its key taken from the row of `key_port`.
TermId joined(Terms& terms, const Node& join, TermId left, TermId right, size_t key_port);

// Whether the term can be evaluated on any row, also one that never gets as far as its closure.
bool is_harmless(const Terms& terms, TermId term);

// The port itself or, if it alone reads a unique(), that one's port. Whatever drops rows should
// stand there, so that the unique() can still be absorbed.
Port before_unique(const Program& program, Port port);

}  // namespace frozen
