// Which relations are defined through each other, and whether that has a meaning.
#pragma once

#include "compiler/sema/rules/clause.h"

namespace hfc::sema::rules {

// The rules of each of a file's relations.
using Definitions = std::map<std::string, std::vector<Clause>>;

// For each relation that is on a cycle, a number that those on the same cycle share. Reports
// recursion through negation, and through any aggregate but a `min` or `max` that only improves.
// Sets each clause's `lattices`.
std::map<std::string, size_t> check_recursion(Definitions& relations, Reporter& reporter);

}  // namespace hfc::sema::rules
