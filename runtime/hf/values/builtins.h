// All that a program's expressions compile to, with the builtins on Options and collections.
// What a member function does as it stands (`push`, `contains`, `reveal`) is not repeated here.
#pragma once

#include "hf/values/arithmetic.h"
#include "hf/values/lattices.h"
#include "hf/values/range.h"
#include "hf/values/string_builtins.h"
#include "hf/values/values.h"

namespace hf {

// Counts the calls of recursive functions that this thread is inside, and fails before the stack
// would run out.
class CallDepth {
 public:
  explicit CallDepth(Site site);
  CallDepth(const CallDepth&) = delete;
  CallDepth& operator=(const CallDepth&) = delete;
  ~CallDepth();
};

// eprintln!. The line is written in one piece, so that those of several processes do not mix.
void print_error(std::string_view line);

// Only the distance need fit in a Result.
template <class Result, Integer T>
Result abs_diff(T a, T b, Site site) {
  return checked<Result>(a < b ? i128{b} - a : i128{a} - b, site);
}

template <class T>
T from_encoding(std::string_view bytes) {
  Reader in(bytes);
  return decoded<T>(in);
}

// ---- Option.

template <class T>
const T& unwrap(const Option<T>& option, Site site) {
  if (!option.has_value()) fail(site, "unwrap() of None");
  return *option;
}
template <class T>
T unwrap(Option<T>&& option, Site site) {
  hf::unwrap(option, site);
  return std::move(*option);
}
template <class T>
T unwrap_or(Option<T> option, T otherwise) {
  return option.has_value() ? std::move(*option) : std::move(otherwise);
}
template <class T, class F>
auto and_then(const Option<T>& option, const F& f) {
  return option.has_value() ? f(*option) : decltype(f(*option))();
}
template <class T, class F>
auto map(const Option<T>& option, const F& f) {
  return hf::and_then(option, [&](const T& value) { return hf::some(f(value)); });
}
template <class T, class F>
Option<T> filter(const Option<T>& option, const F& keep) {
  return option.has_value() && keep(*option) ? option : Option<T>();
}

// ---- Items by position or key. index() reads one; at() gives one to change.

[[noreturn, gnu::cold]] void fail_index(Site site, i64 index, size_t length);
[[noreturn, gnu::cold]] void fail_key(Site site);

inline size_t checked_index(i64 index, size_t length, Site site) {
  if (static_cast<u64>(index) >= length) fail_index(site, index, length);
  return index;
}

template <class T>
const T& index(const Vec<T>& items, i64 index, Site site) {
  return items[checked_index(index, items.size(), site)];
}
template <class K, class V>
const V& index(const Map<K, V>& map, const K& key, Site site) {
  const V* value = map.get(key);
  if (value == nullptr) fail_key(site);
  return *value;
}
template <class T>
T& at(Vec<T>& items, i64 index, Site site) {
  const size_t place = checked_index(index, items.size(), site);
  return items.edit()[place];
}
template <class K, class V>
V& at(Map<K, V>& map, const K& key, Site site) {
  if (!map.contains(key)) fail_key(site);
  return map.edit(key);
}
template <class T>
Option<T> get(const Vec<T>& items, i64 index) {
  return static_cast<u64>(index) < items.size() ? Option<T>(items[index]) : Option<T>();
}
template <class K, class V>
Option<V> get(const MapUnion<K, V>& map, const K& key) {
  return option_of(map.reveal().get(key));
}
template <class K, class V>
Option<V> get(const Map<K, V>& map, const K& key) {
  return option_of(map.get(key));
}
template <class T>
void insert(Vec<T>& items, i64 index, T item, Site site) {
  if (static_cast<u64>(index) > items.size()) fail_index(site, index, items.size());
  items.insert(index, std::move(item));
}
template <class T>
T remove(Vec<T>& items, i64 index, Site site) {
  return items.remove(checked_index(index, items.size(), site));
}

// ---- Whole collections.

inline i64 len(const auto& items) { return static_cast<i64>(items.size()); }

// The items of one collection as another, in which a Map's are pairs.
template <class To, class From>
To convert(const From& items) {
  To result;
  for (const auto& item : items) {
    if constexpr (requires { result.push(item); }) {
      result.push(item);
    } else if constexpr (requires { result.insert(item); }) {
      result.insert(item);
    } else {
      result.insert(item._0, item._1);
    }
  }
  return result;
}

template <class Items, class F>
auto map(const Items& items, const F& f) {
  Vec<decltype(f(*items.begin()))> results;
  results.reserve(items.size());
  for (const auto& item : items) results.push(f(item));
  return results;
}
template <class Items, class F>
auto filter(const Items& items, const F& keep) {
  Vec<typename Items::Item> kept;
  for (const auto& item : items) {
    if (keep(item)) kept.push(item);
  }
  return kept;
}
template <class Items, class F>
bool any(const Items& items, const F& holds) {
  for (const auto& item : items) {
    if (holds(item)) return true;
  }
  return false;
}
template <class Items, class F>
bool all(const Items& items, const F& holds) {
  return !hf::any(items, [&](const auto& item) { return !holds(item); });
}
// Only the total need fit.
template <class Items, class T = typename Items::Item>
T sum(const Items& items, [[maybe_unused]] Site site) {
  std::conditional_t<std::is_same_v<T, f64>, f64, i128> total = 0;
  for (const T item : items) total += units(item);
  if constexpr (std::is_same_v<T, f64>) {
    return total;
  } else {
    return checked<T>(total, site);
  }
}

template <class K, class V>
Vec<K> keys(const Map<K, V>& map) {
  return hf::map(map, [](const Pair<K, V>& entry) { return entry._0; });
}
template <class K, class V>
Vec<V> values(const Map<K, V>& map) {
  return hf::map(map, [](const Pair<K, V>& entry) { return entry._1; });
}

// `count`, or the length if that is less.
size_t checked_count(i64 count, size_t length, Site site);

template <class T>
Vec<T> take(const Vec<T>& items, i64 count, Site site) {
  return Vec<T>(items.begin(), checked_count(count, items.size(), site));
}
template <class T>
Vec<T> skip(const Vec<T>& items, i64 count, Site site) {
  const size_t skipped = checked_count(count, items.size(), site);
  return Vec<T>(items.begin() + skipped, items.size() - skipped);
}

template <class T>
Option<T> last_up_to(const Vec<T>& sorted, const T& bound) {
  size_t low = 0;
  for (size_t high = sorted.size(); low < high;) {
    const size_t middle = (low + high) / 2;
    if (hf::less(bound, sorted[middle])) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low == 0 ? Option<T>() : Option<T>(sorted[low - 1]);
}

// `key` is called once for each item, in order, and may itself read or change the original.
template <class T, class F>
Vec<T> sorted_by_key(Vec<T> items, const F& key) {
  auto keyed = hf::map(items, [&](const T& item) {
    return Pair<decltype(key(item)), const T*>{key(item), &item};
  });
  stable_sort(keyed.edit(), keyed.size(),
              [](const auto& a, const auto& b) { return hf::less(a._0, b._0); });
  return hf::map(keyed, [](const auto& entry) { return *entry._1; });
}

}  // namespace hf
