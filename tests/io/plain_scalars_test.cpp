// The quick parsers of dates and decimals agree with the general ones.
#include "hf/formats/scalars/plain_scalars.h"

#include <gtest/gtest.h>

#include <random>

#include "hf/values/date.h"
#include "hf/values/decimal.h"

namespace hf::io {
namespace {

// Whether the quick parser took the text.
template <class Parser>
bool expect_agreement(const Parser& parser, const Shape& shape, const std::string& text) {
  const std::string padded = "12345678," + text + ",12345678";
  uint64_t quick = 0, general = 0;
  if (!parser(std::string_view(padded).substr(9, text.size()), quick)) return false;
  Conventions conventions{.decimal = Decimal::Point};
  EXPECT_EQ(read_word(shape, text, conventions, general), Fit::Yes) << text;
  EXPECT_EQ(quick, general) << text;
  return true;
}

TEST(PlainScalars, Dates) {
  std::mt19937 dice(1);
  for (i32 days = Date::kFirst; days <= Date::kLast; days += 97) {
    std::string text = to_string(Date{days}).str();
    EXPECT_EQ((*parse_date(text)).days, days);
    EXPECT_NE(expect_agreement(plain::Dates(), {Kind::Date}, text), text.ends_with("02-29"));
    text[dice() % text.size()] = "0139-/:x"[dice() % 8];
    expect_agreement(plain::Dates(), {Kind::Date}, text);
  }
}

TEST(PlainScalars, Decimals) {
  std::mt19937 dice(1);
  size_t taken = 0;
  for (int i = 0; i < 50'000; ++i) {
    const auto precision = static_cast<int>(1 + dice() % decimal::kDigitsInWord);
    const Shape shape = decimal::shape(precision, static_cast<int>(dice() % (precision + 1)));
    const i128 size = i128{dice()} * dice() % decimal::power_of_ten(static_cast<int>(dice() % 20));
    std::string text = decimal::text_of(dice() % 2 ? size : -size, dice() % 4 ? shape.scale : 0);
    if (dice() % 4 == 0) text[dice() % text.size()] = "09.-,e "[dice() % 7];
    taken += expect_agreement(plain::Decimals(shape, Decimal::Point), shape, text);
  }
  EXPECT_GT(taken, 10'000);
}

}  // namespace
}  // namespace hf::io
