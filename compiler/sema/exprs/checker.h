// Checks expressions: resolves names, gives the solver its constraints, and makes Terms in which
// every convenience is spelled with the IR's builtins.
//
// The work is done by parts. Each uses only those above it in this list, and reaches the
// expressions inside its own through Subexpressions.
//
//   TermBuilder  makes and owns terms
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
  Checker(TermBuilder& terms, Names& names);

  TermBuilder& terms() { return terms_; }
  Names& names() { return names_; }
  QueryDialect& query_dialect() { return query_dialect_; }
  Constants& constants() { return constants_; }
  Functions& functions() { return functions_; }

  Term* call(const ast::Path& path, const Arguments& args, SourceRange at,
             const Scope& scope) override;

 private:
  Term* check_by_kind(const ast::Expr& expr, const Scope& scope) override;
  Term* check_unary(const ast::Expr& expr, const Scope& scope);
  Term* check_binary(const ast::Expr& expr, const Scope& scope);
  Term* check_path(const ast::Path& path, SourceRange at, const Scope& scope);
  Term* check_slice(const ast::Expr& expr, const Scope& scope);
  Term* slice(const Arguments& args, const ast::Expr& expr, const Scope& scope);
  Term* check_items(const ast::Expr& expr, const Scope& scope);
  Term* check_row(const ast::Expr& expr, const Scope& scope);
  Term* check_struct(const ast::Expr& expr, const Scope& scope);
  Term* check_call(const ast::Expr& expr, const Scope& scope);
  Term* construct(const Constructor& constructor, const ast::Name& name, const Arguments& args,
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
