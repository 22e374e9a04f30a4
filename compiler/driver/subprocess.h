// Runs the programs that hfc needs. No shell is ever run.
#pragma once

#include <string>
#include <vector>

namespace hfc {

struct Outcome {
  bool succeeded = false;
  std::string output;
  std::string messages;
};

// The first word is a path. The child gets none of our standard streams: stdin may be the program's
// input.
Outcome run_subprocess(const std::vector<std::string>& command);

}  // namespace hfc
