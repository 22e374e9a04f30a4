// From source text to typed IR.
#pragma once

#include <string>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/support/diagnostics.h"

namespace hfc {

// A name as used, and where it is defined.
struct Reference {
  SourceRange use;
  SourceRange definition;
};

struct SemaOptions {
  std::string stdlib_dir;                        // Where `use std::graph;` finds graph.hf.
  std::vector<Reference>* references = nullptr;  // If set, gets every name that is resolved.
};

// Parses `main` and the files that it uses, expands flows and infers types. If any error is
// reported, only the result's `sources` may be read.
Program build_program(SourceFile main, const SemaOptions& options, Diagnostics& diagnostics);

}  // namespace hfc
