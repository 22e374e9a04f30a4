// What holds between options, once each of them has been read.
#pragma once

#include "hf/program/options.h"

namespace hf::host {

// Refuses those that do not go together, and gives inputs and outputs their default paths and
// formats. Throws UsageError.
void settle_options(const Definition& definition, Options& options);

}  // namespace hf::host
