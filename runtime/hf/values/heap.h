// What values that live on the heap have in common: allocation, sharing, and a limit on length.
#pragma once

#if __has_include(<sys/single_threaded.h>)
#include <sys/single_threaded.h>
#endif

#include "hf/values/scalars.h"

namespace hf {

// The most bytes in a String, or items in a collection.
inline constexpr size_t kMaxLength = (size_t{1} << 31) - 1;
[[noreturn, gnu::cold]] void fail_too_long();

// As realloc, but throws std::bad_alloc.
void* reallocate(void* block, size_t bytes);

// How many values share a block. Atomic only once the process has a second thread.
class RefCount {
 public:
  u32 owners() const { return __atomic_load_n(&count_, __ATOMIC_ACQUIRE); }
  bool unique() const { return owners() == 1; }
  void retain() {
    if (single_threaded()) {
      ++count_;
    } else {
      __atomic_add_fetch(&count_, 1, __ATOMIC_RELAXED);
    }
  }
  // Whether that was the last one.
  bool release() {
    if (single_threaded()) return --count_ == 0;
    return unique() || __atomic_sub_fetch(&count_, 1, __ATOMIC_ACQ_REL) == 0;
  }

 private:
  static bool single_threaded() {
#if __has_include(<sys/single_threaded.h>)
    return __libc_single_threaded;
#else
    return false;
#endif
  }

  u32 count_ = 1;
};

}  // namespace hf
