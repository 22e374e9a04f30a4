#include "compiler/sema/exprs/checker.h"

#include <algorithm>

namespace hfc::sema {

Checker::Checker(ExprBuilder& exprs, Names& names)
    : Subexpressions(exprs, names),
      operators_(exprs, names),
      constants_(exprs, names, *this),
      patterns_(exprs, names, constants_),
      statements_(exprs, names, *this, patterns_),
      functions_(exprs, names, *this, patterns_),
      macros_(exprs, names, *this, functions_),
      methods_(exprs, names, *this, functions_),
      built_ins_(exprs, names, operators_, *this, constants_, methods_, functions_),
      query_dialect_(exprs, names, operators_, *this, methods_) {}

TypedExpr* Checker::check_by_kind(const ast::Expr& expr, const Scope& scope) {
  using enum ast::Expr::Kind;
  if (scope.dialect != Dialect::Plain) {
    if (TypedExpr* typed = query_dialect_.check(expr, scope)) return typed;
  }
  switch (expr.kind) {
    case Literal:
      return constants_.check_literal(expr.literal, expr.range);
    case Path:
      return check_path(expr.path, expr.range, scope);
    case Call:
      return check_call(expr, scope);
    case Method:
      return methods_.check_method(expr, scope);
    case Macro:
      return macros_.check_macro(expr, scope);
    case Field:
      return operators_.field(check(expr.args[0], scope), expr.op, expr.range);
    case Index: {
      TypedExpr* all = check(expr.args[0], scope);
      return operators_.index(all, check(expr.args[1], scope), expr.range);
    }
    case Slice:
      return check_slice(expr, scope);
    case Repeat:
      return functions_.expand(kRepeatSource, check_arguments(expr.args, scope), expr.range, scope);
    case Unary:
      return check_unary(expr, scope);
    case Binary:
      return check_binary(expr, scope);
    case Cast:
      return operators_.cast(check(expr.args[0], scope), names_.type(expr.type, scope), expr.range);
    case Tuple:
    case List:
      return check_items(expr, scope);
    case Typed:
      return check(expr.args[0], scope, names_.type(expr.type, scope));
    case Row:
      return check_row(expr, scope);
    case Struct:
      return check_struct(expr, scope);
    case Block:
      return statements_.check_block(expr.args, expr.has_value, expr.range, scope);
    case If:
      return statements_.check_if(expr, scope);
    case Match:
      return statements_.check_match(expr, scope);
    case For:
    case While:
    case Loop:
      return statements_.check_loop(expr, scope);
    case Break:
    case Continue:
    case Return:
      return statements_.check_jump(expr, scope);
    case Closure:
    case Let:
    case Arm:
      break;
  }
  return value_of({.text = &expr, .callable = true});
}

TypedExpr* Checker::check_unary(const ast::Expr& expr, const Scope& scope) {
  TypedExpr* operand = check(expr.args[0], scope);
  if (expr.op.text == "?") return statements_.check_try(operand, expr.range, scope);
  return operators_.unary(expr.op.text, operand, expr.range);
}

TypedExpr* Checker::check_binary(const ast::Expr& expr, const Scope& scope) {
  if (expr.op.text == "=" && expr.args[0].kind == ast::Expr::Kind::Tuple)
    return statements_.check_tuple_assignment(expr, scope);
  TypedExpr* left = check(expr.args[0], scope);
  return operators_.binary(expr.op.text, left, check(expr.args[1], scope), expr.range);
}

TypedExpr* Checker::check_path(const ast::Path& path, SourceRange at, const Scope& scope) {
  if (const Binding* binding = names_.find_binding(path, scope, false)) {
    if (binding->variable != nullptr) return names_.read(*binding, at);
    if (!binding->argument.callable) return value_of(binding->argument);
  } else if (const auto constant = names_.find_item(&Module::constants, path, scope)) {
    const GlobalValue* const value = constants_.global(constant);
    TypedExpr* typed = exprs_.make(ExprKind::Global, value->value->result, at);
    typed->global = value;
    return typed;
  } else if (const auto constructor = names_.find_constructor(path, scope)) {
    return construct(*constructor, path.last(), {}, at);
  } else if (!names_.find_item(&Module::functions, path, scope)) {
    Ty owner = names_.owner_of(path, scope);
    TypedExpr* known =
        owner != nullptr ? constants_.associated_constant(owner, path.last(), at) : nullptr;
    return known != nullptr ? known : names_.report_unknown(path, scope, "value");
  }
  return exprs_.error(
      diag::kMisplacedClosure, at,
      fmt::format("`{}` is a function, but a value is needed here", path.last().text),
      fmt::format("call it: `{}(...)`", path.last().text));
}

TypedExpr* Checker::check_slice(const ast::Expr& expr, const Scope& scope) {
  Arguments args = check_arguments(expr.args, scope);
  args[0] = {value_of(args[0])};
  if (scope.dialect != Dialect::Query) return slice(args, expr, scope);
  return query_dialect_.lift_arguments(
      args, std::vector<bool>(args.size()), expr.range,
      [=, this, &expr](const Arguments& inner) { return slice(inner, expr, scope); });
}

TypedExpr* Checker::slice(const Arguments& args, const ast::Expr& expr, const Scope& scope) {
  const TypedExpr* const whole = args[0].value;
  TypedExpr* typed = exprs_.placeholder(expr.range);
  solver_.when_known(whole->type, whole->range, [=, this, &expr] {
    const bool of_text = Solver::is(whole->type, TypeKind::String);
    if (!of_text && !Solver::is(whole->type, TypeKind::Vec)) {
      exprs_.error(
          diag::kInvalidOperand, expr.range,
          fmt::format("only a Vec or String can be sliced, not `{}`", Solver::spell(whole->type)));
      return;
    }
    const std::string_view source = slice_source(args.size() == 3, expr.op.text == "..=", of_text);
    exprs_.fill(typed, functions_.expand(source, args, expr.range, scope));
  });
  return typed;
}

TypedExpr* Checker::check_items(const ast::Expr& expr, const Scope& scope) {
  const bool list = expr.kind == ast::Expr::Kind::List;
  std::vector<Ty> parts;
  if (list) parts.push_back(solver_.unknown());
  std::vector<TypedExpr*> items;
  for (const ast::Expr& item : expr.args) {
    const bool fits = list && scope.dialect == Dialect::Plain;
    items.push_back(fits ? check(item, scope, parts.front()) : check(item, scope));
    if (!list) parts.push_back(items.back()->type);
  }
  if (list && scope.dialect != Dialect::Plain)
    parts = {Conversions(exprs_).fit_branches(items, scope.dialect)};
  return exprs_.make(list ? ExprKind::List : ExprKind::Record,
                     solver_.make(list ? TypeKind::Vec : TypeKind::Tuple, std::move(parts)),
                     expr.range, std::move(items));
}

TypedExpr* Checker::check_row(const ast::Expr& expr, const Scope& scope) {
  require_distinct(exprs_.reporter(), expr.labels);
  std::vector<TypedExpr*> fields;
  std::vector<Ty> types;
  for (const ast::Expr& field : expr.args)
    types.push_back(fields.emplace_back(check(field, scope))->type);
  return exprs_.make(ExprKind::Record, names_.types().row(expr.labels, std::move(types)),
                     expr.range, std::move(fields));
}

TypedExpr* Checker::check_struct(const ast::Expr& expr, const Scope& scope) {
  const std::optional<Constructor> constructor = names_.find_constructor(expr.path, scope);
  if (!constructor) return names_.report_unknown(expr.path, scope, "struct");
  if (constructor->arity != Nominal::kBraced) {
    return exprs_.error(diag::kUnknownField, expr.range,
                        fmt::format("`{}` has no named fields", expr.path.last().text));
  }
  require_distinct(exprs_.reporter(), expr.labels);
  Ty record = constructor->payload;
  const Nominal& nominal = *Solver::resolve(record)->nominal;
  std::vector<TypedExpr*> fields(nominal.members.size());
  std::vector<uint32_t> written;
  for (size_t i = 0; i < expr.labels.size(); ++i) {
    const std::optional<uint32_t> index = names_.find_field(record, expr.labels[i]);
    if (!index) return exprs_.placeholder(expr.range);
    fields[*index] = check(expr.args[i], scope, solver_.member(record, *index));
    written.push_back(*index);
  }
  // Fields are evaluated as they are written, which matters only if one of them does something.
  std::vector<TypedExpr*> steps;
  const auto acts = [](const ast::Expr& value) {
    using enum ast::Expr::Kind;
    return value.kind != Path && value.kind != Literal && value.kind != Field;
  };
  if (!std::ranges::is_sorted(written) && std::ranges::any_of(expr.args, acts)) {
    for (const uint32_t index : written) {
      fields[index] =
          exprs_.local(exprs_.name_value(nominal.labels[index], fields[index], steps), expr.range);
    }
  }
  Variable* base = expr.args.size() > expr.labels.size()
                       ? exprs_.name_value("base", check(expr.args.back(), scope, record), steps)
                       : nullptr;
  std::vector<std::string> missing;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] == nullptr && base != nullptr)
      fields[i] = exprs_.field(exprs_.local(base, expr.range), i, expr.range);
    if (fields[i] == nullptr) missing.push_back(nominal.labels[i]);
  }
  if (!missing.empty()) {
    return exprs_.error(diag::kMissingField, expr.path.last().range,
                        fmt::format("this `{}` lacks {}", expr.path.last().text, list_of(missing)));
  }
  TypedExpr* value = exprs_.make(ExprKind::Record, record, expr.range, std::move(fields));
  steps.push_back(constructor->variant
                      ? exprs_.variant(constructor->type, *constructor->variant, value, expr.range)
                      : value);
  return exprs_.sequence(std::move(steps), expr.range);
}

