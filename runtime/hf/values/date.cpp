#include "hf/values/date.h"

#include <algorithm>
#include <chrono>

#include "hf/values/arithmetic.h"
#include "hf/values/text.h"

namespace hf {
namespace {

std::chrono::year_month_day civil_date(Date date) {
  return std::chrono::sys_days(std::chrono::days(date.days));
}

Date date_from(std::chrono::year_month_day civil) {
  return {static_cast<i32>(std::chrono::sys_days(civil).time_since_epoch().count())};
}

}  // namespace

i64 year(Date date) { return static_cast<int>(civil_date(date).year()); }
i64 month(Date date) { return static_cast<unsigned>(civil_date(date).month()); }
i64 day(Date date) { return static_cast<unsigned>(civil_date(date).day()); }

Date add_days(Date date, i64 days, Site site) {
  if (!Date::holds(i128{date.days} + days)) fail_overflow(site, "Date");
  return {static_cast<i32>(date.days + days)};
}

Date add_months(Date date, i64 months, Site site) {
  const i128 since_year_0 = i128{months} + year(date) * 12 + month(date) - 1;
  if (since_year_0 < 12 || since_year_0 / 12 > 9999) fail_overflow(site, "Date");
  const auto moved = civil_date(date) + std::chrono::months(months);
  return date_from(moved.ok() ? moved : moved.year() / moved.month() / std::chrono::last);
}

String to_string(Date date) {
  std::string text = std::to_string((year(date) * 100 + month(date)) * 100 + day(date));
  return text.insert(0, 8 - text.size(), '0').insert(6, "-").insert(4, "-");
}

Option<Date> parse_date(std::string_view text) {
  constexpr std::string_view kForm = "0000-00-00";
  const auto fits = [](char c, char wanted) {
    return wanted == '-' ? c == '-' : c >= '0' && c <= '9';
  };
  if (!std::ranges::equal(text, kForm, fits)) return {};
  const auto number = [&](size_t at, size_t size) {
    return static_cast<int>(text::parse_unsigned(text.substr(at, size)).value_or(0));
  };
  const auto civil = std::chrono::year(number(0, 4)) / number(5, 2) / number(8, 2);
  return civil.ok() && number(0, 4) != 0 ? some(date_from(civil)) : Option<Date>();
}

}  // namespace hf
