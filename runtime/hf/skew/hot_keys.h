// Finds the keys that would give one worker much of an operator's work. It samples, and knows keys
// by their hashes.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/table.h"

namespace hf {

class HotKeys {
 public:
  struct Tuning {
    size_t work_per_sample;
    size_t samples_of_hot_key = tuned(16, 1);
  };

  // A key is hot if it has had one of so many `parts` of the latest work.
  HotKeys(size_t parts, Tuning tuning);
  ~HotKeys();

  // With each tick, so that one which is run again after a crash gives its items in the same order.
  void restart();
  // Gives whether sample() must follow.
  bool count(size_t work) { return (until_sample_ -= static_cast<i64>(work)) <= 0; }
  void sample(u64 key);

  bool empty() const { return hot_.empty(); }
  bool has(u64 key) const { return hot_.find(key) != kMissing; }
  Span<Pair<u64, Unit>> all() const { return hot_.entries(); }

 private:
  const Tuning tuning_;
  const size_t samples_per_choice_;
  i64 until_sample_ = 0;
  size_t sample_count_ = 0;
  Table<u64, size_t> samples_;
  Table<u64, Unit> hot_;
};

// Of the rows that one worker gives to a transit. The number is odd, so that keys which take turns
// are all seen.
inline constexpr size_t kRowsPerSample = tuned(61, 1);
// There a key is hot if it is a quarter of a worker's fair share.
inline size_t parts_for_hot_rows(const Transit& rows) { return tuned(4, 1) * rows.workers(); }

// Keeps the rows of a hot key from their owner, for a store that can combine them where they are.
template <class K>
class HotRows {
 public:
  explicit HotRows(Transit& rows) : rows_(rows), hot_(parts_for_hot_rows(rows), {kRowsPerSample}) {}

  bool stays(const K& key) {
    if (hot_.count(1)) {
      hot_.sample(hf::hash(key));
      if (!hot_.empty()) rows_.note_strays();
    }
    return !hot_.empty() && hot_.has(hf::hash(key));
  }
  void end_tick() { hot_.restart(); }

 private:
  Transit& rows_;
  HotKeys hot_;
};

}  // namespace hf
