#include "compiler/sema/exprs/query_dialect.h"

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/decimals.h"
#include "compiler/sema/exprs/query_aggregates.h"

namespace hfc::sema {
namespace {

bool is_option(const TypedExpr* typed) {
  return typed != nullptr && Solver::is(typed->type, TypeKind::Option);
}

bool is_none_literal(const ast::Expr& expr) {
  return expr.kind == ast::Expr::Kind::Path && expr.path.last().text == "None";
}

bool is_assignment(const std::string& op) {
  constexpr std::array kOthers = {"==", "!=", "<=", ">=", "..="};
  return op.ends_with('=') && std::ranges::count(kOthers, op) == 0;
}

bool is_short_list(const ast::Expr& expr) {
  constexpr size_t kLongest = 64;
  return expr.kind == ast::Expr::Kind::List && !expr.args.empty() && expr.args.size() <= kLongest;
}

// The methods that are about the Option, and not about the value in it.
bool asks_about_option(const std::string& method) {
  constexpr std::array kNames = {"is_none", "is_some", "is_some_and", "is_none_or", "expect",
                                 "or",      "or_else", "map_or",      "map_or_else"};
  return method.starts_with("unwrap") || std::ranges::count(kNames, method) != 0;
}

}  // namespace

TypedExpr* QueryDialect::check(const ast::Expr& expr, const Scope& scope) {
  using enum ast::Expr::Kind;
  const SourceRange at = expr.range;
  if (expr.kind == Binary && !is_assignment(expr.op.text)) return check_binary(expr, scope);
  if (scope.dialect != Dialect::Query) return nullptr;
  if (expr.kind == Method) return check_method(expr, scope);
  if (expr.kind == Index) {
    TypedExpr* all = inner_.check(expr.args[0], scope);
    return lift({all, inner_.check(expr.args[1], scope)}, at,
                [=, this](const Operands& in) { return operators_.index(in[0], in[1], at); });
  }
  const auto on_operand = [&](const std::function<TypedExpr*(TypedExpr*)>& apply) {
    return lift({inner_.check(expr.args[0], scope)}, at,
                [apply](const Operands& in) { return apply(in[0]); });
  };
  if (expr.kind == Field) {
    if (TypedExpr* column = names_.qualified_column(expr, scope)) return column;
    return on_operand(
        [this, &expr](TypedExpr* in) { return operators_.field(in, expr.op, expr.range); });
  }
  if (expr.kind == Cast) {
    const ast::Name& name = expr.type.name;
    Ty target = names_.types().find(name, expr.type.args, *scope.module, scope.generics);
    if (target == nullptr && name.text.front() >= 'a') {
      return exprs_.error(diag::kUnknownType, name.range,
                          fmt::format("there is no type `{}`", name.text),
                          fmt::format("to name a column, write `{} = ...`", name.text));
    }
    if (target == nullptr) return nullptr;
    return on_operand([=, this](TypedExpr* in) { return operators_.cast(in, target, at); });
  }
  if (expr.kind == Unary && (expr.op.text == "-" || expr.op.text == "!"))
    return on_operand(
        [this, &expr](TypedExpr* in) { return operators_.unary(expr.op.text, in, expr.range); });
  return nullptr;
}

TypedExpr* QueryDialect::check_binary(const ast::Expr& expr, const Scope& scope) {
  const std::string& op = expr.op.text;
  const bool in_query = scope.dialect == Dialect::Query;
  if (in_query && std::ranges::any_of(expr.args, is_none_literal)) {
    return exprs_.error(diag::kInvalidOperand, expr.range,
                        fmt::format("in a query, `{}` with None always gives None", op),
                        op == "!=" ? "write `x.is_some()`" : "write `x.is_none()`");
  }
  TypedExpr* left = inner_.check(expr.args[0], scope);
  TypedExpr* right = inner_.check(expr.args[1], scope);
  return in_query ? binary(op, left, right, expr.range) : widened(op, left, right, expr.range);
}

TypedExpr* QueryDialect::binary(const std::string& op, TypedExpr* left, TypedExpr* right,
                                SourceRange at) {
  solver_.guess(Solver::Guess::Operand, left->type, right->type, at);
  solver_.guess(Solver::Guess::Operand, right->type, left->type, at);
  if (op == "same_as") {
    return exprs_.once_known({left, right}, at, [=, this] {
      std::array both = {left, right};
      conversions_.fit_branches(both, Dialect::Query);
      return operators_.binary("==", both[0], both[1], at);
    });
  }
  if (op == "&&" || op == "||") {
    return exprs_.once_known({left, right}, at, [=, this] {
      return is_option(left) || is_option(right) ? three_valued(op == "&&", left, right, at)
                                                 : operators_.binary(op, left, right, at);
    });
  }
  return lift({left, right}, at,
              [=, this](const Operands& in) { return widened(op, in[0], in[1], at); });
}

TypedExpr* QueryDialect::widened(const std::string& op, TypedExpr* left, TypedExpr* right,
                                 SourceRange at) {
  if (Decimals::is(left->type) || Decimals::is(right->type)) {
    // Each keeps its own places, which decide those of the result.
    Decimals decimals(exprs_);
    for (TypedExpr** side : {&left, &right}) {
      Ty type = (*side = decimals.exactly(*side))->type;
      if (Solver::known(type) && is_integer(Solver::kind(type)))
        *side = decimals.convert(*side, Decimals::digits_of(type));
    }
    if (Decimals::is(left->type) && Decimals::is(right->type))
      return operators_.binary(op, left, right, at);
  }
  const bool comparable = Solver::known(left->type) && Solver::known(right->type) &&
                          !is_option(left) && !is_option(right);
  if (comparable && conversions_.common(left->type, right->type) != left->type) {
    left = conversions_.fit(left, right->type, Dialect::Widening);
  } else if (comparable && conversions_.common(right->type, left->type) != right->type) {
    right = conversions_.fit(right, left->type, Dialect::Widening);
  }
  return operators_.binary(op, left, right, at);
}

// One value decides: false for `&&`, true for `||`. Otherwise None on either side gives None.
TypedExpr* QueryDialect::three_valued(bool is_and, TypedExpr* left, TypedExpr* right,
                                      SourceRange at) {
  Ty boolean = solver_.make(TypeKind::Bool);
  Ty unsure = solver_.option(boolean);
  const auto unless_decided = [&](TypedExpr* value,
                                  const std::function<TypedExpr*(TypedExpr*)>& otherwise) {
    std::vector<TypedExpr*> steps;
    TypedExpr* named = exprs_.local(
        exprs_.name_value("side", conversions_.fit(value, unsure, Dialect::Query), steps), at);
    TypedExpr* decides =
        exprs_.make(Builtin::Eq, boolean, at, {named, exprs_.some(exprs_.boolean(!is_and, at))});
    steps.push_back(exprs_.make(ExprKind::If, unsure, at, {decides, named, otherwise(named)}));
    return exprs_.sequence(std::move(steps), at);
  };
  return unless_decided(left, [&](TypedExpr* first) {
    return unless_decided(right, [&](TypedExpr* second) {
      return exprs_.make(ExprKind::If, unsure, at, {exprs_.is_some(first), second, first});
    });
  });
}

TypedExpr* QueryDialect::check_method(const ast::Expr& expr, const Scope& scope) {
  const std::string& name = expr.path.last().text;
  if (name.starts_with("or_insert") || name == "or_default") return nullptr;
  const SourceRange at = expr.range;
  if (name == "contains" && expr.args.size() == 2 && is_short_list(expr.args[0]))
    return is_among(inner_.check(expr.args[1], scope), expr.args[0], scope);
  const Arguments args = inner_.check_arguments(expr.args, scope);
  if (args.size() == 2 && (name == "same_as" || name == "unwrap_or")) {
    TypedExpr* left = inner_.value_of(args[0]);
    TypedExpr* right = inner_.value_of(args[1]);
    if (name == "same_as") return binary(name, left, right, at);
    return exprs_.once_known({left}, at, [=, this] { return unwrap_or(left, right, at); });
  }
  if (asks_about_option(name)) {
    // A column that is never None may be asked too, as in SQL.
    Arguments asked = args;
    TypedExpr* receiver = inner_.value_of(args[0]);
    asked[0] = {exprs_.once_known({receiver}, at, [=, this] { return exprs_.optional(receiver); })};
    return methods_.call_method(expr.path, asked, at, scope);
  }
  return lift_arguments(args, std::vector<bool>(args.size()), at, [=, this, &expr](Arguments in) {
    const bool chooses = in.size() == 2 && in[0].value != nullptr && in[1].value != nullptr &&
                         (expr.path.last().text == "min" || expr.path.last().text == "max");
    if (chooses) {
      std::array both = {in[0].value, in[1].value};
      conversions_.fit_branches(both, Dialect::Query);
      in = {{both[0]}, {both[1]}};
    }
    return methods_.call_method(expr.path, in, at, scope);
  });
}

// As SQL's IN, so that each item is converted as `==` converts it, and no Vec is made.
TypedExpr* QueryDialect::is_among(TypedExpr* value, const ast::Expr& list, const Scope& scope) {
  const SourceRange at = list.range;
  std::vector<TypedExpr*> steps;
  Variable* sought = exprs_.name_value("sought", value, steps);
  steps.back()->is_argument = true;
  TypedExpr* found = nullptr;
  for (const ast::Expr& item : list.args) {
    TypedExpr* same = binary("==", exprs_.local(sought, at), inner_.check(item, scope), item.range);
    found = found == nullptr ? same : binary("||", found, same, at);
  }
  steps.push_back(found);
  return exprs_.sequence(std::move(steps), at);
}

// As SQL's COALESCE: `otherwise` may be an Option, or a wider number.
TypedExpr* QueryDialect::unwrap_or(TypedExpr* option, TypedExpr* otherwise, SourceRange at) {
  option = exprs_.optional(option);
  Variable* held = exprs_.variable("value", Solver::arg(option->type, 0), at);
  std::array values = {exprs_.local(held, at), otherwise};
  conversions_.fit_branches(values, Dialect::Query);
  return exprs_.match_option(option, held, values[0], values[1]);
}

std::vector<bool> QueryDialect::optional_parameters(const ast::Path& path, size_t count,
                                                    const Scope& scope) {
  std::vector<bool> optional(count);
  const auto declared = [&](const std::vector<ast::Parameter>& params, const Module& module) {
    for (size_t i = 0; i < count && i < params.size(); ++i)
      optional[i] = names_.types().is_option(params[i].type, module);
  };
  if (const Binding* binding = names_.find_binding(path, scope, true)) {
    const Argument& callee = binding->argument;
    if (callee.text->kind == ast::Expr::Kind::Path)
      return optional_parameters(callee.text->path, count, callee.scope);
    declared(callee.text->params, *callee.scope.module);
  } else if (const auto function = names_.find_item(&Module::functions, path, scope)) {
    declared(function->params, *function.module);
  } else if (const auto made = names_.find_constructor(path, scope); made && made->arity == count) {
    for (size_t i = 0; i < count; ++i) {
      Ty wanted = made->variant && count == 1 ? made->payload : solver_.member(made->payload, i);
      optional[i] = Solver::is(wanted, TypeKind::Option);
    }
  }
  return optional;
}

TypedExpr* QueryDialect::call(const ast::Path& path, const Arguments& args, SourceRange at,
                              const Scope& scope) {
  const std::vector<bool> optional = optional_parameters(path, args.size(), scope);
  if (names_.is_aggregate(path, args.size(), scope))
    return QueryAggregates(exprs_, names_, inner_).call(path, args, optional, at, scope);
  return lift_arguments(args, optional, at, [=, this, &path](const Arguments& in) {
    return inner_.call(path, in, at, scope);
  });
}

TypedExpr* QueryDialect::lift_arguments(const Arguments& args, const std::vector<bool>& kept,
                                        SourceRange at, const Apply& apply) {
  Operands operands;
  for (size_t i = 0; i < args.size(); ++i) operands.push_back(kept[i] ? nullptr : args[i].value);
  return lift(operands, at, [args, apply](const Operands& in) {
    Arguments inner = args;
    for (size_t i = 0; i < in.size(); ++i) {
      if (in[i] != nullptr) inner[i] = {in[i]};
    }
    return apply(inner);
  });
}

TypedExpr* QueryDialect::lift(const Operands& operands, SourceRange at,
                              const std::function<TypedExpr*(const Operands&)>& apply) {
  Operands awaited = operands;
  std::erase(awaited, nullptr);
  return exprs_.once_known(awaited, at, [=, this] { return lift_known(operands, at, apply); });
}

TypedExpr* QueryDialect::lift_known(Operands operands, SourceRange at,
                                    const std::function<TypedExpr*(const Operands&)>& apply) {
  const auto option = std::ranges::find_if(operands, is_option);
  if (option != operands.end()) {
    return exprs_.map_option(*option, [&](TypedExpr* held) {
      *option = held;
      TypedExpr* result = lift(operands, at, apply);
      return exprs_.once_known({result}, at, [=, this] { return exprs_.optional(result); });
    });
  }
  TypedExpr* result = apply(operands);
  const bool nested =
      is_option(result) && Solver::is(Solver::arg(result->type, 0), TypeKind::Option);
  return nested ? exprs_.map_option(result, [](TypedExpr* held) { return held; }) : result;
}

}  // namespace hfc::sema
