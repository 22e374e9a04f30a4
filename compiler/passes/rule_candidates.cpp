#include "compiler/passes/rule_candidates.h"

#include <llvm/ADT/EquivalenceClasses.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/analysis/columns.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/order.h"
#include "compiler/analysis/purity.h"

namespace hfc {
namespace {

// As a set, each gives what it takes.
bool only_carries(Op op) {
  constexpr std::array kOps = {Op::Project, Op::Persist, Op::Added,    Op::Weigh,
                               Op::Enter,   Op::Unique,  Op::Integrate};
  return llvm::is_contained(kOps, op);
}

// Starts with all nodes that could be part of a rule, and drops them until the rest fit together.
class CandidateSearch {
 public:
  explicit CandidateSearch(const Program& program)
      : program_(program),
        graph_(program),
        purity_(program),
        orders_(promised_order(program, graph_)) {}

  RuleCandidates run() && {
    NodeMap<bool> is_unique;
    for (const Node& node : program_.nodes) is_unique.add(node.op == Op::Unique);
    const Graph between_uniques(program_, is_unique);
    for (const NodeId id : program_.nodes.ids()) {
      found_.taken.add(is_possible(id) && !between_uniques.in_cycle(id));
    }
    do {
      find_derived();
    } while (drop_misfits());
    drop_groups_that_gain_nothing();
    return std::move(found_);
  }

 private:
  bool suits_relation(const Output& edge) const {
    return !edge.time && edge.delivery != Delivery::Growth &&
           column_count(program_.types, edge.type) <= kMostRuleColumns &&
           !holds_lattice(program_.types, edge.type);
  }

  bool is_possible(NodeId id) const {
    const Node& node = program_.nodes[id];
    const auto is_plain = [&](const Input& input) {
      return input.from && suits_relation(program_[input.from]);
    };
    if (node.outputs.size() != 1 || !suits_relation(node.outputs[0]) ||
        !llvm::all_of(node.inputs, is_plain)) {
      return false;
    }
    if (node.join) return is_possible_join(id);
    if (node.op != Op::Filter && !computes(node))
      return only_carries(node.op) || node.op == Op::Union || node.op == Op::Leave;
    const Effects effects = purity_.of(node);
    // Under deletions, one relation has both what a closure takes and what it gives.
    const size_t columns = column_count(program_.types, program_[node.inputs[0].from].type) +
                           column_count(program_.types, node.outputs[0].type);
    return effects.pure() && !effects.may_not_end && !may_panic(program_, node) &&
           (node.op == Op::Filter || columns <= kMostRuleColumns);
  }

  bool is_possible_join(NodeId id) const {
    const Node& node = program_.nodes[id];
    const auto drives = [&](const Input& input) {
      return !input.negated && program_[input.from].delivery == node.outputs[0].delivery;
    };
    return is_lookup_join(node) && node.join->conditions.empty() &&
           llvm::any_of(node.inputs, drives) && !(node.join->equal.empty() && is_filtered(id));
  }

  // An ordered index may serve that filter, and rules have none.
  bool is_filtered(NodeId id) const {
    while (graph_.readers_of(id).size() == 1) {
      id = graph_.readers_of(id)[0].node;
      if (program_.nodes[id].op != Op::Project) return program_.nodes[id].op == Op::Filter;
    }
    return false;
  }

  bool reads_relation(Port port) const {
    return found_.taken[port.node] && program_.nodes[port.node].op != Op::Integrate;
  }

  void find_derived() {
    found_.derived = NodeMap<bool>(program_.nodes.size());
    for (const Component& component : graph_.components()) {
      for (const NodeId id : component.nodes) {
        const Node& node = program_.nodes[id];
        const auto is_derived = [&](const Input& input) { return found_.derived[input.from.node]; };
        found_.derived[id] = reads_relation({id, 0}) && (component.is_cycle || node.join ||
                                                         llvm::any_of(node.inputs, is_derived));
      }
    }
    found_.wanted = NodeMap<Wanted>(program_.nodes.size());
    iterate(program_, graph_, Direction::Backward, [&](NodeId id) {
      Wanted& wanted = found_.wanted[id];
      const Wanted before = wanted;
      for (const Port reader : graph_.readers_of(id)) {
        if (!reads_relation(reader)) continue;
        wanted.this_tick |= found_.wanted_at(program_, reader).this_tick;
        wanted.lasting |= found_.wanted_at(program_, reader).lasting;
      }
      if (is_relation(id)) wanted = {!lasts(id), lasts(id)};
      return wanted.this_tick != before.this_tick || wanted.lasting != before.lasting;
    });
  }

