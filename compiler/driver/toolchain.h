// From a program to a native executable, by way of the user's C++ compiler and the cache.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/cache.h"
#include "compiler/ir/program.h"
#include "compiler/parts/split.h"

namespace hfc {

struct Executable {
  CacheEntry entry;  // Keeps the file from being evicted.
  std::string path;
};

// Runs the passes on a checked program, and builds it unless the cache has it. The compiler is
// $CXX, with $HFC_CXXFLAGS and $HFC_LDFLAGS. Throws CommandError.
Executable build_executable(Program program, bool optimize, const std::optional<Split>& split);

}  // namespace hfc
