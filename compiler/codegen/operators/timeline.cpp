// Stateful operators in a timeline region. The region's first timeline() owns what they share.
#include "compiler/codegen/operators/timeline.h"

#include <algorithm>

#include "compiler/analysis/state.h"
#include "compiler/codegen/operators/keyed_rows.h"
#include "compiler/codegen/operators/operators.h"
#include "compiler/codegen/operators/reducer.h"

namespace hfc {
namespace {

std::string region(const NodeEmitter& e) {
  return e.plan.name(e.plan.timelines(e.id)[0]) + "_region_";
}

// "N, M": the number of coordinates, and that with the round if there is one.
std::string dimensions(const NodeEmitter& e) {
  const size_t outer = coordinates(e.program, e.out().time);
  return fmt::format("{}, {}", outer, outer + (e.out().ranked ? 1 : 0));
}

bool has_frontier(const NodeEmitter& e) {
  return static_cast<bool>(e.program.nodes[e.plan.timelines(e.id)[0]].inputs[1].from);
}

// Runs a TimedReduce, of which `run` is the call for `round`.
void drive_reduce(NodeEmitter& e, const std::string& reduce, std::string_view push,
                  std::string_view run) {
  e.feed(0, fmt::format("{}.push({})", reduce, push), reduce + ".absorb();");
  const std::string timed =
      fmt::format("const hf::Profile::Scope timed(profile_, {});\n{}", e.id.index, run);
  e.code.turn.line("{}({});", e.method("run", timed, "hf::i64 round"),
                   e.in_cycle() ? "rounds.open()" : "0");
  e.code.pending.push_back(reduce + ".due()");
  e.code.end.line("{}.end_tick({});", reduce, region(e));
}

std::string emit_threshold(NodeEmitter& e, bool distinct, std::string_view push) {
  std::string sums =
      e.state(fmt::format("hf::TimedThreshold<{}, hf::k{}, {}>", e.type(e.out().type),
                          distinct ? "Set" : "Multiset", dimensions(e)),
              Keep::Forever, e.site());
  drive_reduce(e, sums, push, fmt::format("{}.run(round, {});", sums, e.sender()));
  return sums;
}

void emit_timeline_source(NodeEmitter& e) {
  const std::vector<NodeId>& all = e.plan.timelines(e.id);
  const auto index = std::ranges::find(all, e.id) - all.begin();
  const std::string time = e.type(e.out().time);
  if (index == 0) {
    e.state(fmt::format("hf::Region<{}, {}>", time, coordinates(e.program, e.out().time)),
            Keep::Forever, fmt::format("{}, {}", e.site(), has_frontier(e) ? all.size() : 0),
            "region");
    e.code.start.line("{}.start_tick();", region(e));
    e.code.check.line("{}.raise_failures();", region(e));
  }
  const std::string sums =
      emit_threshold(e, e.node.inputs[0].distinct,
                     fmt::format("item._0, {{}}, {{{}.admit({}, item._1, {}), item._2}}", region(e),
                                 index, e.site()));
  e.code.finish.line("{}.warn_of_negatives(host);", sums);
  if (!has_frontier(e)) return;
  const std::string moves =
      e.state(fmt::format("hf::Array<hf::Vec<{}>>", time), Keep::Tick, "", "moves");
  e.code.on_item[1].line("{}.push(item);", moves);
  e.code.turn.line("if ({}) {}.push();", e.ended(1), moves);
  e.code.turn.line("for (const auto& held : {}) {}.advance({}, held, {});", moves, region(e), index,
                   e.site());
}

// Negation takes away from [pos] its join with [neg], which an earlier pass has made a set.
void emit_timed_join(NodeEmitter& e) {
  const size_t width = coordinates(e.program, e.out().time) + (e.out().ranked ? 1 : 0);
  const std::string join =
      e.state(fmt::format("hf::Join<{0}, hf::TimedRows<{1}, {3}>, hf::TimedRows<{2}, {3}>>",
                          keyed_rows(e, 0).key_type, keyed_rows(e, 0).value_type,
                          keyed_rows(e, 1).value_type, width),
              Keep::Forever, e.site());
  const bool negates = is_negation(e.node.op);
  const std::string pairs = define_pairs(
      e, e.send(joined_item(e.node.op), negates ? "{weight.time, -weight.diff}" : "weight"));
  for (const size_t port : {0, 1}) {
    const std::string run = e.step(port == 0 ? "take_left" : "take_right",
                                   fmt::format("{}.run<{}>({});", join, port, pairs));
    e.feed(port, fmt::format("{}.push<{}>({})", join, port, keyed_rows(e, port).arguments), run);
    e.code.turn.lines(run);
  }
  if (negates) e.code.on_item[0].lines(e.send("item"));
  e.code.pending.push_back(join + ".pending() ? rounds.kInFlight : rounds.kNever");
  if (has_frontier(e)) e.code.end.line("if ({0}.compacts()) {1}.compact({0});", region(e), join);
}

void emit_timed_reduction(NodeEmitter& e) {
  const KeyedRows rows = keyed_rows(e, 0);
  const std::string result = reduced_type(e);
  const Reducer reducer = retracting_reducer(e, rows.value_type, result);
  const std::string reduce =
      e.state(fmt::format("hf::TimedReduce<{}, {}, {}, hf::Outcome<{}>, {}>", rows.key_type,
                          rows.value_type, reducer.state_type, result, dimensions(e)),
              Keep::Forever, e.site());
  if (emits_on_empty(e.node)) e.code.start.line("if (host.tick() == 0) {}.start();", reduce);
  Writer run;
  run.open("const auto add = [&](auto& state, const auto& value, hf::i64 weight)");
  run.lines(reducer.add);
  run.close(";");
  run.open("const auto results = [&](const auto& state, auto, const auto& give)");
  run.line("const auto outcome = hf::outcome_of<{}>([&] {{ return {}(state); }});", result,
           define_result(e, reducer, result));
  run.line("if (outcome._0.has_value() || !outcome._1.view().empty()) give(outcome, 1);");
  run.close(";");
  run.open(
      "{}.run(round, hf::Logic{{add, results}}, [&](const auto& key, const auto& outcome, auto "
      "weight)",
      reduce);
  run.line("if (outcome._0.has_value()) {}", e.send(reduced_item(e.node.op, "*outcome._0")));
  run.line("else {}.count_failure(outcome._1, weight);", region(e));
  run.close(");");
  drive_reduce(e, reduce, rows.arguments, run.text());
}

void emit_timed_changes(NodeEmitter& e) {
  const std::string held = e.state(fmt::format("hf::TimedChanges<{}, {}>", e.type(e.in().type),
                                               coordinates(e.program, e.in().time)),
                                   Keep::Forever, e.site());
  e.code.on_item[0].line("{}.push(item, weight);", held);
  Writer body;
  body.line("{}.raise_failures();", region(e));
  body.open("{}.run({}, [&](const auto& item, const auto& time, hf::i64 diff)", held, region(e));
  body.lines(e.send(fmt::format("{{item, hf::from_point<{}>(time), diff}}", e.type(e.in().time))));
  body.close(");");
  e.code.turn.lines(e.step("run", body.text()));
}

void emit_as_of(NodeEmitter& e) {
  const TypeId time = e.in(1).type;
  const std::string past = e.state(fmt::format("hf::AsOf<{}, {}, {}>", e.part(e.in().type, 0),
                                               e.type(time), coordinates(e.program, time)),
                                   Keep::Forever, e.site());
  e.code.on_item[0].line("{}.update(item._0, item._1, item._2);", past);
  e.code.on_item[1].line("{}.ask(item);", past);
  e.code.turn.lines(
      e.step("run", fmt::format("{}.run([&](const auto& time, const auto& item) {{ {} }});", past,
                                e.send("{time, item}"))));
}

}  // namespace

std::string attempt(const NodeEmitter& e, std::string_view call) {
  return fmt::format("{}.attempt(weight, [&] {{ return {}; }})", region(e), call);
}

std::string failure(const NodeEmitter& e, std::string_view statement) {
  if (!e.in().time) return std::string(statement);
  return fmt::format("{}.attempt(weight, [&]() -> hf::Unit {{ {} }});", region(e), statement);
}

void emit_timeline_queue(NodeEmitter& e) {
  const std::string queue = e.state(fmt::format("hf::TimedQueue<{}, {}>", e.type(e.out().type),
                                                coordinates(e.program, e.out().time) + 1),
                                    Keep::Never, e.site());
  for (Writer& port : e.code.on_item) port.line("{}.push(item, weight);", queue);
  e.code.turn.line("{}.run(rounds.open(), {});", queue, e.sender());
  e.code.pending.push_back(queue + ".due()");
}

void emit_timeline(NodeEmitter& e) {
  e.code.headers.insert("hf/timeline/timeline.h");
  const Op op = e.node.op;
  if (is_join(op) || is_negation(op)) return emit_timed_join(e);
  if (is_reduction(op)) return emit_timed_reduction(e);
  switch (op) {
    case Op::Timeline:
      return emit_timeline_source(e);
    case Op::Enter:
      return e.code.on_item[0].lines(e.send("item", "hf::enter(weight)"));
    case Op::Changes:
      return emit_timed_changes(e);
    case Op::AsOf:
      return emit_as_of(e);
    default:
      emit_threshold(e, true, "item, {}, weight");
  }
}

}  // namespace hfc
