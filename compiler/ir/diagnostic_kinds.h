// The diagnostics about IR text.
#pragma once

#include "compiler/support/diagnostics.h"

namespace hfc::diag {

inline constexpr DiagnosticKind kIrSyntax{"ir_syntax", Severity::Error};
inline constexpr DiagnosticKind kInvalidIr{"invalid_ir", Severity::Error};

}  // namespace hfc::diag
