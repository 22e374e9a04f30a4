// Moves a store that is split among workers to a checkpoint and back. The checkpoint has it whole,
// so any number of workers can load it.
#pragma once

#include "hf/exchange/stages.h"

namespace hf {

class Team;

// On the leader, whose `stages` they are.
void move_all_shares(Team& team, Stages& stages, u32 store, Stores& stores);

// On each other worker, as the leader asks.
Bytes save_share(Stages& stages, u32 store, Stores::Share share);
void load_share(Stages& stages, u32 store, Stores::Share share, std::string_view saved);

}  // namespace hf
