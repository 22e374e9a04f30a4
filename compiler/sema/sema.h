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

// A pipeline's name, or a use of a flow, and a node whose outputs it gives.
struct StreamName {
  SourceRange range;
  NodeId node;
};

// What an editor needs to know about the main file.
struct SourceIndex {
  std::vector<Reference> references;
  std::vector<StreamName> streams;
};

struct SemaOptions {
  std::string stdlib_dir;        // Where `use std::graph;` finds graph.hf.
  SourceIndex* index = nullptr;  // Filled in if set, as far as errors allow.
};

// Parses `main` and the files that it uses, expands flows and infers types. If any error is
// reported, only the result's `sources` may be read.
Program build_program(SourceFile main, const SemaOptions& options, Diagnostics& diagnostics);

}  // namespace hfc
