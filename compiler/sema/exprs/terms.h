// Makes terms, patterns, variables and routines, and owns them. It knows nothing of names or of the
// syntax, so whatever spells a convenience out can build on it.
#pragma once

#include <deque>
#include <functional>
#include <string>
#include <vector>

#include "compiler/sema/exprs/term.h"

namespace hfc::sema {

class TermBuilder {
 public:
  TermBuilder(Solver& solver, Reporter& reporter) : solver_(solver), reporter_(reporter) {}

  Solver& solver() { return solver_; }
  Reporter& reporter() { return reporter_; }

  Term* make(ExprKind kind, Ty type, SourceRange at, std::vector<Term*> args = {});
  Term* make(Builtin builtin, Ty type, SourceRange at, std::vector<Term*> args = {});
  // Stands for a term that has to wait for a type.
  Term* placeholder(SourceRange at) { return make(ExprKind::Block, solver_.unknown(), at); }
  void fill(Term* placeholder, Term* value);
  // Calls `make` once the outermost shapes of the values' types are known. Until then, a
  // placeholder stands for its result.
  Term* once_known(const std::vector<Term*>& values, SourceRange at, std::function<Term*()> make);
  Term* boolean(bool value, SourceRange at) { return literal(TypeKind::Bool, int64_t{value}, at); }
  Term* unit(SourceRange at) { return make(ExprKind::Record, solver_.unit(), at); }
  Term* literal(TypeKind kind, Literal value, SourceRange at);
  Term* panic(std::string message, SourceRange at);
  Term* variant(Ty type, uint32_t index, Term* payload, SourceRange at);
  Term* field(Term* record, size_t index, SourceRange at);
  Term* sequence(std::vector<Term*> steps, SourceRange at);
  Term* arm(Pat* pattern, Term* body, Term* guard = nullptr);
  Term* match(Term* subject, const std::vector<Term*>& arms, SourceRange at);
  Term* let(Pat* pattern, Term* value);
  Term* local(Variable* variable, SourceRange at);

  Term* some(Term* value) { return variant(solver_.option(value->type), 1, value, value->range); }
  // The same, unless it is an Option already.
  Term* optional(Term* value) {
    return Solver::is(value->type, TypeKind::Option) ? value : some(value);
  }
  Term* is_some(Term* option);
  Term* unwrap(Term* option);
  // match option { Some(held) => present, _ => absent }
  Term* match_option(Term* option, Variable* held, Term* present, Term* absent);
  // None, or the Option that `then` makes of the value.
  Term* map_option(Term* option, const std::function<Term*(Term*)>& then);

  Variable* variable(std::string name, Ty type, SourceRange at);
  // Adds to `steps` a Let that names `value`.
  Variable* name_value(std::string name, Term* value, std::vector<Term*>& steps);
  Pat* make(PatternKind kind, Ty type, SourceRange at, std::vector<Pat*> parts = {});
  Pat* binder(Variable* variable);
  Routine& routine(Routine made) { return routines_.emplace_back(std::move(made)); }

  // The type of the items of a collection.
  Ty element(Ty collection, SourceRange at);
  Term* convert(Term* collection, Ty target);
  Term* collect(Term* items, Ty target, SourceRange at);

  // Reports, and gives a term of any type to go on with.
  Term* error(DiagnosticKind kind, SourceRange at, std::string message, std::string fix = "");
  bool require_count(size_t wanted, size_t given, const ast::Name& name);
  // Counts a level of recursion while the result lives, and refuses too many.
  [[nodiscard]] Override<size_t> nest(SourceRange at, size_t levels = 1);

 private:
  Solver& solver_;
  Reporter& reporter_;
  std::deque<Term> terms_;
  std::deque<Pat> patterns_;
  std::deque<Variable> variables_;
  std::deque<Routine> routines_;
  size_t depth_ = 0;
};

}  // namespace hfc::sema
