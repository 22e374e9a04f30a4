#include "format1/frozen/passes/folds_to_aggregates.h"

#include <algorithm>
#include <utility>

#include "format1/frozen/analysis/closures/accumulation.h"
#include "format1/frozen/analysis/laws.h"
#include "format1/frozen/passes/spell_term.h"

namespace frozen {
namespace {

constexpr int64_t kLimbBits = 32;
constexpr int64_t kLimb = int64_t{1} << kLimbBits;

// Each method gives a part of the final formula, over the results of the calls that it adds, or
// none if that part has no aggregate. `initial` is none for a reduce.
class AggregationBuilder {
 public:
  AggregationBuilder(Program& program, Terms& terms, TypeId row, bool may_be_empty)
      : program_(program),
        terms_(terms),
        formula_(program),
        row_(terms.parameter(kItem, row)),
        i64_(program.types.get(TypeKind::I64)),
        may_be_empty_(may_be_empty) {}

  Terms& formula() { return formula_; }
  TermId row() const { return row_; }

  TermId accumulate(const Accumulation& part, TermId initial) {
    if (part.nested) return {};
    const TypeKind kind = program_.types.kind(part.type);
    switch (part.combiner) {
      case Combiner::Keep:
        if (!part.operands.empty()) return {};
        return initial ? initial : formula_.record(part.type, {});
      case Combiner::Fields:
        return record(part.type, [&](uint32_t i) {
          return accumulate(part.fields[i], initial ? formula_.field(initial, i) : initial);
        });
      case Combiner::Sum:
        return is_number(kind) || kind == TypeKind::Duration ? sum(part, initial) : TermId();
      case Combiner::Min:
      case Combiner::Max:
        return extremum(part, initial);
      case Combiner::And:
      case Combiner::Or:
        return kind == TypeKind::Bool ? logic(part, initial) : TermId();
      default:
        return {};
    }
  }

  TermId merge(TermId lattice) {
    const TypeId type = terms_[lattice].type;
    const TypeKind kind = program_.types.kind(type);
    if (is_record(kind))
      return record(type, [&](uint32_t i) { return merge(terms_.field(lattice, i)); });
    if (kind != TypeKind::Max && kind != TypeKind::Min) return {};
    const TypeId plain = program_.types.part(type, 0);
    const Operand revealed{terms_.boolean(true), terms_.apply(Builtin::Reveal, plain, {lattice})};
    const Combiner combiner = kind == TypeKind::Max ? Combiner::Max : Combiner::Min;
    return formula_.apply(Builtin::LatticeNew, type, {extremum({plain, combiner, {revealed}}, {})});
  }

  std::optional<Aggregation> finish(TermId result, SourceRange range) {
    const auto spellable = [&](const Call& call) {
      return !call.argument || terms_[call.argument].spellable;
    };
    if (!result || !formula_[result].spellable || !std::ranges::all_of(calls_, spellable))
      return std::nullopt;
    Aggregation aggregation;
    std::vector<TermId> results;
    for (const Call& call : calls_) {
      const FunctionId argument =
          call.argument ? spell_term(program_, terms_, {row_}, call.argument, range) : FunctionId();
      aggregation.calls.push_back({call.kind, argument, {}, formula_[call.result].type, range});
      results.push_back(call.result);
    }
    aggregation.finish = spell_term(program_, formula_, results, result, range);
    aggregation.emits_on_empty = may_be_empty_;
    return aggregation;
  }

 private:
  struct Call {
    AggregateKind kind;
    TermId argument;  // In terms_.
    TermId result;    // In formula_.
  };

  TermId call(AggregateKind kind, TermId argument, TypeId result) {
    for (const Call& earlier : calls_) {
      if (earlier.kind == kind && earlier.argument == argument) return earlier.result;
    }
    calls_.push_back(
        {kind, argument, formula_.parameter(static_cast<uint32_t>(calls_.size()), result)});
    return calls_.back().result;
  }

  template <class Field>
  TermId record(TypeId type, const Field& field) {
    std::vector<TermId> fields;
    for (uint32_t i = 0; i < program_.types[type].parts.size(); ++i) {
      fields.push_back(field(i));
      if (!fields.back()) return {};
    }
    return formula_.record(type, std::move(fields));
  }

  TermId zero(Terms& terms, TypeId type) const {
    return terms.literal(
        type, program_.types.kind(type) == TypeKind::F64 ? Literal(0.0) : Literal(int64_t{0}));
  }
  static TermId cast(Terms& terms, TermId value, TypeId type) {
    return terms[value].type == type ? value : terms.apply(Builtin::Cast, type, {value});
  }
  static TermId with(Terms& terms, Builtin builtin, TermId value, int64_t constant) {
    const TypeId type = terms[value].type;
    return terms.apply(builtin, type, {value, terms.literal(type, constant)});
  }

  // `initial` plus the sum over all rows of the operands, each first put through `convert`.
  template <class Convert>
  TermId total(const Accumulation& part, TermId initial, TypeId type, const Convert& convert) {
    const TermId nothing = zero(terms_, type);
    TermId row = nothing;
    for (const Operand& operand : part.operands) {
      const TermId amount = terms_.choose(operand.guard, convert(terms_, operand.value), nothing);
      if (row == nothing && !operand.subtracted) {
        row = amount;
      } else {
        row = terms_.apply(operand.subtracted ? Builtin::Sub : Builtin::Add, type, {row, amount});
      }
    }
    const TermId all = row == terms_.literal(i64_, int64_t{1})
                           ? call(AggregateKind::Count, {}, type)
                           : call(AggregateKind::Sum, row, type);
    return initial ? formula_.apply(Builtin::Add, type, {convert(formula_, initial), all}) : all;
  }

