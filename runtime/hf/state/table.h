// The hash table under all keyed state.
//
// Entries lie densely in the order in which they came, and keep their number until they are erased;
// a later entry then takes the place. So iteration never depends on hashes. Keys are looked up a
// block at a time, in stages that each prefetch for the next, so that cache misses overlap.
#pragma once

#include "hf/state/slots.h"
#include "hf/state/stores.h"
#include "hf/values/tuning.h"
#include "hf/values/tuple.h"

namespace hf {

// The most keys in one staged lookup.
inline constexpr size_t kBlock = tuned(256, 3);
// How many rows ahead of its work a loop prefetches.
inline constexpr size_t kAhead = tuned(24, 2);
inline constexpr u32 kMissing = ~u32{0};

struct Found {
  u32 id;
  bool fresh;
};

// The keys of a block of rows: one field of each.
template <class K>
class Keys {
 public:
  template <class Row>
  explicit Keys(Span<Row> rows)
      : first_(reinterpret_cast<const char*>(&rows[0].key)),
        stride_(sizeof(Row)),
        size_(rows.size) {}

  size_t size() const { return size_; }
  const K& operator[](size_t i) const { return *reinterpret_cast<const K*>(first_ + i * stride_); }

 private:
  const char* first_;
  size_t stride_, size_;
};

template <class K, class V>
class Table {
 public:
  using Entry = Pair<K, V>;

  size_t size() const { return entries_.size() - vacant_.size(); }
  bool empty() const { return size() == 0; }
  size_t bytes() const { return entries_.bytes() + slots_.bytes() + vacant_.bytes(); }

  // References last until the next addition.
  const K& key(u32 id) const { return entries_[id]._0; }
  V& operator[](u32 id) const { return entries_[id]._1; }
  // Of a key that lies in this table.
  u32 id_of(const K& own) const {
    return (reinterpret_cast<const char*>(&own) - reinterpret_cast<char*>(entries_.begin())) /
           sizeof(Entry);
  }
  // Vacant places included: those hold default keys and values.
  Span<Entry> entries() const { return {entries_.begin(), entries_.size()}; }

  u32 find(const K& key) const {
    return empty() ? kMissing : Slots::id_in(*slot_of(key, hf::hash(key)));
  }
  // Finds the key, or adds it with a default value.
  Found add(const K& key) {
    slots_.reserve(size() + 1);
    return add(key, hf::hash(key));
  }
  void prefetch(const K& key) const {
    if (!empty()) fetch_ahead(slots_.view().home(hf::hash(key)));
  }

  // As add() for each key. Of equal keys, the first is the fresh one.
  [[gnu::noinline]] void add_all(Keys<K> keys, Found* found) {
    slots_.reserve(size() + keys.size());
    look_up(
        keys, found, [&](u64* slot, const K& key, u64 hash) { return fill(slot, key, hash); },
        [&](const K& key, u64 hash) { return add(key, hash); });
  }

  // As find() for each key.
  [[gnu::noinline]] void find_all(Keys<K> keys, Found* found) {
    slots_.reserve(1);
    look_up(
        keys, found,
        [](u64*, const K&, u64) {
          return Found{kMissing, false};
        },
        [&](const K& key, u64 hash) {
          return Found{Slots::id_in(*slot_of(key, hash)), false};
        });
  }

  // Does nothing if the key is absent. The key may be the table's own.
  [[gnu::noinline]] void erase(const K& key) {
    if (empty()) return;
    u64* const slot = slot_of(key, hf::hash(key));
    if (*slot == 0) return;
    vacant_.push(Slots::id_in(*slot));
    reset(entries_[vacant_.back()]);
    slots_.vacate(slot);
  }

  // For a table that has no vacant places, and is to have none: the last entry takes this one's.
  [[gnu::noinline]] void erase_and_fill(Entry& entry) {
    const u32 id = id_of(entry._0);
    const u32 last = static_cast<u32>(entries_.size() - 1);
    slots_.vacate(slot_of(entry._0, hf::hash(entry._0)));
    if (id != last) slots_.renumber(hf::hash(key(last)), last, id);
    std::swap(entry, entries_.back());
    entries_.truncate(last);
  }

