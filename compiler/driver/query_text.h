// The text of `hfc query` and of the repl, as a program.
#pragma once

#include <set>
#include <string>

#include "compiler/support/source.h"

namespace hfc {

// With a `;` at the end, if it needs one.
std::string as_item(std::string text);
std::set<std::string> words_in(const std::string& text);
// A `use` for each module of the standard library that `text` names something of.
std::string standard_uses(const std::string& text);
// `text` is items, of which the last may be a query with no name.
SourceFile query_source(const std::string& text);

}  // namespace hfc
