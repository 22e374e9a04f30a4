// Lets other threads wake the tick loop.
#pragma once

#include <sys/eventfd.h>

#include <atomic>
#include <mutex>

#include "hf/system/system.h"

namespace hf::host {

class Doorbell {
 public:
  // It is readable from a ring() to the next has_rung().
  int descriptor() const { return event_.get(); }

  void ring() {
    const std::lock_guard lock(mutex_);
    if (!has_rung_.exchange(true)) eventfd_write(event_.get(), 1);
  }

  bool has_rung() {
    if (!has_rung_) return false;
    const std::lock_guard lock(mutex_);
    eventfd_t rings = 0;
    eventfd_read(event_.get(), &rings);
    return has_rung_.exchange(false);
  }

 private:
  io::Descriptor event_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::mutex mutex_;
  std::atomic<bool> has_rung_ = false;
};

}  // namespace hf::host
