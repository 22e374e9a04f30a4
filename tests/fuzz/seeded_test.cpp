// A short, seeded run of the fuzz targets for bytes from outside, under ASan and UBSan.
#include <gtest/gtest.h>

#include <random>

#include "hf/formats/text/unicode.h"
#include "tests/fuzz/readers.h"
#include "tests/fuzz/wire.h"

namespace hf::io::testing {
namespace {

void mutate_and_check(const std::vector<std::string>& seeds, std::string (*check)(std::string_view),
                      int rounds) {
  static constexpr char kBytes[] = "\"\",,;\t\n\n\r .-:0123456789eEZTN[]{}\\\xe9\xc3\xff";
  std::mt19937 random(7);
  for (int round = 0; round < rounds; ++round) {
    const size_t choice = random() % 256;
    std::string text = seeds[choice % seeds.size()];
    for (size_t edits = random() % 4; edits > 0; --edits) {
      const size_t at = random() % (text.size() + 1), removed = random() % 3, added = random() % 2;
      text.replace(at, removed, added, kBytes[random() % sizeof kBytes]);
    }
    ASSERT_EQ(check(static_cast<char>(choice) + text), "") << choice << ": " << printable(text);
  }
}

TEST(Mutations, Csv) { mutate_and_check(fuzz_seeds(false), check_csv, 1000); }
TEST(Mutations, Json) { mutate_and_check(fuzz_seeds(true), check_json, 2000); }
TEST(Mutations, Checkpoint) {
  std::string file;
  checkpoint::Writer writer([&](std::string_view bytes) { file += bytes; },
                            checkpoint::Header{"a", "b", "c"});
  writer.begin_layer({{"entry", "x"}});
  writer.begin_section({"name", "identity", "{item: u8}", {{2, "rs"}}});
  writer.end_section({{1, 2}});
  writer.end_layer();
  // The check puts the magic and the checksum round it.
  const size_t start = checkpoint::kMagic.size();
  mutate_and_check(
      {file.substr(start, file.size() - start - 16)},
      [](std::string_view bytes) { return check_checkpoint(bytes.substr(1)); }, 2000);
}

TEST(Mutations, Wire) {
  std::mt19937 random(1);
  const std::vector<std::string> seeds = cluster::testing::wire_seeds();
  for (int round = 0; round < 5000; ++round) {
    std::string bytes = seeds[random() % seeds.size()];
    for (size_t edits = random() % 4; edits > 0; --edits)
      bytes[random() % bytes.size()] = static_cast<char>(random());
    if (round % 3 == 0) bytes.resize(random() % (bytes.size() + 8));
    ASSERT_EQ(cluster::testing::check_wire(bytes), "") << "round " << round;
  }
}

}  // namespace
}  // namespace hf::io::testing
