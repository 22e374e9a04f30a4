#include "hf/system/fingerprint.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include "hf/system/system.h"

namespace hf::io {
namespace {

constexpr uint64_t kPrime1 = 0x9e3779b185ebca87, kPrime2 = 0xc2b2ae3d27d4eb4f,
                   kPrime3 = 0x165667b19e3779f9, kPrime4 = 0x85ebca77c2b2ae63,
                   kPrime5 = 0x27d4eb2f165667c5;

uint64_t absorb(uint64_t lane, uint64_t word) {
  return std::rotl(lane + word * kPrime2, 31) * kPrime1;
}

}  // namespace

Fingerprinter::Fingerprinter() : lanes_{kPrime1 + kPrime2, kPrime2, 0, -kPrime1} {}

void Fingerprinter::add_stripes(std::string_view stripes) {
  uint64_t a = lanes_[0], b = lanes_[1], c = lanes_[2], d = lanes_[3];
  for (size_t at = 0; at < stripes.size(); at += kStripe) {
    uint64_t words[4];
    std::memcpy(words, stripes.data() + at, kStripe);
    a = absorb(a, words[0]), b = absorb(b, words[1]), c = absorb(c, words[2]),
    d = absorb(d, words[3]);
  }
  lanes_[0] = a, lanes_[1] = b, lanes_[2] = c, lanes_[3] = d;
}

void Fingerprinter::add(std::string_view bytes) {
  size_ += bytes.size();
  const size_t to_tail = std::min(bytes.size(), kStripe - tail_.size());
  tail_ += bytes.substr(0, to_tail);
  if (tail_.size() < kStripe) return;
  add_stripes(tail_);
  bytes.remove_prefix(to_tail);
  const size_t whole = bytes.size() / kStripe * kStripe;
  add_stripes(bytes.substr(0, whole));
  tail_ = bytes.substr(whole);
}

Fingerprint Fingerprinter::result() const {
  uint64_t sum = kPrime5;
  if (size_ >= kStripe) {
    sum = std::rotl(lanes_[0], 1) + std::rotl(lanes_[1], 7) + std::rotl(lanes_[2], 12) +
          std::rotl(lanes_[3], 18);
    for (const uint64_t lane : lanes_) sum = (sum ^ absorb(0, lane)) * kPrime1 + kPrime4;
  }
  sum += size_;
  ByteReader tail(tail_);
  while (tail.rest().size() >= 8)
    sum = std::rotl(sum ^ absorb(0, tail.bits()), 27) * kPrime1 + kPrime4;
  if (tail.rest().size() >= 4)
    sum = std::rotl(sum ^ tail.bits(4) * kPrime1, 23) * kPrime2 + kPrime3;
  while (!tail.rest().empty()) sum = std::rotl(sum ^ tail.bits(1) * kPrime5, 11) * kPrime1;
  sum = (sum ^ sum >> 33) * kPrime2;
  sum = (sum ^ sum >> 29) * kPrime3;
  return {size_, sum ^ sum >> 32};
}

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
