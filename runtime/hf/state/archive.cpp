#include "hf/state/archive.h"

namespace hf {

void Archive::raw(void* data, size_t bytes) {
  if (bytes == 0) return;
  if (loading()) {
    std::memcpy(data, in_.take(bytes).data(), bytes);
  } else {
    sink_->write({static_cast<const char*>(data), bytes});
  }
}

size_t Archive::length(size_t current, size_t least_item_bytes) {
  u64 length = current;
  raw(&length, sizeof length);
  if (loading() && length > in_.left() / least_item_bytes) fail_decoding("it ends too soon");
  return length;
}

void Archive::finish() const {
  if (loading() && !in_.done()) fail_decoding("bytes are left over");
}

}  // namespace hf
