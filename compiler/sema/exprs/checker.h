// Checks expressions: resolves names, gives the solver its constraints, and makes TypedExprs in
// which every convenience is spelled with the IR's builtins.
//
// The work is done by parts. Each uses only those above it in this list, and reaches the
// expressions inside its own through Subexpressions.
//
//   ExprBuilder  makes and owns expressions
//   Names        finds what a name refers to
//   Conversions  rows to structs, and in queries numbers to wider ones
//   Operators    `a + b`, `a as T`, `a.b`, `a[b]`
//   Constants    literals and `const` items
//   Patterns     patterns and their variables
//   Statements   blocks, branches and loops
//   Functions    the program's functions and closures
//   Macros       `format!` and the like
//   Methods      `a.b(c)`
//   BuiltIns     free functions and aggregates
//   QueryDialect what is different in a query: None is SQL's NULL
//
// The Checker itself chooses the part for each expression, and checks those that build a value.
#pragma once

#include "compiler/sema/exprs/built_ins.h"
#include "compiler/sema/exprs/macros.h"
#include "compiler/sema/exprs/query_dialect.h"
#include "compiler/sema/exprs/statements.h"

namespace hfc::sema {

class Checker final : public Subexpressions {
 public:
  Checker(ExprBuilder& exprs, Names& names);

  ExprBuilder& exprs() { return exprs_; }
  Names& names() { return names_; }
  QueryDialect& query_dialect() { return query_dialect_; }
  Constants& constants() { return constants_; }
  Functions& functions() { return functions_; }

  TypedExpr* call(const ast::Path& path, const Arguments& args, SourceRange at,
                  const Scope& scope) override;

 private:
  TypedExpr* check_by_kind(const ast::Expr& expr, const Scope& scope) override;
  TypedExpr* check_unary(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_binary(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_path(const ast::Path& path, SourceRange at, const Scope& scope);
  TypedExpr* check_slice(const ast::Expr& expr, const Scope& scope);
  TypedExpr* slice(const Arguments& args, const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_items(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_row(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_struct(const ast::Expr& expr, const Scope& scope);
  TypedExpr* check_call(const ast::Expr& expr, const Scope& scope);
  TypedExpr* construct(const Constructor& constructor, const ast::Name& name, const Arguments& args,
                       SourceRange at);

  Operators operators_;
  Constants constants_;
  Patterns patterns_;
  Statements statements_;
  Functions functions_;
  Macros macros_;
  Methods methods_;
  BuiltIns built_ins_;
  QueryDialect query_dialect_;
};

}  // namespace hfc::sema