  void clear() {
    if (entries_.empty()) return;
    slots_.clear(entries_.size());
    entries_.clear();
    vacant_.clear();
  }

  // Calls visit(key, value) for each entry. It must not add or erase.
  template <class Visit>
  void for_each(Visit visit) const {
    Array<bool> is_vacant;
    if (!vacant_.empty()) is_vacant.extend(entries_.size());
    for (const u32 id : vacant_) is_vacant[id] = true;
    for (size_t id = 0; id < entries_.size(); ++id) {
      if (is_vacant.empty() || !is_vacant[id]) visit(entries_[id]._0, entries_[id]._1);
    }
  }

  // Closes the gaps once they are most of the table. That renumbers the entries.
  void compact() {
    if (vacant_.size() >= 3 * size() + kBlock) rebuild();
  }
  // Gives memory back once most of the index is empty.
  void shrink() {
    if (slots_.bytes() / sizeof(u64) > 32 * (size() + kBlock)) rebuild();
  }

  // For a table whose order shows, after its rows: later keys then take the places that they would
  // have taken.
  void checkpoint_gaps(Stores& stores) {
    const Span<u32> gaps = stores.hint({vacant_.begin(), vacant_.size()});
    if (gaps.size == 0 || !are_places(gaps, entries_.size() + gaps.size)) return;
    entries_.extend(gaps.size);
    open_gaps(gaps, {reinterpret_cast<char*>(entries_.begin()), entries_.bytes()}, sizeof(Entry),
              slots_);
    for (const u32 gap : gaps) vacant_.push(gap);
  }

 private:
  void rebuild() {
    Table dense;
    for_each([&](const K& key, V& value) { dense[dense.add(key).id] = std::move(value); });
    *this = std::move(dense);
  }

  // Each key passes three stages, kAhead keys apart: its slot is fetched, then the entry that the
  // slot names, and then the keys are compared. `absent` is for a key with no slot, and `collided`
  // for the rare one whose slot belongs to another.
  template <class Absent, class Collided>
  void look_up(Keys<K> keys, Found* found, const Absent& absent, const Collided& collided) {
    u64 hashes[kBlock];
    const size_t count = keys.size();
    const Slots::View slots = slots_.view();
    const auto fetch_slot = [&](size_t i) {
      hashes[i] = hf::hash(keys[i]);
      fetch_ahead(slots.home(hashes[i]));
    };
    for (size_t i = 0; i < count && i < kAhead; ++i) fetch_slot(i);
    for (size_t i = 0; i < count; ++i) {
      if (i + kAhead < count) fetch_slot(i + kAhead);
      u64* const slot = slots.probe(slots.home(hashes[i]), hashes[i]);
      if (*slot == 0) {
        found[i] = absent(slot, keys[i], hashes[i]);
      } else {
        found[i] = {Slots::id_in(*slot), false};
        fetch_ahead(&entries_[found[i].id]);
      }
    }
    for (size_t i = 0; i < count; ++i) {
      if (found[i].id == kMissing || hf::equal(key(found[i].id), keys[i])) [[likely]]
        continue;
      found[i] = collided(keys[i], hashes[i]);
    }
  }

  // The key's slot, or the empty one that it would take.
  u64* slot_of(const K& key, u64 hash) const {
    const Slots::View slots = slots_.view();
    u64* slot = slots.probe(slots.home(hash), hash);
    while (*slot != 0 && !hf::equal(entries_[Slots::id_in(*slot)]._0, key)) {
      slot = slots.probe(slots.next(slot), hash);
    }
    return slot;
  }

  [[gnu::noinline]] Found add(const K& key, u64 hash) {
    u64* const slot = slot_of(key, hash);
    return *slot == 0 ? fill(slot, key, hash) : Found{Slots::id_in(*slot), false};
  }

  Found fill(u64* slot, const K& key, u64 hash) {
    const u32 id = vacant_.empty() ? static_cast<u32>(entries_.size()) : vacant_.pop();
    id == entries_.size() ? entries_.push(key, V{}) : void(entries_[id]._0 = key);
    *slot = Slots::make(hash, id);
    return {id, true};
  }

  Array<Entry> entries_;
  Array<u32> vacant_;
  Slots slots_;
};

}  // namespace hf
