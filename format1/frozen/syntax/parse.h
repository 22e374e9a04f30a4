// From text to AST.
#pragma once

#include <string_view>

#include "format1/frozen/support/diagnostics.h"
#include "format1/frozen/syntax/ast.h"

namespace frozen {

// An item with an error is reported and left out.
ast::File parse_file(std::string_view text, FileId file, Diagnostics& diagnostics);

// A function that is part of the compiler. Everything in it is placed at `use`.
ast::Function parse_builtin_function(std::string_view text, SourceRange use);

}  // namespace frozen
