// Child processes.
#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "hf/system/system.h"

namespace hf::host {

// Work that a copy of this process does, on memory as it was when the copy was made.
class Child {
 public:
  // Of this process's descriptors, it has only `kept`. It ends if this thread does. None if the
  // system has no room for it.
  static std::optional<Child> start(const std::function<void()>& work, int kept);

  Child(Child&& other) noexcept
      : id_(std::exchange(other.id_, 0)), message_(std::move(other.message_)) {}
  Child& operator=(Child&& other) noexcept;
  // Ends it, if it has not ended.
  ~Child();

  // Whether the work is done. Throws hf::Error if it has failed.
  bool is_done(bool waits);

 private:
  Child(pid_t id, io::Descriptor message) : id_(id), message_(std::move(message)) {}

  pid_t id_;
  io::Descriptor message_;
};

// Runs a command in this process's stead: it gets the signals that ask this one to stop, and ends
// if this one does. Gives its status as a shell would, which is 127 if it cannot be started.
int run_in_own_stead(const char* const* command);

// The bytes of memory that this process has to itself.
size_t private_memory();

}  // namespace hf::host
