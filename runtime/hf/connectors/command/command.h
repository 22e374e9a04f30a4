// A shell command with a pipe to its stdin or from its stdout.
#pragma once

#include <sys/types.h>

#include <string>

#include "hf/system/system.h"

namespace hf::io {

class Command {
 public:
  enum class Role { Producer, Consumer };

  Command(std::string text, Role role);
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
