// The last stage of sema: completes the program's nodes, streams and globals from the draft.
#pragma once

#include "compiler/sema/graph/draft.h"

namespace hfc::sema {

// What is checked whether or not the graph uses it.
struct Definitions {
  std::vector<const GlobalValue*> globals;
  std::vector<const Routine*> functions;
  std::vector<const Routine*> merges;  // Of the lattices that any file declares.
};

// All types must be decided.
void lower_program(const Definitions& definitions, Context& context);

}  // namespace hfc::sema
