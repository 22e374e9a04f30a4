// All that a node keeps from one tick to the next, and its form in a checkpoint.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "compiler/interp/value.h"
#include "hf/io/bytes.h"

namespace hfc::interp {

using Table = std::map<Value, Value>;

// Each operator says how it uses the fields.
struct Memory {
  std::vector<Items> ports;  // Items kept for each input.
  Table table;
  std::optional<Value> mark;
  int64_t count = 0;
};

std::string save_memory(const Memory& memory);
Memory restore_memory(hf::io::ByteReader& in);

}  // namespace hfc::interp
