// The few things that a node does with files. Failures throw hf::Error.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hf/system/system.h"

namespace hf::cluster {

std::string read_whole_file(const std::string& path);
void make_folder(const std::string& path);

// A file that takes its name only once it is whole and durable.
class NewFile {
 public:
  explicit NewFile(std::string path);
  ~NewFile();

  int descriptor() const { return file_.get(); }
  void write(std::string_view bytes) { io::write_all(file_.get(), bytes, path_); }
  void install();

 private:
  std::string path_, partial_;
  io::Descriptor file_;
};

// Puts a copy in the place of a regular file, so that whoever has it open can no longer change it.
void detach_writers(const std::string& path);

// If stdin is a regular file: opens it again at `offset`, or by default where it stands, so that
// its position is this process's own, and gives that position.
std::optional<off_t> reopen_stdin(std::optional<off_t> offset = {});

// A private folder under $TMPDIR, removed with all that it holds.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ~ScratchFolder();

  const std::string& path() const { return path_; }

 private:
  std::string path_;
};

}  // namespace hf::cluster
