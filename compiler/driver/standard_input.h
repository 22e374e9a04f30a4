// Looks at the start of stdin without taking it from the program that will read it.
#pragma once

#include <string>
#include <string_view>

namespace hfc {

// The whole rows that have arrived 0.1 s after the first. Afterwards stdin gives them again, and
// then the rest; if there is no rest, it is a regular file. Throws CommandError.
std::string sample_standard_input();
// Makes stdin a regular file that holds `text`.
void replace_standard_input(std::string_view text);

}  // namespace hfc
