// Chooses every edge's delivery and every port's lifetime, and converts where they differ.
//
//   %2 = persist %1            %2 = persist %1                   Δ+
//   %3 = reduce_keyed %2   ⇒   %3 = reduce_keyed<'static> %2     Δ±
//        dest_sink %3          %4 = replay %3
//                                   dest_sink %4
//
// persist, repeat_iter, integrate, upsert and persist_until make a Δ. Pure operators pass it on,
// unless that would lose an order that is both promised and observed. unpersist, changes and seal
// end it. Any other reader gets a replay, which records the reason.
#pragma once

#include "format1/frozen/ir/program.h"

namespace frozen {

// Pushes Δ as far as it will go.
void deliver(Program& program);

// For -O0: whatever makes a Δ is replayed at once.
void deliver_naively(Program& program);

}  // namespace frozen
