#include "hf/datalog/sets_by_key.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "hf/values/error.h"

namespace hf::datalog {
namespace {

// An array of keys has at most so many slots for each key, beyond the first few.
constexpr size_t kSparsest = 6, kFewestKeySlots = 16;

bool is_full(const NumberSet& set) {
  return set.used == (set.is_list() ? set.mask() + 1 : (set.mask() + 1) / 4 * 3);
}

}  // namespace

Word& SetsByKey::place_new(const u32* key) {
  const u32 lowest = empty() ? only(key) : std::min(lowest_, only(key));
  const u32 highest = empty() ? only(key) : std::max(highest_, only(key));
  if (direct_ ? only(key) - base_ >= capacity_ : keys_ >= capacity_ / 4 * 3) {
    make_room(keys_, lowest, highest);
  }
  lowest_ = lowest;
  highest_ = highest;
  ++keys_;
  return occupy(key);
}

Word& SetsByKey::occupy(const u32* key) {
  if (direct_) return direct(only(key) - base_);
  const size_t bit = hash(key) >> (shift_ - 3);
  marks()[bit / 8] |= 1 << bit % 8;
  u32* const free = hashed(key);
  std::copy_n(key, width_, free);
  return head_of(free);
}

// Keys of one number may yet turn out to lie close together.
void SetsByKey::expect_keys(size_t count) {
  if (width_ > 1 && count > capacity_) make_room(count - count / 10, lowest_, highest_);
}

void SetsByKey::make_room(size_t keys, u32 lowest, u32 highest) {
  const bool was_direct = direct_;
  const size_t from = was_direct ? lowest_ - base_ : 0, to = from + slot_count();
  const u32 old_base = base_;
  const Block old = std::move(slots_);
  const size_t range = size_t{highest} - lowest + 1;
  direct_ = width_ <= 1 && range <= kSparsest * keys + kFewestKeySlots;
  if (direct_) {
    capacity_ = std::bit_ceil(range + range / 2);
    const size_t below = std::min<size_t>(lowest, (capacity_ - range) / 2);
    base_ = static_cast<u32>(lowest - below);
    capacity_ = std::min(capacity_, (size_t{1} << 32) - base_);
    slots_ = Block::zeroed(capacity_ * sizeof(Word));
  } else {
    capacity_ = std::bit_ceil(std::max(keys + keys / 2, kFewestKeySlots));
    shift_ = 64 - std::countr_zero(capacity_);
    slots_ = Block::zeroed(capacity_ * ((width_ + 2) * sizeof(u32) + 1));
  }
  const u32* const numbers = reinterpret_cast<const u32*>(old.data());
  for (size_t at = from; at < to; ++at) {
    const u32 number = static_cast<u32>(old_base + at);
    const u32* const key = was_direct ? &number : numbers + at * (width_ + 2);
    const Word head = was_direct ? reinterpret_cast<const Word*>(numbers)[at] : head_of(key);
    if (!is_free(head)) occupy(key) = head;
  }
}

// Later keys of the run move back, so that no probe meets a gap before its key.
void SetsByKey::vacate(u32* vacant) {
  const size_t mask = capacity_ - 1;
  size_t gap = (vacant - slot(0)) / (width_ + 2);
  for (size_t at = (gap + 1) & mask; !is_free(head_of(slot(at))); at = (at + 1) & mask) {
    if (((at - home(slot(at))) & mask) < ((at - gap) & mask)) continue;
    std::copy_n(slot(at), width_ + 2, slot(gap));
    gap = at;
  }
  head_of(slot(gap)) = {};
}

void SetsByKey::add_word(Word& head, Word word) {
  if (is_full(view(head))) move_set(head, view(head).size_class + 1);
  const NumberSet set = view(head);
  (set.is_list() ? set.first[set.used] : set.hashed(word.block)) = word;
  ++head.block;
  longest_ = std::max(longest_, set.used + 1);
}

void SetsByKey::remove_word(Word& head, Word& word) {
  const NumberSet set = view(head);
  if (set.is_list()) {
    word = set.first[set.used - 1];
    set.first[set.used - 1] = {};
  } else {
    u32 gap = static_cast<u32>(&word - set.first);
    for (u32 at = (gap + 1) & set.mask(); set.first[at].bits != 0; at = (at + 1) & set.mask()) {
      if (((at - set.home(set.first[at].block)) & set.mask()) < ((at - gap) & set.mask())) continue;
      set.first[std::exchange(gap, at)] = set.first[at];
    }
    set.first[gap] = {};
  }
  --head.block;
  if (set.used == 2) return move_set(head, 0);
  if (set.used <= set.mask() / 8) move_set(head, set.size_class - 1);
}

void SetsByKey::move_set(Word& head, u32 size_class) {
  Word moved = {};
  if (size_class != 0) {
    const size_t places = size_t{1} << size_class;
    if (unused_.size() <= size_class) unused_.extend(size_class + 1 - unused_.size());
    const bool reuses = !unused_[size_class].empty();
    const size_t at = reuses ? unused_[size_class].pop() : arena_.extend_unset(places) / 2;
    if (at >> 32 != 0 || size_class >= kClassShift) throw Error("error: a relation is too large");
    unused_words_ -= reuses ? places : 0;
    moved = {size_class << kClassShift | view(head).used, static_cast<u32>(at)};
  }
  const NumberSet from = view(head), to = view(moved);
  std::fill_n(to.first, size_class == 0 ? 0 : size_t{to.mask()} + 1, Word{});
  Word* next = to.first;
  for (const Word word : from.words()) {
    if (word.bits != 0) (to.is_list() ? *next++ : to.hashed(word.block)) = word;
  }
  if (from.size_class != 0) {
    unused_[from.size_class].push(head.bits);
    unused_words_ += size_t{from.mask()} + 1;
  }
  head = moved;
}

u32 SetsByKey::remove(const u32* key, Word word) {
  if (direct_ && only(key) - base_ >= capacity_) return 0;
  u32* const own = direct_ ? nullptr : hashed(key);
  Word& head = direct_ ? direct(only(key) - base_) : head_of(own);
  Word* const found = view(head).find(word.block);
  if (found == nullptr) return 0;
  word.bits &= found->bits;
  size_ -= word.count();
  if (found->bits != word.bits) {
    found->bits &= ~word.bits;
  } else if (found != &head) {
    remove_word(head, *found);
  } else {
    --keys_;
    direct_ ? void(head = {}) : vacate(own);
  }
  return word.bits;
}

void SetsByKey::add_all(const SetsByKey& other) {
  expect_keys(other.keys());
  if (other.size() < 2 * other.keys())
    return add_each([&](const auto& put) { other.for_each_word(put); });
  other.for_each([&](const u32* key, NumberSet set) {
    Word& head = place(key);
    for (const Word word : set.words()) {
      if (word.bits != 0) add(head, word);
    }
  });
}

void SetsByKey::remove_all(const SetsByKey& other) {
  other.for_each_word([&](const u32* key, Word word) { remove(key, word); });
}

// Small slots that were well used are kept for the next use.
void SetsByKey::clear() {
  constexpr size_t kMostKeptBytes = 1 << 18;
  if (capacity_ > 8 * keys_ + kFewestKeySlots || bytes() > kMostKeptBytes) {
    slots_ = Block();
    arena_ = {};
    direct_ = true;
    capacity_ = 0;
  } else if (keys_ != 0) {
    std::memset(slots_.data(), 0, slots_.bytes());
  }
  if (!arena_.empty() || unused_words_ != 0) {
    arena_.truncate(0);
    for (Array<u32>& blocks : unused_) blocks.truncate(0);
  }
  keys_ = size_ = unused_words_ = 0;
  longest_ = 1;
}

void SetsByKey::compact() {
  constexpr size_t kFewestWorthIt = 1 << 12;
  if (unused_words_ < arena_.size() / 5 + slot_count() / 4 + kFewestWorthIt) return;
  std::vector<std::pair<u32, u32>> sets;  // Where each lies, and its slot.
  const auto head_at = [&](size_t at) -> Word& {
    return direct_ ? direct(lowest_ - base_ + at) : head_of(slot(at));
  };
  for (size_t at = 0; at < slot_count(); ++at) {
    if (view(head_at(at)).size_class != 0) sets.emplace_back(head_at(at).bits, at);
  }
  std::sort(sets.begin(), sets.end());
  size_t end = 0;
  for (const auto& [offset, at] : sets) {
    const NumberSet set = view(head_at(at));
    std::memmove(&arena_[end], set.first, (size_t{set.mask()} + 1) * sizeof(Word));
    head_at(at).bits = static_cast<u32>(end / 2);
    end += size_t{set.mask()} + 1;
  }
  arena_.truncate(end);
  unused_.clear();
  unused_.extend(kClassShift);
  unused_words_ = 0;
}

}  // namespace hf::datalog
