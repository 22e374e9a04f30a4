// What an error shows of the item that a step's function has failed on; see hf/host/blame.h.
#pragma once

#include <string>

#include "compiler/plan/plan.h"

namespace hfc::plan {

// Whether all that comes to a step is made from the input's row that is being read.
bool follows_from_input_row(const Dataflow& flow, const Path& path, size_t position);

struct ShownItem {
  std::string pattern;  // Its JSON, with % for each column that is shown and _ for the others.
  Columns columns;
};
ShownItem shown_item(const Program& program, const Path& path, size_t position, TypeId item);

}  // namespace hfc::plan
