// Every diagnostic that the checks of the whole graph can give.
#pragma once

#include "compiler/support/diagnostics.h"

namespace hfc::diag {

inline constexpr DiagnosticKind kIllegalCycle{"illegal_cycle", Severity::Error};
inline constexpr DiagnosticKind kCycleNotMonotone{"cycle_not_monotone", Severity::Error};
inline constexpr DiagnosticKind kImpureInCycle{"impure_in_cycle", Severity::Error};
inline constexpr DiagnosticKind kWaitsForItself{"waits_for_itself", Severity::Error};
inline constexpr DiagnosticKind kVerdictTooWeak{"verdict_too_weak", Severity::Error};

inline constexpr DiagnosticKind kInconsistent{"inconsistent", Severity::Warning};
inline constexpr DiagnosticKind kStaticBehindIntegrate{"static_behind_integrate",
                                                       Severity::Warning};
inline constexpr DiagnosticKind kReplayIntoStatic{"replay_into_static", Severity::Warning};
inline constexpr DiagnosticKind kNeverTakenBack{"never_taken_back", Severity::Warning};
inline constexpr DiagnosticKind kSetJoinMergesRows{"set_join_merges_rows", Severity::Warning};
inline constexpr DiagnosticKind kScanNeverChanges{"scan_never_changes", Severity::Warning};
inline constexpr DiagnosticKind kNeverRests{"never_rests", Severity::Warning};

}  // namespace hfc::diag
