#include "hf/state/slots.h"

#include <algorithm>
#include <bit>
#include <vector>

#include "hf/values/error.h"

namespace hf {
namespace {

constexpr size_t kFewestSlots = 16;
constexpr size_t kMostSlots = size_t{1} << 32;

}  // namespace

size_t most_entries(size_t slots, bool sparse) {
  const bool cached = slots >= 1 << 9 && slots <= 1 << 15;
  return sparse && cached ? slots / 4 : slots / 4 * 3;
}

void check_slot_count(size_t slots) {
  if (slots > kMostSlots) throw Error("error: one operator holds more than 3 billion keys");
}

void Slots::place(u64 slot) {
  const View slots = view();
  u64* at = slots.home(slot);
  while (*at != 0) at = slots.next(at);
  *at = slot;
}

// Later slots of the run move back, so that no probe meets a gap before its entry.
void Slots::vacate(u64* slot) {
  const View slots = view();
  for (u64* later = slots.next(slot); *later != 0; later = slots.next(later)) {
    const size_t displaced = (later - slots.home(*later)) & mask_;
    if (displaced < ((later - slot) & mask_)) continue;
    *slot = *later;
    slot = later;
  }
  *slot = 0;
}

void Slots::renumber(u64 hash, u32 id, u32 new_id) {
  const View slots = view();
  u64* slot = slots.home(hash);
  while (*slot != make(hash, id)) slot = slots.next(slot);
  *slot = make(hash, new_id);
}

void Slots::clear(size_t used) {
  if (mask_ > 64 * (used + kFewestSlots)) {
    *this = Slots();
  } else if (used != 0) {
    std::memset(block_.data(), 0, block_.bytes());
  }
}

void Slots::grow(size_t count) {
  size_t size = kFewestSlots;
  while (most_entries(size, true) < count) size *= 2;
  check_slot_count(size);
  Block old = Block::zeroed(size * sizeof(u64));
  block_.swap(old);
  mask_ = size - 1;
  shift_ = 64 - std::countr_zero(size);
  limit_ = most_entries(size, true);
  // Which slots are full cannot be predicted, so they are packed together without a branch.
  u64* const slots = reinterpret_cast<u64*>(old.data());
  constexpr size_t kRun = 512;
  for (size_t from = 0, end = old.bytes() / sizeof(u64); from < end; from += kRun) {
    u64 packed[kRun];
    size_t used = 0;
    for (const u64 slot : Span<u64>{slots + from, std::min(kRun, end - from)}) {
      packed[used] = slot;
      used += slot != 0;
    }
    for (const u64 slot : Span<u64>{packed, used}) place(slot);
  }
}

bool are_places(Span<u32> places, size_t count) {
  std::vector<bool> taken(count);
  for (const u32 place : places) {
    if (place >= count || taken[place]) return false;
    taken[place] = true;
  }
  return true;
}

void open_gaps(Span<u32> gaps, Span<char> entries, size_t entry_bytes, Slots& slots) {
  std::vector<bool> is_gap(entries.size / entry_bytes);
  for (const u32 gap : gaps) is_gap[gap] = true;
  std::vector<u32> new_ids(is_gap.size() - gaps.size);
  for (size_t to = is_gap.size(), from = new_ids.size(); to-- > 0;) {
    char* const place = &entries[to * entry_bytes];
    if (is_gap[to]) {
      std::memset(place, 0, entry_bytes);
    } else {
      new_ids[--from] = static_cast<u32>(to);
      std::memmove(place, &entries[from * entry_bytes], entry_bytes);
    }
  }
  for (u64& slot : Span<u64>{slots.view().slots, slots.bytes() / sizeof(u64)}) {
    if (slot != 0) slot = Slots::make(slot, new_ids[Slots::id_in(slot)]);
  }
}

}  // namespace hf
