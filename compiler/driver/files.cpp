#include "compiler/driver/files.h"

#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

#include "compiler/driver/command.h"

namespace hfc {
namespace {

using OpenFile = std::unique_ptr<FILE, int (*)(FILE*)>;

CommandError file_error(std::string_view verb, std::string_view path) {
  return CommandError(fmt::format("cannot {} '{}': {}", verb, path, std::strerror(errno)));
}

OpenFile open_file(const std::string& path, const char* mode, FILE* standard) {
  if (path == "-") return {standard, [](FILE*) { return 0; }};
  return {std::fopen(path.c_str(), mode), [](FILE* file) { return std::fclose(file); }};
}

}  // namespace

std::string read_file(const std::string& path, size_t limit) {
  const OpenFile file = open_file(path, "rbe", stdin);
  if (!file) throw file_error("read", path);
  std::string text;
  std::array<char, 1 << 16> block = {};
  while (const size_t size = std::fread(block.data(), 1, block.size(), file.get())) {
    text.append(block.data(), size);
    if (text.size() > limit) {
      throw CommandError(fmt::format("'{}' is larger than the limit of {} MiB", path, limit >> 20));
    }
  }
  if (std::ferror(file.get()) != 0) throw file_error("read", path);
  return text;
}

void write_file(const std::string& path, std::string_view text) {
  const OpenFile file = open_file(path, "wbe", stdout);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0) {
    throw file_error("write", path == "-" ? "stdout" : path);
  }
}

void write_stdout(std::string_view text) { write_file("-", text); }

std::string environment(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

Installation find_installation() {
  const std::string executable = llvm::sys::fs::getMainExecutable("hfc", nullptr);
  const auto beside_executable = [&](const char* relative) {
    llvm::SmallString<256> path(llvm::sys::path::parent_path(executable));
    llvm::sys::path::append(path, relative);
    llvm::sys::path::remove_dots(path, /*remove_dot_dot=*/true);
    return std::string(path);
  };
  return {beside_executable("../include"), beside_executable("../lib/libhf_runtime.a"),
          beside_executable("../share/hf/stdlib"), beside_executable("../libexec/hf/hfc-format1"),
          beside_executable("../lib/libhf_format1.a")};
}

}  // namespace hfc
