// Recognises SQL where a query fails to parse, and gives the spelling that works here.
#pragma once

#include <optional>
#include <span>

#include "compiler/syntax/literals.h"

namespace hfc {

// `words` are an item's tokens, up to the one at which the parser gave up, and one more. Those past
// the end of the file are empty.
std::optional<SyntaxError> explain_sql(std::span<const ast::Name> words);

// Such as "mean(x)" for `avg`; or "".
std::string_view spelling_of_sql_function(std::string_view name);

}  // namespace hfc
