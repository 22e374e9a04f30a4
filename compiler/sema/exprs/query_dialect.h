// Operators, calls and methods as queries have them: numbers widen, and None is SQL's NULL.
//
// An operation works on the values inside its operands' Options, and gives None if one is None:
//
//   age + 1   ⇒   match age { Some(x) => Some(x + 1), _ => None }
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "compiler/sema/exprs/methods.h"
#include "compiler/sema/exprs/operators.h"

namespace hfc::sema {

class QueryDialect {
 public:
  QueryDialect(ExprBuilder& exprs, Names& names, Operators& operators, Subexpressions& inner,
               Methods& methods)
      : solver_(exprs.solver()),
        exprs_(exprs),
        conversions_(exprs),
        names_(names),
        operators_(operators),
        inner_(inner),
        methods_(methods) {}

  // Null for an expression that means the same as it does anywhere.
  TypedExpr* check(const ast::Expr& expr, const Scope& scope);
  TypedExpr* call(const ast::Path& path, const Arguments& args, SourceRange at, const Scope& scope);
  // Any operator but an assignment, or "same_as".
  TypedExpr* binary(const std::string& op, TypedExpr* left, TypedExpr* right, SourceRange at);

  // Gives `apply` the values inside the arguments, except those that are `kept`.
  using Apply = std::function<TypedExpr*(const Arguments&)>;
  TypedExpr* lift_arguments(const Arguments& args, const std::vector<bool>& kept, SourceRange at,
                            const Apply& apply);

 private:
  using Operands = std::vector<TypedExpr*>;  // A null one is passed as it is.

  TypedExpr* check_binary(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_method(const ast::Expr& expr, const Scope& scope);
  TypedExpr* widened(const std::string& op, TypedExpr* left, TypedExpr* right, SourceRange at);
  TypedExpr* three_valued(bool is_and, TypedExpr* left, TypedExpr* right, SourceRange at);
  TypedExpr* is_among(TypedExpr* value, const ast::Expr& list, const Scope& scope);
  TypedExpr* unwrap_or(TypedExpr* option, TypedExpr* otherwise, SourceRange at);
  TypedExpr* lift_known(Operands operands, SourceRange at,
                        const std::function<TypedExpr*(const Operands&)>& apply);
  TypedExpr* lift(const Operands& operands, SourceRange at,
                  const std::function<TypedExpr*(const Operands&)>& apply);
  std::vector<bool> optional_parameters(const ast::Path& path, size_t count, const Scope& scope);

  Solver& solver_;
  ExprBuilder& exprs_;
  Conversions conversions_;
  Names& names_;
  Operators& operators_;
  Subexpressions& inner_;
  Methods& methods_;
};

}  // namespace hfc::sema
