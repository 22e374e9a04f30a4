// The members with which copies of a flow share out an input under --threads (hf/program/lanes.h).
#pragma once

#include "compiler/codegen/spelling.h"

namespace hfc::codegen {

void write_lanes(const Spelling& spelling, Writer& out);

}  // namespace hfc::codegen
