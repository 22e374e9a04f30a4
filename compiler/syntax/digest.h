// A digest of what a program's author wrote, by which a later compiler knows the same program
// again.
//
// It is blind to comments, layout, trailing commas, the order of items, and the names of local
// variables. It goes by tokens, and by the grammar only for the scope of each local, so new syntax
// counts without a word about it here. Checkpoints hold the digest: for a released program it must
// never change.
#pragma once

#include <string>

#include "compiler/support/source.h"

namespace hfc {

// Of the first file and all that it uses by path, so not of the standard library. They have no
// errors.
std::string source_digest(const Sources& sources);

}  // namespace hfc
