// The values of literal tokens.
#pragma once

#include <string>
#include <string_view>

#include "format1/frozen/support/diagnostics.h"
#include "format1/frozen/syntax/ast.h"

namespace frozen {

// Thrown to abandon the item that is being parsed.
struct SyntaxError {
  DiagnosticKind kind;
  SourceRange range;
  std::string message;
  std::string fix = {};
};

ast::Literal number_literal(const ast::Name& token);
ast::Literal char_literal(const ast::Name& token);
std::string string_literal(const ast::Name& token);

}  // namespace frozen
