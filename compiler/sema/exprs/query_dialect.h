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
  QueryDialect(TermBuilder& terms, Names& names, Operators& operators, Subexpressions& inner,
               Methods& methods)
      : solver_(terms.solver()),
        terms_(terms),
        conversions_(terms),
        names_(names),
        operators_(operators),
        inner_(inner),
        methods_(methods) {}

  // Null for an expression that means the same as it does anywhere.
  Term* check(const ast::Expr& expr, const Scope& scope);
  Term* call(const ast::Path& path, const Arguments& args, SourceRange at, const Scope& scope);
  // Any operator but an assignment, or "same_as".
  Term* binary(const std::string& op, Term* left, Term* right, SourceRange at);

  // Gives `apply` the values inside the arguments, except those that are `kept`.
  using Apply = std::function<Term*(const Arguments&)>;
  Term* lift_arguments(const Arguments& args, const std::vector<bool>& kept, SourceRange at,
                       const Apply& apply);

 private:
  using Operands = std::vector<Term*>;  // A null one is passed as it is.

  Term* check_binary(const ast::Expr& expr, const Scope& scope);
  Term* check_method(const ast::Expr& expr, const Scope& scope);
  Term* widened(const std::string& op, Term* left, Term* right, SourceRange at);
  Term* three_valued(bool is_and, Term* left, Term* right, SourceRange at);
  Term* is_among(Term* value, const ast::Expr& list, const Scope& scope);
  Term* unwrap_or(Term* option, Term* otherwise, SourceRange at);
  Term* lift_known(Operands operands, SourceRange at,
                   const std::function<Term*(const Operands&)>& apply);
  Term* lift(const Operands& operands, SourceRange at,
             const std::function<Term*(const Operands&)>& apply);
  std::vector<bool> optional_parameters(const ast::Path& path, size_t count, const Scope& scope);

  Solver& solver_;
  TermBuilder& terms_;
  Conversions conversions_;
  Names& names_;
  Operators& operators_;
  Subexpressions& inner_;
  Methods& methods_;
};

}  // namespace hfc::sema
