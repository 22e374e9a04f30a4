// --on-error skip: an item on which a stateless closure fails is reported, and goes no further.
//
//   map(f)   becomes   tried = map(|x| (x, attempt(x, f)));
//                      tried -> filter_map(those that succeeded) -> map(their results);
//                      tried -> filter_map(those that failed) -> for_each(reject);
//
// All but the last step are pure if `f` is, so the deletion of such an item is dropped as it was.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

// For a checked program, as written.
void skip_errors(Program& program);

}  // namespace hfc
