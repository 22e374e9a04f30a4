// Writes a plain clause as a rule.
#pragma once

#include "compiler/souffle/lines.h"
#include "compiler/souffle/spelling.h"

namespace hfc::souffle {

void write_rule(const Clause& clause, Spelling& spelling, Lines& out);

}  // namespace hfc::souffle
