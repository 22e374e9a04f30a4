// What the PATH of an input or output names.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "hf/host/flow.h"

namespace hf::host {

bool is_listener(std::string_view path);
bool is_subject(std::string_view path);
// False for "-", "exec:...", "listen:...", "nats://..." and the empty path.
bool is_file_path(std::string_view path);

// The T of a stream of (connection number, T). Throws UsageError if it is no such stream.
const Shape& payload_of(const Definition::Stream& stream);

// The files that a glob matches, in name order; any other path stands for itself.
std::vector<std::string> expand_path(const std::string& path);

// Throws UsageError if a file would be written twice, or written while it is read.
void check_overwrites(const std::vector<std::string>& read,
                      const std::vector<std::string>& written);

}  // namespace hf::host
