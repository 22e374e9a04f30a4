// Globs, and paths that name the same file.
#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <optional>
#include <tuple>

#include "hf/connectors/file/files.h"
#include "hf/connectors/registry.h"

namespace hf::host {
namespace {

// A regular file's inode; or, for a file yet to be made, its folder's inode and its name.
using FileIdentity = std::tuple<dev_t, ino_t, std::string>;

std::optional<FileIdentity> identify(const std::string& path, int standard_stream) {
  struct stat status;
  if (path != "-" && !is_file_path(path)) return std::nullopt;
  if ((path == "-" ? fstat(standard_stream, &status) : stat(path.c_str(), &status)) == 0) {
    if (!S_ISREG(status.st_mode)) return std::nullopt;
    return FileIdentity{status.st_dev, status.st_ino, ""};
  }
  const size_t name = path.rfind('/') + 1;
  if (stat((path.substr(0, name) + ".").c_str(), &status) != 0) return std::nullopt;
  return FileIdentity{status.st_dev, status.st_ino, path.substr(name)};
}

}  // namespace

bool is_glob(const std::string& path) {
  return is_file_path(path) && path.find_first_of("*?[") != path.npos &&
         access(path.c_str(), F_OK) != 0;
}

std::vector<std::string> match_glob(const std::string& pattern) {
  glob_t found{};
  std::vector<std::string> paths;
  if (glob(pattern.c_str(), GLOB_NOSORT | GLOB_MARK, nullptr, &found) == 0) {
    paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  }
  globfree(&found);
  std::erase_if(paths, [](const std::string& match) { return match.ends_with('/'); });
  std::sort(paths.begin(), paths.end());
  return paths;
}

std::vector<std::string> expand_path(const std::string& path) {
  std::vector<std::string> paths = is_glob(path) ? match_glob(path) : std::vector{path};
  if (paths.empty()) throw Error("error: no file matches " + path);
  return paths;
}

void check_overwrites(const std::vector<std::string>& read,
                      const std::vector<std::string>& written) {
  std::map<FileIdentity, std::string> uses;
  for (const std::string& path : read) {
    if (const auto file = identify(path, STDIN_FILENO))
      uses.emplace(*file, "the input " + (path == "-" ? "on stdin" : path));
  }
  for (const std::string& path : written) {
    const auto file = identify(path, STDOUT_FILENO);
    const std::string name = path == "-" ? "stdout" : path;
    if (file && !uses.emplace(*file, "the other output to " + name).second) {
      throw UsageError("writing to " + name + " would overwrite " + uses[*file]);
    }
  }
}

}  // namespace hf::host
