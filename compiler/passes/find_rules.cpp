#include "compiler/passes/find_rules.h"

#include <set>

#include "compiler/passes/conversions.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/rule_candidates.h"

namespace hfc {
namespace {

// What the rules that an edge stands for are like.
struct RuleShape {
  size_t rules = 1;
  size_t atoms = 0, size = 0;  // Of the largest. Its size is its variables and operators.
  bool is_atom = true;
  bool computes = false;
};

// A rule's body is atoms, and then calls. Where the graph has more than that between two
// relations, this puts another relation.
class RuleCutter {
 public:
  RuleCutter(Program& program, const RuleCandidates& candidates)
      : program_(program), candidates_(candidates), shapes_(program.nodes.size()) {}

  void run() {
    NodeMap<bool> ends_rules;
    for (const Node& node : program_.nodes) ends_rules.add(!has_shape(node));
    const Graph graph(program_, ends_rules);
    for (const Component& component : graph.components()) {
      const NodeId id = component.nodes[0];
      if (!ends_rules[id]) shapes_[id] = shape_after_cuts(id);
    }
  }

 private:
  static bool has_shape(const Node& node) { return reads_relations(node) && node.op != Op::Unique; }

  RuleShape shape_after_cuts(NodeId id) {
    const Op op = program_.nodes[id].op;
    RuleShape shape = {.rules = op == Op::Union ? 0U : 1U};
    for (uint32_t port = 0; port < program_.nodes[id].inputs.size(); ++port) {
      const RuleShape part = shape_after_cut({id, port});
      const auto combine = [&](size_t a, size_t b) {
        return op == Op::Union ? std::max(a, b) : a + b;
      };
      shape.rules = op == Op::Union ? shape.rules + part.rules : part.rules;
      shape.atoms = combine(shape.atoms, part.atoms);
      shape.size = combine(shape.size, part.size);
      shape.is_atom &= part.is_atom;
      shape.computes |= part.computes;
    }
    const Node& node = program_.nodes[id];
    shape.size += 1 + (computes(node) ? column_count(program_.types, node.outputs[0].type) : 0);
    shape.computes |= computes(node);
    shape.is_atom &=
        node.inputs.size() == 1 && node.functions.empty() &&
        std::set(node.columns.begin(), node.columns.end()).size() == node.columns.size();
    return shape;
  }

  RuleShape shape_after_cut(Port port) {
    const Node& reader = program_.nodes[port.node];
    const Input input = reader.inputs[port.index];
    const Output edge = program_[input.from];
    const RuleShape atom = {.atoms = 1, .size = column_count(program_.types, edge.type)};
    if (!has_shape(program_.nodes[input.from.node])) return atom;
    const RuleShape shape = shapes_[input.from.node];
    constexpr size_t kMostRules = 64, kLargestPart = kMostRuleVariables / 2 - 1;
    // A change is followed through all atoms of a rule, but stops at a relation that has its
    // result.
    constexpr size_t kMostAtoms = 6;
    const bool suits =
        !reader.join || (shape.rules == 1 && !shape.computes && shape.atoms < kMostAtoms &&
                         (shape.is_atom || !input.negated));
    // The planner keeps the arguments and results of such a rule's one closure.
    const bool computes_twice =
        edge.delivery == Delivery::Signed && shape.computes && computes(reader);
    if (suits && !computes_twice && shape.rules <= kMostRules && shape.size <= kLargestPart)
      return shape;
    const bool accumulates =
        edge.delivery == Delivery::Items && candidates_.wanted_at(program_, port).lasting;
    Node& relation = program_.nodes[insert_before(program_, port, Op::Unique)];
    relation.inputs[0].lifetime = accumulates ? Lifetime::Static : lifetime_for(edge.delivery);
    relation.in_rule = true;
    return atom;
  }

  Program& program_;
  const RuleCandidates& candidates_;
  NodeMap<RuleShape> shapes_;
};

// A relation is a set anyway, and a rule needs no sets between its joins. So only the unique()s
// stay that the program has written or that a loop needs, and of those only the derived.
void drop_needless_uniques(Program& program, const RuleCandidates& candidates) {
  const Graph graph(program);
  NodeMap<bool> stays;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    const std::vector<Port>& readers = graph.readers_of(id);
    const bool is_of_port = readers.size() == 1 && program.nodes[readers[0].node].in_rule &&
                            program.nodes[readers[0].node].join &&
                            program.nodes[readers[0].node].range == node.range;
    stays.add(!node.in_rule || (node.op == Op::Unique && candidates.derived[id] && !is_of_port));
  }
  const Graph loops(program, stays);
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op == Op::Unique && !stays[id] && !loops.in_cycle(id))
      bypass(program.nodes[id]);
  }
}

}  // namespace

void find_rules(Program& program) {
  // A cluster or ranks deal out rows by the key of each join.
  if (program.parts.size() != 0 || program.for_ranks) return;
  const RuleCandidates candidates = rule_candidates(program);
  for (const NodeId id : program.nodes.ids()) program.nodes[id].in_rule = candidates.taken[id];
  drop_needless_uniques(program, candidates);
  RuleCutter(program, candidates).run();
  tidy(program);
}

}  // namespace hfc
