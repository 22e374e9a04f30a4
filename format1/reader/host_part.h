// Where a run stood in its inputs and outputs. Format 1 has in a row what format 2 has by name.
#pragma once

#include <string_view>
#include <vector>

#include "hf/checkpoint/file.h"

namespace hf::format1 {

// `timers` says, for each of today's, which it was then.
checkpoint::HostPart name_host_part(std::string_view bytes, const std::vector<size_t>& timers);

}  // namespace hf::format1
