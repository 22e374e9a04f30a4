#include "compiler/analysis/closures/trend.h"

#include <algorithm>
#include <array>
#include <map>

#include "compiler/analysis/closures/accumulation.h"
#include "compiler/analysis/closures/item_columns.h"
#include "compiler/analysis/families.h"

namespace hfc {
namespace {

// Of a sum, or of either of two values.
Motion alike(Motion a, Motion b) {
  if (a == Motion::Fixed || a == b) return b;
  return b == Motion::Fixed ? a : Motion::Wanders;
}

Motion opposite(Motion motion) {
  if (motion == Motion::Climbs) return Motion::Sinks;
  return motion == Motion::Sinks ? Motion::Climbs : motion;
}

bool is_never_negative(const Terms& terms, TermId id) {
  const Term& term = terms[id];
  if (!term.type || term.is(Builtin::Len) || term.is(Builtin::Abs)) return true;
  const TypeKind kind = terms.program().types.kind(term.type);
  if (kind == TypeKind::Bool || (is_integer(kind) && !is_signed(kind))) return true;
  if (term.kind == TermKind::If)
    return is_never_negative(terms, term.args[1]) && is_never_negative(terms, term.args[2]);
  if (term.is(Builtin::Cast)) return is_never_negative(terms, term.args[0]);
  const auto* const number = std::get_if<int64_t>(&term.literal);
  return term.kind == TermKind::Literal && number != nullptr && *number >= 0;
}

// Follows the trends of a function's parameters through its result.
class TrendFinder {
 public:
  TrendFinder(Terms& terms, std::vector<Trend> parameters, Follows follows)
      : terms_(terms), parameters_(std::move(parameters)), follows_(follows) {}

  Trend of(TermId id) {
    if (const auto known = known_.find(id); known != known_.end()) return known->second;
    Trend trend = known_[id] = compute(terms_[id]);
    if (trend.motion == Motion::Wanders && !culprit_.file) culprit_ = terms_[id].range;
    return trend;
  }
  SourceRange culprit() const { return culprit_; }

 private:
  TypeKind kind(TypeId type) const {
    return type ? terms_.program().types.kind(type) : TypeKind::Bool;
  }

  // What is decided from a moving value does not distribute.
  static Motion decided(Motion motion) {
    return motion == Motion::Distributes ? Motion::Rises : motion;
  }

  Trend compute(const Term& term) {
    if (term.kind == TermKind::Parameter) return parameters_[term.index];
    if (term.kind == TermKind::Bound) return bound_[term.index];
    if (term.is(Builtin::Map) && terms_[term.args[1]].kind == TermKind::Lambda) {
      const Trend list = of(term.args[0]);
      const Term& lambda = terms_[term.args[1]];
      bound_[terms_[lambda.args[0]].index] = list.part(0);
      return composite({of(lambda.args[1])}, list.motion);
    }
    std::vector<Trend> args;
    for (const TermId arg : term.args) args.push_back(of(arg));
    if (std::ranges::all_of(args, &Trend::fixed) || term.is(Builtin::Panic)) return {};
    switch (term.kind) {
      case TermKind::Record:
        return composite(std::move(args));
      case TermKind::Field:
        return args[0].part(term.index);
      case TermKind::Variant: {
        std::vector<Trend> parts(terms_.program().types[term.type].parts.size());
        parts[kind(term.type) == TypeKind::Option ? 0 : term.index] = args[0];
        return composite(std::move(parts));
      }
      case TermKind::List: {
        Trend element;
        for (const Trend& each : args) element = weakest(element, each);
        return composite({element});
      }
      case TermKind::IsVariant:
        return {decided(args[0].motion)};
      case TermKind::Payload:
        return args[0].part(kind(terms_[term.args[0]].type) == TypeKind::Option ? 0 : term.index);
      case TermKind::If:
        return branch(term, args);
      case TermKind::Builtin:
        if (follows_ == Follows::PlainValuesToo) {
          if (std::optional<Trend> trend = by_order(term, args)) return *trend;
        }
        return builtin(term, args);
      default:
        return {Motion::Wanders};
    }
  }

