#include "compiler/passes/volatile_state.h"

#include <algorithm>
#include <utility>

#include "compiler/analysis/families.h"
#include "compiler/analysis/graph.h"
#include "compiler/analysis/order.h"
#include "compiler/analysis/replaying.h"
#include "compiler/passes/splicer.h"

namespace hfc {
namespace {

// "Life" is the number of restarts so far.
class LifeMarker {
 public:
  LifeMarker(Program& program, NodeId id, const EdgeMap<Order>& orders)
      : program_(program),
        types_(program.types),
        splicer_(program, id),
        orders_(orders),
        node_(program.nodes[id]),
        life_(types_.get(TypeKind::I64)) {
    node_.is_volatile = false;
  }

  // What stands in the node's place.
  Node rewritten() {
    const Family kind = family(node_.op);
    const bool is_static = !node_.inputs.empty() && node_.inputs[0].lifetime == Lifetime::Static;
    if (node_.op == Op::Persist) return reading(persisted(input()));
    if (kind == Family::Defer) return reading(of_marked_items(/*repeats=*/true));
    if (kind == Family::Unique && is_static) return reading(of_marked_items(/*repeats=*/false));
    if (kind == Family::Integrate) return reading(integrated());
    if (kind == Family::Upsert ||
        (is_static && (kind == Family::Reduction || kind == Family::Running)))
      return reading(takes_pairs(node_.op, 0) ? with_life_in_key() : with_life_as_key());
    for (size_t port = 0; port < node_.inputs.size(); ++port) {
      if (persists(node_, port)) node_.inputs[port] = {persisted(node_.inputs[port].from)};
    }
    return node_;
  }

 private:
  Edge input() const { return node_.inputs[0].from; }
  TypeId output_type() const { return node_.outputs[0].type; }
  TermId now(Terms& terms) const { return terms.apply(Builtin::Restarts, life_, {}); }

  Node reading(Edge result) const {
    return {.op = Op::Identity,
            .range = node_.range,
            .inputs = {{result}},
            .outputs = node_.outputs,
            .name = node_.name,
            .flow_use = node_.flow_use,
            .part = node_.part};
  }
  // The node itself, as another operator or on other items.
  Edge copy(Op op, Edge from, TypeId gives) {
    Node node = node_;
    node.op = op;
    node.inputs[0].from = from;
    node.outputs = {{gives}};
    return splicer_.add(std::move(node));
  }
  // x to (life, x).
  Edge marked(Edge from) {
    return splicer_.map(from, [&](Terms& t, TermId x) { return splicer_.pair(t, now(t), x); });
  }
  // (a, b) to ((life, a), b).
  Edge first_marked(Edge from) {
    return splicer_.map(from, [&](Terms& t, TermId x) {
      return splicer_.pair(t, splicer_.pair(t, now(t), t.field(x, 0)), t.field(x, 1));
    });
  }
  Edge unmarked(Edge from) {
    return splicer_.map(from, [](Terms& t, TermId x) { return t.field(x, 1); });
  }
  Edge of_this_life(Edge from, bool mark_is_nested = false) {
    const TypeId type = splicer_.type_of(from);
    const FunctionId test = splicer_.closure(type, [&](Terms& t, TermId x) {
      return t.test(Builtin::Ge, {t.field(mark_is_nested ? t.field(x, 0) : x, 0), now(t)});
    });
    return splicer_.add(Op::Filter, {from}, type, {test});
  }

  // persist_until() frees the old items, but has no order.
  Edge persisted(Edge from) {
    const Edge items = marked(from);
    const TypeId type = splicer_.type_of(items);
    if (orders_[from] != Order::None)
      return unmarked(of_this_life(splicer_.add(Op::Persist, {items}, type)));
    const Edge last_life =
        splicer_.map(splicer_.constant(Op::RepeatIter, types_.unit(), 1), [&](Terms& t, TermId) {
          return t.apply(Builtin::Sub, life_, {now(t), t.literal(life_, int64_t{1})});
        });
    const FunctionId mark =
        splicer_.closure(type, [](Terms& t, TermId x) { return t.field(x, 0); });
    return unmarked(splicer_.add(Op::PersistUntil, {items, last_life}, type, {mark}));
  }

  Edge of_marked_items(bool repeats) {
    const Edge items = marked(input());
    const Edge result = copy(node_.op, items, splicer_.type_of(items));
    return unmarked(repeats ? of_this_life(result) : result);
  }

  Edge integrated() {
    const Edge changes = first_marked(input());
    return unmarked(
        of_this_life(copy(Op::Integrate, changes, types_.tuple({life_, output_type()}))));
  }

  Edge with_life_in_key() {
    const TypeId key = types_.part(output_type(), 0), value = types_.part(output_type(), 1);
    const Edge items = first_marked(input());
    Edge result = copy(node_.op, items, types_.tuple({types_.tuple({life_, key}), value}));
    if (!is_running(node_.op)) result = of_this_life(result, /*mark_is_nested=*/true);
    return splicer_.map(result, [&](Terms& t, TermId x) {
      return splicer_.pair(t, t.field(t.field(x, 0), 1), t.field(x, 1));
    });
  }

  Edge with_life_as_key() {
    const Op keyed = node_.op == Op::Fold           ? Op::FoldKeyed
                     : node_.op == Op::Reduce       ? Op::ReduceKeyed
                     : node_.op == Op::Aggregate    ? Op::AggregateKeyed
                     : node_.op == Op::LatticeMerge ? Op::LatticeMergeKeyed
                                                    : Op::ScanKeyed;
    const Edge items = marked(input());
    const Edge by_life = copy(keyed, items, types_.tuple({life_, output_type()}));
    if (auto& aggregation = program_.nodes[by_life.node].aggregation)
      aggregation->emits_on_empty = false;
    if (is_running(keyed)) return unmarked(by_life);
    const Edge result = unmarked(of_this_life(by_life));
    return emits_on_empty(node_) ? or_else_of_nothing(result) : result;
  }

  Edge or_else_of_nothing(Edge result) {
    const auto unit = [&](Terms& t, TermId) { return t.record(types_.unit(), {}); };
    const Edge nothing = splicer_.constant(Op::RepeatIter, splicer_.type_of(input()), 0);
    const Edge start = copy(node_.op, nothing, output_type());
    program_.nodes[start.node].inputs[0].lifetime = Lifetime::Tick;
    const Edge offered =
        splicer_.map(start, [&](Terms& t, TermId x) { return splicer_.pair(t, unit(t, x), x); });
    const Edge present = splicer_.map(result, unit);
    const Edge needed = splicer_.add(Op::AntiJoin, {offered, present}, splicer_.type_of(offered));
    return splicer_.add(Op::Union, {result, unmarked(needed)}, output_type());
  }

  Program& program_;
  Types& types_;
  Splicer splicer_;
  const EdgeMap<Order>& orders_;
  Node node_;
  TypeId life_;
};

}  // namespace

void spell_volatile_state(Program& program) {
  if (std::none_of(program.nodes.begin(), program.nodes.end(),
                   [](const Node& node) { return node.is_volatile; }))
    return;
  const EdgeMap<Order> orders = promised_order(program, Graph(program));
  for (const NodeId id : program.nodes.ids()) {
    if (!program.nodes[id].is_volatile) continue;
    Node rewritten = LifeMarker(program, id, orders).rewritten();
    program.nodes[id] = std::move(rewritten);
  }
}

}  // namespace hfc
