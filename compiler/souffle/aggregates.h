// Soufflé has aggregates in bodies, and hf in heads. So each becomes a relation of its own:
//
//   r(x, n) :- a(x), n = count : { b(x, _) }.   ⇒   c(x, count()) :- b(x, _).
//                                                    r(x, n) :- a(x), (c(x, n) ; !c(x, _), n = 0).
#pragma once

#include "compiler/souffle/grounding.h"

namespace hfc::souffle {

// Names that no program can write, since they have a space.
class MadeUp {
 public:
  explicit MadeUp(Component& program) : program_(program) {}

  DatalogTerm variable(const std::string& role, SourceRange at);
  // Declares a relation, and gives an atom of it.
  Formula relation(const std::string& role, std::vector<DatalogTerm> args, SourceRange at);

 private:
  Component& program_;
  size_t count_ = 0;
};

// Clauses for a rule whose outermost aggregates have been moved out, and for those. None if it has
// no aggregate.
std::vector<Clause> move_aggregates_out(Formula head, Literals body, MadeUp& names);

}  // namespace hfc::souffle
