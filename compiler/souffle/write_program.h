// Writes a program of plain rules as .hf, with its inputs and outputs.
#pragma once

#include "compiler/souffle/translate.h"
#include "compiler/souffle/types.h"

namespace hfc::souffle {

// Sets the file's `translation` and `origins`.
void write_program(const Component& program, const Types& types, const Options& options,
                   SourceFile& file);

}  // namespace hfc::souffle
