// #[volatile]: state that is emptied when the program goes on from its saved state.
//
// Each item is marked with the number of restarts at its arrival, and only what has the current
// number shows. So what was made from the old state is taken back as for any deletion:
//
//   upsert()   becomes   map(|(k, v)| ((restarts(), k), v)) -> upsert()
//                          -> filter(|((n, _), _)| n >= restarts()) -> map(|((_, k), v)| (k, v))
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

// For a checked program, as written. This is part of its meaning, so the interpreter needs it too.
void spell_volatile_state(Program& program);

}  // namespace hfc
