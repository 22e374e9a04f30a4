// The libFuzzer entry point for stores.h.
#include <cstdio>

#include "stores_flow.h"
#include "tests/fuzz/stores.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  static const hf::Definition definition = hf_StoresFlow::definition();
  static hf::ThreadPool threads(2);
  hf::testing::StoresTally tally;
  const std::string fault = hf::testing::check_stores(
      definition, &threads, {reinterpret_cast<const char*>(data), size}, 8, tally);
  if (fault.empty()) return 0;
  std::fprintf(stderr, "%s\n", fault.c_str());
  std::abort();
}
