// Whatever JsonCells accepts, the general parser reads as the same item.
#include "hf/formats/json/json_cells.h"

#include <gtest/gtest.h>

#include <cstdlib>
#include <random>

#include "hf/formats/columns.h"
#include "hf/formats/json/json_parser.h"
#include "hf/io/cells.h"
#include "tests/io/support.h"

namespace hf::io::testing {
namespace {

struct SampleLine {
  Shape shape;
  std::string text;
};

std::vector<SampleLine> sample_lines() {
  const Shape inner = record({{"a", option(kInt)}, {"ok", kBool}});
  return {
      {record({{"s", kText}, {"t", kTime}, {"f", kFloat}, {"n", option({Kind::U8})}}),
       R"({"s":"héllo, world", "t":"2019-05-01T09:30:00.25Z","x":[{"y":null},1e3],"F":-1.5,"n":7})"},
      {tuple({kInt, inner, {Kind::U64}, kFloat}),
       R"([-12345678901,{"ok":true,"a":0},18446744073709551615, 0.125])"},
      {tuple({{Kind::Char}, {Kind::Duration}, kTime, {Kind::I8}}),
       R"(["é","90s",1556703000,-128])"},
      {option(kText), R"("null")"},
      {kFloat, "1234567.25"},
  };
}

std::string mutated(std::string text, std::mt19937& random) {
  static const std::vector<std::string> kTokens = {
      "\"",   "\\",       ",",           ":",           "[",    "]",     "{",    "}",
      " ",    "\t",       "\r",          "-",           "+",    ".",     "e",    "0",
      "1",    "9",        "999999999",   "null",        "true", "false", "\xc3", "\xa9",
      "\x01", "\"n\":1,", "\"S\":\"\",", "\"a\":null,", "Z",    "/"};
  for (size_t edits = random() % 3; edits > 0; --edits) {
    const size_t at = random() % (text.size() + 1),
                 cut = random() % 8 ? random() % 2 : random() % 12;
    text.replace(at, cut, random() % 4 ? kTokens[random() % kTokens.size()] : "");
  }
  return text;
}

TEST(JsonCells, AgreesWithTheGeneralParser) {
  const size_t rounds = std::getenv("HF_SLOW") ? 3'000'000 : 20'000;
  const std::string padding(TextBuffer::kPadding, '1');
  std::mt19937 random(1);
  for (const SampleLine& sample : sample_lines()) {
    const Conventions conventions{.decimal = Decimal::Point};
    const std::string layout = cell_layout(columns_of(sample.shape));
    std::vector<uint64_t> cells(count_slots(layout) * kCellRows);
    JsonCells reader(sample.shape, conventions);
    size_t accepted = 0;
    for (size_t round = 0; round < rounds; ++round) {
      const std::string line = mutated(sample.text, random),
                        padded = padding + line + "\n" + padding;
      if (!reader.read(std::string_view(padded).substr(padding.size(), line.size()), cells.data()))
        continue;
      accepted += line != sample.text;
      std::string fast, general;
      encode_cells(layout, cells.data(), fast);
      Conventions learned = conventions;
      JsonParser parser(line, learned);
      ASSERT_NO_THROW((parser.value(sample.shape, general), parser.finish())) << line;
      ASSERT_TRUE(fast == general && learned == conventions) << line;
    }
    EXPECT_GT(accepted, rounds / 500) << sample.text;
  }
}

}  // namespace
}  // namespace hf::io::testing
