// What can be wrong with a file's text.
#pragma once

#include "format1/frozen/support/diagnostics.h"

namespace frozen::diag {

inline constexpr DiagnosticKind kInvalidUtf8{"invalid_utf8", Severity::Error};
inline constexpr DiagnosticKind kSyntax{"syntax", Severity::Error};
inline constexpr DiagnosticKind kBadLiteral{"bad_literal", Severity::Error};
inline constexpr DiagnosticKind kTooDeep{"too_deep", Severity::Error};
inline constexpr DiagnosticKind kMisplacedItem{"misplaced_item", Severity::Error};

}  // namespace frozen::diag
