// Runs code that may crash or hang, which is how some compiler bugs show.
#pragma once

#include <functional>
#include <string>

namespace hfc::random {

struct Outcome {
  bool returned = false;
  std::string text;  // What the code returned, or else how it died and what it wrote to stderr.
};

// Calls `work` in a child process with limited CPU time.
Outcome isolated(const std::function<std::string()>& work);

}  // namespace hfc::random
