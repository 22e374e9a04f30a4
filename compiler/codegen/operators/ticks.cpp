// Operators that carry items from one tick to another.
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

void emit_defer(NodeEmitter& e) {
  const std::string item = e.type(e.in().type);
  const bool weighed = has_weight(e.in());
  const std::string held =
      weighed
          ? e.state(fmt::format("hf::DeferredChanges<{}>", item), Keep::Forever, e.site())
          : e.state(fmt::format("hf::Deferred<{}, {}>", item, e.in().delivery != Delivery::Items),
                    Keep::Forever);
  e.code.start.line("{}.start_tick();", held);
  e.code.on_item[0].line("{}.push(item{});", held, weighed ? ", weight" : "");
  e.code.turn.lines(e.step("run", fmt::format("{}.release({});", held, e.sender())));
  if (e.node.op == Op::DeferTick) e.code.holds = held + ".holds()";
}

// Stores what the input means, and gives a statement that sends all of it.
std::string store_input(NodeEmitter& e) {
  if (e.plan.scans_feeder(e.id)) {
    return fmt::format("{}_for_each({});", e.plan.name(e.node.inputs[0].from.node), e.sender());
  }
  const std::string item = e.type(e.in().type);
  if (has_weight(e.in())) {
    const std::string counts =
        e.state(fmt::format("hf::Counts<{}>", item), Keep::Forever, e.site());
    e.feed(0, counts + ".push(item, weight)", counts + ".absorb();");
    e.code.turn.line("{}.absorb();", counts);
    return fmt::format("{}.for_each_copy({});", counts, e.sender());
  }
  const std::string log = e.state(fmt::format("hf::Log<{}>", item), e.keep_for(0));
  e.code.on_item[0].line("{}.push(item);", log);
  e.code.start.line("{}.rewind();", log);
  e.code.pending.push_back(log + ".pending()");
  return fmt::format("{}.play({});", log, e.sender());
}

void emit_seal(NodeEmitter& e) {
  const std::string send_all = store_input(e);
  const std::string fired = e.variable("bool", Keep::Forever, "fired");
  Writer body;
  body.line("if ({} || !({})) return;", fired, e.ended(0));
  body.line("{} = true;", fired);
  body.lines(send_all);
  e.code.turn.lines(e.step("run", body.text()));
}

void emit_persist_until(NodeEmitter& e) {
  const std::string kept =
      e.state(fmt::format("hf::Expiring<{}, {}>", e.type(e.in(0).type), e.type(e.in(1).type)),
              Keep::Forever);
  e.code.on_item[0].line("{}.push({}(item), item);", kept, e.function(0));
  e.code.on_item[1].line("{}.advance(item);", kept);
  e.code.turn.lines(e.step("run", fmt::format("{}.run({});", kept, e.sender())));
}

}  // namespace

void emit_ticks(NodeEmitter& e) {
  if (defers(e.node.op)) return emit_defer(e);
  if (e.node.op == Op::Seal) return emit_seal(e);
  if (e.node.op == Op::PersistUntil) return emit_persist_until(e);
  const std::string send_all = store_input(e);
  e.code.turn.lines(e.step("run", send_all));
}

}  // namespace hfc
