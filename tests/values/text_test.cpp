// Scalars as text and back, and the string builtins. The interpreter shares these, so comparing it
// with compiled programs cannot check them.
#include "hf/values/text.h"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <random>

namespace hf::text {
namespace {

using Pieces = std::vector<std::string_view>;

TEST(Text, FloatsAreShortAndReadBack) {
  for (const char* text : {"0", "30", "-0.25", "100000", "0.00001", "1e-6", "1e16", "1.5e300",
                           "5e-324", "NaN", "inf", "-inf"}) {
    EXPECT_EQ(of_float(*parse_float(text)), text);
  }
  std::mt19937_64 random(1);
  for (int round = 0; round < 10'000; ++round) {
    const f64 x = std::bit_cast<f64>(random());
    if (!std::isnan(x)) {
      ASSERT_EQ(parse_float(of_float(x)), x);
    }
  }
  EXPECT_EQ(of_float(-0.0), "0");
  EXPECT_EQ(parse_float("-1e999"), -HUGE_VAL);
  EXPECT_EQ(parse_float("1e-999"), 0.0);
  for (const char* bad : {"", " 1", "1 ", "+-1", "1,5", "0x10", "nan(1)", "1e"}) {
    EXPECT_FALSE(parse_float(bad)) << bad;
  }
  EXPECT_EQ(fixed(2.675, 2), "2.67");
}

TEST(Text, TimestampsCoverTheirWholeRange) {
  EXPECT_EQ(of_timestamp(INT64_MIN), "1677-09-21T00:12:43.145224192Z");
  EXPECT_EQ(of_timestamp(-kNanosPerSecond / 4), "1969-12-31T23:59:59.75Z");
  for (const i64 nanos : {INT64_MIN, i64{-1}, i64{0}, INT64_MAX}) {
    EXPECT_EQ(parse_timestamp(of_timestamp(nanos)), nanos);
  }
  for (const char* same : {"2020-02-29", "2020-02-29 00:00", "2020-02-29T05:30:00+05:30",
                           "2020-02-28T23:00:00.0-0100"}) {
    EXPECT_EQ(parse_timestamp(same), 1582934400 * kNanosPerSecond) << same;
  }
  for (const char* bad : {"2019-02-29", "2263-01-01", "2020-1-1", "2020-01-01T24:00:00",
                          "2020-01-01T00:00:00.", "2020-01-01T00:00:00Zx", "2020-01-01T"}) {
    EXPECT_FALSE(parse_timestamp(bad)) << bad;
  }
  EXPECT_EQ(to_civil(-1).weekday, 3);
}

TEST(Text, DurationsUseTheLargestUnit) {
  for (const char* text : {"0s", "90s", "-2h", "36h", "1d", "1500us", "-9223372036854775808ns"}) {
    EXPECT_EQ(of_duration(*parse_duration(text)), text);
  }
  EXPECT_EQ(parse_duration("1h30m"), parse_duration("1.5h"));
  for (const char* bad : {"", "5", "s", "5x", "0.5ns", "106752d", "1s "}) {
    EXPECT_FALSE(parse_duration(bad)) << bad;
  }
}

TEST(Text, InvalidUtf8IsFoundWhereItStarts) {
  EXPECT_TRUE(is_utf8("plain ascii, é, € and 🙂"));
  for (const std::string bad :
       {"\x80", "\xc0\x80", "\xe2\x82", "\xed\xa0\x80", "\xf4\x90\x80\x80"}) {
    EXPECT_EQ(valid_utf8_prefix("0123456789" + bad), 10);
  }
}

TEST(Text, StringsDoAsInRust) {
  EXPECT_EQ(trim("\u00a0\t a b\u3000\n"), "a b");
  EXPECT_EQ(split(",a,,", ","), (Pieces{"", "a", "", ""}));
  EXPECT_EQ(split("aé", ""), (Pieces{"", "a", "é", ""}));
  EXPECT_EQ(split_whitespace(" a\u2003 b "), (Pieces{"a", "b"}));
  EXPECT_EQ(replace("aaa", "aa", "b"), "ba");
  EXPECT_EQ(to_uppercase("straße ǆ ÿ"), "STRASSE Ǆ Ÿ");
  EXPECT_EQ(to_lowercase("ΟΔΟΣ Σ ΑΣ'Α İ Ā"), "οδος σ ασ'α i̇ ā");
  EXPECT_EQ(pad("é", 4, U'·', '^'), "·é··");
  EXPECT_EQ(pad("-7", 4, ' ', '0'), "-007");
}

}  // namespace
}  // namespace hf::text
