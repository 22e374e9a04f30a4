// Tells whether a run of bytes has changed: its size, and a 64-bit checksum (XXH64, seed 0) that is
// computed at about the speed of memory.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "hf/io/bytes.h"

namespace hf::io {

struct Fingerprint {
  uint64_t size = 0, checksum = 0;

  bool operator==(const Fingerprint&) const = default;
  void save(std::string& out) const {
    put_bits(out, size);
    put_bits(out, checksum);
  }
  static Fingerprint restore(ByteReader& in) { return {in.bits(), in.bits()}; }
};

// The result does not depend on how the bytes are cut into pieces.
class Fingerprinter {
 public:
  Fingerprinter();
  ~Fingerprinter();
  void add(std::string_view bytes);
  Fingerprint result() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

// Of a regular file, or of at most its first `limit` bytes.
Fingerprint fingerprint_file(const std::string& path, uint64_t limit = UINT64_MAX);

}  // namespace hf::io
