// Makes expressions, patterns, variables and routines, and owns them. It knows nothing of names or
// of the syntax, so whatever spells a convenience out can build on it.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "compiler/sema/exprs/typed_expr.h"

namespace hfc::sema {

class ExprBuilder {
 public:
  ExprBuilder(Solver& solver, Reporter& reporter) : solver_(solver), reporter_(reporter) {}

  Solver& solver() { return solver_; }
  Reporter& reporter() { return reporter_; }

  TypedExpr* make(ExprKind kind, Ty type, SourceRange at, std::vector<TypedExpr*> args = {});
  TypedExpr* make(Builtin builtin, Ty type, SourceRange at, std::vector<TypedExpr*> args = {});
  // Stands for an expression that has to wait for a type.
  TypedExpr* placeholder(SourceRange at) { return make(ExprKind::Block, solver_.unknown(), at); }
  void fill(TypedExpr* placeholder, TypedExpr* value);
  // Calls `make` once the outermost shapes of the values' types are known. Until then, a
  // placeholder stands for its result.
  TypedExpr* once_known(const std::vector<TypedExpr*>& values, SourceRange at,
                        std::function<TypedExpr*()> make);
  TypedExpr* boolean(bool value, SourceRange at) {
    return literal(TypeKind::Bool, int64_t{value}, at);
  }
  TypedExpr* unit(SourceRange at) { return make(ExprKind::Record, solver_.unit(), at); }
  TypedExpr* literal(TypeKind kind, Literal value, SourceRange at);
  TypedExpr* panic(std::string message, SourceRange at);
  TypedExpr* variant(Ty type, uint32_t index, TypedExpr* payload, SourceRange at);
  TypedExpr* field(TypedExpr* record, size_t index, SourceRange at);
  TypedExpr* sequence(std::vector<TypedExpr*> steps, SourceRange at);
  TypedExpr* arm(Pat* pattern, TypedExpr* body, TypedExpr* guard = nullptr);
  TypedExpr* match(TypedExpr* subject, const std::vector<TypedExpr*>& arms, SourceRange at);
  TypedExpr* let(Pat* pattern, TypedExpr* value);
  TypedExpr* local(Variable* variable, SourceRange at);

  TypedExpr* some(TypedExpr* value) {
    return variant(solver_.option(value->type), 1, value, value->range);
  }
  // The same, unless it is an Option already.
  TypedExpr* optional(TypedExpr* value) {
    return Solver::is(value->type, TypeKind::Option) ? value : some(value);
  }
  TypedExpr* is_some(TypedExpr* option);
  TypedExpr* unwrap(TypedExpr* option);
  // match option { Some(held) => present, _ => absent }
  TypedExpr* match_option(TypedExpr* option, Variable* held, TypedExpr* present, TypedExpr* absent);
  // None, or the Option that `then` makes of the value.
  TypedExpr* map_option(TypedExpr* option, const std::function<TypedExpr*(TypedExpr*)>& then);

  Variable* variable(std::string name, Ty type, SourceRange at);
  // Adds to `steps` a Let that names `value`.
  Variable* name_value(std::string name, TypedExpr* value, std::vector<TypedExpr*>& steps);
  Pat* make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts = {});
  Pat* binder(Variable* variable);
  Routine& routine(Routine made) { return routines_.emplace_back(std::move(made)); }

  // The type of the items of a collection.
  Ty element(Ty collection, SourceRange at);
  TypedExpr* convert(TypedExpr* collection, Ty target);
  TypedExpr* collect(TypedExpr* items, Ty target, SourceRange at);

  // Reports, and gives an expression of any type to go on with.
  TypedExpr* error(DiagnosticKind kind, SourceRange at, std::string message, std::string fix = "");
  bool require_count(size_t wanted, size_t given, const ast::Name& name);
  // Counts a level of recursion while the result lives, and refuses too many.
  [[nodiscard]] Override<size_t> nest(SourceRange at, size_t levels = 1);

 private:
  Solver& solver_;
  Reporter& reporter_;
  std::deque<TypedExpr> exprs_;
  std::deque<Pat> patterns_;
  std::deque<Variable> variables_;
  std::deque<Routine> routines_;
  size_t depth_ = 0;
};

}  // namespace hfc::sema
