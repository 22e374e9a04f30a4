#include "compiler/passes/join_clocks.h"

#include "compiler/analysis/closures/band.h"
#include "compiler/analysis/demand.h"
#include "compiler/analysis/order.h"
#include "compiler/analysis/replaying.h"
#include "compiler/passes/cycle_entries.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

// A filter's closure that takes (row, time) instead of reading the clock.
struct TimedTest {
  Function test;
  Expr clock;  // now(), current_tick() or restarts().
};

std::optional<TimedTest> with_time_as_parameter(Types& types, Function test) {
  std::optional<Expr> clock;
  const auto local = static_cast<uint32_t>(test.locals.size());
  walk(test.body, [&](Expr& expr) {
    if (!expr.is(Builtin::Now) && !expr.is(Builtin::CurrentTick) && !expr.is(Builtin::Restarts))
      return;
    if (!clock) clock = expr;
    if (expr.builtin == clock->builtin) expr = {ExprKind::Local, expr.type, expr.range, {}, local};
  });
  if (!clock) return std::nullopt;
  test.name.clear();
  test.locals.push_back({"clock", clock->type});
  const Pattern row = test.params[0], time = {PatternKind::Bind, clock->type, local};
  test.params = {{PatternKind::Record, types.tuple({row.type, time.type}), 0, {}, {row, time}}};
  return TimedTest{std::move(test), std::move(*clock)};
}

bool time_is_threshold(const Program& program, const Node& filter) {
  if (!can_spare_rows(program, Purity(program), filter)) return false;
  Terms terms(program);
  const TypeId pair = program.functions[filter.functions[0]].params[0].type;
  Columns input_of(column_count(program.types, pair), 0);
  input_of.back() = 1;
  const TermId test = evaluate(terms, filter.functions[0], {row_of_parameters(terms, pair)});
  const std::optional<Band> band = find_band(terms, conjuncts(terms, test), input_of);
  return band && band->is_threshold[1];
}

// Gives an edge whose one item, ((), time), changes with the clock.
Edge add_clock(Program& program, const Node& filter, const Expr& clock) {
  Types& types = program.types;
  Terms terms(program);
  const TypeId unit = types.unit(), option = types.get(TypeKind::Option, {clock.type});
  const TermId nothing = terms.record(unit, {});
  const TermId one = terms.make({TermKind::List, types.get(TypeKind::Vec, {unit}), {nothing}});
  const TermId time = terms.variant(option, 1, {terms.apply(clock.builtin, clock.type, {})});
  const TermId update = terms.record(types.tuple({unit, option}), {nothing, time});
  Edge last;
  const auto add = [&](Op op, TypeId gives, std::vector<FunctionId> functions) {
    last.node =
        program.nodes.add({.op = op,
                           .range = filter.range,
                           .inputs = last ? std::vector<Input>{{last}} : std::vector<Input>(),
                           .outputs = {{gives}},
                           .functions = std::move(functions),
                           .name = filter.name,
                           .flow_use = filter.flow_use,
                           .part = filter.part});
  };
  add(Op::RepeatIter, unit, {spell_term(program, terms, {}, one, filter.range)});
  add(Op::Map, terms[update].type,
      {spell_term(program, terms, {terms.parameter(0, unit)}, update, filter.range)});
  add(Op::Upsert, types.tuple({unit, clock.type}), {});
  return last;
}

void join_with_clock(Program& program, NodeId id, const Expr& clock, FunctionId test) {
  const Node filter = program.nodes[id];
  const Columns own = all_columns(program.types, filter.outputs[0].type);
  JoinShape shape;
  for (const uint32_t column : own) shape.result.push_back({0, column});
  shape.result.push_back({1, 0});
  const Edge time = add_clock(program, filter, clock);
  Node& join = program.nodes[insert_before(program, {id, 0}, Op::Equijoin)];
  join.inputs.push_back({time});
  join.outputs[0].type = program.functions[test].params[0].type;
  join.join = std::move(shape);
  join.written = Op::Filter;
  program.nodes[insert_before(program, {id, 0}, Op::Filter)].functions = {test};
  Node& project = program.nodes[id];
  project.written = std::exchange(project.op, Op::Project);
  project.functions.clear();
  project.columns = own;
}

}  // namespace

void join_clocks(Program& program) {
  const Graph graph(program);
  const Purity purity(program);
  const Demands demands(program, graph, purity);
  const EdgeMap<Order> orders = promised_order(program, graph);
  const EdgeMap<Replaying> replaying = replaying_edges(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    Node filter = program.nodes[id];
    if (filter.op != Op::Filter || !purity.of(filter).varies() ||
        !replaying[filter.inputs[0].from].stored_by ||
        (orders[{id, 0}] != Order::None && demands.of(id).order)) {
      continue;
    }
    const std::optional<TimedTest> timed =
        with_time_as_parameter(program.types, program.functions[filter.functions[0]]);
    if (!timed) continue;
    filter.functions = {program.functions.add(timed->test)};
    if (time_is_threshold(program, filter)) {
      join_with_clock(program, id, timed->clock, filter.functions[0]);
    }
  }
  tidy(program);
}

}  // namespace hfc
