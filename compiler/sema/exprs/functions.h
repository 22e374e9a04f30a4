// The program's own functions and closures.
//
// A function that leaves a type out, or is generic, is checked again for each use. One that takes
// a closure, and an aggregate fn, is inlined. A closure is checked where it is called.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <string>
#include <string_view>

#include "compiler/sema/exprs/patterns.h"

namespace hfc::sema {

// For an aggregate where no rows are.
TypedExpr* report_misplaced_aggregate(ExprBuilder& exprs, const ast::Name& name);

class Functions {
 public:
  Functions(ExprBuilder& exprs, Names& names, Subexpressions& inner, Patterns& patterns)
      : solver_(exprs.solver()),
        reporter_(exprs.reporter()),
        exprs_(exprs),
        names_(names),
        inner_(inner),
        patterns_(patterns) {}

  TypedExpr* call_function(Declared<ast::Function> function, const ast::Path& path,
                           const Arguments& args, SourceRange at, const Scope& scope);
  // Calls a closure, or the function that an argument names.
  TypedExpr* call_argument(const Argument& callee, const Arguments& args, SourceRange at,
                           const Scope& scope);
  // Inlines a function that is part of the compiler.
  TypedExpr* expand(std::string_view source, const Arguments& args, SourceRange at,
                    const Scope& scope);
  // Where the compiler's own functions stand: they see nothing of the program.
  Scope built_in_scope() const { return {.module = &no_module_}; }

  // An operator's or method's argument, as a routine of its own.
  Routine* constant(const Argument& argument);
  Routine* closure(const Argument& callee, std::span<const Ty> params, const Scope& caller);
  // Checks a function that may never be called. Null if it has no meaning apart from a use.
  const Routine* standalone(Declared<ast::Function> function);

 private:
  Routine* instance(Declared<ast::Function> function, const ast::Path& path, const Arguments& args,
                    const Scope& scope);
  Scope enter(Declared<ast::Function> function, Routine* instance, const ast::Path& path,
              const Scope& caller);
  void check_signature(const ast::Function& function, Routine& routine, Scope& scope);
  TypedExpr* pin_place(TypedExpr* place, std::vector<TypedExpr*>& steps);
  TypedExpr* inline_body(std::span<const ast::Parameter> params, const ast::Type& result,
                         const ast::Expr& body, const Arguments& args, SourceRange at, Scope scope);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  Names& names_;
  Subexpressions& inner_;
  Patterns& patterns_;
  std::deque<Frame> frames_;
  std::map<std::pair<std::string_view, SourceRange>, ast::Function> expansions_;
  Module no_module_;
  // Instances whose types were all decided by their arguments', which the key spells.
  std::map<std::pair<const ast::Function*, std::string>, Routine*> instances_;
};

}  // namespace hfc::sema
