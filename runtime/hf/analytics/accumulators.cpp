#include "hf/analytics/accumulators.h"

#include <algorithm>

namespace hf::agg {
namespace {

void append(Vec<f64>& to, const Vec<f64>& more) {
  for (const f64 x : more) to.push(x);
}

}  // namespace

void Median::merge(const Median& other) {
  append(unsorted_, other.lower_.items);
  append(unsorted_, other.upper_.items);
  append(unsorted_, other.unsorted_);
}

void Median::encode(Bytes& out) const {
  out.put(static_cast<u32>(lower_.items.size() + upper_.items.size() + unsorted_.size()));
  for (const Vec<f64>* part : {&lower_.items, &upper_.items, &unsorted_}) {
    for (const f64 x : *part) hf::encode(out, x);
  }
}

void Median::decode(Reader& in) {
  *this = {};
  unsorted_.decode(in);
}

void Median::halve_all() const {
  Vec<f64> all = std::move(unsorted_);
  append(all, lower_.items);
  append(all, upper_.items);
  const auto rising = [](f64 a, f64 b) { return hf::less(a, b); };
  f64* const first = all.edit();
  f64* const last = first + all.size();
  f64* const middle = last - all.size() / 2;
  std::nth_element(first, middle, last, rising);
  std::make_heap(first, middle, rising);
  std::make_heap(middle, last, [](f64 a, f64 b) { return hf::less(b, a); });
  lower_.items = Vec<f64>(first, middle - first);
  upper_.items = Vec<f64>(middle, last - middle);
}

Option<f64> Median::result() const {
  if (unsorted_.size() > lower_.items.size()) halve_all();
  for (const f64 x : std::exchange(unsorted_, {})) {
    if (lower_.items.size() == upper_.items.size()) {
      lower_.push(upper_.exchange(x));
    } else {
      upper_.push(lower_.exchange(x));
    }
  }
  if (lower_.items.empty()) return {};
  const bool odd = lower_.items.size() > upper_.items.size();
  return some(odd ? lower_.items[0] : midpoint(lower_.items[0], upper_.items[0]));
}

}  // namespace hf::agg
