#include "hf/state/monitor.h"

#include <chrono>

#include "hf/io/json.h"

namespace hf {

Profile::Profile(const Host& host, size_t operators)
    : enabled_(host.wants_stats()), current_(operators) {
  nanos_.extend(operators + 1);
}

size_t Profile::switch_to(size_t index) {
  const auto now = std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch());
  const auto nanos = static_cast<u64>(now.count());
  nanos_[current_] += nanos - std::exchange(since_, nanos);
  return std::exchange(current_, index);
}

std::vector<OperatorStats> Profile::report(const Operator* operators, const u64* items,
                                           const u64* bytes) const {
  std::vector<OperatorStats> all;
  for (size_t i = 0; i + 1 < nanos_.size(); ++i) {
    const Operator& op = operators[i];
    all.push_back({op.site, op.name, items[i], bytes[i], nanos_[i], i});
  }
  return all;
}

void Rounds::fail_to_settle() const {
  fail(site_,
       "this cycle has not settled after " + std::to_string(limit_) + " rounds (--max-rounds)");
}

void fail_partition(Site site, i64 port) {
  fail(site, "partition() has no port [" + std::to_string(port) + "]");
}

void warn_negative(Host& host, Site site, const Shape& shape, std::string_view item, i64 sum) {
  host.warn(site, "more was deleted than inserted: " + to_json(shape, item) +
                      " has the negative count " + std::to_string(sum));
}

}  // namespace hf
