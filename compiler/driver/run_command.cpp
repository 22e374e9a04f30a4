// hfc run: builds a program and becomes it, or interprets it.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <utility>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/toolchain.h"
#include "compiler/interp/interp.h"

namespace hfc {
namespace {

int run_program(const Arguments& arguments) {
  const std::string file = arguments.get("FILE");
  Program program = load_program(file);

  std::vector<const char*> words = {file.c_str()};
  for (const std::string& word : arguments.passed_on) words.push_back(word.c_str());
  const int count = static_cast<int>(words.size());
  words.push_back(nullptr);

  // Help is the same either way, and need not wait for a build.
  if (arguments.has("--interpret") || std::ranges::count(arguments.passed_on, "--help") != 0) {
    return hf::run(interpret(program), count, words.data());
  }
  // In one process the fragments would only make the build longer.
  const bool clustered = std::ranges::any_of(arguments.passed_on, [](const std::string& word) {
    return word.starts_with("--nodes") || word.starts_with("--cluster");
  });
  const Executable executable = build_executable(
      make_plans(std::move(program), split_options(arguments), clustered), optimizes(arguments));
  execv(executable.path.c_str(), const_cast<char* const*>(words.data()));
  throw CommandError(fmt::format("cannot run '{}': {}", executable.path, std::strerror(errno)));
}

}  // namespace

Command run_command() {
  return {"run",
          "Build a program, unless it is cached, and run it",
          {file_operand(),
           {"--interpret", "", "Run the naive meaning at once, with no C++ compiler"},
           uncoordinated_option(),
           optimize_option()},
          run_program,
          /*passes_on=*/true};
}

}  // namespace hfc
