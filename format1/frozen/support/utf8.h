// Just enough UTF-8 for source text.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace frozen {

// The length of the longest prefix that is valid UTF-8.
size_t valid_utf8_prefix(std::string_view text);
// Each invalid byte becomes U+FFFD.
std::u32string decode_utf8(std::string_view text);
std::string encode_utf8(std::u32string_view text);
std::string_view without_byte_order_mark(std::string_view text);

}  // namespace frozen
