#include "compiler/planner/ordered_sides.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/band.h"
#include "compiler/analysis/columns.h"
#include "compiler/passes/spell_term.h"

namespace hfc::planner {
namespace {

using Sides = std::array<plan::Store, 2>;

bool can_be_ordered(const plan::Store& side) {
  return (side.kind == StoreKind::Rows || side.kind == StoreKind::Probes) && !side.weight.ranked &&
         !side.weight.time;
}

// Whether the values that come and go on a port can be paired off, if the conditions allow.
bool can_move(const OperatorPlanner& p, const Sides& sides, uint32_t port) {
  const Input& input = p.node.inputs[port];
  const auto shows_value = [&](JoinColumn column) {
    return column.input == port && !llvm::is_contained(sides[port].key, column.index);
  };
  return sides[0].weight.counted && sides[1].weight.counted && !input.distinct &&
         !input.integrates && llvm::none_of(p.node.join->result, shows_value);
}

// A reduction or an upsert changes a key's row by taking the old one back.
bool replaces_rows(const Program& program, Edge edge) {
  const Node* node = &program.nodes[edge.node];
  while (info(node->op).has(kStateless) && node->inputs.size() == 1 && node->op != Op::Union &&
         node->op != Op::Weigh) {
    node = &program.nodes[node->inputs[0].from.node];
  }
  return family(node->op) == Family::Reduction || family(node->op) == Family::Upsert ||
         node->op == Op::Receive;
}

}  // namespace

void order_by_conditions(OperatorPlanner& p, Sides& sides) {
  const JoinShape& join = *p.node.join;
  if (join.conditions.empty() || negates(p.node) || !llvm::all_of(sides, can_be_ordered) ||
      may_panic(p.program, p.node)) {
    return;
  }
  Program& declarations = p.draft.plan.declarations;
  Terms terms(declarations);
  std::vector<TermId> columns[2];
  std::map<uint32_t, uint32_t> in_value[2];  // By parameter.
  Columns input_of;
  for (const uint32_t port : {0, 1}) {
    for (const TypeId type : column_types(p.types, sides[port].row)) {
      const bool is_key = llvm::is_contained(sides[port].key, columns[port].size());
      if (!is_key) in_value[port].emplace(input_of.size(), in_value[port].size());
      columns[port].push_back(terms.parameter(input_of.size(), type));
      input_of.push_back(is_key ? kInBothInputs : port);
    }
  }
  std::vector<TermId> conditions;
  for (const JoinCondition& condition : join.conditions) {
    const std::vector<Pattern>& params = declarations.functions[condition.test].params;
    if (params.size() != 1) return;
    std::vector<TermId> given;
    for (const JoinColumn column : condition.columns)
      given.push_back(columns[column.input][column.index]);
    const TermId test = evaluate(terms, condition.test, {row_term(terms, params[0].type, given)});
    llvm::append_range(conditions, conjuncts(terms, test));
  }
  const std::optional<Band> band = find_band(terms, conditions, input_of);
  if (!band) return;
  std::optional<uint32_t> threshold;
  for (const uint32_t port : {0, 1}) {
    if (band->is_threshold[port] && can_move(p, sides, port) && !p.in_cycle() &&
        replaces_rows(p.program, p.node.inputs[port].from)) {
      threshold = port;
    }
  }
  if (!sides[0].key.empty() && !(band->low[0] && band->low[1]) && !threshold) return;

  for (const uint32_t port : {0, 1}) {
    plan::Store& side = sides[port];
    const auto spell = [&](TermId end) {
      return end ? spell_over_row(declarations, terms, side.value_type, end, in_value[port],
                                  p.node.range)
                 : FunctionId();
    };
    side.low = spell(band->low[port]);
    side.high = spell(band->high[port]);
    side.ordered = true;
    side.threshold = threshold == port;
  }
}

}  // namespace hfc::planner
