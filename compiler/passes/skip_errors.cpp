#include "compiler/passes/skip_errors.h"

#include <utility>

#include "compiler/analysis/columns.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/graph.h"
#include "compiler/analysis/replaying.h"
#include "compiler/passes/splicer.h"

namespace hfc {
namespace {

class ItemGuard {
 public:
  // If its input `is_state`, an item is reported in the tick in which it comes.
  ItemGuard(Program& program, NodeId id, bool is_state)
      : program_(program),
        types_(program.types),
        splicer_(program, id),
        id_(id),
        is_state_(is_state) {}

  void guard_closure() {
    const Node node = program_.nodes[id_];
    const Edge results = attempted(node.functions[0]);
    const PerItem use = info(node.op).per_item;
    if (node.op == Op::ForEach) return become(Op::Null, results, {});
    if (use == PerItem::Give || use == PerItem::GiveEach)
      return become(node.op, results, field(results, 1));
    if (use == PerItem::Ignore) return become(Op::Map, results, field(results, 0));
    if (use != PerItem::KeepIf) return read_items(results);
    become(Op::FilterMap, results,
           splicer_.closure(splicer_.type_of(results), [&](Terms& t, TermId x) {
             return splicer_.some_if(t, t.field(x, 1), t.field(x, 0));
           }));
  }

  // The node calls them again, on the items that they have not failed on.
  void guard_aggregates(const Aggregation& aggregation) {
    for (const AggregateCall& call : aggregation.calls) {
      if (call.argument && can_fail(program_, call.argument))
        read_items(attempted(call.argument, takes_pairs(program_.nodes[id_].op, 0)));
    }
  }

 private:
  FunctionId field(Edge of, uint32_t index) {
    return splicer_.closure(splicer_.type_of(of),
                            [&](Terms& t, TermId x) { return t.field(x, index); });
  }
  void become(Op op, Edge from, FunctionId closure) {
    Node& node = program_.nodes[id_];
    node.op = op;
    node.inputs[0].from = from;
    node.functions.assign(closure ? 1 : 0, closure);
  }
  void read_items(Edge results) {
    const FunctionId item = field(results, 0);
    const Edge items = splicer_.add(Op::Map, {results}, program_.functions[item].result, {item});
    program_.nodes[id_].inputs[0].from = items;
  }

  // |x| (x, attempt(x, |y| function(y))), or of `y.1`.
  FunctionId attempt_of(FunctionId function, TypeId item, bool of_value) {
    const SourceRange at = program_.functions[function].range;
    const TypeId result = program_.functions[function].result;
    const TypeId outcome =
        types_.tuple({types_.get(TypeKind::Option, {result}), types_.get(TypeKind::String)});
    const Expr outer = {ExprKind::Local, item, at, {}, 0};
    Expr inner = {ExprKind::Local, item, at, {}, 1};
    if (of_value) inner = {ExprKind::Field, types_.part(item, 1), at, {inner}, 1};
    Expr call = {
        ExprKind::Lambda, result, at, {{ExprKind::Call, result, at, {inner}, function.index}}};
    call.patterns = {{PatternKind::Bind, item, 1}};
    const Expr attempt = {ExprKind::Builtin, outcome, at, {outer, call}, 0, Builtin::Attempt};
    const TypeId both = types_.tuple({item, outcome});
    return program_.functions.add({.range = at,
                                   .params = {{PatternKind::Bind, item, 0}},
                                   .result = both,
                                   .locals = {{"item", item}, {"tried", item}},
                                   .body = {ExprKind::Record, both, at, {outer, attempt}}});
  }

  // Gives (item, result) for those that succeed, and rejects the others.
  Edge attempted(FunctionId function, bool of_value = false) {
    const Edge from = program_.nodes[id_].inputs[0].from;
    const FunctionId attempt = attempt_of(function, splicer_.type_of(from), of_value);
    const Edge tried = splicer_.add(Op::Map, {from}, program_.functions[attempt].result, {attempt});
    const auto pick = [&](uint32_t variant, const auto& value) {
      const FunctionId picker = splicer_.closure(splicer_.type_of(tried), [&](Terms& t, TermId x) {
        const TermId outcome = t.field(x, 1);
        return splicer_.some_if(t, t.is_variant(t.field(outcome, 0), variant),
                                value(t, t.field(x, 0), outcome));
      });
      return splicer_.add(Op::FilterMap, {tried}, types_.part(program_.functions[picker].result, 0),
                          {picker});
    };
    reject(pick(0, [&](Terms& t, TermId item, TermId outcome) {
      return splicer_.pair(t, t.field(outcome, 1),
                           t.apply(Builtin::Debug, types_.get(TypeKind::String), {item}));
    }));
    return pick(1, [&](Terms& t, TermId item, TermId outcome) {
      return splicer_.pair(t, item, t.payload(t.field(outcome, 0), 1));
    });
  }

  void reject(Edge failures) {
    const TypeId type = splicer_.type_of(failures);
    if (is_state_) failures = splicer_.add(Op::Unpersist, {failures}, type);
    splicer_.add(Op::ForEach, {failures}, {}, {splicer_.closure(type, [&](Terms& t, TermId x) {
                   return t.apply(Builtin::Reject, types_.unit(), {t.field(x, 0), t.field(x, 1)});
                 })});
  }

  Program& program_;
  Types& types_;
  Splicer splicer_;
  NodeId id_;
  bool is_state_;
};

}  // namespace

void skip_errors(Program& program) {
  program.skips_errors = true;
  const EdgeMap<Replaying> replaying = replaying_edges(program, Graph(program));
  for (const NodeId id : program.nodes.ids()) {
    const Node node = program.nodes[id];
    if (node.inputs.empty() || !node.inputs[0].from) continue;
    const Edge from = node.inputs[0].from;
    // On a timeline a failure may be taken back, and a lattice's later value covers an earlier one.
    if (program[from].time || holds_lattice(program.types, program[from].type)) continue;
    ItemGuard guard(program, id, static_cast<bool>(replaying[from].stored_by));
    const bool is_stateless = family(node.op) == Family::Stateless || node.op == Op::ForEach;
    if (node.aggregation) {
      guard.guard_aggregates(*node.aggregation);
    } else if (is_stateless && !node.functions.empty() && can_fail(program, node.functions[0])) {
      guard.guard_closure();
    }
  }
}

}  // namespace hfc
