// Reading back what a range of a source file says.
#pragma once

#include <string>

#include "compiler/support/source.h"

namespace hfc {

// What is written there, as far as the end of its first line.
std::string text_at(const Sources& sources, SourceRange range);

}  // namespace hfc
