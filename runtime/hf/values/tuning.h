// The sizes at which a structure changes its ways: flushes a block, splits a run, becomes a table.
#pragma once

#include <cstddef>

namespace hf {

// Results never depend on these. Tests define HF_TINY_SIZES, so that small inputs cross them too.
constexpr size_t tuned([[maybe_unused]] size_t for_speed, [[maybe_unused]] size_t for_tests) {
#ifdef HF_TINY_SIZES
  return for_tests;
#else
  return for_speed;
#endif
}

}  // namespace hf
