// The argument of timestamp("...").
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace frozen {

// In nanoseconds since 1970.
std::optional<int64_t> parse_timestamp(std::string_view text);

}  // namespace frozen
