// From the checker's patterns to the IR's, and whether they cover every value.
#include <cmath>
#include <limits>

#include "compiler/sema/lower/exhaustive.h"
#include "compiler/sema/lower/lowering.h"
#include "compiler/sema/numbers.h"

namespace hfc::sema {

Pattern Lowering::new_local(std::string name, TypeId type, Body& body) {
  body.function.locals.push_back({std::move(name), type});
  return {PatternKind::Bind, type, static_cast<uint32_t>(body.function.locals.size() - 1)};
}

Pattern Lowering::pattern(const Pat& pat, Body& body, bool rebinds) {
  spend(pat.range);
  if (pat.kind == PatternKind::Range) return range_pattern(pat, body);
  if (pat.kind == PatternKind::Record && Solver::is_reverse(pat.type)) {
    Pattern whole = new_local("reversed", type(pat.type, pat.range), body);
    name_parts(pat, local_expr(whole, pat.range), body, rebinds);
    return whole;
  }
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

// The IR's patterns do not look into a Reverse, so each name in one stands for an expression.
void Lowering::name_parts(const Pat& pat, const Expr& value, Body& body, bool rebinds) {
  const bool only_names = pat.kind == PatternKind::Wildcard || pat.kind == PatternKind::Record ||
                          (pat.kind == PatternKind::Bind && pat.parts.empty() && !rebinds);
  if (!only_names) {
    reporter_.report(diag::kBadPattern, pat.range, "`Reverse(...)` can only name what it holds")
        .help("name the value, and test it in a guard");
  }
  if (pat.variable != nullptr) {
    if (pat.variable->mutated) refuse_change_in_reverse(pat.range);
    body.values[pat.variable] = value;
  }
  for (uint32_t i = 0; i < pat.parts.size(); ++i) {
    const TypeId part = type(pat.parts[i]->type, pat.range);
    name_parts(*pat.parts[i],
               Solver::is_reverse(pat.type) ? call_of(Builtin::Unreversed, part, value)
                                            : Expr{ExprKind::Field, part, pat.range, {value}, i},
               body, rebinds);
  }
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

Pattern Lowering::certain_pattern(const Pat& pat, Body& body) {
  Pattern made = pattern(pat, body);
  if (made.kind == PatternKind::Bind && made.parts.empty()) return made;
  if (const auto missed =
          uncovered_value(program_.types, made.type, {&made}, reporter_, pat.range)) {
    reporter_
        .report(diag::kNotExhaustive, pat.range,
                fmt::format("this pattern must always match, but it misses `{}`", *missed))
        .help("use `match` or `if let`");
  }
  return made;
}

void Lowering::check_match(const Expr& match) {
  std::vector<const Pattern*> unguarded;
  for (size_t i = 1; i < match.args.size(); ++i) {
    const Expr& guard = match.args[i].args[0];
    if (guard.kind == ExprKind::Literal && guard.literal == Literal(int64_t{1})) {
      unguarded.push_back(match.args[i].patterns.data());
    }
  }
  const auto missed =
      uncovered_value(program_.types, match.args[0].type, unguarded, reporter_, match.range);
  if (!missed) return;
  reporter_
      .report(diag::kNotExhaustive, match.range,
              fmt::format("this `match` does not cover `{}`", *missed))
      .help(*missed == "_" ? "add an arm `_ => ...`" : "add an arm for it, or `_ => ...`");
}

}  // namespace hfc::sema
