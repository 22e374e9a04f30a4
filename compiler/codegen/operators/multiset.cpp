// Operators that keep a count, or just a mark, for each distinct item.
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

void emit_unique(NodeEmitter& e) {
  const std::string item = e.type(e.out().type);
  const bool ranked = e.out().ranked;
  if (const std::optional<Port> join = e.plan.shared_with(e.id)) {
    return e.code.on_item[0].line("{}_.push<{}>(item, {{}}{});", e.plan.name(join->node),
                                  join->index, ranked ? ", weight" : "");
  }
  const std::string set =
      ranked ? e.state(fmt::format("hf::RankedUnique<{}>", item), Keep::Forever, e.site())
             : e.sharded_state(true, fmt::format("hf::Unique<{}>", item), e.keep_for(0));
  const std::string run = e.step("run", fmt::format("{}.run({});", set, e.sender()));
  // Even in a cycle it runs as soon as it has a block: a round's duplicates then never pile up.
  e.code.on_item[0].line("if ({}.push(item{})) {}", set, ranked ? ", weight" : "", run);
  e.end_lanes(0, run);
  e.code.turn.lines(run);
  e.code.pending.push_back(set + ".pending()");
  if (ranked) e.code.restore.line("{}.restore();", set);
}

void emit_live_unique(NodeEmitter& e) {
  const std::string counts =
      e.state(fmt::format("hf::Counts<{}>", e.type(e.out().type)), Keep::Forever, e.site());
  Writer body;
  body.open("{}.absorb([&](const auto& item, hf::i64 before, hf::i64 after)", counts);
  body.line("if ((before > 0) != (after > 0)) {}", e.send("item", "after > 0 ? 1 : -1"));
  body.close(");");
  const std::string run = e.step("run", body.text());
  e.feed(0, counts + ".push(item, weight)", run);
  e.code.turn.lines(run);
}

void emit_integrate(NodeEmitter& e) {
  if (e.node.inputs[0].lifetime != Lifetime::Live) {  // The join that reads it keeps the counts.
    return e.code.on_item[0].lines(e.send("item._0", "item._1"));
  }
  const std::string sums = e.state(fmt::format("hf::Integral<{}, hf::k{}>", e.type(e.out().type),
                                               e.node.inputs[0].distinct ? "Set" : "Multiset"),
                                   Keep::Forever, e.site());
  e.feed(0, sums + ".push(item._0, {}, item._1)", e.step("absorb", sums + ".absorb();"));
  e.code.turn.lines(e.step("flush", fmt::format("{}.flush({});", sums, e.sender())));
  e.code.finish.line("{}.for_each(hf::NegativeSums(host, {}));", sums, e.site());
}

// Adds up a tick's differences, and passes on those that do not cancel.
void emit_consolidation(NodeEmitter& e) {
  const std::string item = e.type(e.in().type);
  const bool of_set =
      (e.node.op == Op::Changes || e.node.op == Op::Enter) && e.plan.is_set(e.node.inputs[0].from);
  const std::string sums = e.state(
      fmt::format("hf::{}<{}>", of_set ? "SetChanges" : "Counts", item), Keep::Never, e.site());
  const std::string absorb = e.step("absorb", sums + ".absorb();");
  e.feed(0, fmt::format("{}.push(item, {})", sums, has_weight(e.in()) ? "weight" : "1"), absorb);
  const auto release = [&](std::string_view send) {
    return fmt::format("{}.release(phase, [&](const auto& item, hf::i64 diff) {{ {} }});", sums,
                       send);
  };
  const std::string_view both_phases = "for (const hf::Phase phase : hf::kPhases) ";
  Writer body;
  switch (e.node.op) {
    case Op::Enter:
      return e.code.release.lines(release(e.send("item", "{diff, 0}")));
    case Op::Unpersist:
      body.line("{0}.for_each_copy({1});\n{0}.clear();", sums, e.sender());
      break;
    case Op::Changes:
      body.line("{}{}", both_phases, release(e.send("{item, diff}")));
      break;
    default: {  // diff()
      const std::string last =
          e.state(fmt::format("hf::Deferred<{}, false>", item), Keep::Forever, "", "previous");
      e.code.start.line("{}.start_tick();", last);
      e.code.on_item[0].line("{}.push(item);", last);
      body.line("{}.release([&](const auto& item) {{ if ({}.push(item, -1)) {} }});", last, sums,
                absorb);
      body.line("{}{}", both_phases, release(e.send("item", "diff")));
    }
  }
  e.code.turn.lines(e.step("flush", body.text()));
}

}  // namespace

void emit_multiset(NodeEmitter& e) {
  if (e.node.op == Op::Integrate) return emit_integrate(e);
  if (e.node.op != Op::Unique) return emit_consolidation(e);
  has_weight(e.out()) && !e.out().ranked ? emit_live_unique(e) : emit_unique(e);
}

}  // namespace hfc