  bool is_nothing(const Term& term) const {
    if (kind(term.type) == TypeKind::Option)
      return term.kind == TermKind::Variant && term.index == 0;
    if (kind(term.type) != TypeKind::Vec) return false;
    return term.is(Builtin::New) || (term.kind == TermKind::List && term.args.empty());
  }

  // A condition that turns true may only switch to something greater.
  Trend branch(const Term& term, const std::vector<Trend>& args) {
    const Motion condition = args[0].motion;
    if (condition == Motion::Fixed) return weakest(args[1], args[2]);
    if (is_nothing(terms_[term.args[2]])) {
      return composite({args[1].part(0)}, std::max({Motion::Rises, condition, args[1].motion}));
    }
    if (is_nothing(terms_[term.args[1]])) {
      const Motion otherwise = of(terms_.negation(term.args[0])).motion;
      return composite({args[2].part(0)}, std::max(otherwise, args[2].motion));
    }
    const Term& then = terms_[term.args[1]];
    if (then.is(Builtin::Merge) && std::ranges::count(then.args, term.args[2]) != 0) {
      return {std::max({Motion::Rises, condition, args[1].worst()})};
    }
    if (!is_record(kind(term.type))) return {Motion::Wanders};
    std::vector<Trend> fields;
    for (uint32_t i = 0; i < terms_.program().types[term.type].parts.size(); ++i) {
      fields.push_back(of(terms_.field(terms_.make(term), i)));
    }
    return composite(std::move(fields));
  }

  // How an operand moves in the order of plain values.
  Motion in_order(TermId operand) {
    const Trend trend = of(operand);
    const bool ordered = trend.motion > Motion::Rises && is_primitive(kind(terms_[operand].type));
    return trend.fixed() || ordered ? trend.motion : Motion::Wanders;
  }

  // Of `a - b`, if the term compares a and b: it climbs if the comparison turns true.
  std::optional<Motion> margin(const Term& term) {
    if (term.is(Builtin::Not)) {
      const std::optional<Motion> inner = margin(terms_[term.args[0]]);
      return inner ? std::optional(opposite(*inner)) : inner;
    }
    const bool above = term.is(Builtin::Gt) || term.is(Builtin::Ge);
    if (!above && !term.is(Builtin::Lt) && !term.is(Builtin::Le)) return std::nullopt;
    return alike(in_order(term.args[above ? 0 : 1]), opposite(in_order(term.args[above ? 1 : 0])));
  }

  // The builtins that keep the order of plain values, or test it.
  std::optional<Trend> by_order(const Term& term, const std::vector<Trend>& args) {
    using enum Builtin;
    if (const std::optional<Motion> gap = margin(term))
      return Trend{*gap == Motion::Climbs ? Motion::Rises : Motion::Wanders};
    const TypeKind from = kind(terms_[term.args[0]].type);
    const bool gains = from == TypeKind::Set && args[0].motion == Motion::Climbs;
    if (gains && term.is(Len)) return Trend{Motion::Climbs};
    if (gains && term.is(Contains) && args[1].fixed()) return Trend{Motion::Rises};
    if (term.is(Reveal) && args[0].worst() <= Motion::Rises) return revealed(term.type, from);
    if (!is_primitive(from) || from == TypeKind::Bool) return std::nullopt;

    const auto motion = [&](size_t i) { return in_order(term.args[i]); };
    if (term.is(Min) || term.is(Max)) return Trend{alike(motion(0), motion(1))};
    if (term.is(LatticeNew) &&
        (kind(term.type) == TypeKind::Max || kind(term.type) == TypeKind::Min)) {
      const Motion upwards = kind(term.type) == TypeKind::Max ? motion(0) : opposite(motion(0));
      return Trend{upwards == Motion::Climbs ? Motion::Rises : Motion::Wanders};
    }
    // Float arithmetic can give NaN, which is last in the order.
    if (from == TypeKind::F64 || from == TypeKind::String) return std::nullopt;
    const auto scales_by = [&](size_t i) {
      return args[i].fixed() && is_never_negative(terms_, term.args[i]);
    };
    if (term.is(Add)) return Trend{alike(motion(0), motion(1))};
    if (term.is(Sub)) return Trend{alike(motion(0), opposite(motion(1)))};
    if (term.is(Neg)) return Trend{opposite(motion(0))};
    if (term.is(Cast) || ((term.is(Mul) || term.is(Div)) && scales_by(1))) return Trend{motion(0)};
    if (term.is(Mul) && scales_by(0)) return Trend{motion(1)};
    return std::nullopt;
  }

