// From source text to typed IR.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "compiler/ir/program.h"
#include "compiler/support/diagnostics.h"

namespace hfc {
namespace sema {
class Schemas;
}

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

// A column or a field, where it is named or could be.
struct ColumnName {
  SourceRange range;
  std::string name;
  std::string type;
};

// What an editor needs to know about the main file.
struct SourceIndex {
  std::vector<Reference> references;
  std::vector<StreamName> streams;
  std::vector<ColumnName> columns;
  std::vector<ColumnName> candidates;  // For each unknown name, those that it could be.
};

struct SemaOptions {
  std::string stdlib_dir = {};       // Where `use std::graph;` finds graph.hf.
  SourceIndex* index = nullptr;      // Filled in if set, as far as errors allow.
  sema::Schemas* schemas = nullptr;  // If set, it finds the fields of tables that name a file.

  // How the program will be run.
  std::map<std::string, Emit> emit = {};  // By view. It overrides an attribute.
  Emit default_emit = Emit::FinalByDefault;
  std::map<std::string, uint64_t> batch_tables = {};  // With the bytes of their files.
  bool one_tick = false;  // Nothing outside the program causes a tick once the inputs have ended.
  bool absolute_paths = false;  // It may be started in another folder.
  bool keeps_checks = false;    // Else the `check` blocks are only checked.
};

// Parses `main` and the files that it uses, expands flows and infers types. If any error is
// reported, only the result's `sources` may be read.
Program build_program(SourceFile main, SemaOptions options, Diagnostics& diagnostics);

}  // namespace hfc
