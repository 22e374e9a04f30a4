#include "format1/frozen/passes/join_chains.h"

#include <algorithm>

#include "format1/frozen/analysis/families.h"

namespace frozen {
namespace {

bool is_forgetful_unique(const Node& node) {
  return node.op == Op::Unique &&
         (node.outputs[0].delivery != Delivery::Items || node.inputs[0].lifetime == Lifetime::Tick);
}

bool takes_payload(const Terms& terms, TermId term) {
  return terms[term].kind == TermKind::Payload ||
         std::ranges::any_of(terms[term].args,
                             [&](TermId arg) { return takes_payload(terms, arg); });
}

}  // namespace

JoinChains::JoinChains(const Program& program)
    : program_(program),
      graph_(program),
      purity_(program),
      exclusive_(exclusive_edges(program, graph_)) {}

bool JoinChains::is_plain_join(NodeId id) const {
  const Node& node = program_.nodes[id];
  if (!is_join(node.op) && node.op != Op::MultiJoin) return false;
  if (node.part && program_.parts[node.part].instances > 1) return false;
  return std::ranges::none_of(node.inputs, [&](const Input& input) {
    const Output& edge = program_[input.from];
    return edge.time || edge.delivery == Delivery::Growth ||
           (edge.delivery == Delivery::Signed && graph_.in_cycle(id));
  });
}

bool JoinChains::is_step(NodeId id) const {
  const Node& node = program_.nodes[id];
  const bool has_closure = node.op == Op::Map || node.op == Op::Filter || node.op == Op::FilterMap;
  return (has_closure && purity_.of(node).pure()) || node.op == Op::Weigh ||
         is_forgetful_unique(node);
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

TermId joined(Terms& terms, const Node& join, TermId left, TermId right, size_t key_port) {
  const TypeId type = join.outputs[0].type;
  if (is_cross_join(join.op)) return terms.record(type, {left, right});
  const TermId key = terms.field(key_port == 0 ? left : right, 0);
  const TermId values = terms.record(terms.program().types.part(type, 1),
                                     {terms.field(left, 1), terms.field(right, 1)});
  return terms.record(type, {key, values});
}

bool is_harmless(const Terms& terms, TermId term) {
  return terms[term].spellable && !terms.can_fail(term) && !takes_payload(terms, term);
}

Port before_unique(const Program& program, Port port) {
  const NodeId feeder = program.nodes[port.node].inputs[port.index].from.node;
  size_t readers = 0;
  for (const Node& node : program.nodes) {
    readers += std::ranges::count(node.inputs, Edge{feeder, 0}, &Input::from);
  }
  const Node& node = program.nodes[feeder];
  const bool is_own = readers == 1 && node.part == program.nodes[port.node].part;
  return is_own && is_forgetful_unique(node) ? Port{feeder, 0} : port;
}

}  // namespace frozen
