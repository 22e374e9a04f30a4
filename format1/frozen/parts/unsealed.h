// --uncoordinated: finds the edges between parts that could be live, shuffled inputs without
// weakening any verdict.
//
//   part b { %2 = f %1 }   ⇒   send #0 %1;  part b { %3 = receive #0;  %2 = f %3 }
//
// They are cut before the passes run, so that no rewrite counts on their timing, and joined again
// afterwards. An edge that replays is first reduced to what is new.
#pragma once

#include <vector>

#include "format1/frozen/parts/placement.h"

namespace frozen {

// For a program as written. Gives what the reader of each cut needs.
std::vector<Metadata> cut_unsealed_edges(Program& program);

// For that program once it is delivered. Its sends and receives remain, connected to nothing.
UnsealedPorts join_unsealed_edges(Program& program, const std::vector<Metadata>& cuts);

}  // namespace frozen
