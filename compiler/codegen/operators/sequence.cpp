// Operators whose result depends on the order of their input.
#include "compiler/codegen/operators/keyed_rows.h"
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

std::string buffer(NodeEmitter& e, std::string_view item, std::string_view role = "") {
  return e.state(fmt::format("hf::Array<{}>", item), Keep::Tick, "", role);
}

void emit_sort(NodeEmitter& e) {
  const bool by_key = e.node.op == Op::SortByKey;
  const std::string item = e.type(e.in().type);
  const std::string rows =
      buffer(e, by_key ? fmt::format("hf::Pair<{}, {}>", e.result_type(0), item) : item);
  e.code.on_item[0].line("{}.push({}item);", rows, by_key ? e.function(0) + "(item), " : "");
  Writer body;
  body.line("hf::stable_sort({0}.begin(), {0}.size(),", rows);
  body.line("                [](const auto& a, const auto& b) {{ return hf::less(a{0}, b{0}); }});",
            by_key ? "._0" : "");
  body.line("for (const auto& row : {}) {}", rows, e.send(by_key ? "row._1" : "row"));
  e.code.turn.lines(e.step("run", body.text()));
}

void emit_chain(NodeEmitter& e) {
  const std::string later = buffer(e, e.type(e.in().type));
  const std::string open = e.variable("bool", Keep::Tick, "open");
  e.code.on_item[0].lines(e.send("item"));
  e.code.on_item[1].line("if ({}) {}\nelse {}.push(item);", open, e.send("item"), later);
  e.code.gate.line("for (const auto& item : {}) {}\n{} = true;", later, e.send("item"), open);
}

void emit_zip(NodeEmitter& e) {
  const std::string left = buffer(e, e.type(e.in(0).type), "left");
  const std::string right = buffer(e, e.type(e.in(1).type), "right");
  e.code.on_item[0].line("{}.push(item);", left);
  e.code.on_item[1].line("{}.push(item);", right);
  e.code.turn.open("for (size_t i = 0; i < {}.size() && i < {}.size(); ++i)", left, right);
  e.code.turn.lines(e.send(fmt::format("{{{}[i], {}[i]}}", left, right)));
  e.code.turn.close();
}

void emit_scan(NodeEmitter& e) {
  const Keep keep = e.keep_for(0);
  const std::string state = e.variable(e.result_type(0), keep, "state");
  e.code.start.line("{}{} = {}();", keep == Keep::Tick ? "" : "if (host.tick() == 0) ", state,
                    e.function(0));
  e.code.on_item[0].lines(e.send(fmt::format("{}({}, item)", e.function(1), state)));
}

void emit_scan_keyed(NodeEmitter& e) {
  const KeyedRows rows = keyed_rows(e, 0);
  const std::string groups = e.state(fmt::format("hf::Groups<{}, {}, hf::One, {}>", rows.key_type,
                                                 rows.value_type, e.result_type(0)),
                                     e.keep_for(0));
  Writer body;
  body.open("{}.scan([&](auto& state, const auto& key, const auto& value, bool first)", groups);
  body.line("if (first) state = {}();", e.function(0));
  body.lines(e.send(fmt::format("{{key, {}(state, value)}}", e.function(1))));
  body.close(");");
  const std::string run = e.step("run", body.text());
  e.feed(0, fmt::format("{}.push({})", groups, rows.arguments), run);
  e.code.turn.lines(run);
}

}  // namespace

void emit_sequence(NodeEmitter& e) {
  switch (e.node.op) {
    case Op::Chain:
      return emit_chain(e);
    case Op::Zip:
      return emit_zip(e);
    case Op::Scan:
      return emit_scan(e);
    case Op::ScanKeyed:
      return emit_scan_keyed(e);
    case Op::Enumerate: {
      const std::string next = e.variable("hf::i64", e.keep_for(0), "next");
      return e.code.on_item[0].lines(e.send(fmt::format("{{{}++, item}}", next)));
    }
    default:
      return emit_sort(e);
  }
}

}  // namespace hfc
