#include "hf/values/heap.h"

#include <cstdlib>
#include <new>

#include "hf/values/error.h"

namespace hf {

void fail_too_long() {
  throw Error("error: a string or collection is longer than the limit of " +
              std::to_string(kMaxLength));
}

void* reallocate(void* block, size_t bytes) {
  void* moved = std::realloc(block, bytes);
  if (moved == nullptr) throw std::bad_alloc();
  return moved;
}

}  // namespace hf
