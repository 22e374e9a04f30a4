#include "compiler/analysis/closures/accumulation.h"

#include <algorithm>

namespace hfc {
namespace {

// Splitting a condition repeats a branch, so the search is cut off.
constexpr size_t kMaxMatchSteps = 20000;

class StepMatcher {
 public:
  explicit StepMatcher(Terms& terms) : terms_(terms), types_(terms.program().types) {}

  // How `next` comes from `old`, a part of the accumulator.
  std::optional<Accumulation> match(TermId old, TermId next) {
    const TypeId type = terms_[old].type;
    Accumulation whole{type};
    default_ = {};
    if (collect(old, next, terms_.boolean(true), whole)) return whole;
    if (!is_record(types_.kind(type))) return std::nullopt;

    Accumulation record{type, Combiner::Fields};
    std::vector<TermId> matched;
    std::vector<TermId> others;
    for (uint32_t i = 0; i < types_[type].parts.size(); ++i) {
      const TermId part = terms_.field(next, i);
      const std::optional<Accumulation> field = match(terms_.field(old, i), part);
      (field ? matched : others).push_back(part);
      record.fields.push_back(
          field.value_or(Accumulation{types_.part(type, i), Combiner::Derived}));
    }
    const auto derived = [&](TermId part) { return made_from(part, matched); };
    return std::ranges::all_of(others, derived) ? std::optional(record) : std::nullopt;
  }

 private:
  bool made_from(TermId term, const std::vector<TermId>& known) const {
    if (std::ranges::count(known, term) != 0) return true;
    return terms_[term].kind != TermKind::Parameter &&
           std::ranges::all_of(terms_[term].args,
                               [&](TermId arg) { return made_from(arg, known); });
  }

  bool of_item(TermId term) const { return !terms_.reads(term, kAccumulator); }

  // Operands commute only if they combine in the same way, at the same depth.
  static bool add(Accumulation& into, Combiner combiner, Operand operand, bool nested = false) {
    if (into.combiner != Combiner::Keep && (into.combiner != combiner || into.nested != nested))
      return false;
    into.combiner = combiner;
    into.nested = nested;
    into.operands.push_back(operand);
    return true;
  }

  std::optional<Combiner> combiner_of(const Term& term) const {
    if (term.kind != TermKind::Builtin) return std::nullopt;
    const TypeKind kind = types_.kind(term.type);
    const bool adds = is_number(kind) || kind == TypeKind::Duration || kind == TypeKind::Decimal ||
                      kind == TypeKind::Timestamp || kind == TypeKind::Max || kind == TypeKind::Min;
    switch (term.builtin) {
      case Builtin::Add:
      case Builtin::Sub:
        return adds ? std::optional(Combiner::Sum) : std::nullopt;
      case Builtin::Mul:
        return Combiner::Product;
      case Builtin::Min:
        return Combiner::Min;
      case Builtin::Max:
        return Combiner::Max;
      case Builtin::And:
      case Builtin::BitAnd:
        return Combiner::And;
      case Builtin::Or:
      case Builtin::BitOr:
        return Combiner::Or;
      case Builtin::BitXor:
        return Combiner::Xor;
      case Builtin::Merge:
        return Combiner::Merge;
      default:
        return std::nullopt;
    }
  }

  // Adds to `into` the operands that take `old` to `next` when `guard` holds.
  bool collect(TermId old, TermId next, TermId guard, Accumulation& into) {
    if (next == old) return true;
    if (++steps_ > kMaxMatchSteps) return false;
    const Term& term = terms_[next];
    if (term.is(Builtin::Panic)) {
      into.operands.push_back({guard, next});
      return of_item(next);
    }
    if (next == terms_.boolean(true)) return add(into, Combiner::Or, {guard, next});
    if (next == terms_.boolean(false)) return add(into, Combiner::And, {guard, next});
    if (term.kind == TermKind::If) return collect_branches(old, term, guard, into);
    if (term.kind == TermKind::Variant) return collect_some(old, term, guard, into);
    if (term.kind == TermKind::Changed) return collect_change(old, term, guard, into);
    if (term.kind == TermKind::Stored) return collect_store(old, term, guard, into);
    if (term.kind == TermKind::Loop) return collect_loop(old, term, guard, into);
    const std::optional<Combiner> combiner = combiner_of(term);
    if (!combiner) return false;
    const bool subtracts = term.builtin == Builtin::Sub;
    const size_t operand = of_item(term.args[1]) ? 1 : 0;
    if (!of_item(term.args[operand]) || (subtracts && operand == 0)) return false;
    return terms_[term.args[1 - operand]].type == term.type &&
           collect(old, term.args[1 - operand], guard, into) &&
           add(into, *combiner, {guard, term.args[operand], subtracts});
  }

