// Operators that handle each item on its own. Their code stands in the function of the edge that
// feeds them, so a chain of them is one loop.
#include "compiler/codegen/operators/operators.h"
#include "compiler/codegen/operators/timeline.h"

namespace hfc {
namespace {

// A loop of nothing but stateless operators goes round through a queue, not the stack.
void emit_queue(NodeEmitter& e) {
  if (e.out().time) return emit_timeline_queue(e);
  const std::string queue = e.state(
      fmt::format("hf::LoopQueue<{}, {}>", e.type(e.out().type), weight_type(e.program, e.out())),
      Keep::Never);
  for (Writer& port : e.code.on_item) {
    port.line("{}.push(item{});", queue, has_weight(e.out()) ? ", weight" : "");
  }
  e.code.turn.line("{}.run({});", queue, e.sender());
  e.code.pending.push_back(queue + ".pending()");
}

void emit_partition(NodeEmitter& e, Writer& out, std::string_view choice) {
  out.open("switch (const hf::i64 port = {})", choice);
  for (size_t port = 0; port < e.node.outputs.size(); ++port) {
    out.line("case {}: {} break;", port, e.send("item", "weight", port));
  }
  out.line("default: {}", failure(e, fmt::format("hf::fail_partition({}, port);", e.site())));
  out.close();
}

void emit_demux(NodeEmitter& e, Writer& out) {
  out.open("switch (item.tag)");
  for (size_t port = 0; port < e.node.outputs.size(); ++port) {
    const std::string payload = e.program.types.is_unit(e.out(port).type)
                                    ? "{}"
                                    : "item." + e.values.field(e.in().type, port);
    out.line("case {}: {} break;", port, e.send(payload, "weight", port));
  }
  out.close();
}

// `call` is the closure's result for the item.
void emit_with_closure(NodeEmitter& e, Writer& out, std::string_view call) {
  switch (e.node.op) {
    case Op::Map:
      return out.lines(e.send(call));
    case Op::Filter:
      return out.line("if ({}) {}", call, e.send("item"));
    case Op::FilterMap:
    case Op::FlatMap:
      return out.line("for (const auto& each : {}) {}", call, e.send("each"));
    case Op::Partition:
      return emit_partition(e, out, call);
    case Op::Assert:
      out.line("if (!{}) {}", call,
               failure(e, fmt::format("hf::fail({}, \"assertion failed\");", e.site())));
      return out.line("else {}", e.send("item"));
    default:  // inspect()
      out.line("(void){};", call);
      return out.lines(e.send("item"));
  }
}

}  // namespace

void emit_stateless(NodeEmitter& e) {
  Writer& out = e.code.on_item[0];
  if (e.plan.queues(e.id)) return emit_queue(e);
  if (!e.node.functions.empty()) {
    const std::string call = e.function(0) + "(item)";
    if (!e.in().time) return emit_with_closure(e, out, call);
    out.open("if (const auto result = {}; result.has_value())", attempt(e, call));
    emit_with_closure(e, out, "*result");
    return out.close();
  }
  switch (e.node.op) {
    case Op::Flatten:
      return out.line("for (const auto& each : item) {}", e.send("each"));
    case Op::Atoms:
      return out.line("hf::for_each_atom(item, [&](const auto& atom) {{ {} }});", e.send("atom"));
    case Op::Unzip:
      out.lines(e.send("item._0", "weight", 0));
      return out.lines(e.send("item._1", "weight", 1));
    case Op::Demux:
      return emit_demux(e, out);
    case Op::Weigh:
      return out.lines(e.send("item", "1"));
    case Op::Leave:
      return out.lines(e.send("item", e.in().time ? "hf::leave(weight)" : "weight.diff"));
    default:  // union(), and persist() and added(), which change only what the items mean.
      for (Writer& port : e.code.on_item) port.lines(e.send("item"));
  }
}

}  // namespace hfc
