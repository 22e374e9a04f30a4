// From text to AST.
#pragma once

#include <string_view>

#include "compiler/support/diagnostics.h"
#include "compiler/syntax/ast.h"

namespace hfc {

// An item with an error is reported and left out.
ast::File parse_file(std::string_view text, FileId file, Diagnostics& diagnostics);

ast::File parse_translation(const SourceFile& file, Diagnostics& diagnostics);

// Text that the compiler has written. Everything in it is placed at `use`.
ast::File parse_generated(std::string_view text, SourceRange use);

}  // namespace hfc
