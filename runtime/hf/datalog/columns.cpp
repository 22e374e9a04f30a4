#include "hf/datalog/columns.h"

#include <algorithm>

namespace hf::datalog {
namespace {

bool is_stored(const Numbering* column, u32 number) {
  return column != nullptr && number >= column->first_stored;
}

bool comes_before(const Numbering* column, u32 a, u32 b) {
  if (!is_stored(column, std::min(a, b))) return a < b;
  return column->less(a - column->first_stored, b - column->first_stored);
}

}  // namespace

void visit_in_order(const SetsByKey& batch, const Columns& columns, i64 weight,
                    TupleVisitor visit) {
  if (batch.empty()) return;
  const size_t width = batch.width();
  std::vector<u32> keys, order, numbers;
  keys.reserve(batch.keys() * width);
  batch.for_each([&](const u32* key, NumberSet) {
    order.push_back(static_cast<u32>(order.size()));
    keys.insert(keys.end(), key, key + width);
  });
  const auto key_before = [&](size_t a, size_t b) {
    for (size_t i = 0; i < width; ++i) {
      const u32 first = keys[a * width + i], second = keys[b * width + i];
      if (first != second) return comes_before(columns[i], first, second);
    }
    return false;
  };
  if (!std::is_sorted(order.begin(), order.end(), key_before)) {
    std::sort(order.begin(), order.end(), key_before);
  }

  const Numbering* const last = columns[width];
  std::vector<Word> words;
  u32 tuple[kMostColumns] = {};
  const auto visit_last = [&](u32 number) { tuple[width] = number, visit(tuple, weight); };
  for (const size_t key : order) {
    std::copy_n(keys.begin() + static_cast<ptrdiff_t>(key * width), width, tuple);
    words.clear();
    numbers.clear();
    for (const Word word : batch.find(tuple).words()) {
      if (word.bits == 0) continue;
      if (!is_stored(last, word.first())) words.push_back(word);
      if (is_stored(last, word.first())) word.for_each([&](u32 each) { numbers.push_back(each); });
    }
    std::sort(words.begin(), words.end(), [](Word a, Word b) { return a.block < b.block; });
    std::sort(numbers.begin(), numbers.end(),
              [&](u32 a, u32 b) { return comes_before(last, a, b); });
    for (const Word word : words) word.for_each(visit_last);
    for (const u32 number : numbers) visit_last(number);
  }
}

void mark_values(const Relation& relation, const Columns& columns, const Numbering& numbering,
                 bool* used) {
  if (std::count(columns.begin(), columns.end(), &numbering) == 0) return;
  const auto mark = [&](const u32* tuple, auto...) {
    for (size_t i = 0; i < columns.size(); ++i) {
      if (columns[i] == &numbering && is_stored(&numbering, tuple[i])) {
        used[tuple[i] - numbering.first_stored] = true;
      }
    }
  };
  relation.all().for_each_tuple(mark);
  relation.counts_but_one().for_each(mark);
}

}  // namespace hf::datalog
