#include "compiler/simulate/invent.h"

#include <algorithm>

#include "compiler/interp/arithmetic.h"
#include "compiler/interp/lattice.h"

namespace hfc::simulation {
namespace {

using interp::Items;
using interp::Value;

constexpr int64_t kSecond = 1'000'000'000;
constexpr int64_t kNewYear2024 = 1'704'067'200 * kSecond;
// Larger constants are more often the size of a loop than a threshold.
constexpr int64_t kLargestBorrowed = 100'000;
constexpr int64_t kLongestBorrowed = 400 * 86'400 * kSecond;

template <class Visit>
void visit_literals(const Pattern& pattern, const Visit& visit) {
  if (pattern.kind == PatternKind::Literal) visit(pattern.type, pattern.literal);
  for (const Pattern& part : pattern.parts) visit_literals(part, visit);
}

}  // namespace

Inventor::Inventor(const Program& program, Dice& dice) : program_(program), dice_(dice) {
  const auto note = [&](TypeId type, const Literal& literal) {
    const TypeKind kind = program.types.kind(type);
    if (kind == TypeKind::String) return written_.texts.push_back(std::get<std::string>(literal));
    if (kind == TypeKind::F64) return written_.reals.push_back(std::get<double>(literal));
    const int64_t number = std::get<int64_t>(literal);
    if (kind == TypeKind::Date) written_.days.push_back(number);
    if (kind == TypeKind::Char) written_.characters.push_back(number);
    if (kind == TypeKind::Timestamp && number >= 0 && number < 2 * kNewYear2024)
      written_.times.push_back(number);
    if (kind == TypeKind::Duration && number > 0 && number <= kLongestBorrowed)
      written_.durations.push_back(number);
    if (is_integer(kind) && number >= -kLargestBorrowed && number <= kLargestBorrowed)
      written_.integers.push_back(number);
  };
  for (const Function& function : program.functions) {
    walk(function.body, [&](const Expr& expr) {
      if (expr.kind == ExprKind::Literal) note(expr.type, expr.literal);
      for (const Pattern& pattern : expr.patterns) visit_literals(pattern, note);
    });
  }
  choose_values();
}

void Inventor::choose_values() {
  chosen_ = {};
  const auto borrows = [&](const auto& written) { return !written.empty() && dice_.percent(50); };
  const int64_t step = written_.durations.empty() ? kSecond : dice_.pick(written_.durations);
  const int64_t start = borrows(written_.times) ? dice_.pick(written_.times) - step : kNewYear2024;
  const bool plain = dice_.percent(40);
  const auto count = static_cast<int64_t>(2 + dice_.below(4));
  for (int64_t i = 0; i < count; ++i) {
    const auto near = static_cast<int64_t>(dice_.below(3)) - 1;
    const auto small = static_cast<int64_t>(dice_.below(8)) - 1;
    chosen_.integers.push_back(plain                        ? i
                               : borrows(written_.integers) ? dice_.pick(written_.integers) + near
                                                            : small);
    const double real =
        borrows(written_.reals) ? dice_.pick(written_.reals) : static_cast<double>(i + 1);
    chosen_.reals.push_back(real + static_cast<double>(near) / 2);
    chosen_.characters.push_back(borrows(written_.characters) ? dice_.pick(written_.characters)
                                                              : 'a' + i);
    chosen_.texts.push_back(borrows(written_.texts) ? dice_.pick(written_.texts)
                                                    : std::string(1, static_cast<char>('a' + i)));
    chosen_.durations.push_back(step * i);
    for (int half = 0; half < 2; ++half)
      chosen_.times.push_back(start + step / 2 * static_cast<int64_t>(dice_.below(12)));
  }
}

Workload Inventor::workload() {
  choose_values();
  const size_t most = dice_.percent(50) ? 4 : 10;
  Workload all;
  for (const InputStream& input : program_.inputs) {
    all.push_back(values(input.type, most));
    if (input.ordered && dice_.percent(30)) all.back() = interp::sorted(all.back());
  }
  return all;
}

Items Inventor::values(TypeId type, size_t most) {
  Items items(dice_.below(most + 1));
  for (Value& item : items) item = value(type);
  return items;
}

Value Inventor::integer(TypeKind kind) {
  const int64_t number = dice_.pick(chosen_.integers);
  return Value::integer(interp::fits(number, kind) ? number : 1);
}

Value Inventor::collection(TypeId type) {
  const std::vector<TypeId>& parts = program_.types[type].parts;
  const TypeKind kind = program_.types.kind(type);
  Items items = values(parts[0], 2);
  if (kind == TypeKind::Vec) return Value::list(items);
  if (kind == TypeKind::Set || kind == TypeKind::SetUnion) return Value::set(items);
  for (Value& item : items) item = Value::pair(item, value(parts.back()));
  return kind == TypeKind::UnionFind ? interp::classes_of(items) : Value::map(items);
}

Value Inventor::value(TypeId type) {
  const std::vector<TypeId>& parts = program_.types[type].parts;
  switch (const TypeKind kind = program_.types.kind(type)) {
    case TypeKind::Bool:
      return Value::boolean(dice_.percent(50));
    case TypeKind::Char:
      return Value::integer(dice_.pick(chosen_.characters));
    case TypeKind::String:
      return Value::text(dice_.pick(chosen_.texts));
    case TypeKind::F64:
      return Value::real(dice_.pick(chosen_.reals));
    case TypeKind::Timestamp:
      return Value::integer(dice_.pick(chosen_.times));
    case TypeKind::Duration:
      return Value::integer(dice_.pick(chosen_.durations));
    case TypeKind::Date:
      return Value::integer(written_.days.empty()
                                ? kNewYear2024 / (86'400 * kSecond) + dice_.below(4)
                                : std::max<int64_t>(dice_.pick(written_.days) - dice_.below(2), 0));
    case TypeKind::Decimal:
      return Value::integer(dice_.pick(chosen_.integers) % 10);
    case TypeKind::Json:
      return Value::text(std::to_string(dice_.pick(chosen_.integers)));
    case TypeKind::Tuple:
    case TypeKind::Struct:
    case TypeKind::DomPair: {
      Items fields;
      for (const TypeId part : parts) fields.push_back(value(part));
      return Value::list(fields);
    }
    case TypeKind::Enum: {
      const size_t variant = dice_.below(parts.size());
      return Value::pair(Value::integer(variant), value(parts[variant]));
    }
    case TypeKind::Option:
    case TypeKind::Conflict:
      return dice_.percent(25) ? Value() : Value::some(value(parts[0]));
    case TypeKind::Max:
    case TypeKind::Min:
    case TypeKind::Merged:
      return value(parts[0]);
    case TypeKind::Reverse:
      return Value::reversed(value(parts[0]));
    default:
      return is_integer(kind) ? integer(kind) : collection(type);
  }
}

}  // namespace hfc::simulation
