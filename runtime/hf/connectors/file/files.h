// Files, named pipes and devices. The path "-" is stdin or stdout, and a name that ends in .gz is
// unpacked when it is read and packed when it is written.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "hf/connectors/connector.h"

namespace hf::io {

bool names_gzip(const std::string& path);
Stream read_file(const std::string& path);

}  // namespace hf::io

namespace hf::host {

// A regular file must hold at least `keep` bytes, and is cut to that many when the outlet starts.
std::unique_ptr<Outlet> write_file(const std::string& path, uint64_t keep);

bool is_glob(const std::string& path);
// In name order. There may be none.
std::vector<std::string> match_glob(const std::string& pattern);
// The files that a glob matches, of which there must be one; any other path stands for itself.
std::vector<std::string> expand_path(const std::string& path);

// Throws UsageError if a file would be written twice, or written while it is read.
void check_overwrites(const std::vector<std::string>& read,
                      const std::vector<std::string>& written);

}  // namespace hf::host
