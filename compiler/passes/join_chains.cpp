#include "compiler/passes/join_chains.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

namespace hfc {

bool is_forgetful_unique(const Node& node) {
  return node.op == Op::Unique &&
         (node.outputs[0].delivery != Delivery::Items || node.inputs[0].lifetime == Lifetime::Tick);
}

JoinChains::JoinChains(const Program& program, Weights weights)
    : program_(program),
      weights_(weights),
      graph_(program),
      purity_(program),
      exclusive_(exclusive_edges(program, graph_)) {}

bool JoinChains::is_plain_join(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (!is_inner_join(node) || node.in_rule) return false;
  if (node.part && program_.parts[node.part].instances > 1) return false;
  return std::ranges::none_of(node.inputs, [&](const Input& input) {
    const Output& edge = program_[input.from];
    const bool is_plain = !edge.time && (edge.delivery != Delivery::Signed || !graph_.in_cycle(id));
    return edge.delivery == Delivery::Growth || (!is_plain && weights_ == Weights::Plain);
  });
}

bool JoinChains::is_step(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (node.in_rule) return false;
  const bool has_closure = node.op == Op::Map || node.op == Op::Filter || node.op == Op::FilterMap;
  return (has_closure && purity_.of(node).pure()) || node.op == Op::Project ||
         node.op == Op::Weigh || is_forgetful_unique(node);
}

std::optional<Link> JoinChains::link_into(Port port) const {
  const Node& reader = program_.nodes[port.node];
  std::vector<NodeId> steps;
  // Between two 'static joins stand added() and then persist(), which together change nothing.
  bool persisted = false;
  for (Edge edge = reader.inputs[port.index].from;;) {
    const Node& node = program_.nodes[edge.node];
    if (graph_.readers(edge).size() != 1 || node.part != reader.part ||
        graph_.in_cycle(edge.node) != graph_.same_cycle(edge.node, port.node) ||
        graph_.in_cycle(edge.node) != graph_.in_cycle(port.node)) {
      return std::nullopt;
    }
    if (is_plain_join(edge.node) && !persisted) {
      return Link{edge.node, {steps.rbegin(), steps.rend()}};
    }
    if (node.op == (persisted ? Op::Added : Op::Persist)) {
      persisted = !persisted;
    } else if (!is_step(edge.node) || (persisted && node.op == Op::Unique)) {
      return std::nullopt;
    }
    steps.push_back(edge.node);
    edge = node.inputs[0].from;
  }
}

std::vector<NodeId> JoinChains::steps_after(NodeId id) const {
  std::vector<NodeId> steps;
  while (graph_.readers({id, 0}).size() == 1) {
    id = graph_.readers({id, 0})[0].node;
    const Op op = program_.nodes[id].op;
    const bool treats_items_apart = op == Op::Added || op == Op::Unpersist || op == Op::Persist;
    if (!treats_items_apart && !is_step(id)) break;
    steps.push_back(id);
  }
  return steps;
}

void Passage::pass(Terms& terms, const Node& step) {
  if (step.op == Op::Project) {
    item = row_term(terms, step.outputs[0].type, pick(column_terms(terms, item), step.columns));
  }
  if (step.functions.empty()) return;
  const TermId result = evaluate(terms, step.functions[0], {item});
  if (step.op == Op::Map) {
    item = result;
    return;
  }
  if (step.op == Op::Filter) return conditions.push_back(result);
  const Term& choice = terms[result];
  for (const size_t some : {1, 2}) {
    if (choice.kind != TermKind::If ||
        terms.is_variant(choice.args[3 - some], 1) != terms.boolean(false)) {
      continue;
    }
    conditions.push_back(some == 1 ? choice.args[0] : terms.negation(choice.args[0]));
    conditions.push_back(terms.is_variant(choice.args[some], 1));
    item = terms.payload(choice.args[some], 1);
    return;
  }
  conditions.push_back(terms.is_variant(result, 1));
  item = terms.payload(result, 1);
}

TermId joined(Terms& terms, const Node& join, const std::vector<TermId>& rows, uint32_t preferred) {
  std::vector<std::vector<TermId>> given;
  given.reserve(rows.size());
  for (const TermId row : rows) given.push_back(column_terms(terms, row));
  std::vector<TermId> columns;
  for (JoinColumn column : join.join->result) {
    for (const JoinColumns& equal : join.join->equal) {
      const auto own = std::ranges::find(equal, preferred, &JoinColumn::input);
      if (llvm::is_contained(equal, column) && own != equal.end() &&
          own->index < given[preferred].size()) {
        column = *own;
      }
    }
    columns.push_back(given[column.input][column.index]);
  }
  return row_term(terms, join.outputs[0].type, columns);
}

Port before_unique(const Program& program, Port port) {
  const NodeId feeder = program.nodes[port.node].inputs[port.index].from.node;
  size_t readers = 0;
  for (const Node& node : program.nodes) {
    readers += std::ranges::count(node.inputs, Edge{feeder, 0}, &Input::from);
  }
  const Node& node = program.nodes[feeder];
  const bool is_own = readers == 1 && node.part == program.nodes[port.node].part;
  return is_own && !node.in_rule && is_forgetful_unique(node) ? Port{feeder, 0} : port;
}

}  // namespace hfc
