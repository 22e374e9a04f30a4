// --watch-stream: prints what happens on an edge, on stderr.
//
// An inspect() with a println! must see every item in every tick, so behind a state it turns an
// incremental program into one that replays. A watcher stands beside the stream instead, and asks
// only for what changes:
//
//   totals -> changes() -> for_each(|(item, n)| eprintln!("tick {}: totals {:+} {:?}", …))
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

// For a program as written. Watches each output of a node, or the input of a sink, as `name`.
void watch_stream(Program& program, NodeId node, const std::string& name);

}  // namespace hfc
