#include "compiler/sema/exprs/constants.h"

#include <limits>
#include <numbers>

#include "compiler/sema/numbers.h"

namespace hfc::sema {

TypedExpr* Constants::check_literal(const ast::Literal& written, SourceRange at) {
  using enum ast::Literal::Kind;
  const auto bits = static_cast<int64_t>(written.negative ? -written.magnitude : written.magnitude);
  if (written.negative &&
      (written.kind == Bool || written.kind == Char || written.kind == String)) {
    return exprs_.error(diag::kInvalidOperand, at, "only a number or a Duration can be negative");
  }
  switch (written.kind) {
    case Bool:
      return exprs_.literal(TypeKind::Bool, bits, at);
    case Char:
      return exprs_.literal(TypeKind::Char, bits, at);
    case Duration:
      return exprs_.literal(TypeKind::Duration, bits, at);
    case String:
      return exprs_.literal(TypeKind::String, written.text, at);
    case Float: {
      TypedExpr* real =
          exprs_.literal(TypeKind::F64, written.negative ? 0.0 - written.real : written.real, at);
      real->digits = written.text;
      return real;
    }
    case Integer:
      break;
  }
  TypedExpr* typed = exprs_.literal(TypeKind::I64, bits, at);
  typed->negative = written.negative && written.magnitude != 0;
  const std::optional<TypeKind> suffix = built_in_type(written.text);
  typed->type = written.text.empty() || !suffix ? solver_.some_integer() : solver_.make(*suffix);
  return typed;
}

const GlobalValue* Constants::global(Declared<ast::Constant> constant) {
  const auto [at, added] = globals_.try_emplace(constant.decl);
  if (!added) return &at->second;
  const auto site = reporter_.within(nullptr);
  const Scope scope{constant.module};
  Routine& value = exprs_.routine(
      Routine{.range = constant->value.range, .result = names_.type(constant->type, scope)});
  at->second = {constant.decl, &value};
  value.body = inner_.check(constant->value, scope, value.result);
  return &at->second;
}

TypedExpr* Constants::associated_constant(Ty owner, const ast::Name& name, SourceRange at) {
  using Float = std::numeric_limits<double>;
  if (!Solver::known(owner)) return nullptr;
  const TypeKind kind = Solver::kind(owner);
  if (is_integer(kind) && (name.text == "MIN" || name.text == "MAX")) {
    TypedExpr* typed =
        exprs_.literal(kind, name.text == "MIN" ? least_value(kind) : greatest_value(kind), at);
    typed->negative = name.text == "MIN" && is_signed(kind);
    return typed;
  }
  if (kind == TypeKind::Timestamp && (name.text == "MIN" || name.text == "MAX"))
    return exprs_.literal(kind, name.text == "MIN" ? least_value(kind) : greatest_value(kind), at);
  if (kind == TypeKind::Duration && name.text == "ZERO")
    return exprs_.literal(kind, int64_t{0}, at);
  const std::map<std::string_view, double> floats = {
      {"MIN", Float::lowest()},        {"MAX", Float::max()},
      {"EPSILON", Float::epsilon()},   {"NAN", Float::quiet_NaN()},
      {"INFINITY", Float::infinity()}, {"NEG_INFINITY", -Float::infinity()},
      {"PI", std::numbers::pi},        {"E", std::numbers::e}};
  const auto found = floats.find(name.text);
  return kind == TypeKind::F64 && found != floats.end() ? exprs_.literal(kind, found->second, at)
                                                        : nullptr;
}

TypedExpr* Constants::default_value(Ty type, SourceRange at) {
  using enum TypeKind;
  const auto deeper = exprs_.nest(at, 4);
  TypedExpr* typed = exprs_.make(ExprKind::Literal, type, at);
  solver_.when_known(type, at, [=, this] {
    const TypeKind kind = Solver::kind(type);
    if (kind == String) {
      typed->literal = std::string();
    } else if (kind == F64) {
      typed->literal = 0.0;
    } else if (kind == Json) {
      TypedExpr* none = exprs_.variant(solver_.option(solver_.unit()), 0, nullptr, at);
      *typed = *exprs_.make(Builtin::AsJson, type, at, {none});
    } else if (kind == Option) {
      typed->kind = ExprKind::Variant;
    } else if (is_record(kind)) {
      typed->kind = ExprKind::Record;
      for (size_t i = 0; i < Solver::member_count(type); ++i) {
        typed->args.push_back(default_value(solver_.member(type, i), at));
      }
    } else if (kind == Vec || kind == Set || kind == Map) {
      *typed = *exprs_.make(Builtin::New, type, at);
    } else if (kind == SetUnion || kind == MapUnion) {
      Ty inner = solver_.make(kind == SetUnion ? Set : Map, Solver::resolve(type)->args);
      *typed = *exprs_.make(Builtin::LatticeNew, type, at, {default_value(inner, at)});
    } else if (!is_primitive(kind)) {
      exprs_.error(diag::kUnknownMethod, at,
                   fmt::format("`{}` has no default value", Solver::spell(type)));
    }
  });
  return typed;
}

}  // namespace hfc::sema
