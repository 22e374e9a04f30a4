// Turns what reaches a port into the delivery that the port needs.
#pragma once

#include <string>

#include "format1/frozen/analysis/graph.h"

namespace frozen {

// Each leaves a port alone if its edge fits already, and invalidates references to nodes.

// The whole multiset in each tick. A replay with an empty `reason` is not worth listing.
void give_items(Program& program, Port port, std::string reason);

// Only the items that the edge did not hold in the previous tick.
void give_new_items(Program& program, Port port);

void give_signed(Program& program, Port port);

// The lifetime of a port that keeps what arrives in this way.
Lifetime lifetime_for(Delivery delivery);

}  // namespace frozen
