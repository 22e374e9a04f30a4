// A seeded run of stores.h, under ASan and UBSan.
#include "tests/fuzz/stores.h"

#include <gtest/gtest.h>

#include "stores_flow.h"

namespace hf::testing {
namespace {

TEST(Stores, ResumeExactlyAndBearForgeries) {
  const Definition definition = hf_StoresFlow::definition();
  ThreadPool threads(2);
  StoresTally tally;
  for (unsigned seed = 0; seed < 100; ++seed) {
    ASSERT_EQ(check_stores(definition, &threads, random_bytes(seed), 12, tally), "")
        << "seed " << seed;
  }
  // Forgeries that were all refused would show nothing.
  EXPECT_GT(tally.refused, 0U);
  EXPECT_GT(tally.finished, tally.refused / 2);
  std::printf("%zu refused, %zu failed later, %zu ran to the end\n", tally.refused, tally.failed,
              tally.finished);
}

}  // namespace
}  // namespace hf::testing
