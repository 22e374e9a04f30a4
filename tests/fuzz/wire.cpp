// The libFuzzer entry point for the cluster's wire format.
#include "tests/fuzz/wire.h"

#include <cstdio>
#include <cstdlib>

// Now and then, a mutation is one of the seeds.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  if (seed % 128 != 0) return LLVMFuzzerMutate(data, size, room);
  const auto seeds = hf::cluster::testing::wire_seeds();
  return seeds[seed / 128 % seeds.size()].copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string fault =
      hf::cluster::testing::check_wire({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
