#include "compiler/planner/rules.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/planner/identity.h"
#include "compiler/planner/operator_planner.h"
#include "compiler/planner/rule_reader.h"

namespace hfc::planner {
namespace {

class RulePlanner {
 public:
  explicit RulePlanner(Draft& draft)
      : draft_(draft), program_(draft.program), types_(draft.plan.declarations.types) {}

  void run() {
    for (const NodeId id : program_.nodes.ids()) {
      if (!is_derived_relation(program_.nodes[id])) continue;
      relation(source_of(id), id);
      for (const ReadRule& rule : rules_[id] = read_rules(program_, id)) note_uses(rule, id);
    }
    for (const RelationSource source : in_order_) add_store(source, relations_[source]);
    for (auto& [id, rules] : rules_) {
      for (ReadRule& rule : rules) add_rule(id, std::move(rule));
    }
    for (const Component& component : draft_.graph.components()) add_stratum(component);
  }

 private:
  struct Relation {
    NodeId owner;
    std::map<uint32_t, size_t> columns = {};  // Those that it keeps: how often each is looked up.
    StoreId store = {};

    Columns kept() const {
      Columns all;
      for (const auto& [column, lookups] : columns) all.push_back(column);
      return all;
    }
  };

  RelationSource source_of(NodeId unique) const {
    return {{unique, 0}, program_.nodes[unique].inputs[0].lifetime != Lifetime::Tick};
  }
  StoreId store_of(NodeId unique) const { return relations_.at(source_of(unique)).store; }

  Relation& relation(RelationSource source, NodeId reader) {
    const bool owns = program_.nodes[source.edge.node].in_rule;
    const auto [at, added] = relations_.emplace(source, Relation{owns ? source.edge.node : reader});
    if (added) in_order_.push_back(source);
    if (!added || !owns) return at->second;
    // A unique() tells rows apart by all their columns, and so do the sums of an integrate().
    for (const uint32_t column : all_columns(types_, program_[source.edge].type))
      at->second.columns.emplace(column, 0);
    return at->second;
  }

  void note_uses(const ReadRule& read, NodeId head) {
    std::map<uint32_t, size_t> uses;
    for_each_variable(read.rule, [&](uint32_t variable) { ++uses[variable]; });
    for (const auto [atom, source] : llvm::zip(read.rule.body, read.sources)) {
      Relation& its = relation(source, head);
      for (uint32_t column = 0; column < atom.variables.size(); ++column) {
        const uint32_t variable = atom.variables[column];
        const size_t in_head = std::ranges::count(read.rule.head, variable);
        if (uses[variable] > 1) its.columns[column] += uses[variable] - in_head > 1;
      }
    }
  }

  // The last column's values lie together as sets. It is the one least often looked up.
  static Columns layout_of(const Relation& relation) {
    std::vector<size_t> lookups;
    for (const auto& [column, count] : relation.columns) lookups.push_back(count);
    Columns layout = column_range(0, lookups.size());
    if (layout.empty()) return layout;
    const auto least = std::min_element(lookups.rbegin(), lookups.rend());
    const auto last = layout.begin() + (least.base() - 1 - lookups.begin());
    std::rotate(last, last + 1, layout.end());
    return layout;
  }

  void add_store(RelationSource source, Relation& relation) {
    const Node& node = program_.nodes[source.edge.node];
    const Output& edge = program_[source.edge];
    const Columns kept = relation.kept();
    plan::Store store = {.name = draft_.store_names.take(
                             draft_.name_for(source.edge.node, node.in_rule ? "" : "set")),
                         .kind = StoreKind::Tuples,
                         .origin = origin_of(relation.owner),
                         .lifetime = source.lasts ? plan::Lifetime::Forever : plan::Lifetime::Tick,
                         .row = node.in_rule ? edge.type : type_of_columns(types_, edge.type, kept),
                         .weight = weight_of(edge),
                         .layout = layout_of(relation)};
    store.identity =
        store_identity(draft_.identities[source.edge.node],
                       fmt::format("{} {}", source.edge.port, fmt::join(kept, " ")), store);
    if (node.in_rule && node.op == Op::Integrate) store.warns = store.origin;
    relation.store = draft_.flow.stores.add(std::move(store));
    if (!is_derived_relation(node)) fill(source.edge, relation);
  }

