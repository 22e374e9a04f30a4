// Finds the parts of a graph that are Datalog, and marks their nodes `in_rule`. There no edge is
// run by itself: each marked unique() is a relation, and what leads to it is read as its rules.
//
//   %3 = unique (union %edges, (project (equijoin %3, %edges)))
//     ⇒  path(a, b) from edge(a, b);  path(a, c) from path(a, b) and edge(b, c)
//
// Only a marked unique() has readers that are not marked. What a marked node reads from an unmarked
// one, or from an integrate(), is a relation that is given its rows.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

void find_rules(Program& program);

}  // namespace hfc
