// Operators that keep one piece of state per key: folds, aggregates, merges, delta, grow and
// upsert.
#include <algorithm>

#include "compiler/codegen/operators/keyed_rows.h"
#include "compiler/codegen/operators/operators.h"
#include "compiler/codegen/operators/reducer.h"

namespace hfc {
namespace {

// Sets and maps share their structure, but these are copied whole.
bool holds_sequence(const Types& types, TypeId type) {
  const TypeKind kind = types.kind(type);
  return kind == TypeKind::Vec || kind == TypeKind::String ||
         std::ranges::any_of(types[type].parts,
                             [&](TypeId part) { return holds_sequence(types, part); });
}

class ReductionEmitter {
 public:
  explicit ReductionEmitter(NodeEmitter& e)
      : e_(e), op_(e.node.op), rows_(keyed_rows(e, 0)), result_type_(reduced_type(e)) {}

  void emit() {
    if (e_.out().ranked) return emit_ranked_grow();
    choose_reducer();
    const bool tracked = tracks_changes();
    const bool per_tick = e_.keep_for(0) == Keep::Tick && op_ != Op::Delta && op_ != Op::Upsert;
    groups_ = e_.sharded_state(
        is_keyed_reduction(op_) && !(tracked && retracts_early()),
        fmt::format("hf::{}<{}, {}, {}, {}{}>", tracked ? "TrackedGroups" : "Groups",
                    rows_.key_type, rows_.value_type, weight_type(e_.program, e_.in()),
                    reducer_.state_type, tracked ? ", " + result_type_ : ""),
        per_tick ? Keep::Tick : Keep::Forever);
    if (tracked) result_ = define_result(e_, reducer_, result_type_);
    if (tracked) before_ = define_before();
    if (emits_on_empty(e_.node)) {
      e_.code.start.line("{}.seed([&](auto& state) {{ {} }});", groups_, reducer_.start);
    }
    emit_absorb(tracked);
    if (tracked) emit_flush();
    if (!is_reduction(op_) || e_.node.inputs[0].lifetime == Lifetime::Live) return;
    const std::string scan = define_scan();
    if (per_tick) e_.code.turn.lines(e_.step("give", fmt::format("{}({});", scan, e_.sender())));
  }

 private:
  void choose_reducer() {
    if (op_ == Op::Upsert) {
      reducer_ = {rows_.value_type, "", "state = value;", "*state", "state.has_value()"};
    } else if (!has_weight(e_.in())) {
      reducer_ = reducer_for(e_);
    } else {
      reducer_ = retracting_reducer(e_, rows_.value_type, result_type_);
    }
  }

  // Whether anyone is told of changes, as opposed to reading all groups.
  bool tracks_changes() const {
    if (!is_reduction(op_)) return true;
    if (e_.out().delivery == Delivery::Items) return false;
    return !std::ranges::all_of(e_.plan.graph().readers({e_.id, 0}), [&](Port reader) {
      return e_.plan.scans_feeder(reader.node);
    }) || e_.node.inputs[0].lifetime == Lifetime::Live;
  }

  // While the old result is kept, a push on a Vec that it shares must copy the Vec. If only maps
  // read it, it is taken back at once instead, even though the group may end up as it was.
  bool retracts_early() const {
    if (!is_reduction(op_) || is_merge(op_) || has_weight(e_.in()) || !has_weight(e_.out()))
      return false;
    const auto is_map = [&](Port reader) { return e_.program.nodes[reader.node].op == Op::Map; };
    const TypeId result = is_keyed(op_) ? e_.program.types.part(e_.out().type, 1) : e_.out().type;
    return holds_sequence(e_.program.types, result) &&
           std::ranges::all_of(e_.plan.graph().readers({e_.id, 0}), is_map);
  }

  std::string define_before() {
    Writer body;
    body.open("return [this](const auto& key, const auto& state) -> hf::Option<{}>", result_type_);
    if (retracts_early()) {
      body.lines(e_.send(reduced_item(op_, reducer_.result), "-1"));
      body.line("return {{}};");
    } else {
      body.line("return {}(state);", result_);
    }
    body.close(";");
    return e_.method("before", body.text(), "", "auto") + "()";
  }

