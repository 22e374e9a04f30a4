// Makes a failing case as small as it can, keeping it well typed and well defined.
#pragma once

#include <string>

#include "tests/random/trial.h"

namespace hfc::random {

// The shrunken case, as a file for tests/cases with the fault in a comment.
std::string shrink(Case test, Fault fault, TrialOptions options);

}  // namespace hfc::random
