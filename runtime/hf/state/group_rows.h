// The current rows of one group, for a fold that cannot undo a row and so starts again. They are
// kept in order, so that going over the same rows always gives the same result.
#pragma once

#include "hf/state/weights.h"
#include "hf/values/lattices.h"

namespace hf {

template <class V>
using GroupRows = Map<V, i64>;

template <class V>
void adjust(GroupRows<V>& rows, const V& value, i64 diff, Site site) {
  const i64* const before = rows.get(value);
  const i64 count = add_counts(before ? *before : 0, diff, site);
  if (count == 0) {
    rows.remove(value);
  } else {
    rows.insert(value, count);
  }
}

// Calls add(value, first) for each copy of each row.
template <class V, class Add>
void for_each_copy(const GroupRows<V>& rows, const Add& add) {
  bool first = true;
  for (const Pair<V, i64>& row : rows) {
    for (i64 left = row._1; left > 0; --left) add(row._0, std::exchange(first, false));
  }
}

// Rows that are sets, with their union kept up by a count for each element.
template <class T>
class TalliedSets {
 public:
  void adjust(const SetUnion<T>& row, i64 diff, Site site) {
    hf::adjust(rows_, row, diff, site);
    for (const T& element : row.value) {
      hf::adjust(tallies_, element, diff, site);
      tallies_.contains(element) ? all_.value.insert(element) : all_.value.remove(element);
    }
  }
  size_t size() const { return rows_.size(); }
  const SetUnion<T>& merged() const { return all_; }

  void encode(Bytes& out) const { rows_.encode(out); }
  void decode(Reader& in) {
    *this = {};
    for (const auto& row : decoded<GroupRows<SetUnion<T>>>(in)) adjust(row._0, row._1, "");
  }
  static Shape shape() { return GroupRows<SetUnion<T>>::shape(); }

 private:
  GroupRows<SetUnion<T>> rows_;
  GroupRows<T> tallies_;
  SetUnion<T> all_;
};

}  // namespace hf
