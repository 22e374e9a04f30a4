// What each operator stores, once deliveries are chosen.
#pragma once

#include <string>

#include "format1/frozen/ir/program.h"

namespace frozen {

// Whether a reduction that takes Δ± can undo a row in its accumulators. If not, it keeps each
// group's rows, and goes over them again when the group changes.
bool can_retract(const Node& reduction);

// Of a multi_join outside cycles, this port's rows only look up the others and are not kept.
std::optional<uint32_t> first_tick_port(const Node& node);

}  // namespace frozen
