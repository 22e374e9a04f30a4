// The passes, in the order in which they run.
#pragma once

#include <span>
#include <string_view>

#include "format1/frozen/ir/program.h"

namespace frozen {

struct Pass {
  std::string_view name;
  std::string_view summary;
  void (*run)(Program&);
};

// What takes a checked program to one that code can be generated for. Without `optimize` (-O0),
// edges carry whole multisets, as the naive meaning has it.
std::span<const Pass> pipeline(bool optimize);

}  // namespace frozen
