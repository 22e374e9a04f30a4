// From a program to a native executable, by way of the user's C++ compiler and the cache.
#pragma once

#include <string>

#include "compiler/driver/cache.h"
#include "compiler/driver/compile.h"

namespace hfc {

struct Executable {
  CacheEntry entry;  // Keeps the file from being evicted.
  std::string path;
};

// The words that start it. Throws CommandError.
std::vector<std::string> find_compiler();

// Builds a program, unless the cache has it. The compiler is $CXX, with $HFC_CXXFLAGS and
// $HFC_LDFLAGS. Throws CommandError.
Executable build_executable(const Plans& plans, bool optimize,
                            Product product = Product::Executable);

}  // namespace hfc