  Trend revealed(TypeId plain, TypeKind lattice) const {
    if (lattice == TypeKind::SetUnion) return {Motion::Climbs, {{}}};
    if (!is_primitive(kind(plain)) || kind(plain) == TypeKind::Bool) return {Motion::Wanders};
    return {lattice == TypeKind::Max ? Motion::Climbs : Motion::Sinks};
  }

  Trend builtin(const Term& term, const std::vector<Trend>& args) const {
    const Motion first = args[0].worst();
    const Motion last = args.back().worst();
    const TypeKind result = kind(term.type);
    const auto when = [](bool monotone, Motion motion) {
      return Trend{monotone ? motion : Motion::Wanders};
    };
    switch (term.builtin) {
      case Builtin::Merge:
        return {std::max(first, last)};
      case Builtin::Add:
        return when((result == TypeKind::Max || result == TypeKind::Min) && last == Motion::Fixed,
                    first);
      case Builtin::Size:
        return {decided(first)};
      case Builtin::Contains:
        return when(kind(terms_[term.args[0]].type) == TypeKind::SetUnion && last == Motion::Fixed,
                    decided(first));
      case Builtin::Get:  // Of a MapUnion: None, and then a value that grows.
        return when(kind(terms_[term.args[0]].type) == TypeKind::MapUnion && last == Motion::Fixed,
                    first);
      case Builtin::AtLeast:
      case Builtin::AtMost:
        return when(last == Motion::Fixed, decided(first));
      case Builtin::And:
      case Builtin::Or:
      case Builtin::BitAnd:
      case Builtin::BitOr:
        return when(result == TypeKind::Bool, std::max(first, last));
      case Builtin::LatticeOf:
      case Builtin::LatticeNew:
        if (result == TypeKind::Max)
          return when(kind(terms_[term.args[0]].type) == TypeKind::Bool, first);
        return when((result == TypeKind::MapUnion || result == TypeKind::DomPair) &&
                        args.size() == 2 && first == Motion::Fixed,
                    last);
      case Builtin::Unwrap:
        return args[0].motion == Motion::Fixed ? args[0].part(0) : Trend{decided(first)};
      case Builtin::UnwrapOr:
        return args[0].motion == Motion::Fixed ? weakest(args[0].part(0), args[1])
                                               : Trend{Motion::Wanders};
      default:
        return {Motion::Wanders};
    }
  }

