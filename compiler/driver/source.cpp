#include "compiler/driver/source.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/subprocess.h"
#include "compiler/driver/toolchain.h"
#include "compiler/souffle/translate.h"

namespace hfc {
namespace {

std::vector<Parameter> souffle_options() {
  return {{"--live", "", "For a .dl: let its inputs take edits, and make views of its outputs"},
          {"--word-size",
           "BITS",
           "For a .dl: of its numbers (default: 32)",
           Parameter::Optional,
           {"32", "64"}},
          {"--include-dir",
           "DIR",
           "For a .dl: where else to find included files",
           Parameter::Any,
           {},
           "-I"},
          {"--macro",
           "NAME=VALUE",
           "For a .dl: define macros, with spaces between them",
           Parameter::Any,
           {},
           "-M"},
          {"--compile",
           "",
           "For a .dl: accepted as Soufflé's option; it is the default",
           Parameter::Optional,
           {},
           "-c"},
          {"--no-warn",
           "",
           "For a .dl: accepted as Soufflé's option; its rules get no warnings",
           Parameter::Optional,
           {},
           "-w"}};
}

// It is the C++ compiler's, and is spared a file that has no use for it.
std::string preprocessed(const SourceFile& file, const Arguments& arguments) {
  const llvm::Regex needs_it("^[ \t]*#|RAM_DOMAIN_SIZE|__FILE__|__LINE__", llvm::Regex::Newline);
  if (!needs_it.match(file.text) && !arguments.has("--macro")) return file.text;
  std::vector<std::string> command = find_compiler();
  command.insert(command.end(), {"-E", "-x", "c", "-undef", "-nostdinc", "-w",
                                 "-DRAM_DOMAIN_SIZE=" + arguments.get("--word-size", "32")});
  for (const std::string& folder : arguments.all("--include-dir")) command.push_back("-I" + folder);
  for (const std::string& macros : arguments.all("--macro")) {
    llvm::SmallVector<llvm::StringRef> each;
    llvm::SplitString(macros, each);
    for (const llvm::StringRef macro : each) command.push_back("-D" + macro.str());
  }
  command.push_back(file.path.starts_with('-') || file.path.starts_with('@') ? "./" + file.path
                                                                             : file.path);
  const Outcome outcome = run_subprocess(command);
  if (!outcome.succeeded) throw CommandError("the C preprocessor failed\n" + outcome.messages);
  return outcome.output;
}

// The program takes that option itself, but it also decides which outputs there are.
std::optional<std::string> output_folder(const std::vector<std::string>& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    llvm::StringRef word = words[i];
    if (!word.consume_front("-D") && !word.consume_front("--output-dir")) continue;
    word.consume_front("=");
    return word.empty() && i + 1 < words.size() ? words[i + 1] : word.str();
  }
  return std::nullopt;
}

}  // namespace

SourceFile read_source(const Arguments& arguments) {
  const std::string path = arguments.get("FILE");
  SourceFile file = {path == "-" ? "<stdin>" : path, read_file(path)};
  if (!path.ends_with(".dl")) {
    for (const Parameter& option : souffle_options()) {
      if (arguments.has(option.name))
        throw CommandError(fmt::format("{} is for a .dl file", option.name), kBadUsage);
    }
    return file;
  }
  const std::optional<std::string> folder = output_folder(arguments.passed_on);
  const souffle::Options options = {
      .live = arguments.has("--live"),
      .wide_words = arguments.get("--word-size") == "64",
      .writes_files = folder.has_value(),
      .prints_outputs = folder == "-",
      .include_folders = arguments.all("--include-dir"),
      .read = [](const std::string& other) { return read_file(other); },
      .preprocess = [&](const SourceFile& each) { return preprocessed(each, arguments); }};
  Diagnostics diagnostics;
  file = souffle::translate(std::move(file), options, diagnostics);
  Sources sources;
  sources.add(file);
  for (const SourceFile& included : file.included) sources.add(included);
  report(diagnostics, sources);
  return file;
}

Command with_souffle_options(Command command) {
  llvm::append_range(command.parameters, souffle_options());
  return command;
}

}  // namespace hfc
