// Writes a program's records and algebraic types, and the functions between them and text.
#pragma once

#include "compiler/souffle/lines.h"
#include "compiler/souffle/spelling.h"

namespace hfc::souffle {

void write_types(const Component& program, Spelling& spelling, Lines& out);
// Those that have been called so far, and those that they call.
void write_text_functions(Spelling& spelling, Lines& out);

// Variables for some fields, which are also their labels.
std::vector<std::string> names_of(const std::vector<Field>& fields);
// A call of format! with the `values` of these fields, and `separator` between them.
std::string formatted(const std::vector<Field>& fields, std::vector<std::string> values,
                      const std::string& before, const std::string& separator,
                      const std::string& after, Spelling& spelling);

}  // namespace hfc::souffle
