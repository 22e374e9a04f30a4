// Warns of programs that are legal, but seldom what their authors mean.
#pragma once

#include "compiler/analysis/verdicts/properties.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

void warn_of_traps(const Properties& properties, Diagnostics& diagnostics);

}  // namespace hfc
