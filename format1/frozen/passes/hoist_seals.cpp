#include "format1/frozen/passes/hoist_seals.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/purity.h"
#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

constexpr bool is_sort(Op op) { return op == Op::Sort || op == Op::SortByKey; }

bool works_within_a_tick(const Node& node) {
  return node.inputs.size() == 1 && node.outputs.size() == 1 &&
         node.inputs[0].lifetime == Lifetime::Tick &&
         (info(node.op).has(kStateless) || is_sort(node.op) || is_running(node.op) ||
          is_reduction(node.op) || node.op == Op::Unique);
}

// The operators that a seal should pass, nearest first.
std::vector<NodeId> path_of_seal(const Program& program, const Graph& graph, const Purity& purity,
                                 NodeId seal) {
  std::vector<NodeId> path;
  size_t worthwhile = 0;
  bool met_reduction = false;
  for (Edge at = program.nodes[seal].inputs[0].from;; at = program.nodes[at.node].inputs[0].from) {
    const Node& node = program.nodes[at.node];
    if (is_reduction(node.op) && !std::exchange(met_reduction, true)) worthwhile = path.size();
    if (!works_within_a_tick(node) || graph.readers(at).size() != 1 || graph.in_cycle(at.node) ||
        !purity.of(node).pure()) {
      break;
    }
    path.push_back(at.node);
    if (is_sort(node.op)) {
      worthwhile = path.size();
      met_reduction = false;
    }
  }
  path.resize(worthwhile);
  return path;
}

}  // namespace

void hoist_seals(Program& program) {
  const Graph graph(program);
  const Purity purity(program);
  std::vector<std::pair<NodeId, std::vector<NodeId>>> moves;
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op == Op::Seal) {
      moves.emplace_back(id, path_of_seal(program, graph, purity, id));
    }
  }
  for (auto [seal, path] : moves) {
    for (const NodeId passed : path) {
      const Op op = program.nodes[passed].op;
      if (op != Op::Fold && op != Op::Aggregate) bypass(program.nodes[seal]);
      seal = insert_before(program, {passed, 0}, Op::Seal);
    }
  }
  tidy(program);
}

}  // namespace frozen
