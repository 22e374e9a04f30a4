#include "compiler/interp/value.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "hf/values/generic.h"

namespace hfc::interp {

Value Value::integer(Wide number) {
  Value value;
  value.kind_ = number > INT64_MAX ? Kind::LargeInteger : Kind::Integer;
  value.bits_ = static_cast<int64_t>(number);
  if (number >= INT64_MIN && number <= UINT64_MAX) return value;
  value.kind_ = Kind::HugeInteger;
  value.shared_ = std::make_shared<Wide>(number);
  return value;
}

Value Value::real(double number) {
  if (std::isnan(number)) number = std::numeric_limits<double>::quiet_NaN();
  Value value;
  value.kind_ = Kind::Real;
  value.bits_ = number == 0 ? 0 : std::bit_cast<int64_t>(number);
  return value;
}

Value Value::text(std::string text) {
  Value value;
  value.kind_ = Kind::Text;
  value.shared_ = std::make_shared<std::string>(std::move(text));
  return value;
}

Value Value::list(Items items) {
  Value value;
  if (!items.empty()) value.shared_ = std::make_shared<Items>(std::move(items));
  return value;
}

Value Value::reversed(Value value) {
  Value marked = some(std::move(value));
  marked.bits_ = 1;
  return marked;
}

Value Value::set(Items items) {
  std::sort(items.begin(), items.end());
  items.erase(std::unique(items.begin(), items.end()), items.end());
  return list(std::move(items));
}

Value Value::map(Items pairs) {
  std::stable_sort(pairs.begin(), pairs.end(),
                   [](const Value& a, const Value& b) { return a[0] < b[0]; });
  Items latest;
  for (Value& pair : pairs) {
    if (!latest.empty() && latest.back()[0] == pair[0]) latest.pop_back();
    latest.push_back(std::move(pair));
  }
  return list(std::move(latest));
}

double Value::real() const { return std::bit_cast<double>(bits_); }

const Items& Value::items() const {
  static const Items kNone;
  return shared_ ? *static_cast<const Items*>(shared_.get()) : kNone;
}

Items& Value::edit() {
  if (shared_.use_count() != 1) shared_ = std::make_shared<Items>(items());
  return *static_cast<Items*>(shared_.get());
}

uint64_t Value::hash_onto(uint64_t seed) const {
  if (kind_ == Kind::Text) return hf::mix(seed, std::hash<std::string>()(text()));
  if (kind_ != Kind::List) return hf::mix(hf::mix(seed, bits_), 0);
  for (const Value& item : items()) seed = item.hash_onto(seed);
  return hf::mix(seed, size());
}

int Value::compare(const Value& b) const {
  const Value& a = *this;
  if (std::max(a.kind_, b.kind_) == Kind::HugeInteger)
    return a.integer() < b.integer() ? -1 : int{a.integer() != b.integer()};
  if (a.kind_ != b.kind_) return a.kind_ < b.kind_ ? -1 : 1;
  if (a.kind_ == Kind::Text) return a.text().compare(b.text());
  if (a.kind_ != Kind::List) {
    if (a.bits_ == b.bits_) return 0;
    if (a.kind_ != Kind::Real) return a.bits_ < b.bits_ ? -1 : 1;
    return a.real() < b.real() || std::isnan(b.real()) ? -1 : 1;
  }
  if (a.bits_ != 0 && b.bits_ != 0) return b[0].compare(a[0]);
  const Items& left = a.items();
  const Items& right = b.items();
  const size_t common = std::min(left.size(), right.size());
  for (size_t i = 0; i < common; ++i) {
    if (const int order = left[i].compare(right[i]); order != 0) return order;
  }
  return int{left.size() > common} - int{right.size() > common};
}

Slot find_key(const Value& map, const Value& key) {
  const Items& pairs = map.items();
  const auto at = std::partition_point(pairs.begin(), pairs.end(),
                                       [&](const Value& pair) { return pair[0] < key; });
  return {static_cast<size_t>(at - pairs.begin()), at != pairs.end() && (*at)[0] == key};
}

Slot find_member(const Value& set, const Value& item) {
  const Items& items = set.items();
  const auto at = std::lower_bound(items.begin(), items.end(), item);
  return {static_cast<size_t>(at - items.begin()), at != items.end() && *at == item};
}

Items sorted(Items items) {
  std::sort(items.begin(), items.end());
  return items;
}

}  // namespace hfc::interp
