// What can be wrong with names, types and wiring.
#pragma once

#include "compiler/support/diagnostics.h"

namespace hfc::diag {

inline constexpr DiagnosticKind kMissingModule{"missing_module", Severity::Error};
inline constexpr DiagnosticKind kDuplicateName{"duplicate_name", Severity::Error};
inline constexpr DiagnosticKind kUnknownName{"unknown_name", Severity::Error};
inline constexpr DiagnosticKind kAmbiguousName{"ambiguous_name", Severity::Error};
inline constexpr DiagnosticKind kNotInLibrary{"not_in_library", Severity::Error};
inline constexpr DiagnosticKind kTooLarge{"too_large", Severity::Error};
inline constexpr DiagnosticKind kRecursiveDefinition{"recursive_definition", Severity::Error};
inline constexpr DiagnosticKind kUnknownType{"unknown_type", Severity::Error};
inline constexpr DiagnosticKind kInvalidType{"invalid_type", Severity::Error};
inline constexpr DiagnosticKind kTypeMismatch{"type_mismatch", Severity::Error};
inline constexpr DiagnosticKind kCannotInfer{"cannot_infer", Severity::Error};
inline constexpr DiagnosticKind kArgumentCount{"argument_count", Severity::Error};
inline constexpr DiagnosticKind kUnknownField{"unknown_field", Severity::Error};
inline constexpr DiagnosticKind kMissingField{"missing_field", Severity::Error};
inline constexpr DiagnosticKind kUnknownMethod{"unknown_method", Severity::Error};
inline constexpr DiagnosticKind kInvalidOperand{"invalid_operand", Severity::Error};
inline constexpr DiagnosticKind kInvalidCast{"invalid_cast", Severity::Error};
inline constexpr DiagnosticKind kLiteralOutOfRange{"literal_out_of_range", Severity::Error};
inline constexpr DiagnosticKind kMisplacedClosure{"misplaced_closure", Severity::Error};
inline constexpr DiagnosticKind kMisplacedJump{"misplaced_jump", Severity::Error};
inline constexpr DiagnosticKind kBadFormat{"bad_format", Severity::Error};
inline constexpr DiagnosticKind kBadPattern{"bad_pattern", Severity::Error};
inline constexpr DiagnosticKind kNotExhaustive{"not_exhaustive", Severity::Error};
inline constexpr DiagnosticKind kNotAssignable{"not_assignable", Severity::Error};
inline constexpr DiagnosticKind kLostChange{"lost_change", Severity::Error};
inline constexpr DiagnosticKind kUnusedResult{"unused_result", Severity::Error};
inline constexpr DiagnosticKind kImpureConstant{"impure_constant", Severity::Error};
inline constexpr DiagnosticKind kUnknownOperator{"unknown_operator", Severity::Error};
inline constexpr DiagnosticKind kBadArgument{"bad_argument", Severity::Error};
inline constexpr DiagnosticKind kBadLifetime{"bad_lifetime", Severity::Error};
inline constexpr DiagnosticKind kUnknownPort{"unknown_port", Severity::Error};
inline constexpr DiagnosticKind kOpenPort{"open_port", Severity::Error};
inline constexpr DiagnosticKind kPortFedTwice{"port_fed_twice", Severity::Error};
inline constexpr DiagnosticKind kUnfedOutput{"unfed_output", Severity::Error};
inline constexpr DiagnosticKind kMixedSources{"mixed_sources", Severity::Error};
inline constexpr DiagnosticKind kBadAttribute{"bad_attribute", Severity::Error};
inline constexpr DiagnosticKind kBadPart{"bad_part", Severity::Error};
inline constexpr DiagnosticKind kNotALattice{"not_a_lattice", Severity::Error};
inline constexpr DiagnosticKind kNotATime{"not_a_time", Severity::Error};
inline constexpr DiagnosticKind kMisplacedAggregate{"misplaced_aggregate", Severity::Error};
inline constexpr DiagnosticKind kRowOutsideAggregate{"row_outside_aggregate", Severity::Error};
inline constexpr DiagnosticKind kSecondPass{"second_pass", Severity::Error};
inline constexpr DiagnosticKind kNoSchema{"no_schema", Severity::Error};
inline constexpr DiagnosticKind kUnnamedColumn{"unnamed_column", Severity::Error};
inline constexpr DiagnosticKind kBadJoin{"bad_join", Severity::Error};
inline constexpr DiagnosticKind kNotOnTimeline{"not_on_timeline", Severity::Error};
inline constexpr DiagnosticKind kBadRule{"bad_rule", Severity::Error};
inline constexpr DiagnosticKind kUnboundVariable{"unbound_variable", Severity::Error};
inline constexpr DiagnosticKind kUnstratified{"unstratified", Severity::Error};

inline constexpr DiagnosticKind kSingleUse{"single_use", Severity::Warning};
inline constexpr DiagnosticKind kUnreadStream{"unread_stream", Severity::Warning};
inline constexpr DiagnosticKind kSignedLength{"signed_length", Severity::Warning};

}  // namespace hfc::diag
