// A set of small plain items that are never removed, in half the index of a Table.
//
// Items lie densely, in the order in which they came. A slot of 32 bits has an item's number plus
// one, and above that as many more bits of its hash as fit. Growing hashes the items again, so the
// old index can go before the new one is made.
#pragma once

#include "hf/state/table.h"
#include "hf/values/error.h"

namespace hf {

// It has those members of Table<K, Unit> that do not erase. `Sparse` spends memory on shorter
// probes while the set fits the cache, which does not suit one set among thousands.
template <class K, bool Sparse>
class GrowingSet {
 public:
  using Entry = Pair<K, Unit>;

  size_t bytes() const { return entries_.bytes() + slots_.bytes(); }
  Span<Entry> entries() const { return {entries_.begin(), entries_.size()}; }

  Found add(const K& key) {
    reserve(entries_.size() + 1);
    return add(key, hf::hash(key));
  }
  void prefetch(const K& key) const { fetch_ahead(home(hf::hash(key))); }

  // Each key passes three stages, as in Table.
  [[gnu::noinline]] void add_all(Keys<K> keys, Found* found) {
    reserve(entries_.size() + keys.size());
    u64 hashes[kBlock];
    const auto fetch_slot = [&](size_t i) { fetch_ahead(home(hashes[i] = hf::hash(keys[i]))); };
    for (size_t i = 0; i < keys.size() && i < kAhead; ++i) fetch_slot(i);
    for (size_t i = 0; i < keys.size(); ++i) {
      if (i + kAhead < keys.size()) fetch_slot(i + kAhead);
      u32* const slot = probe(home(hashes[i]), hashes[i]);
      found[i] = *slot == 0 ? fill(slot, keys[i], hashes[i]) : Found{id_in(*slot), false};
      fetch_ahead(&entries_[found[i].id]);
    }
    // A key that met another's slot is added late, so the first of equal keys is still the fresh.
    for (size_t i = 0; i < keys.size(); ++i) {
      if (!hf::equal(entries_[found[i].id]._0, keys[i])) [[unlikely]]
        found[i] = add(keys[i], hashes[i]);
    }
  }

  void clear() {
    if (entries_.empty()) return;
    if (mask_ > 64 * (entries_.size() + kFewestSlots)) return void(*this = {});
    std::memset(slots_.data(), 0, slots_.bytes());
    entries_.clear();
  }

 private:
  static constexpr size_t kFewestSlots = 16;

  u32* first_slot() const { return reinterpret_cast<u32*>(slots_.data()); }
  u32* home(u64 hash) const { return first_slot() + (hash >> 32 << bits_ >> 32); }
  u32* next(u32* slot) const { return first_slot() + ((slot + 1 - first_slot()) & mask_); }
  u32 tag(u64 hash) const { return static_cast<u32>(hash >> 32 << bits_); }
  u32 id_in(u32 slot) const { return static_cast<u32>(slot & mask_) - 1; }
  u32* probe(u32* slot, u64 hash) const {
    while (*slot != 0 && (*slot ^ tag(hash)) > mask_) slot = next(slot);
    return slot;
  }

  Found add(const K& key, u64 hash) {
    u32* slot = probe(home(hash), hash);
    while (*slot != 0 && !hf::equal(entries_[id_in(*slot)]._0, key)) slot = probe(next(slot), hash);
    return *slot == 0 ? fill(slot, key, hash) : Found{id_in(*slot), false};
  }
  Found fill(u32* slot, const K& key, u64 hash) {
    entries_.push(key, Unit{});
    *slot = tag(hash) | static_cast<u32>(entries_.size());
    return {static_cast<u32>(entries_.size() - 1), true};
  }

  void reserve(size_t count) {
    if (count > limit_) [[unlikely]]
      grow(count);
  }
  [[gnu::noinline]] void grow(size_t count) {
    size_t size = kFewestSlots;
    for (bits_ = 4; (limit_ = most_entries(size, Sparse)) < count; size *= 2) ++bits_;
    check_slot_count(size);
    mask_ = size - 1;
    slots_ = Block();
    slots_ = Block::zeroed(size * sizeof(u32));
    for (size_t id = 0; id < entries_.size(); ++id) {
      if (id + kAhead < entries_.size()) prefetch(entries_[id + kAhead]._0);
      const u64 hash = hf::hash(entries_[id]._0);
      u32* slot = home(hash);
      while (*slot != 0) slot = next(slot);
      *slot = tag(hash) | static_cast<u32>(id + 1);
    }
  }

  Array<Entry> entries_;
  Block slots_;
  size_t mask_ = 0, bits_ = 0, limit_ = 0;
};

// The better table for keys that are only ever added.
template <class K, bool Sparse>
using SetOfAdded = std::conditional_t<std::is_trivially_copyable_v<K> && sizeof(K) <= 32,
                                      GrowingSet<K, Sparse>, Table<K, Unit>>;

}  // namespace hf
