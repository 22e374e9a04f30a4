#include "compiler/driver/format1.h"

#include <fmt/core.h>
#include <llvm/Support/Program.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "compiler/driver/files.h"

namespace hfc {
namespace {

// Gives the path of a file in memory, which this process and its children can open.
std::string file_in_memory(std::string_view text) {
  std::string path = fmt::format("/proc/self/fd/{}", memfd_create("hfc", 0));
  write_file(path, text);
  return path;
}

// The source may have come from a pipe, so it is handed over as we read it.
std::vector<std::string> converter_command(const std::string& task, const Program& program) {
  const SourceFile& source = program.sources[FileId(0)];
  return {find_installation().format1_converter, task, file_in_memory(source.text), source.path};
}

}  // namespace

std::optional<ReleasedPlans> plans_as_released(const Program& program,
                                               const SplitOptions& options) {
  std::vector<std::string> command = converter_command("plan", program);
  for (const bool flag : {options.optimize, options.uncoordinated})
    command.emplace_back(flag ? "1" : "0");
  const std::string output = file_in_memory("");
  std::string failure;
  if (llvm::sys::ExecuteAndWait(
          command[0], std::vector<llvm::StringRef>(command.begin(), command.end()), {},
          {llvm::StringRef(), llvm::StringRef(output), {}}, 0, 0, &failure) != 0) {
    throw CommandError(fmt::format("the state has format 1, and '{}' failed{}{}", command[0],
                                   failure.empty() ? "" : ": ", failure));
  }
  const std::string printed = read_file(output, SIZE_MAX);
  if (printed.empty()) return std::nullopt;
  const auto [identity, rest] = llvm::StringRef(printed).split('\0');
  const auto [guide, text] = rest.split('\0');
  return ReleasedPlans{identity.str(), guide.str(), text.str()};
}

void interpret_as_released(const Program& program,
                           const std::vector<std::string>& program_options) {
  std::vector<std::string> command = converter_command("interpret", program);
  command.insert(command.end() - 1, program_digest(program, {}));
  command.insert(command.end(), program_options.begin(), program_options.end());
  std::vector<char*> words;
  for (std::string& word : command) words.push_back(word.data());
  words.push_back(nullptr);
  execv(words[0], words.data());
  throw CommandError(fmt::format("cannot run '{}': {}", command[0], std::strerror(errno)));
}

}  // namespace hfc