  void emit_absorb(bool tracked) {
    Writer body;
    body.open("{}.absorb([&](auto& state, const auto& value, auto weight, bool first)", groups_);
    if (!reducer_.start.empty() && !emits_on_empty(e_.node)) {
      body.line("if (first) {{ {} }}", reducer_.start);
    }
    body.lines(reducer_.add);
    body.close(tracked ? ", " + before_ + ");" : ");");
    const std::string absorb = e_.step("absorb", body.text());
    e_.feed(0, fmt::format("{}.push({})", groups_, rows_.arguments), absorb);
    e_.code.turn.lines(absorb);
    e_.code.pending.push_back(groups_ + ".pending()");
    if ((is_aggregate(op_) || is_merge(op_)) && !e_.in_cycle()) emit_adopt(absorb, tracked);
  }

  // Rows that still wait here came before the lane's.
  void emit_adopt(std::string_view absorb, bool tracked) {
    e_.code.lane_ends[0].settle.lines(absorb);
    Writer& out = e_.code.lane_ends[0].adopt;
    out.lines(absorb);
    out.open("lane.{}.for_each([&](const auto& key, auto& partial)", groups_);
    out.line(
        "{}.adopt(key, partial, [](auto& state, const auto& later) {{ hf::{}(state, later); }}{});",
        groups_, is_merge(op_) ? "merge_into" : "agg::merge", tracked ? ", " + before_ : "");
    out.line("++groups;");
    out.close(");");
    out.line("lane.{}.clear();", groups_);
  }

  void emit_flush() {
    const auto send = [&](std::string_view result, std::string_view weight = "") {
      return e_.send(reduced_item(op_, result), weight);
    };
    Writer body;
    body.open("{}.flush({}, [&](const auto& key, const auto& before, const auto& after)", groups_,
              result_);
    if (has_weight(e_.out())) {
      body.line("if (before.has_value()) {}", send("*before", "-1"));
      body.line("if (after.has_value()) {}", send("*after", "1"));
    } else if (op_ == Op::Delta) {
      body.line("for (const auto& growth : hf::delta_since(before, *after)) {}", send("growth"));
    } else if (e_.out().delivery == Delivery::Growth) {
      body.lines(send("before.has_value() ? *hf::delta(*after, *before) : *after"));
    } else {
      body.lines(send("*after"));
    }
    body.close(");");
    e_.code.turn.lines(e_.step("flush", body.text()));
  }

  // For the operator itself, or for a replay or seal that reads it.
  std::string define_scan() {
    const auto& readers = e_.plan.graph().readers({e_.id, 0});
    if (e_.out().delivery != Delivery::Items &&
        std::ranges::none_of(readers, [&](Port r) { return e_.plan.scans_feeder(r.node); })) {
      return "";
    }
    Writer body;
    body.open("{}.for_each([&](const auto& key, const auto& state)", groups_);
    body.line("visit({}{});", is_keyed(op_) ? e_.type(e_.out().type) : "",
              reduced_item(op_, reducer_.result));
    body.close(");");
    return e_.method("for_each", body.text(), "const auto& visit");
  }

  void emit_ranked_grow() {
    const std::string grow =
        e_.state(fmt::format("hf::RankedGrow<{}, {}>", rows_.key_type, rows_.value_type),
                 Keep::Forever, e_.site());
    const std::string emit =
        fmt::format("[&](const auto& key, const auto& value, hf::Ranked weight) {{ {} }}",
                    e_.send(reduced_item(op_, "value")));
    e_.code.on_item[0].line("{}.push({});", grow, rows_.arguments);
    e_.code.turn.lines(e_.step("run", fmt::format("{}.run({});", grow, emit)));
    e_.code.restore.line("{}.restore({});", grow, emit);
    e_.code.pending.push_back(grow + ".pending()");
  }

  NodeEmitter& e_;
  const Op op_;
  const KeyedRows rows_;
  const std::string result_type_;
  Reducer reducer_;
  std::string groups_, result_, before_;
};

}  // namespace

void emit_reduction(NodeEmitter& e) { ReductionEmitter(e).emit(); }

}  // namespace hfc
