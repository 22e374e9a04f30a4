// Splits a command line into options and their values. CLI11 is slow to compile, so it is kept to
// this one translation unit; what the options mean is in options.cpp.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hf::host {

struct FlagName {
  std::string_view name, value;  // As in --help. `value` is empty if it takes none.
  char letter;                   // Of its short name, or 0.
};

struct GivenFlag {
  size_t index;
  std::string value;
};

// In the order given. If --help is among them, it is the only one. Throws UsageError.
std::vector<GivenFlag> split_command_line(std::span<const FlagName> flags, int argc,
                                          const char* const* argv);

}  // namespace hf::host
