// The half of hfc simulate that runs nodes under faults, and looks for a check or an error that
// fails.
#pragma once

#include <optional>
#include <string>

#include "compiler/driver/command.h"
#include "compiler/simulate/simulate.h"

namespace hfc {

struct NodesOutcome {
  std::string text;
  bool has_finding = false;
};

// Keeps a story's file, and gives the command that replays it.
using SaveStory = std::function<std::string(const std::string& text)>;

// `program` has its checks. Throws CommandError.
NodesOutcome simulate_nodes(const Program& program, const Arguments& arguments, size_t peers,
                            const simulation::Options& options, const SaveStory& save);
NodesOutcome replay_story(const Program& program, const std::string& path);

}  // namespace hfc