  bool collect_branches(TermId old, const Term& term, TermId guard, Accumulation& into) {
    const TermId condition = term.args[0];
    const TermId yes = term.args[1];
    const TermId no = term.args[2];
    if (of_item(condition)) {
      return collect(old, yes, terms_.both(guard, condition), into) &&
             collect(old, no, terms_.both(guard, terms_.negation(condition)), into);
    }
    const Term& test = terms_[condition];
    if (test.is(Builtin::And)) {
      const bool swap = of_item(test.args[1]) && !terms_.can_fail(test.args[1]);
      const TermId inner = terms_.choose(test.args[swap ? 0 : 1], yes, no);
      return collect(old, terms_.choose(test.args[swap ? 1 : 0], inner, no), guard, into);
    }
    // if !old.contains(e) { old.insert(e); }
    const Term& otherwise = terms_[no];
    if (test.is(Builtin::Contains) && yes == old && otherwise.kind == TermKind::Changed &&
        otherwise.builtin == Builtin::Insert && otherwise.args == test.args) {
      return collect(old, no, guard, into);
    }
    return is_some(condition, old) && collect_option(old, yes, no, guard, into);
  }

  bool is_some(TermId condition, TermId option) {
    return types_.kind(terms_[option].type) == TypeKind::Option &&
           condition == terms_.is_variant(option, 1);
  }

  // Some(old.map_or(e, |a| a + e)), or Some(old.unwrap_or(e).max(e)).
  bool collect_some(TermId old, const Term& some, TermId guard, Accumulation& into) {
    if (types_.kind(some.type) != TypeKind::Option || some.args.empty()) return false;
    const Term& inside = terms_[some.args[0]];
    if (inside.kind == TermKind::If && is_some(inside.args[0], old)) {
      const auto branch = [&](size_t i) { return terms_.variant(some.type, 1, {inside.args[i]}); };
      return collect_option(old, branch(1), branch(2), guard, into);
    }
    if (!inside.is(Builtin::Min) && !inside.is(Builtin::Max)) return false;
    const size_t operand = of_item(inside.args[1]) ? 1 : 0;
    const TermId value = inside.args[operand];
    return of_item(value) &&
           inside.args[1 - operand] == terms_.apply(Builtin::UnwrapOr, inside.type, {old, value}) &&
           add(into, inside.is(Builtin::Min) ? Combiner::Min : Combiner::Max, {guard, value}, true);
  }

  // match old { Some(a) => Some(a + e), None => Some(e) }
  bool collect_option(TermId old, TermId some, TermId none, TermId guard, Accumulation& into) {
    if (terms_[none].kind != TermKind::Variant || terms_[none].args.empty()) return false;
    const TermId first = terms_[none].args[0];
    const TermId before = terms_.payload(old, 1);
    const TermId after = unwrapped(old, some);
    Accumulation inner{terms_[before].type};
    if (!after || !collect(before, after, guard, inner) || inner.nested ||
        inner.operands.size() != 1)
      return false;
    const Operand& only = inner.operands[0];
    if (only.value != first || only.guard != guard || only.subtracted) return false;
    return add(into, inner.combiner, only, true);
  }

  // What is inside `option`, given that `old` is Some. None if that cannot be told.
  TermId unwrapped(TermId old, TermId option) {
    const Term& term = terms_[option];
    if (option == old) return terms_.payload(old, 1);
    if (term.kind == TermKind::Variant && term.index == 1) return term.args[0];
    if (term.kind != TermKind::If) return {};
    const TermId yes = unwrapped(old, term.args[1]);
    const TermId no = unwrapped(old, term.args[2]);
    return yes && no ? terms_.choose(term.args[0], yes, no) : TermId();
  }

  bool collect_change(TermId old, const Term& term, TermId guard, Accumulation& into) {
    const TypeKind kind = types_.kind(term.type);
    if (kind == TypeKind::Set) {
      const Combiner combiner =
          term.builtin == Builtin::Insert ? Combiner::Insert : Combiner::Remove;
      return term.args.size() == 2 && of_item(term.args[1]) &&
             collect(old, term.args[0], guard, into) && add(into, combiner, {guard, term.args[1]});
    }
    if (term.builtin == Builtin::Sort) {
      const Term& pushed = terms_[term.args[0]];
      return pushed.kind == TermKind::Changed && pushed.builtin == Builtin::Push &&
             pushed.args[0] == old && of_item(pushed.args[1]) &&
             add(into, Combiner::SortedPush, {guard, pushed.args[1]});
    }
    if (kind != TypeKind::Map || term.builtin != Builtin::Insert) return false;
    const TermId entry = entry_or_default(old, term.args[1], term.args[2]);
    return entry && term.args[0] == old && defaults_to(terms_[entry].args[1]) &&
           collect_entry(term, entry, guard, into);
  }

  // Operands at an entry commute only if they all start from the same constant.
  bool defaults_to(TermId value) {
    if (!default_) default_ = value;
    return default_ == value && terms_[value].parameters == 0;
  }

