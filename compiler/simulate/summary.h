// A simulation's outcome in words.
#pragma once

#include <array>
#include <functional>
#include <string>

#include "compiler/simulate/simulate.h"

namespace hfc::simulation {

// Keeps a tick file of this name and text, and gives the command that replays it.
using SaveTicks = std::function<std::string(const std::string& name, const std::string& text)>;

std::string summarize(const Program& program, const Outcome& outcome, const SaveTicks& save);

}  // namespace hfc::simulation
