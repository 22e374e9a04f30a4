// Whole files, and the places where hfc's own files are. Failures throw CommandError.
#pragma once

#include <string>
#include <string_view>

namespace hfc {

// The path "-" is stdin. Refuses more than `limit` bytes.
std::string read_file(const std::string& path, size_t limit = size_t{64} << 20);
// The path "-" is stdout.
void write_file(const std::string& path, std::string_view text);
void write_stdout(std::string_view text);

// The variable's value; empty if it is not set.
std::string environment(const char* name);

// Found from the running executable, so an installed tree may be moved. A build tree has the
// same layout.
struct Installation {
  std::string include_dir;
  std::string runtime_library;
  std::string stdlib_dir;
  std::string format1_converter, format1_library;
};
Installation find_installation();

}  // namespace hfc
