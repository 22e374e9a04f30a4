#include "compiler/interp/arithmetic.h"

#include <fmt/core.h>

#include <cmath>

#include "compiler/interp/decimals.h"
#include "hf/values/text.h"

namespace hfc::interp {
namespace {

constexpr Wide kBeyondAnyInteger = Wide{1} << 65;

int bit_width_of(TypeKind kind) {
  if (!is_integer(kind)) return 64;
  const TypeKind narrowest = is_signed(kind) ? TypeKind::I8 : TypeKind::U8;
  return 8 << (static_cast<int>(kind) - static_cast<int>(narrowest));
}

Wide least_of(TypeKind kind) {
  return is_integer(kind) && !is_signed(kind) ? 0 : -(Wide{1} << (bit_width_of(kind) - 1));
}

// Keeps the low bits.
Value wrapped(TypeKind kind, Wide number) {
  const Wide mask = (Wide{1} << bit_width_of(kind)) - 1;
  return Value::integer(((number - least_of(kind)) & mask) + least_of(kind));
}

// Exact, or else too large for any type.
Wide product(Wide a, Wide b) {
  const double estimate = static_cast<double>(a) * static_cast<double>(b);
  return std::abs(estimate) > static_cast<double>(kBeyondAnyInteger) ? kBeyondAnyInteger : a * b;
}

Value power(const Operation& at, Wide base, Wide exponent) {
  if (exponent < 0) at.fail("an integer cannot be raised to a negative power");
  if (exponent > 66) exponent = 66 + exponent % 2;  // Only -1, 0 and 1 survive that many.
  Wide result = 1;
  for (; exponent > 0; --exponent) result = product(result, base);
  return checked(at, result);
}

Value real_binary(Builtin builtin, double a, double b) {
  switch (builtin) {
    case Builtin::Add:
      return Value::real(a + b);
    case Builtin::Sub:
      return Value::real(a - b);
    case Builtin::Mul:
      return Value::real(a * b);
    case Builtin::Div:
      return Value::real(a / b);
    case Builtin::Rem:
      return Value::real(std::fmod(a, b));
    default:
      return Value::real(std::pow(a, b));
  }
}

Value integer_binary(const Operation& at, Builtin builtin, Wide a, Wide b) {
  switch (builtin) {
    case Builtin::Add:
      return checked(at, a + b);
    case Builtin::Sub:
      return checked(at, a - b);
    case Builtin::Mul:
      return checked(at, product(a, b));
    case Builtin::Div:
    case Builtin::Rem:
      if (b == 0) at.fail("division by zero");
      checked(at, a / b);  // As in Rust, MIN % -1 overflows too.
      return Value::integer(builtin == Builtin::Div ? a / b : a % b);
    case Builtin::BitAnd:
      return Value::integer(a & b);
    case Builtin::BitOr:
      return Value::integer(a | b);
    case Builtin::BitXor:
      return Value::integer(a ^ b);
    case Builtin::Shl:
    case Builtin::Shr:
      if (b < 0 || b >= bit_width_of(at.kind())) at.fail("overflow: the shift is out of range");
      return builtin == Builtin::Shl ? wrapped(at.kind(), a << b) : Value::integer(a >> b);
    default:
      return power(at, a, b);
  }
}

Value cast(const Operation& at, const Value& from) {
  const bool from_real = from.kind() == Value::Kind::Real;
  if (at.kind() == TypeKind::F64) {
    return from_real ? from : Value::real(static_cast<double>(from.integer()));
  }
  Wide number = from.integer();
  if (from_real) {
    const bool small = std::abs(from.real()) < static_cast<double>(kBeyondAnyInteger);
    number = small ? static_cast<Wide>(from.real()) : kBeyondAnyInteger;
  }
  if (fits(number, at.kind())) return Value::integer(number);
  at.fail(fmt::format("{} is out of range for a cast to {}",
                      from_real ? hf::text::of_float(from.real()) : fmt::format("{}", number),
                      at.types().spell(at.type)));
}

double real_unary(Builtin builtin, double a) {
  switch (builtin) {
    case Builtin::Neg:
      return -a;
    case Builtin::Abs:
      return std::abs(a);
    case Builtin::Sqrt:
      return std::sqrt(a);
    case Builtin::Ln:
      return std::log(a);
    case Builtin::Exp:
      return std::exp(a);
    case Builtin::Floor:
      return std::floor(a);
    case Builtin::Ceil:
      return std::ceil(a);
    default:
      return std::round(a);
  }
}

}  // namespace

bool fits(Wide number, TypeKind kind) {
  if (kind == TypeKind::Char) return fits(number, TypeKind::U32) && hf::text::is_char(number);
  return number >= least_of(kind) && number < least_of(kind) + (Wide{1} << bit_width_of(kind));
}

Value checked(const Operation& at, Wide number) {
  const bool is_decimal = at.kind() == TypeKind::Decimal;
  if (is_decimal ? fits_digits(number, at.types()[at.type].digits) : fits(number, at.kind()))
    return Value::integer(number);
  at.fail(fmt::format("overflow: the result does not fit in {}", at.types().spell(at.type)));
}

Value wrapping(const Operation& at, Builtin builtin, Wide a, Wide b) {
  // The low 64 bits are all that count, and their product might not fit a Wide.
  const Wide exact = builtin == Builtin::WrappingAdd ? a + b
                     : builtin == Builtin::WrappingSub
                         ? a - b
                         : Wide{static_cast<uint64_t>(a) * static_cast<uint64_t>(b)};
  const Wide least = least_of(at.kind()), values = Wide{1} << bit_width_of(at.kind());
  return Value::integer(((exact - least) % values + values) % values + least);
}

Value binary(const Operation& at, Builtin builtin, const Value& a, const Value& b) {
  if (at.kind() == TypeKind::Max || at.kind() == TypeKind::Min) {
    return binary({at.evaluator, at.range, at.types().part(at.type, 0)}, builtin, a, b);
  }
  if (at.kind() == TypeKind::Decimal) return decimal_binary(at, builtin, a, b);
  if (at.kind() == TypeKind::String) return Value::text(a.text() + b.text());
  if (at.kind() != TypeKind::F64) return integer_binary(at, builtin, a.integer(), b.integer());
  const bool whole = b.kind() != Value::Kind::Real;
  return real_binary(builtin, a.real(), whole ? static_cast<double>(b.integer()) : b.real());
}

Value unary(const Operation& at, Builtin builtin, const Value& a) {
  if (builtin == Builtin::Cast) return cast(at, a);
  if (at.kind() == TypeKind::F64) return Value::real(real_unary(builtin, a.real()));
  if (at.kind() == TypeKind::Bool) return Value::boolean(!a.truth());
  if (builtin == Builtin::Not) return wrapped(at.kind(), ~a.integer());
  const bool negates = builtin == Builtin::Neg || (builtin == Builtin::Abs && a.integer() < 0);
  return negates ? checked(at, -a.integer()) : a;
}

Value sum(const Operation& at, const Items& numbers) {
  if (at.kind() == TypeKind::Decimal) return decimal_sum(at, numbers);
  if (at.kind() == TypeKind::F64) {
    double total = 0;
    for (const Value& x : numbers) total += x.real();
    return Value::real(total);
  }
  Wide total = 0;
  for (const Value& x : numbers) total += x.integer();
  return checked(at, total);
}

Wide round_down(Wide number, Wide unit) { return number - (number % unit + unit) % unit; }

}  // namespace hfc::interp