TypedExpr* Checker::check_call(const ast::Expr& expr, const Scope& scope) {
  Scope inner = scope;
  if (scope.aggregates == Scope::Aggregates::Allowed &&
      find_aggregate(expr.path, expr.args.size()) &&
      names_.find_binding(expr.path, scope, true) == nullptr &&
      !names_.find_item(&Module::functions, expr.path, scope)) {
    inner.aggregates = Scope::Aggregates::InsideOne;
  }
  const Arguments args = check_arguments(expr.args, inner);
  return scope.dialect == Dialect::Query ? query_dialect_.call(expr.path, args, expr.range, scope)
                                         : call(expr.path, args, expr.range, scope);
}

TypedExpr* Checker::call(const ast::Path& path, const Arguments& args, SourceRange at,
                         const Scope& scope) {
  if (const Binding* binding = names_.find_binding(path, scope, true)) {
    return functions_.call_argument(binding->argument, args, at, scope);
  }
  if (const auto function = names_.find_item(&Module::functions, path, scope)) {
    return functions_.call_function(function, path, args, at, scope);
  }
  if (const auto constructor = names_.find_constructor(path, scope)) {
    return construct(*constructor, path.last(), args, at);
  }
  if (Ty owner = names_.owner_of(path, scope))
    return built_ins_.call_associated(owner, path, args, at, scope);
  if (TypedExpr* typed = built_ins_.call_built_in(path, args, at, scope)) return typed;
  if (const Binding* binding = names_.find_binding(path, scope, false)) {
    const Argument& given = binding->argument;
    const bool passed = given.text != nullptr || given.value != nullptr;
    return exprs_.error(diag::kMisplacedClosure, passed ? given.range() : path.last().range,
                        fmt::format("`{}` is called, but it is not a closure", path.last().text));
  }
  return names_.report_unknown(path, scope, "function");
}

TypedExpr* Checker::construct(const Constructor& constructor, const ast::Name& name,
                              const Arguments& args, SourceRange at) {
  if (constructor.arity == Nominal::kBraced) {
    return exprs_.error(diag::kMissingField, at, fmt::format("`{}` has named fields", name.text),
                        fmt::format("write `{} {{ field: value }}`", name.text));
  }
  if (!exprs_.require_count(constructor.arity, args.size(), name)) return exprs_.placeholder(at);
  if (constructor.payload == nullptr) return exprs_.variant(constructor.type, 0, nullptr, at);
  const bool bare = constructor.variant && args.size() == 1;
  TypedExpr* payload = exprs_.make(ExprKind::Record, constructor.payload, at);
  for (size_t i = 0; i < args.size(); ++i) {
    TypedExpr* value = payload->args.emplace_back(value_of(args[i]));
    solver_.expect(bare ? payload->type : solver_.member(payload->type, i), value->type,
                   value->range);
  }
  if (!constructor.variant) return payload;
  return exprs_.variant(constructor.type, *constructor.variant, bare ? payload->args[0] : payload,
                        at);
}

}  // namespace hfc::sema
