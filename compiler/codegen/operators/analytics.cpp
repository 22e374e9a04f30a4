// Operators over time and recent rows: rolling, the windows, align and asof_join.
#include "compiler/codegen/operators/accumulators.h"
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

void emit_rolling(NodeEmitter& e) {
  e.code.headers.insert("hf/analytics/rolling.h");
  Accumulators accumulators(e, Accumulators::Mode::Sliding);
  const std::string groups =
      e.state(fmt::format("hf::Rolling<{}, {}, {}>", e.part(e.in().type, 0),
                          accumulators.declare_measured(), accumulators.state_type()),
              e.keep_for(0), fmt::format("{}(), {}", e.function(0), e.site()));
  Writer body;
  body.open("const auto add = [&](auto& state, const auto& measured, hf::i64 weight)");
  body.lines(accumulators.add_measured("measured"));
  body.close(";");
  body.line("const auto& state = {}.push(item._0, {}, add);", groups,
            accumulators.measure("item._1"));
  body.lines(e.send(fmt::format("{{item._0, {{item._1, {}}}}}", accumulators.result())));
  const std::string parameter = fmt::format("const {}& item", e.type(e.in().type));
  e.code.on_item[0].line("{}(item);", e.method("push", body.text(), parameter));
}

// A statement for a row that missed a window.
std::string handle_late_row(NodeEmitter& e) {
  if (!e.plan.graph().readers({e.id, 1}).empty()) return e.send("item", "", 1);
  const std::string count = e.variable("hf::u64", Keep::Forever, "late");
  e.code.finish.line("hf::warn_of_late_rows(host, {}, {});", count, e.site());
  return "++" + count + ";";
}

// The functions are the window's constants, and then the row's time.
void emit_window(NodeEmitter& e) {
  e.code.headers.insert("hf/analytics/windows.h");
  const Accumulators accumulators(e, Accumulators::Mode::Merging);
  const size_t time = e.node.functions.size() - 1;
  std::string constants;
  for (size_t i = 0; i < time; ++i) constants += e.function(i) + "(), ";
  const std::string windows =
      e.state(fmt::format("hf::{}<{}, {}>", e.node.op == Op::Sessions ? "Sessions" : "Hopping",
                          e.part(e.in().type, 0), accumulators.state_type()),
              Keep::Forever, constants + e.site());

  Writer closer;
  closer.open("return [this](const auto& key, hf::Timestamp start, const {}& state)",
              accumulators.state_type());
  closer.lines(e.send(fmt::format("{{key, start, {}}}", accumulators.result())));
  closer.close(";");
  const std::string emit = e.method("emit", closer.text(), "", "auto") + "()";

  Writer push;
  push.line("const hf::Timestamp time = {}(item._1);", e.function(time));
  push.open("const bool on_time = {}.push(item._0, time, [&](auto& state)", windows);
  if (accumulators.needs_arrival()) {
    push.line("const hf::u64 arrival = {}++;", e.variable("hf::u64", Keep::Forever, "arrivals"));
  }
  push.lines(accumulators.add_row("item._1"));
  push.close(");");
  push.line("if (!on_time) {}", handle_late_row(e));

  Writer turn;
  if (e.node.inputs[1].from) {
    const std::string clock = e.variable("hf::Option<hf::Timestamp>", Keep::Tick, "clock");
    e.code.on_item[1].line("{0} = hf::max({0}, hf::some(item));", clock);
    turn.line("if ({0}.has_value()) {1}.advance(*{0}, {2});", clock, windows, emit);
  } else {
    push.line("{}.advance(time, {});", windows, emit);
  }
  turn.line("if ({}) {}.flush({});", e.ended(0), windows, emit);
  const std::string parameter = fmt::format("const {}& item", e.type(e.in().type));
  e.code.on_item[0].line("{}(item);", e.method("push", push.text(), parameter));
  e.code.turn.lines(e.step("close", turn.text()));
}

void emit_align(NodeEmitter& e) {
  e.code.headers.insert("hf/analytics/by_time.h");
  const std::string align = e.state(
      fmt::format("hf::Align<{}, {}>", e.type(e.in().type), e.result_type(0)), Keep::Forever);
  Writer turn;
  for (const size_t side : {0, 1}) {
    e.code.on_item[side].line("{}.push({}, {}(item), item, {});", align, side, e.function(0),
                              e.sender());
    turn.line("if ({}) {}.drain({}, {});", e.ended(1 - side), align, side, e.sender());
  }
  e.code.turn.lines(e.step("drain", turn.text()));
}

// The right side is the gate: left items that come before it is complete wait.
void emit_asof_join(NodeEmitter& e) {
  e.code.headers.insert("hf/analytics/by_time.h");
  const TypeId right = e.in(1).type;
  const std::string left = e.type(e.in(0).type);
  const std::string index = e.state(fmt::format("hf::AsofIndex<{}, {}, {}>", e.part(right, 0),
                                                e.result_type(1), e.part(right, 1)),
                                    e.keep_for(1));
  const std::string early = e.state(fmt::format("hf::Array<{}>", left), Keep::Tick, "", "early");
  const std::string open = e.variable("bool", Keep::Tick, "open");
  const std::string match = fmt::format("{}.find(item._0, {}(item._1))", index, e.function(0));
  const std::string probe = e.method("probe", e.send("{item._0, {item._1, " + match + "}}"),
                                     fmt::format("const {}& item", left));
  e.code.on_item[1].line("{}.push(item._0, {}(item._1), item._1);", index, e.function(1));
  e.code.on_item[0].line("if ({}) {}(item);\nelse {}.push(item);", open, probe, early);
  e.code.gate.lines(e.step("start", fmt::format("for (const auto& item : {}) {}(item);\n{} = true;",
                                                early, probe, open)));
}

}  // namespace

void emit_analytics(NodeEmitter& e) {
  switch (e.node.op) {
    case Op::Rolling:
      return emit_rolling(e);
    case Op::Align:
      return emit_align(e);
    case Op::AsofJoin:
      return emit_asof_join(e);
    default:
      return emit_window(e);
  }
}

}  // namespace hfc
