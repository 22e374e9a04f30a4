// --max-memory: the system refuses further memory, which arrives as std::bad_alloc.
#pragma once

#include <sys/resource.h>

#include <algorithm>
#include <cstdint>

namespace hf::host {

// While it lasts. No command may be started meanwhile, since that would inherit the limit.
class MemoryLimit {
 public:
  // Zero is no limit.
  explicit MemoryLimit(uint64_t bytes) : is_set_(bytes != 0) {
    if (!is_set_) return;
    getrlimit(RLIMIT_DATA, &before_);
    const rlimit lower = {std::min<rlim_t>(bytes, before_.rlim_cur), before_.rlim_max};
    setrlimit(RLIMIT_DATA, &lower);
  }
  MemoryLimit(const MemoryLimit&) = delete;
  ~MemoryLimit() {
    if (is_set_) setrlimit(RLIMIT_DATA, &before_);
  }

 private:
  bool is_set_;
  rlimit before_ = {};
};

}  // namespace hf::host