  void fill(Edge edge, const Relation& relation) {
    const bool integrates = program_.nodes[edge.node].in_rule;
    PathBuilder path(draft_, relation.owner,
                     integrates ? draft_.port_paths[edge.node][0] : draft_.edge_paths[edge]);
    if (integrates)
      path.add({.kind = StepKind::Weigh, .in = {path.row().back()}, .weight = plan::kDifference});
    const plan::Store& store = draft_.flow.stores[relation.store];
    const plan::Weight weight = integrates ? plan::kDifference : weight_of(program_[edge]);
    PathBuilder filling(draft_, relation.owner,
                        draft_.add_path(relation.owner, "fill", store.row, weight));
    filling.on(StepKind::Append, relation.store, filling.row());
    path.send(filling.id(), pick(path.row(), relation.kept()));
  }

  void add_rule(NodeId head, ReadRule read) {
    for (auto [atom, source] : llvm::zip(read.rule.body, read.sources)) {
      atom.store = relations_.at(source).store;
      atom.variables = pick(atom.variables, relations_.at(source).kept());
    }
    const auto gives = [](const plan::Call& call) { return !call.results.empty(); };
    if (weight_of(program_[{head, 0}]).counted && llvm::any_of(read.rule.calls, gives))
      read.rule = by_way_of_results(head, read);
    draft_.flow.stores[store_of(head)].rules.push_back(std::move(read.rule));
  }

  // A deletion looks for other derivations of a row, and could not get back through a closure. So a
  // relation in between keeps the closure's arguments beside the row.
  plan::Rule by_way_of_results(NodeId head, const ReadRule& read) {
    std::map<uint32_t, TypeId> types;
    const auto note = [&](const Columns& variables, const std::vector<TypeId>& their_types) {
      for (const auto [variable, type] : llvm::zip(variables, their_types)) types[variable] = type;
    };
    note(read.rule.head, column_types(types_, program_[{head, 0}].type));
    for (const plan::Call& call : read.rule.calls) {
      const TypeId parameter = program_.functions[call.function].params[0].type;
      if (!call.results.empty())
        note(call.arguments, pick(column_types(types_, parameter), call.takes));
    }
    plan::Rule inner = read.rule;
    inner.head.clear();
    std::vector<TypeId> columns;
    for (const auto& [variable, type] : types)
      inner.head.push_back(variable), columns.push_back(type);

    plan::Store store = draft_.flow.stores[store_of(head)];
    Hasher derivation;
    for (const NodeId id : read.nodes) derivation.add(draft_.identities[id]);
    store.name = draft_.store_names.take(draft_.name_for(head, "computed"));
    store.row = type_of_columns(types_, columns);
    store.layout = column_range(0, columns.size());
    store.identity =
        store_identity(draft_.identities[head], fmt::to_string(derivation.result()), store);
    store.rules = {inner};
    const StoreId id = in_between_[head].emplace_back(draft_.flow.stores.add(std::move(store)));
    return {origin_of(head), read.rule.head, {{id, inner.head}}};
  }

  void add_stratum(const Component& component) {
    std::vector<NodeId> uniques = component.nodes;
    std::erase_if(uniques, [&](NodeId id) { return !is_derived_relation(program_.nodes[id]); });
    if (uniques.empty()) return;
    plan::Step derive = {StepKind::Derive};
    for (const NodeId id : uniques) {
      derive.stores.push_back(store_of(id));
      llvm::append_range(derive.stores, in_between_[id]);
    }
    // The schedule takes a component's turn from its first node.
    Turn& turn = draft_.turns[component.nodes[0]];
    const auto scheduled = [&](NodeId id, std::string_view role) {
      return PathBuilder(draft_, id, turn.runs.emplace_back(draft_.add_path(id, role)));
    };
    scheduled(uniques[0], "rules").add(std::move(derive));
    for (const NodeId id : uniques) {
      if (draft_.flow.paths[draft_.edge_paths[{id, 0}]].steps.empty()) continue;
      PathBuilder changes = scheduled(id, "changes");
      changes.give(changes.on(StepKind::Flush, store_of(id)));
    }
  }

  Draft& draft_;
  const Program& program_;
  Types& types_;
  std::map<NodeId, std::vector<ReadRule>> rules_;
  std::map<RelationSource, Relation> relations_;
  std::vector<RelationSource> in_order_;
  std::map<NodeId, std::vector<StoreId>> in_between_;
};

}  // namespace

void plan_rules(Draft& draft) { RulePlanner(draft).run(); }

}  // namespace hfc::planner
