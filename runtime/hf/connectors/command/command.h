// A command with a pipe to its stdin or from its stdout.
#pragma once

#include <sys/types.h>

#include <string>
#include <vector>

#include "hf/system/system.h"

namespace hf::io {

class Command {
 public:
  enum class Role { Producer, Consumer };

  // For the shell.
  Command(const std::string& text, Role role) : Command(text, {"/bin/sh", "-c", text}, role) {}
  // The first word is a path, and `text` is for messages.
  Command(std::string text, const std::vector<std::string>& words, Role role);
  Command(const Command&) = delete;
  // Ends the command if finish() has not waited for it.
  ~Command();

  const std::string& text() const { return text_; }
  int pipe() const { return pipe_.get(); }
  // Closes the pipe and waits. Throws if the command failed.
  void finish();

 private:
  int wait();

  std::string text_;
  Role role_;
  Descriptor pipe_;
  pid_t pid_ = 0;
};

}  // namespace hf::io
