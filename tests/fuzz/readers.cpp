// The libFuzzer entry point for one of the checks in readers.h, named by HF_FUZZ_CHECK.
#include "tests/fuzz/readers.h"

#include <cstdio>
#include <cstdlib>

// Every run starts from well-formed rows: now and then, a mutation is one of the seeds.
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t room);
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t room, unsigned seed) {
  if (seed % 128 != 0) return LLVMFuzzerMutate(data, size, room);
  const unsigned choice = seed / 128 % 256;
  const auto seeds = hf::io::testing::fuzz_seeds(seed / 32768 % 2);
  return (static_cast<char>(choice) + seeds[choice % seeds.size()])
      .copy(reinterpret_cast<char*>(data), room);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string fault =
      hf::io::testing::HF_FUZZ_CHECK({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
