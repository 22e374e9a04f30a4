// A 64-bit hash of numbers and texts that is the same in every build.
#pragma once

#include <llvm/Support/xxhash.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace hfc {

class Hasher {
 public:
  Hasher& add(uint64_t number) {
    bytes_.append(reinterpret_cast<const char*>(&number), sizeof number);
    return *this;
  }
  Hasher& add(std::string_view text) { return add(llvm::xxHash64(text)); }
  Hasher& add_in_any_order(std::vector<uint64_t> numbers) {
    std::ranges::sort(numbers);
    for (const uint64_t number : numbers) add(number);
    return *this;
  }
  uint64_t result() const { return llvm::xxHash64(bytes_); }

 private:
  std::string bytes_;
};

}  // namespace hfc
