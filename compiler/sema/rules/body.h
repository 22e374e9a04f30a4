// Spells a rule's body as a chain of joins.
//
// Atoms go first, as long as they share variables. What can fail waits until only it can lead on,
// so that it sees no row which an atom or a harmless condition would have dropped.
#pragma once

#include "compiler/sema/rules/clause.h"

namespace hfc::sema::rules {

// A pipeline that has yet to be ended, and the variables in its items.
struct Matches {
  ast::Pipeline pipeline;
  NameList variables;
};

// Says that a closure of the clause is monotone, which check_recursion() has made sure of.
void trust(ast::Stage& stage, const Clause& clause);

// Adds the other pipelines that it needs. Each has a name that no program can write.
Matches write_body(Clause clause, std::vector<ast::Pipeline>& pipelines);

}  // namespace hfc::sema::rules
