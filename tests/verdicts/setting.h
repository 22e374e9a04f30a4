// A number from the environment, for running a random test longer or elsewhere.
#pragma once

#include <cstdint>
#include <cstdlib>

namespace hfc {

inline uint64_t setting(const char* name, uint64_t otherwise) {
  const char* text = std::getenv(name);
  return text == nullptr ? otherwise : std::strtoull(text, nullptr, 10);
}

}  // namespace hfc