  bool is_relation(NodeId id) const {
    return found_.derived[id] && program_.nodes[id].op == Op::Unique;
  }
  bool lasts(NodeId unique) const {
    return program_.nodes[unique].inputs[0].lifetime != Lifetime::Tick;
  }

  // Whether it can give what a rule wants of it.
  bool can_give(NodeId id, Wanted wanted) const {
    const Node& node = program_.nodes[id];
    if (node.op == Op::Added || (node.op == Op::Unique && lasts(id))) return !wanted.this_tick;
    const bool is_of_tick = node.outputs[0].delivery == Delivery::Items;
    return !(is_of_tick && wanted.lasting && (node.join || is_relation(id)));
  }

  bool fits(NodeId id) const {
    if (!found_.derived[id] && !only_carries(program_.nodes[id].op)) return false;
    if (is_relation(id) && orders_[{id, 0}] != Order::None) return false;
    return llvm::all_of(graph_.readers_of(id), [&](Port reader) {
      return reads_relation(reader) ? can_give(id, found_.wanted_at(program_, reader))
                                    : is_relation(id);
    });
  }

  // Gives whether any was dropped. A cycle goes as a whole.
  bool drop_misfits() {
    bool dropped = false;
    for (const Component& component : llvm::reverse(graph_.components())) {
      if (llvm::all_of(component.nodes, [&](NodeId id) { return found_.taken[id] && fits(id); }))
        continue;
      for (const NodeId id : component.nodes) {
        dropped |= found_.taken[id];
        found_.taken[id] = false;
      }
    }
    return dropped;
  }

  // Taken nodes that read each other.
  struct Group {
    size_t relations = 0, joins_in_cycles = 0;
    bool has_wide_cycle = false, deletes = false;

    // A cycle of single values through one join already has one table, and few joins are compiled
    // quickly. Outside a cycle, counting undoes a row for less than a search does.
    bool gains() const {
      return joins_in_cycles > 1 || (joins_in_cycles == 1 && has_wide_cycle) ||
             (relations > 2 && !deletes);
    }
  };

  void drop_groups_that_gain_nothing() {
    llvm::EquivalenceClasses<uint32_t> linked;
    for (const NodeId id : program_.nodes.ids()) {
      linked.insert(id.index);
      for (const Port reader : graph_.readers_of(id)) {
        if (found_.taken[id] && reads_relation(reader))
          linked.unionSets(id.index, reader.node.index);
      }
    }
    std::map<uint32_t, Group> groups;
    for (const NodeId id : program_.nodes.ids()) {
      if (!found_.taken[id]) continue;
      const Node& node = program_.nodes[id];
      Group& group = groups[linked.getLeaderValue(id.index)];
      group.relations += is_relation(id);
      group.deletes |= node.outputs[0].delivery == Delivery::Signed;
      if (!graph_.in_cycle(id)) continue;
      group.joins_in_cycles += is_inner_join(node);
      group.has_wide_cycle |=
          is_relation(id) && column_count(program_.types, node.outputs[0].type) > 1;
    }
    for (const NodeId id : program_.nodes.ids()) {
      if (found_.taken[id]) found_.taken[id] = groups[linked.getLeaderValue(id.index)].gains();
    }
  }

  const Program& program_;
  const Graph graph_;
  const Purity purity_;
  const EdgeMap<Order> orders_;
  RuleCandidates found_;
};

}  // namespace

Wanted RuleCandidates::wanted_at(const Program& program, Port port) const {
  const Node& node = program.nodes[port.node];
  const bool is_delta = program[node.inputs[port.index].from].delivery != Delivery::Items;
  if (is_delta || node.op == Op::Persist) return {.lasting = true};
  return node.join ? Wanted{.this_tick = true} : wanted[port.node];
}

RuleCandidates rule_candidates(const Program& program) { return CandidateSearch(program).run(); }

}  // namespace hfc
