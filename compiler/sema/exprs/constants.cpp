#include "compiler/sema/exprs/constants.h"

#include <limits>
#include <numbers>

#include "compiler/sema/numbers.h"

namespace hfc::sema {

Term* Constants::check_literal(const ast::Literal& written, SourceRange at) {
  using enum ast::Literal::Kind;
  const auto bits = static_cast<int64_t>(written.negative ? -written.magnitude : written.magnitude);
  if (written.negative &&
      (written.kind == Bool || written.kind == Char || written.kind == String)) {
    return terms_.error(diag::kInvalidOperand, at, "only a number or a Duration can be negative");
  }
  switch (written.kind) {
    case Bool:
      return terms_.literal(TypeKind::Bool, bits, at);
    case Char:
      return terms_.literal(TypeKind::Char, bits, at);
    case Duration:
      return terms_.literal(TypeKind::Duration, bits, at);
    case String:
      return terms_.literal(TypeKind::String, written.text, at);
    case Float: {
      Term* real =
          terms_.literal(TypeKind::F64, written.negative ? 0.0 - written.real : written.real, at);
      real->digits = written.text;
      return real;
    }
    case Integer:
      break;
  }
  Term* term = terms_.literal(TypeKind::I64, bits, at);
  term->negative = written.negative && written.magnitude != 0;
  const std::optional<TypeKind> suffix = built_in_type(written.text);
  term->type = written.text.empty() || !suffix ? solver_.some_integer() : solver_.make(*suffix);
  return term;
}

const GlobalValue* Constants::global(Declared<ast::Constant> constant) {
  const auto [at, added] = globals_.try_emplace(constant.decl);
  if (!added) return &at->second;
  const auto site = reporter_.within(nullptr);
  const Scope scope{constant.module};
  Routine& value = terms_.routine(
      Routine{.range = constant->value.range, .result = names_.type(constant->type, scope)});
  at->second = {constant.decl, &value};
  value.body = inner_.check(constant->value, scope, value.result);
  return &at->second;
}

Term* Constants::associated_constant(Ty owner, const ast::Name& name, SourceRange at) {
  using Float = std::numeric_limits<double>;
  if (!Solver::known(owner)) return nullptr;
  const TypeKind kind = Solver::kind(owner);
  if (is_integer(kind) && (name.text == "MIN" || name.text == "MAX")) {
    Term* term =
        terms_.literal(kind, name.text == "MIN" ? least_value(kind) : greatest_value(kind), at);
    term->negative = name.text == "MIN" && is_signed(kind);
    return term;
  }
  if (kind == TypeKind::Timestamp && (name.text == "MIN" || name.text == "MAX"))
    return terms_.literal(kind, name.text == "MIN" ? least_value(kind) : greatest_value(kind), at);
  if (kind == TypeKind::Duration && name.text == "ZERO")
    return terms_.literal(kind, int64_t{0}, at);
  const std::map<std::string_view, double> floats = {
      {"MIN", Float::lowest()},        {"MAX", Float::max()},
      {"EPSILON", Float::epsilon()},   {"NAN", Float::quiet_NaN()},
      {"INFINITY", Float::infinity()}, {"NEG_INFINITY", -Float::infinity()},
      {"PI", std::numbers::pi},        {"E", std::numbers::e}};
  const auto found = floats.find(name.text);
  return kind == TypeKind::F64 && found != floats.end() ? terms_.literal(kind, found->second, at)
                                                        : nullptr;
}

Term* Constants::default_value(Ty type, SourceRange at) {
  using enum TypeKind;
  const auto deeper = terms_.nest(at, 4);
  Term* term = terms_.make(ExprKind::Literal, type, at);
  solver_.when_known(type, at, [=, this] {
    const TypeKind kind = Solver::kind(type);
    if (kind == String) {
      term->literal = std::string();
    } else if (kind == F64) {
      term->literal = 0.0;
    } else if (kind == Json) {
      Term* none = terms_.variant(solver_.option(solver_.unit()), 0, nullptr, at);
      *term = *terms_.make(Builtin::AsJson, type, at, {none});
    } else if (kind == Option) {
      term->kind = ExprKind::Variant;
    } else if (is_record(kind)) {
      term->kind = ExprKind::Record;
      for (size_t i = 0; i < Solver::member_count(type); ++i) {
        term->args.push_back(default_value(solver_.member(type, i), at));
      }
    } else if (kind == Vec || kind == Set || kind == Map) {
      *term = *terms_.make(Builtin::New, type, at);
    } else if (kind == SetUnion || kind == MapUnion) {
      Ty inner = solver_.make(kind == SetUnion ? Set : Map, Solver::resolve(type)->args);
      *term = *terms_.make(Builtin::LatticeNew, type, at, {default_value(inner, at)});
    } else if (!is_primitive(kind)) {
      terms_.error(diag::kUnknownMethod, at,
                   fmt::format("`{}` has no default value", Solver::spell(type)));
    }
  });
  return term;
}

}  // namespace hfc::sema
