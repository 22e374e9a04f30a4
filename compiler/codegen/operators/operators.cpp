#include "compiler/codegen/operators/operators.h"

#include "compiler/analysis/families.h"

namespace hfc {

void emit_operator(NodeEmitter& e) {
  const Op op = e.node.op;
  if (e.node.inputs.empty() || e.node.outputs.empty()) return emit_boundary(e);
  if (op == Op::Chain) return emit_sequence(e);
  if (info(op).has(kStateless) || op == Op::Persist || op == Op::Added) return emit_stateless(e);
  if (e.in().time || op == Op::Timeline || op == Op::AsOf) return emit_timeline(e);
  if (is_join(op) || is_negation(op)) return emit_join(e);
  if (is_reduction(op) || is_grow(op) || op == Op::Delta || op == Op::Upsert) {
    return emit_reduction(e);
  }
  switch (op) {
    case Op::Sieve:
      return emit_sieve(e);
    case Op::MultiJoin:
      return emit_multi_join(e);
    case Op::Sort:
    case Op::SortByKey:
    case Op::Enumerate:
    case Op::Scan:
    case Op::ScanKeyed:
    case Op::Zip:
      return emit_sequence(e);
    case Op::DeferTick:
    case Op::DeferTickLazy:
    case Op::Seal:
    case Op::Replay:
    case Op::PersistUntil:
      return emit_ticks(e);
    case Op::Rolling:
    case Op::Hopping:
    case Op::Sessions:
    case Op::Align:
    case Op::AsofJoin:
      return emit_analytics(e);
    default:
      return emit_multiset(e);
  }
}

}  // namespace hfc