  // old[key] += e, perhaps after `if !old.contains_key(key) { old.insert(key, constant); }`.
  bool collect_store(TermId old, const Term& store, TermId guard, Accumulation& into) {
    const TermId key = store.args[1];
    if (const Term& base = terms_[store.args[0]]; store.args[0] != old) {
      if (base.kind != TermKind::If ||
          base.args[0] != terms_.test(Builtin::ContainsKey, {old, key}) || base.args[1] != old)
        return false;
      const Term& filled = terms_[base.args[2]];
      if (filled.kind != TermKind::Changed || filled.builtin != Builtin::Insert ||
          filled.args[0] != old || filled.args[1] != key || !defaults_to(filled.args[2])) {
        return false;
      }
    }
    const TermId entry =
        terms_.apply(Builtin::Index, terms_[store.args[2]].type, {store.args[0], key});
    return collect_entry(store, entry, guard, into);
  }

  // The body's operands take part any number of times, which the Unknown in their guard stands for.
  bool collect_loop(TermId old, const Term& loop, TermId guard, Accumulation& into) {
    const TermId collection = loop.args[3];
    const TermId repeated =
        terms_.both(guard, terms_.fresh(TermKind::Unknown, terms_[guard].type, {collection}));
    return of_item(collection) && !of_item(loop.args[0]) &&
           collect(old, loop.args[0], guard, into) &&
           collect(loop.args[1], loop.args[2], repeated, into);
  }

  // The occurrence in `within` of map.get(key).unwrap_or(constant).
  TermId entry_or_default(TermId map, TermId key, TermId within) const {
    const Term& term = terms_[within];
    if (term.is(Builtin::UnwrapOr) && terms_[term.args[0]].is(Builtin::Get) &&
        terms_[term.args[0]].args == std::vector{map, key} &&
        terms_[term.args[1]].parameters == 0) {
      return within;
    }
    for (const TermId arg : term.args) {
      if (const TermId found = entry_or_default(map, key, arg)) return found;
    }
    return {};
  }

  // `store` puts args[2], made from `entry`, at the key args[1].
  bool collect_entry(const Term& store, TermId entry, TermId guard, Accumulation& into) {
    Accumulation inner{terms_[entry].type};
    return of_item(store.args[1]) && collect(entry, store.args[2], guard, inner) && !inner.nested &&
           inner.combiner != Combiner::Keep &&
           std::ranges::all_of(inner.operands,
                               [&](Operand each) { return add(into, inner.combiner, each, true); });
  }

  Terms& terms_;
  const Types& types_;
  TermId default_;  // The default of the map being matched.
  size_t steps_ = 0;
};

bool combines_like_fields(Terms& terms, const Accumulation& found, TermId item) {
  if (found.combiner == Combiner::Fields) {
    for (uint32_t i = 0; i < found.fields.size(); ++i) {
      if (!combines_like_fields(terms, found.fields[i], terms.field(item, i))) return false;
    }
    return true;
  }
  if (terms.program().types.is_unit(found.type)) return true;
  if (found.nested || found.operands.size() != 1) return false;
  const Operand& only = found.operands[0];
  return only.value == item && only.guard == terms.boolean(true) && !only.subtracted;
}

Combiner combiner_of_call(AggregateKind kind) {
  using enum AggregateKind;
  constexpr std::pair<AggregateKind, Combiner> kCombiners[] = {{Count, Combiner::Sum},
                                                               {Sum, Combiner::Sum},
                                                               {Min, Combiner::Min},
                                                               {Max, Combiner::Max},
                                                               {Any, Combiner::Or},
                                                               {All, Combiner::And},
                                                               {CountDistinct, Combiner::Insert}};
  for (const auto& [each, combiner] : kCombiners) {
    if (each == kind) return combiner;
  }
  return Combiner::Derived;
}

}  // namespace

bool Accumulation::idempotent() const {
  return combiner != Combiner::Sum && combiner != Combiner::Product && combiner != Combiner::Xor &&
         combiner != Combiner::SortedPush && std::ranges::all_of(fields, &Accumulation::idempotent);
}

std::optional<Accumulation> find_accumulation(Terms& terms, const Node& node) {
  const FunctionId step = node.functions.back();
  const std::vector<Pattern>& params = terms.program().functions[step].params;
  const TermId next = evaluate(terms, step);
  std::optional<Accumulation> found =
      StepMatcher(terms).match(terms.parameter(kAccumulator, params[kAccumulator].type), next);
  if (found && (node.op == Op::Reduce || node.op == Op::ReduceKeyed) &&
      !combines_like_fields(terms, *found, terms.parameter(kItem, params[kItem].type))) {
    return std::nullopt;
  }
  return found;
}

std::vector<Accumulation> call_accumulations(Terms& terms, const Aggregation& aggregation) {
  std::vector<Accumulation> all;
  for (const AggregateCall& call : aggregation.calls) {
    Operand operand = {terms.boolean(true), {}};
    if (call.argument) {
      const TypeId row = terms.program().functions[call.argument].params[0].type;
      operand.value = evaluate(terms, call.argument, {terms.parameter(kItem, row)});
      if (terms.program().types.kind(terms[operand.value].type) == TypeKind::Option) {
        operand = {terms.is_variant(operand.value, 1), terms.payload(operand.value, 1)};
      }
    }
    if (call.kind == AggregateKind::Count) operand.value = terms.literal(call.result, int64_t{1});
    all.push_back({call.result, combiner_of_call(call.kind), {operand}});
  }
  return all;
}

}  // namespace hfc
