// The libFuzzer entry point for one of the checks in readers.h, named by HF_FUZZ_CHECK.
#include "tests/fuzz/readers.h"

#include <cstdio>
#include <cstdlib>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string fault = hf::io::testing::HF_FUZZ_CHECK({reinterpret_cast<const char*>(data), size});
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
