// Checking, comparing and showing text. Everything past the readers is valid UTF-8.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace hf::io {

constexpr std::string_view kByteOrderMark = "\ufeff";

bool is_ascii(std::string_view text);

// Removes the first character from `text`, which must not be empty. Gives kNotUtf8, and removes
// one byte, if there is no valid one.
constexpr char32_t kNotUtf8 = 0xffffffff;
char32_t take_character(std::string_view& text);
void append_character(std::string& out, char32_t character);

// Without blanks (no-break spaces too) at either end.
std::string_view trim(std::string_view text);
std::string lowercase(std::string_view text);

// What is left of a column's name when case, accents, spacing and punctuation do not count.
std::string fold_name(std::string_view name);

// The text with control characters and invalid bytes spelled out, so it is safe on a terminal.
std::string printable(std::string_view text);
// The same in quotes, and cut short if it is long: a user's value inside a message.
std::string excerpt(std::string_view text);

// How many terminal columns the text takes.
size_t display_width(std::string_view text);

}  // namespace hf::io
