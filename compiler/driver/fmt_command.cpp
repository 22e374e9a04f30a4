// hfc fmt: formats files in place, or says which would change.
#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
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

// A folder stands for the .hf files in and below it.
std::vector<std::string> files_of(const std::vector<std::string>& given) {
  namespace fs = std::filesystem;
  if (given.empty()) return {"-"};
  std::vector<std::string> paths;
  for (const std::string& path : given) {
    std::error_code error;
    if (path == "-" || !fs::is_directory(path, error)) {
      paths.push_back(path);
      continue;
    }
    std::vector<std::string> found;
    for (fs::recursive_directory_iterator at(path, error), end; !error && at != end;
         at.increment(error)) {
      std::error_code unreadable;
      if (at->path().extension() == ".hf" && at->is_regular_file(unreadable))
        found.push_back(at->path());
    }
    if (error)
      throw CommandError(fmt::format("cannot read all of '{}': {}", path, error.message()));
    std::ranges::sort(found);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

int format_files(const Arguments& arguments) {
  Sources sources;
  Diagnostics diagnostics;
  bool unformatted = false;
  for (const std::string& path : files_of(arguments.all("FILE"))) {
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
  return {"fmt",
          "Format programs in place",
          {{"FILE", "",
            "The .hf files, or folders of them; with none or -, stdin is formatted to stdout",
            Parameter::Any},
           {"--check", "",
            "Change nothing; list the files that would change, and fail if there are any"}},
          format_files};
}

}  // namespace hfc
