// Where a join or a lookup shares the work of a hot key, and what later stores must then do with
// the *strays*: its results on other workers than the key's owner.
#pragma once

#include "compiler/planner/transits.h"

namespace hfc::planner {

// Rows that need no exchange, since an earlier one has put them with their owner.
struct Reliance {
  Sender sender;
  plan::PathId reader;
  SplitKey key;
  bool can_combine;  // The reader's store can.
  bool computed;     // A closure has worked on them in between.
};
// By the path of the earlier exchange.
using Reliances = plan::List<std::vector<Reliance>, plan::Path>;

void share_hot_keys(Draft& draft, Transits& transits, const Reliances& reliances);

}  // namespace hfc::planner
