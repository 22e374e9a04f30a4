#include "compiler/sema/exprs/decimals.h"

#include <algorithm>

#include "hf/values/decimal.h"

namespace hfc::sema {
namespace {

bool only_wraps(const TypedExpr& typed) {
  return (typed.kind == ExprKind::Block && typed.args.size() == 1) || typed.is_implicit;
}

// How many places a float literal has, such as 2 for 1.50 and for 1.5e-1.
int places_in(std::string_view text) {
  const size_t exponent = std::min(text.find_first_of("eE"), text.size());
  const size_t point = std::min(text.find('.'), exponent);
  const long long shift = exponent < text.size() ? std::atoll(text.data() + exponent + 1) : 0;
  const auto written = static_cast<long long>(exponent - std::min(point + 1, exponent));
  return static_cast<int>(
      std::clamp<long long>(written - std::max(shift, -100LL), 0, Digits::kMost));
}

}  // namespace

Digits Decimals::digits_of(Ty type) {
  using enum TypeKind;
  const TypeKind kind = Solver::kind(type);
  if (!is_integer(kind)) return Solver::resolve(type)->digits;
  // One that is still open may turn out to be of any integer type.
  if (kind == U64 || Solver::resolve(type)->state == TypeNode::State::SomeInteger) return {20, 0};
  return {kind == I64 ? 19 : 10, 0};
}

Digits Decimals::covering(Digits a, Digits b) {
  const int scale = std::max(a.scale, b.scale);
  return {std::min(std::max(a.before_point(), b.before_point()) + scale, Digits::kMost), scale};
}

bool Decimals::is_spelled_out(const TypedExpr& typed) {
  using enum Builtin;
  if (typed.kind == ExprKind::Literal) {
    return !typed.digits.empty() ||
           Solver::resolve(typed.type)->state == TypeNode::State::SomeInteger;
  }
  const Builtin op = typed.builtin;
  const bool computes =
      typed.kind == ExprKind::Builtin && (op == Add || op == Sub || op == Mul || op == Neg);
  return (computes || only_wraps(typed)) &&
         std::ranges::all_of(typed.args, [](const TypedExpr* arg) { return is_spelled_out(*arg); });
}

TypedExpr* Decimals::exactly(TypedExpr* value) {
  if (!is_spelled_out(*value)) return value;
  const SourceRange at = value->range;
  if (const auto* real = std::get_if<double>(&value->literal))
    return number((*real < 0 ? "-" : "") + std::string(value->digits), at);
  if (value->kind == ExprKind::Literal) {
    const int64_t bits = std::get<int64_t>(value->literal);
    return number(value->negative ? std::to_string(bits) : std::to_string(uint64_t(bits)), at);
  }
  TypedExpr* first = exactly(value->args[0]);
  if (only_wraps(*value)) return first;
  if (value->builtin == Builtin::Neg) return exprs_.make(Builtin::Neg, first->type, at, {first});
  return binary(value->builtin, first, exactly(value->args[1]), at);
}

TypedExpr* Decimals::number(const std::string& text, SourceRange at) {
  Digits digits{1, places_in(text)};
  hf::decimal::Parsed parsed = hf::decimal::parse(text, digits.scale);
  if (!parsed.is_exact || !hf::decimal::fits(parsed.units, Digits::kMost)) {
    exprs_.error(diag::kLiteralOutOfRange, at, "this number has more digits than a Decimal holds");
    parsed.units = 0;
  }
  while (!digits.valid() || !hf::decimal::fits(parsed.units, digits.precision)) ++digits.precision;
  Ty type = solver_.decimal(digits);
  if (digits.precision > hf::decimal::kDigitsInWord) {
    TypedExpr* spelled = exprs_.literal(TypeKind::String, text, at);
    return exprs_.unwrap(exprs_.make(Builtin::Parse, solver_.option(type), at, {spelled}));
  }
  TypedExpr* literal = exprs_.make(ExprKind::Literal, type, at);
  literal->literal = static_cast<int64_t>(parsed.units);
  return literal;
}

TypedExpr* Decimals::convert(TypedExpr* number, Digits digits) {
  const Digits from = digits_of(number->type);
  if (is(number->type) && from == digits) return number;
  const bool has_room = from.valid() && digits.holds(from);
  const bool stays_literal = number->kind == ExprKind::Literal && is(number->type) && has_room &&
                             from.before_point() + digits.scale <= hf::decimal::kDigitsInWord;
  if (!stays_literal) {
    return exprs_.make(has_room ? Builtin::Widen : Builtin::Cast, solver_.decimal(digits),
                       number->range, {number});
  }
  TypedExpr* literal = exprs_.make(ExprKind::Literal, solver_.decimal(digits), number->range);
  literal->literal = static_cast<int64_t>(
      hf::decimal::rescale(std::get<int64_t>(number->literal), from.scale, digits.scale));
  return literal;
}

TypedExpr* Decimals::widest(TypedExpr* decimal) {
  return convert(decimal, {Digits::kMost, digits_of(decimal->type).scale});
}

TypedExpr* Decimals::real(TypedExpr* decimal) {
  return exprs_.make(Builtin::Cast, solver_.make(TypeKind::F64), decimal->range, {decimal});
}

TypedExpr* Decimals::binary(Builtin builtin, TypedExpr* left, TypedExpr* right, SourceRange at) {
  const Digits a = digits_of(left->type);
  const Digits b = digits_of(right->type);
  if (builtin == Builtin::Div)
    return exprs_.make(builtin, solver_.make(TypeKind::F64), at, {real(left), real(right)});
  if (builtin == Builtin::Mul) {
    if (a.scale + b.scale > Digits::kMost) {
      exprs_.error(diag::kInvalidOperand, at, "this product would have more than 38 places",
                   "round an operand first: `.round(n)`");
    }
    return exprs_.make(builtin,
                       solver_.decimal({Digits::kMost, std::min(a.scale + b.scale, Digits::kMost)}),
                       at, {left, right});
  }
  Digits both = covering(a, b);
  const bool compares = builtin >= Builtin::Eq;
  if (!compares) both.precision = Digits::kMost;
  Ty result = compares ? solver_.make(TypeKind::Bool) : solver_.decimal(both);
  if (!compares || (both.holds(a) && both.holds(b)))
    return exprs_.make(builtin, result, at, {convert(left, both), convert(right, both)});
  TypedExpr* order =
      exprs_.make(Builtin::CompareDecimals, solver_.make(TypeKind::I64), at, {left, right});
  return exprs_.make(builtin, result, at, {order, exprs_.literal(TypeKind::I64, int64_t{0}, at)});
}

TypedExpr* Decimals::update(Builtin builtin, Ty place, TypedExpr* value) {
  const int scale = digits_of(value->type).scale;
  if (builtin == Builtin::Mul) return scale == 0 ? value : nullptr;
  const Digits digits = digits_of(place);
  return builtin != Builtin::Div && scale <= digits.scale ? convert(value, digits) : nullptr;
}

TypedExpr* Decimals::round(TypedExpr* decimal, const TypedExpr& places) {
  const auto* const scale = std::get_if<int64_t>(&places.literal);
  if (places.kind != ExprKind::Literal || !is_integer(Solver::kind(places.type)) ||
      scale == nullptr || *scale < 0 || *scale > Digits::kMost) {
    return exprs_.error(diag::kBadArgument, places.range,
                        "the places of a Decimal are a literal from 0 to 38");
  }
  return convert(decimal, {Digits::kMost, static_cast<int>(*scale)});
}

}  // namespace hfc::sema
