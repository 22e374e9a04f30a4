// The libFuzzer entry points for .hf source and for IR text.
#include "tests/fuzz/front_end.h"

#include <cstdint>
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t max_size);

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t max_size,
                                          unsigned seed) {
  std::mt19937 random(seed);
  if (random() % 4 == 0) return LLVMFuzzerMutate(data, size, max_size);
  const std::string edited = hfc::fuzz::mutate({data, data + size}, random);
  return edited.copy(reinterpret_cast<char*>(data), max_size);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const hfc::fuzz::Outcome outcome = hfc::fuzz::HF_FUZZ_CHECK({data, data + size});
  if (outcome.fault.empty()) return 0;
  std::fputs(outcome.fault.c_str(), stderr);
  std::abort();
}
// NOLINTEND(readability-identifier-naming)