  // The operands' sum can overflow where the fold's running value did not, unless it is that
  // value. Then narrow integers are added as i64, and wide ones as two halves.
  TermId sum(const Accumulation& part, TermId initial) {
    const TypeKind kind = program_.types.kind(part.type);
    if (initial == zero(formula_, part.type)) initial = {};
    const bool is_running_value =
        !initial && part.operands.size() == 1 && !part.operands[0].subtracted;
    const bool counts =
        kind == TypeKind::I64 && std::ranges::all_of(part.operands, [&](Operand each) {
          return each.value == terms_.literal(i64_, int64_t{1});
        });
    if (kind == TypeKind::F64 || is_running_value || counts) {
      return total(part, initial, part.type, [](Terms&, TermId value) { return value; });
    }
    if (kind == TypeKind::Duration) return {};
    if (kind != TypeKind::I64 && kind != TypeKind::U64) {
      const auto widen = [&](Terms& terms, TermId value) { return cast(terms, value, i64_); };
      return cast(formula_, total(part, initial, i64_, widen), part.type);
    }
    const auto half = [&](Builtin which) {
      return total(part, initial, i64_, [&](Terms& terms, TermId value) {
        return cast(terms, with(terms, which, value, kLimb), i64_);
      });
    };
    const TermId low = half(Builtin::Rem);
    const TermId high = formula_.apply(
        Builtin::Add, i64_, {half(Builtin::Div), with(formula_, Builtin::Shr, low, kLimbBits)});
    const TermId upper = with(formula_, Builtin::Mul, cast(formula_, high, part.type), kLimb);
    const TermId lower = cast(formula_, with(formula_, Builtin::BitAnd, low, kLimb - 1), part.type);
    return formula_.apply(Builtin::Add, part.type, {upper, lower});
  }

  TermId extremum(const Accumulation& part, TermId initial) {
    const bool least = part.combiner == Combiner::Min;
    const AggregateKind kind = least ? AggregateKind::Min : AggregateKind::Max;
    const TypeId option = program_.types.get(TypeKind::Option, {part.type});
    TermId best = initial;
    for (const Operand& operand : part.operands) {
      TermId found;
      if (operand.guard == terms_.boolean(true) && !may_be_empty_ &&
          program_.types.kind(part.type) != TypeKind::Option) {
        found = call(kind, operand.value, part.type);
      } else {
        // Aggregates skip None: that drops the rows which the guard rejects, and spares Some(None).
        const TermId some = terms_.variant(option, 1, {operand.value});
        found = call(kind, terms_.choose(operand.guard, some, terms_.variant(option, 0)), option);
        found = initial ? formula_.apply(Builtin::UnwrapOr, part.type, {found, initial})
                        : formula_.apply(Builtin::Unwrap, part.type, {found});
      }
      best = best ? formula_.apply(least ? Builtin::Min : Builtin::Max, part.type, {best, found})
                  : found;
    }
    return best;
  }

  TermId logic(const Accumulation& part, TermId initial) {
    const bool any = part.combiner == Combiner::Or;
    TermId row = terms_.boolean(!any);
    for (const Operand& operand : part.operands) {
      // Once the fold has its answer it evaluates no more operands, but an aggregate does.
      if (terms_.can_fail(operand.value) || terms_.can_fail(operand.guard)) return {};
      row = any ? terms_.either(row, terms_.both(operand.guard, operand.value))
                : terms_.both(row, terms_.either(terms_.negation(operand.guard), operand.value));
    }
    const TermId all = call(any ? AggregateKind::Any : AggregateKind::All, row, part.type);
    if (!initial) return all;
    return any ? formula_.either(initial, all) : formula_.both(initial, all);
  }

  Program& program_;
  Terms& terms_;   // Over the row.
  Terms formula_;  // Over the results of the calls.
  TermId row_;
  TypeId i64_;
  bool may_be_empty_;
  std::vector<Call> calls_;
};

TermId fold_formula(AggregationBuilder& builder, Terms& terms, const Node& node) {
  const std::optional<Accumulation> found = find_accumulation(terms, node);
  if (!found) return {};
  if (node.functions.size() == 1) return builder.accumulate(*found, {});
  Terms& formula = builder.formula();
  TermId initial = evaluate(formula, node.functions[0]);
  if (!formula[initial].spellable)
    initial = formula.make({TermKind::Call, found->type, {}, node.functions[0].index});
  return builder.accumulate(*found, initial);
}

}  // namespace

bool fold_to_aggregate(Program& program, NodeId id) {
  Node& node = program.nodes[id];
  const bool merges = node.op == Op::LatticeMerge || node.op == Op::LatticeMergeKeyed;
  const bool keyed =
      node.op == Op::FoldKeyed || node.op == Op::ReduceKeyed || node.op == Op::LatticeMergeKeyed;
  if (!merges && !keyed && node.op != Op::Fold && node.op != Op::Reduce) return false;
  if (!reachable_effects(program, node).pure()) return false;

  const TypeId item = program[node.inputs[0].from].type;
  Terms terms(program);
  AggregationBuilder builder(program, terms, keyed ? program.types.part(item, 1) : item,
                             node.op == Op::Fold);
  const TermId result = merges ? builder.merge(builder.row()) : fold_formula(builder, terms, node);
  node.aggregation = builder.finish(result, node.range);
  if (!node.aggregation) return false;
  node.op = keyed ? Op::AggregateKeyed : Op::Aggregate;
  node.functions.clear();
  return true;
}

}  // namespace frozen
