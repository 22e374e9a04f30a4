// All that a node keeps from one tick to the next, and its form in a checkpoint.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "compiler/interp/value.h"
#include "compiler/ir/program.h"
#include "hf/host/flow.h"

namespace hfc::interp {

using Table = std::map<Value, Value>;

// Each operator says how it uses the fields.
struct Memory {
  std::vector<Items> ports;  // Items kept for each input.
  Table table;
  std::optional<Value> mark;
  int64_t count = 0;
};

// Saves or loads the fields that the node uses, as parts of the store that has been selected.
// Loading throws hf::Error unless the rows have the types that the node's operator relies on.
// `types` is a copy of the program's, to which those of the rows are added.
void checkpoint_memory(hf::Stores& stores, const Program& program, Types& types, const Node& node,
                       Memory& memory);

}  // namespace hfc::interp
