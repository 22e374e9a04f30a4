// The formatter. It decides indentation and spaces; line breaks and comments stay the author's.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "compiler/support/diagnostics.h"

namespace hfc {

// Nothing, if the text has syntax errors, which are reported.
std::optional<std::string> format_source(std::string_view text, FileId file,
                                         Diagnostics& diagnostics);

}  // namespace hfc
