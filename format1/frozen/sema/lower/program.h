// The last stage of sema: completes the program's nodes, streams and globals from the draft.
#pragma once

#include "format1/frozen/sema/graph/draft.h"

namespace frozen::sema {

// What is checked whether or not the graph uses it.
struct Definitions {
  std::vector<const GlobalValue*> globals;
  std::vector<const Routine*> functions;
};

// All types must be decided.
void lower_program(const Definitions& definitions, Context& context);

}  // namespace frozen::sema
