#include "format1/frozen/analysis/closures/trend.h"

#include <algorithm>
#include <map>

#include "format1/frozen/analysis/closures/terms.h"

namespace frozen {
namespace {

// Follows the trend of a closure's one parameter through its result.
class TrendFinder {
 public:
  TrendFinder(Terms& terms, Trend parameter) : terms_(terms), parameter_(std::move(parameter)) {}

  Trend of(TermId id) {
    Trend trend = compute(terms_[id]);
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
    if (term.kind == TermKind::Parameter) return parameter_;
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
    if (is_nothing(terms_[term.args[1]])) return composite({args[2].part(0)}, Motion::Wanders);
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
  Trend parameter_;
  std::map<uint32_t, Trend> bound_;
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

TrendStep carry_through_closure(const Program& program, const Node& node, const Trend& item) {
  if (item.fixed()) return {};
  Terms terms(program);
  TrendFinder finder(terms, item);
  Trend result = finder.of(evaluate(terms, node.functions[0]));
  if (node.assumed.monotone && item.worst() != Motion::Wanders) {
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

}  // namespace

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
  const Motion own = std::max(a.motion, b.motion);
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
                      uint32_t port) {
  const Trend& first = inputs[0];
  const Trend& last = inputs.back();
  const auto rising = [&](TypeId type) {
    return lattice_parts(program.types, type, Motion::Rises);
  };
  switch (node.op) {
    case Op::Map:
    case Op::Filter:
    case Op::FilterMap:
    case Op::FlatMap:
    case Op::Partition:
      return carry_through_closure(program, node, first);
    case Op::Flatten:
      return elements(first);
    case Op::Unzip:
    case Op::Demux:
      return {first.part(port)};
    case Op::Atoms:
      return {first, first.fixed() ? Motion::Fixed : Motion::Rises};
    case Op::Join:
    case Op::JoinMultiset:
      return keyed_on(weakest(first.part(0), last.part(0)),
                      composite({{}, composite({first.part(1), last.part(1)})}));
    case Op::CrossJoin:
    case Op::CrossJoinMultiset:
      return {composite({first, last})};
    case Op::Difference:
      return keyed_on(first, first);
    case Op::AntiJoin:
      return keyed_on(first.part(0), first);
    case Op::LatticeMerge:
      return {rising(node.outputs[0].type)};
    case Op::LatticeMergeKeyed:
      return keyed_on(first.part(0),
                      composite({{}, rising(program.types.part(node.outputs[0].type, 1))}));
    default: {
      Trend all;
      for (const Trend& input : inputs) all = weakest(all, input);
      return {all};
    }
  }
}

}  // namespace frozen
