// hfc fmt: formats files in place, or says which would change.
#include <fmt/core.h>
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/syntax/format.h"

namespace hfc {
namespace {

// By renaming, so that a full disk cannot cost a user the source.
void replace_file(const std::string& path, std::string_view text) {
  namespace fs = std::filesystem;
  std::string temporary;
  try {
    const fs::path target = fs::canonical(path);
    temporary = fmt::format("{}.fmt{}", target.string(), getpid());
    write_file(temporary, text);
    fs::permissions(temporary, fs::status(target).permissions());
    fs::rename(temporary, target);
  } catch (const std::runtime_error& error) {
    std::remove(temporary.c_str());
    throw CommandError(fmt::format("'{}' is left as it was: {}", path, error.what()));
  }
}

int format_files(const Arguments& arguments) {
  std::vector<std::string> paths = arguments.all("FILE");
  if (paths.empty()) paths = {"-"};
  Sources sources;
  Diagnostics diagnostics;
  bool unformatted = false;
  for (const std::string& path : paths) {
    const FileId file = sources.add({path == "-" ? "<stdin>" : path, read_file(path)});
    const std::optional<std::string> formatted =
        format_source(sources[file].text, file, diagnostics);
    if (!formatted) continue;
    const bool changes = *formatted != sources[file].text;
    if (!arguments.has("--check")) {
      if (path == "-") write_stdout(*formatted);
      if (path != "-" && changes) replace_file(path, *formatted);
    } else if (changes) {
      fmt::print(stderr, "{}: not formatted\n", sources[file].path);
      unformatted = true;
    }
  }
  report(diagnostics, sources);
  return unformatted ? kFailure : kSuccess;
}

}  // namespace

Command fmt_command() {
  return {
      "fmt",
      "Format programs in place",
      {{"FILE", "", "The .hf files; with none or -, stdin is formatted to stdout", Parameter::Any},
       {"--check", "",
        "Change nothing; list the files that would change, and fail if there are any"}},
      format_files};
}

}  // namespace hfc
