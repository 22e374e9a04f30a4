#include "hf/system/fingerprint.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "hf/system/system.h"

namespace hf::io {

struct Fingerprinter::State {
  XXH64_state_t hash;
  uint64_t size = 0;
};

Fingerprinter::Fingerprinter() : state_(std::make_unique<State>()) {
  XXH64_reset(&state_->hash, 0);
}
Fingerprinter::~Fingerprinter() = default;

void Fingerprinter::add(std::string_view bytes) {
  state_->size += bytes.size();
  XXH64_update(&state_->hash, bytes.data(), bytes.size());
}

Fingerprint Fingerprinter::result() const { return {state_->size, XXH64_digest(&state_->hash)}; }

Fingerprint fingerprint_file(const std::string& path, uint64_t limit) {
  const Descriptor file = open_file(path, O_RDONLY);
  Fingerprinter fingerprinter;
  std::string chunk(1 << 17, '\0');
  for (uint64_t at = 0; at < limit;) {
    const ssize_t got =
        pread(file.get(), chunk.data(), std::min<uint64_t>(chunk.size(), limit - at), at);
    if (got < 0) fail_with_errno("cannot read " + path);
    if (got == 0) break;
    fingerprinter.add({chunk.data(), static_cast<size_t>(got)});
    at += got;
  }
  return fingerprinter.result();
}

}  // namespace hf::io
