#include "compiler/analysis/checks/counting.h"

#include <algorithm>

#include "compiler/analysis/closures/accumulation.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"

namespace hfc {
namespace {

bool has_sum(const Accumulation& part) {
  return part.combiner == Combiner::Sum || std::ranges::any_of(part.fields, has_sum);
}

bool sums_or_counts(const Program& program, const Node& node) {
  if (node.aggregation) {
    return std::ranges::any_of(node.aggregation->calls, [](const AggregateCall& call) {
      return call.kind == AggregateKind::Count || call.kind == AggregateKind::Sum ||
             call.kind == AggregateKind::Mean || call.precision != Precision::Plain;
    });
  }
  if (!is_reduction(node.op) || is_merge(node.op)) return false;
  Terms terms(program);
  const std::optional<Accumulation> found = find_accumulation(terms, node);
  return found && has_sum(*found);
}

bool keeps_duplicates(const Node& node, uint32_t port) {
  const Op op = node.op;
  return info(op).has(kStateless) || (is_join(op) && !is_set_join(op)) ||
         (is_negation(op) && port == 0) || defers(op) || op == Op::Persist || op == Op::Unpersist ||
         op == Op::Seal || op == Op::Sort || op == Op::SortByKey;
}

}  // namespace

Counting::Counting(const Program& program, const Graph& graph)
    : program_(program), counts_(program.nodes.size()), counters_(program.nodes.size()) {
  for (const NodeId id : program.nodes.ids())
    counts_[id] = sums_or_counts(program, program.nodes[id]);
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    if (counters_[id]) return false;
    return std::ranges::any_of(graph.readers_of(id), [&](Port reader) {
      counters_[id] = after(reader);
      return static_cast<bool>(counters_[id]);
    });
  });
}

NodeId Counting::after(Port port) const {
  if (counts_[port.node]) return port.node;
  return keeps_duplicates(program_.nodes[port.node], port.index) ? counters_[port.node] : NodeId();
}

}  // namespace hfc
