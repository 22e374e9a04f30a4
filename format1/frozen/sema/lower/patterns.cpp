// From the checker's patterns to the IR's, and whether they cover every value.
#include <cmath>
#include <limits>

#include "format1/frozen/sema/lower/lowering.h"
#include "format1/frozen/sema/numbers.h"

namespace frozen::sema {

Pattern Lowering::new_local(std::string name, TypeId type, Body& body) {
  body.function.locals.push_back({std::move(name), type});
  return {PatternKind::Bind, type, static_cast<uint32_t>(body.function.locals.size() - 1)};
}

Pattern Lowering::pattern(const Pat& pat, Body& body, bool rebinds) {
  spend(pat.range);
  if (pat.kind == PatternKind::Range) return range_pattern(pat, body);
  Pattern made{pat.kind, type(pat.type, pat.range), pat.index, pat.literal};
  if (pat.kind == PatternKind::Literal)
    check_literal(pat.literal, pat.negative, made.type, pat.range);
  if (pat.variable != nullptr && rebinds) {
    made.index = body.values.at(pat.variable).index;
  } else if (pat.variable != nullptr) {
    made = new_local(pat.variable->name, made.type, body);
    body.values[pat.variable] = local_expr(made, pat.range);
  }
  for (const Pat* part : pat.parts) {
    made.parts.push_back(
        pattern(*part, body, rebinds || (pat.kind == PatternKind::Or && !made.parts.empty())));
  }
  return made;
}

// The IR's ranges have both ends, and include them.
Pattern Lowering::range_pattern(const Pat& pat, Body& body) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  Pattern made{PatternKind::Range, type(pat.type, pat.range)};
  made.parts = {pattern(*pat.parts[0], body), pattern(*pat.parts[1], body)};
  const TypeKind kind = program_.types.kind(made.type);
  const bool real = kind == TypeKind::F64;
  Literal& low = made.parts[0].literal;
  Literal& high = made.parts[1].literal;
  const bool has_end = made.parts[1].kind == PatternKind::Literal;
  if (made.parts[0].kind != PatternKind::Literal)
    low = real ? Literal(-kInfinity) : least_value(kind);
  if (!has_end) high = real ? Literal(kInfinity) : greatest_value(kind);
  made.parts[0].kind = made.parts[1].kind = PatternKind::Literal;
  const bool shortens = has_end && pat.exclusive;
  const bool reversed =
      real ? high < low
           : rank_of(std::get<int64_t>(high), kind) < rank_of(std::get<int64_t>(low), kind);
  if (reversed || (shortens && low == high)) {
    reporter_.report(diag::kBadPattern, pat.range, "this range is empty");
  } else if (shortens) {
    high = real ? Literal(std::nextafter(std::get<double>(high), -kInfinity))
                : static_cast<int64_t>(static_cast<uint64_t>(std::get<int64_t>(high)) - 1);
  }
  return made;
}

}  // namespace frozen::sema
