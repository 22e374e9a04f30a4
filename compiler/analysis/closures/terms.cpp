#include "compiler/analysis/closures/terms.h"

#include <algorithm>
#include <bit>
#include <tuple>
#include <utility>

namespace hfc {
namespace {

constexpr uint32_t kMaxTermSize = 2000;

// Floats go by their bits, since NaN would break the order of a map.
bool literal_before(const Literal& a, const Literal& b) {
  const auto* x = std::get_if<double>(&a);
  const auto* y = std::get_if<double>(&b);
  if (x != nullptr && y != nullptr)
    return std::bit_cast<uint64_t>(*x) < std::bit_cast<uint64_t>(*y);
  return a < b;
}

}  // namespace

bool never_fails(Builtin builtin, TypeKind result) {
  using enum Builtin;
  switch (builtin) {
    case Add:
    case Sub:
    case Mul:
    case Div:
    case Rem:
    case Neg:
    case Abs:
    case Cast:
      return result == TypeKind::F64;
    case WrappingAdd:
    case WrappingSub:
    case WrappingMul:
    case ToF32:
    case Not:
    case BitAnd:
    case BitOr:
    case BitXor:
    case And:
    case Or:
    case Eq:
    case Ne:
    case Lt:
    case Le:
    case Gt:
    case Ge:
    case Min:
    case Max:
    case StartsWith:
    case EndsWith:
    case UnwrapOr:
    case Len:
    case IsEmpty:
    case Get:
    case First:
    case Last:
    case Contains:
    case ContainsKey:
    case Reveal:
    case Size:
    case AtLeast:
    case AtMost:
    case Trim:
    case ToLowercase:
    case ToUppercase:
    case IsLowercase:
    case IsUppercase:
    case IsAlphabetic:
    case IsNumeric:
    case Year:
    case Month:
    case Day:
    case Weekday:
    case DaysBetween:
    case Widen:
    case CompareDecimals:
    case Like:
    case LastUpTo:
      return true;
    default:
      return false;
  }
}

bool Terms::Before::operator()(const Term& a, const Term& b) const {
  const auto key = [](const Term& t) {
    return std::tie(t.kind, t.index, t.builtin, t.type, t.args);
  };
  const auto order = key(a) <=> key(b);
  return std::is_neq(order) ? std::is_lt(order) : literal_before(a.literal, b.literal);
}

Terms::Terms(const Program& program) : program_(program) {
  for (const TypeId type : program.types.ids()) {
    if (program.types.kind(type) != TypeKind::Bool) continue;
    bool_ = type;
    break;
  }
}

TermId Terms::make(Term term) {
  term.parameters = term.kind == TermKind::Parameter ? 1U << std::min(term.index, 31U) : 0;
  term.size = 1;
  term.spellable = term.kind != TermKind::Unknown && term.kind != TermKind::Stored &&
                   term.kind != TermKind::Loop;
  for (const TermId arg : term.args) {
    term.parameters |= (*this)[arg].parameters;
    term.size += (*this)[arg].size;
    term.spellable &= (*this)[arg].spellable;
  }
  const auto is_parameter = [&](TermId arg) { return (*this)[arg].kind == TermKind::Parameter; };
  const bool is_least_detailed =
      term.kind == TermKind::Unknown && std::ranges::all_of(term.args, is_parameter);
  if (term.size > kMaxTermSize && !is_least_detailed) {
    std::vector<TermId> read;
    for (const auto& [index, id] : parameters_) {
      if ((term.parameters & (*this)[id].parameters) != 0) read.push_back(id);
    }
    return fresh(TermKind::Unknown, term.type, std::move(read));
  }
  const auto [entry, added] = interned_.try_emplace(std::move(term), terms_.size());
  if (added) terms_.add(&entry->first);
  return entry->second;
}

TermId Terms::parameter(uint32_t index, TypeId type) {
  return parameters_[index] = make({TermKind::Parameter, type, {}, index});
}

TermId Terms::fresh(TermKind bound_or_unknown, TypeId type, std::vector<TermId> args) {
  return make({bound_or_unknown, type, std::move(args), fresh_++});
}

TermId Terms::literal(TypeId type, Literal value) {
  return make({.kind = TermKind::Literal, .type = type, .literal = std::move(value)});
}

TermId Terms::record(TypeId type, std::vector<TermId> fields) {
  // (t.0, t.1) is t.
  if (!fields.empty() && (*this)[fields[0]].kind == TermKind::Field) {
    const TermId whole = (*this)[fields[0]].args[0];
    bool same = (*this)[whole].type == type;
    for (uint32_t i = 0; same && i < fields.size(); ++i) same = fields[i] == field(whole, i);
    if (same) return whole;
  }
  return make({TermKind::Record, type, std::move(fields)});
}

TermId Terms::field(TermId record, uint32_t index) {
  const Term& whole = (*this)[record];
  const TypeId type = program_.types.part(whole.type, index);
  if (whole.kind == TermKind::Record) return whole.args[index];
  if (whole.is(Builtin::Panic)) return apply(Builtin::Panic, type, whole.args, whole.range);
  if (whole.kind == TermKind::Loop) {
    const std::vector<TermId>& args = whole.args;
    return make({TermKind::Loop,
                 type,
                 {field(args[0], index), field(args[1], index), field(args[2], index), args[3]}});
  }
  if (whole.kind == TermKind::If) {
    const TermId then = field(whole.args[1], index);
    return choose(whole.args[0], then, field(whole.args[2], index));
  }
  return make({TermKind::Field, type, {record}, index});
}

TermId Terms::variant(TypeId type, uint32_t index, std::vector<TermId> payload) {
  return make({TermKind::Variant, type, std::move(payload), index});
}

TermId Terms::is_variant(TermId value, uint32_t index) {
  const Term& term = (*this)[value];
  if (term.kind == TermKind::Variant) return boolean(term.index == index);
  if (index == 0 && program_.types.kind(term.type) == TypeKind::Option) {
    return negation(is_variant(value, 1));
  }
  return make({TermKind::IsVariant, bool_, {value}, index});
}

TermId Terms::payload(TermId value, uint32_t index) {
  const Term& term = (*this)[value];
  if (term.kind == TermKind::Variant && term.index == index) return term.args[0];
  const bool is_option = program_.types.kind(term.type) == TypeKind::Option;
  return make(
      {TermKind::Payload, program_.types.part(term.type, is_option ? 0 : index), {value}, index});
}

// `if a < b { a } else { b }` and its kin.
TermId Terms::extremum(TermId condition, TermId then, TermId otherwise) {
  const Term& comparison = (*this)[condition];
  const bool less = comparison.is(Builtin::Lt) || comparison.is(Builtin::Le);
  if (!less && !comparison.is(Builtin::Gt) && !comparison.is(Builtin::Ge)) return {};
  const bool straight = comparison.args == std::vector{then, otherwise};
  if (!straight && comparison.args != std::vector{otherwise, then}) return {};
  return apply(less == straight ? Builtin::Min : Builtin::Max, (*this)[then].type, comparison.args);
}

TermId Terms::choose(TermId condition, TermId then, TermId otherwise) {
  if (then == otherwise || condition == boolean(true)) return then;
  if (condition == boolean(false)) return otherwise;
  const Term& test = (*this)[condition];
  if (test.is(Builtin::Not)) return choose(test.args[0], otherwise, then);
  if (const TermId chosen = extremum(condition, then, otherwise)) return chosen;
  if (otherwise == boolean(false)) return both(condition, then);
  if (then == boolean(true)) return either(condition, otherwise);
  if (then == boolean(false)) return both(negation(condition), otherwise);
  if (otherwise == boolean(true)) return either(negation(condition), then);
  return make({TermKind::If, (*this)[then].type, {condition, then, otherwise}});
}

TermId Terms::apply(Builtin builtin, TypeId type, std::vector<TermId> args, SourceRange range) {
  return make({TermKind::Builtin, type, std::move(args), 0, builtin, {}, range});
}

TermId Terms::test(Builtin builtin, std::vector<TermId> args) {
  return apply(builtin, bool_, std::move(args));
}

TermId Terms::both(TermId a, TermId b) {
  if (a == boolean(true)) return b;
  return b == boolean(true) || a == boolean(false) ? a : test(Builtin::And, {a, b});
}

TermId Terms::either(TermId a, TermId b) {
  if (a == boolean(false)) return b;
  return b == boolean(false) || a == boolean(true) ? a : test(Builtin::Or, {a, b});
}

TermId Terms::negation(TermId condition) {
  const Term& term = (*this)[condition];
  if (term.kind == TermKind::Literal) return boolean(condition == boolean(false));
  return term.is(Builtin::Not) ? term.args[0] : test(Builtin::Not, {condition});
}

TermId substitute(Terms& terms, TermId term, const std::map<TermId, TermId>& replacements) {
  if (const auto found = replacements.find(term); found != replacements.end()) return found->second;
  Term copy = terms[term];
  for (TermId& arg : copy.args) arg = substitute(terms, arg, replacements);
  if (copy.kind == TermKind::Field) return terms.field(copy.args[0], copy.index);
  return terms.make(std::move(copy));
}

bool Terms::can_fail(TermId id) const {
  const Term& term = (*this)[id];
  if (term.is(Builtin::Div) || term.is(Builtin::Rem)) {
    const auto* divisor = std::get_if<int64_t>(&(*this)[term.args[1]].literal);
    if (divisor != nullptr && *divisor > 0) return can_fail(term.args[0]);
  }
  if (term.kind == TermKind::Builtin) {
    if (!never_fails(term.builtin, term.type ? program_.types.kind(term.type) : TypeKind::Bool)) {
      return true;
    }
  } else if (term.kind > TermKind::Builtin) {
    return true;
  }
  return std::ranges::any_of(term.args, [&](TermId arg) { return can_fail(arg); });
}

}  // namespace hfc