  Terms& terms_;
  std::vector<Trend> parameters_;
  Follows follows_;
  std::map<uint32_t, Trend> bound_;
  std::map<TermId, Trend> known_;
  SourceRange culprit_;
};

// Takes on trust that a closure's result is monotone. A plain value that is seen to follow a
// growing one still wanders; the plain parts of a result that cannot be seen into stay put.
Trend trusted(const Types& types, TypeId type, const Trend& trend) {
  const TypeKind kind = types.kind(type);
  if (trend.worst() != Motion::Wanders) return trend;
  if (kind == TypeKind::Bool || types.is_lattice(type)) return {Motion::Rises};
  const bool gains = kind == TypeKind::Option || kind == TypeKind::Vec || kind == TypeKind::Set;
  if (!gains && !is_record(kind)) return trend;
  std::vector<Trend> parts;
  for (const TypeId part : types[type].parts) {
    parts.push_back(trend.parts.empty() ? lattice_parts(types, part, Motion::Rises)
                                        : trusted(types, part, trend.part(parts.size())));
  }
  Trend all = composite(std::move(parts), gains ? Motion::Rises : Motion::Fixed);
  return all.fixed() ? trend : all;
}

TrendStep elements(const Trend& collection) { return {collection.part(0), collection.motion}; }

TrendStep carry_through_closure(const Program& program, const Node& node, const Trend& item,
                                Follows follows) {
  if (item.fixed()) return {};
  Terms terms(program);
  TrendFinder finder(terms, {item}, follows);
  Trend result = finder.of(evaluate(terms, node.functions[0]));
  if (node.assumed.monotone && item.worst() <= Motion::Rises) {
    result = trusted(program.types, program.functions[node.functions[0]].result, result);
  }
  TrendStep step{result};
  if (node.op == Op::Filter) step = {item, result.motion};
  if (node.op == Op::Partition) step = {item, result.fixed() ? Motion::Fixed : Motion::Wanders};
  if (node.op == Op::FilterMap || node.op == Op::FlatMap) step = elements(result);
  if (step.presence != Motion::Wanders && step.output.worst() != Motion::Wanders) return step;
  step.fault = node.op == Op::Partition ? "chooses a port by a value that is still growing"
                                        : "may take back a result as its input grows";
  step.culprit = finder.culprit();
  return step;
}

TrendStep keyed_on(const Trend& key, Trend output) {
  if (key.fixed()) return {std::move(output)};
  return {std::move(output), Motion::Wanders, "is keyed on a value that is still growing"};
}

// The columns of a reduction's rows that cannot be negative, like the 1 of `map(|word| (word, 1))`.
Columns never_negative_columns(const Program& program, const Node& reduction) {
  constexpr int kMaxStepsBack = 16;
  constexpr std::array kPassItems = {Op::Identity, Op::Tee,    Op::Inspect,  Op::Filter,
                                     Op::Persist,  Op::Unique, Op::Unpersist};
  const Node* maker = &program.nodes[reduction.inputs[0].from.node];
  for (int i = 0; i < kMaxStepsBack && std::ranges::count(kPassItems, maker->op) != 0; ++i)
    maker = &program.nodes[maker->inputs[0].from.node];
  if (maker->op != Op::Map) return {};
  Terms terms(program);
  const TermId item = evaluate(terms, maker->functions[0]);
  const std::vector<TermId> row =
      split_columns(terms, is_keyed(reduction.op) ? terms.field(item, 1) : item);
  Columns columns = column_range(0, row.size());
  std::erase_if(columns, [&](uint32_t column) { return !is_never_negative(terms, row[column]); });
  return columns;
}

// How a plain value moves as more operands are combined into it.
Trend plain_trend(const Terms& terms, const Accumulation& part, const Columns& never_negative) {
  const TypeKind kind = terms.program().types.kind(part.type);
  if (part.combiner == Combiner::Insert)
    return kind == TypeKind::Set ? Trend{Motion::Climbs, {{}}} : Trend{Motion::Climbs};
  if (!is_primitive(kind) || kind == TypeKind::Bool) return {Motion::Wanders};
  if (part.combiner == Combiner::Max) return {Motion::Climbs};
  if (part.combiner == Combiner::Min) return {Motion::Sinks};
  const auto adds = [&](const Operand& operand) {
    if (operand.subtracted) return false;
    const std::optional<ParameterPart> copied = as_parameter_part(terms, operand.value);
    return is_never_negative(terms, operand.value) ||
           (copied && std::ranges::includes(never_negative, copied->columns));
  };
  const bool counts = part.combiner == Combiner::Sum && kind != TypeKind::F64 &&
                      std::ranges::all_of(part.operands, adds);
  return {counts ? Motion::Climbs : Motion::Wanders};
}

Trend accumulator_trend(const Terms& terms, const Accumulation& part, Follows follows,
                        const Columns& never_negative) {
  if (part.combiner == Combiner::Fields) {
    std::vector<Trend> fields;
    for (const Accumulation& field : part.fields)
      fields.push_back(accumulator_trend(terms, field, follows, never_negative));
    return composite(std::move(fields));
  }
  if (part.combiner == Combiner::Keep) return {};
  if (part.nested) return {Motion::Wanders};
  const bool is_flag = terms.program().types.kind(part.type) == TypeKind::Bool;
  if (part.combiner == Combiner::Merge || (part.combiner == Combiner::Or && is_flag))
    return {Motion::Rises};
  return follows == Follows::PlainValuesToo ? plain_trend(terms, part, never_negative)
                                            : Trend{Motion::Wanders};
}

}  // namespace

Trend Trend::part(size_t index) const {
  if (!parts.empty()) return parts[index];
  return {motion > Motion::Rises ? Motion::Wanders : motion};
}

Motion Trend::worst() const {
  Motion all = motion;
  for (const Trend& each : parts) all = std::max(all, each.worst());
  return all;
}

Trend composite(std::vector<Trend> parts, Motion own) {
  if (own == Motion::Fixed && std::ranges::all_of(parts, &Trend::fixed)) return {};
  return {own, std::move(parts)};
}

Trend weakest(const Trend& a, const Trend& b) {
  const Motion worse = std::max(a.motion, b.motion);
  const Motion own = worse > Motion::Rises ? alike(a.motion, b.motion) : worse;
  if (a.parts.empty() && b.parts.empty()) return {own};
  std::vector<Trend> parts;
  for (size_t i = 0; i < std::max(a.parts.size(), b.parts.size()); ++i) {
    parts.push_back(weakest(a.part(i), b.part(i)));
  }
  return composite(std::move(parts), own);
}

Trend lattice_parts(const Types& types, TypeId type, Motion motion) {
  if (!is_record(types.kind(type))) return {types.is_lattice(type) ? motion : Motion::Fixed};
  std::vector<Trend> parts;
  for (const TypeId part : types[type].parts) parts.push_back(lattice_parts(types, part, motion));
  return composite(std::move(parts));
}

bool only_lattices_rise(const Types& types, TypeId type, const Trend& trend) {
  if (trend.fixed()) return true;
  if (types.is_lattice(type)) return trend.worst() != Motion::Wanders;
  if (!is_record(types.kind(type))) return false;
  for (size_t i = 0; i < types[type].parts.size(); ++i) {
    if (!only_lattices_rise(types, types.part(type, i), trend.part(i))) return false;
  }
  return true;
}

TrendStep carry_trend(const Program& program, const Node& node, const std::vector<Trend>& inputs,
                      uint32_t port, Follows follows) {
  const Trend& first = inputs[0];
  const Trend& last = inputs.back();
  const Op op = node.op;
  if (family(op) == Family::Stateless) {
    const PerItem per_item = info(op).per_item;
    const bool observes = per_item == PerItem::Require || per_item == PerItem::Ignore;
    if (!node.functions.empty() && !observes)
      return carry_through_closure(program, node, first, follows);
    if (per_item == PerItem::GiveEach) return elements(first);
    if (per_item == PerItem::GiveAtoms)
      return {first, first.fixed() ? Motion::Fixed : Motion::Rises};
    if (node.outputs.size() > 1 || per_item == PerItem::RouteByVariant) return {first.part(port)};
  }
  if (is_negation(op)) return keyed_on(is_keyed(op) ? first.part(0) : first, first);
  if (is_cross_join(op)) return {composite({first, last})};
  if (is_join(op)) {
    return keyed_on(weakest(first.part(0), last.part(0)),
                    composite({{}, composite({first.part(1), last.part(1)})}));
  }
  if (is_merge(op)) {
    const Trend merged = lattice_parts(program.types, node.outputs[0].type, Motion::Rises);
    return is_keyed(op) ? keyed_on(first.part(0), composite({{}, merged.part(1)}))
                        : TrendStep{merged};
  }
  Trend all;
  for (const Trend& input : inputs) all = weakest(all, input);
  return {all};
}

Trend reduced_trend(const Program& program, const Node& node, Follows follows) {
  Terms terms(program);
  const Columns never_negative = never_negative_columns(program, node);
  if (!node.aggregation) {
    const std::optional<Accumulation> found = find_accumulation(terms, node);
    return found ? accumulator_trend(terms, *found, follows, never_negative)
                 : Trend{Motion::Wanders};
  }
  if (follows == Follows::Lattices) return {Motion::Wanders};
  std::vector<Trend> calls;
  for (const Accumulation& call : call_accumulations(terms, *node.aggregation))
    calls.push_back(accumulator_trend(terms, call, follows, never_negative));
  Terms formula(program);
  return TrendFinder(formula, calls, follows).of(evaluate(formula, node.aggregation->finish));
}

}  // namespace hfc
