// Loads what has heavy dependencies from a shared library, only in the runs that need it.
#pragma once

#include <cstddef>
#include <string>

namespace hf::host {

struct Library {
  const char* file;
  const char* needed_by;        // Completes "... need FILE", in a message.
  const char* extra = nullptr;  // If hfc can be built without it: its name for tools/install.
};

constexpr Library kClusterLibrary{"libhf_cluster.so", "clusters and nats://"};

// Looks beside the executable, then in ../lib, then where the system's loader does. The symbol is
// a struct that starts with a size_t, which must equal `stamp`. Throws hf::Error.
const void* load_symbol(const Library& library, const char* symbol, size_t stamp);

// The path of a program that lies where the libraries do. Throws hf::Error.
std::string locate_helper(const Library& helper);

template <class Entry>
const Entry& load_entry(const Library& library, const char* symbol) {
  return *static_cast<const Entry*>(load_symbol(library, symbol, Entry::kStamp));
}

}  // namespace hf::host
