// From the words of a command line to the command that they name.
#pragma once

#include <string>
#include <vector>

namespace hfc {

// Runs the command, or prints help, and gives the exit status. `words` has no program name.
// Throws CommandError.
int run_command_line(std::vector<std::string> words);

}  // namespace hfc
