// Random programs that are rich in races: any operator may follow any other, with any lifetimes,
// whether or not that makes sense under a network's timing.
#pragma once

#include <cstdint>
#include <string>

namespace hfc {

// As .hf text. It always passes the checker.
std::string racy_program(uint64_t seed);

}  // namespace hfc
