// Long strings that are read many times are stored once.
//
// Each thread has a pool of the blocks that it has read. The pool counts as one of a block's
// owners, and lets go at its next sweep once it is the only one. A lookup is a cache miss or two,
// and pays only for text that many rows hold: a join's key is stored once anyway. So for each
// length the pool watches how often it finds a block that has several owners. Where that is rare it
// goes on with just a sample, chosen by hash, which repeats as often as the whole does.
#include <algorithm>
#include <array>
#include <bit>
#include <vector>

#include "hf/values/string.h"

namespace hf {

class String::Pool {
 public:
  Pool() = default;
  Pool(const Pool&) = delete;
  ~Pool() {
    for (const Slot& slot : slots_) {
      if (slot.block != nullptr) release(slot.block);
    }
  }

  // A block with that text, of which the caller is then an owner.
  u64 share(std::string_view text) {
    const auto hash = static_cast<u32>(hash_long(text.data(), text.size()) >> 32);
    Record& record = records_[std::min(text.size(), records_.size() - 1)];
    const bool is_sampled = hash % kSampleOneIn == 0;
    if (!record.pays && !is_sampled) return new_block(text, text.size());
    if (lookups_left_-- == 0 || 4 * count_ >= 3 * slots_.size()) sweep();
    Slot& slot = slot_for(hash, [&](Block* block) { return text_of(block) == text; });
    record.note(slot.block != nullptr && slot.block->refs.owners() > 2, is_sampled);
    if (slot.block == nullptr) {
      slot = {std::bit_cast<Block*>(new_block(text, text.size())), hash};
      ++count_;
    }
    slot.block->refs.retain();
    return __builtin_bit_cast(u64, slot.block);
  }

 private:
  static constexpr u32 kSampleOneIn = 32;

  struct [[gnu::packed]] Slot {
    Block* block;
    u32 hash;
  };

  // Of the latest lookups.
  struct Record {
    void note(bool found, bool is_sampled) {
      all_found += found ? 1 : 0;
      sampled += is_sampled ? 1 : 0;
      sampled_found += found && is_sampled ? 1 : 0;
      if (++all < (pays ? 128 * kSampleOneIn : 128)) return;
      *this = {.pays = 2 * all_found > all || (pays ? 4 : 2) * sampled_found > sampled};
    }

    bool pays = true;
    u32 all = 0, all_found = 0, sampled = 0, sampled_found = 0;
  };

  static std::string_view text_of(Block* block) { return {block->text(), block->capacity}; }

  Slot& slot_for(u32 hash, const auto& is_it) {
    size_t at = u64{hash} * slots_.size() >> 32;
    while (slots_[at].block != nullptr && (slots_[at].hash != hash || !is_it(slots_[at].block)))
      at = at + 1 == slots_.size() ? 0 : at + 1;
    return slots_[at];
  }

  void sweep() {
    std::vector<Slot> kept = std::move(slots_);
    std::erase_if(kept, [](const Slot& slot) {
      if (slot.block == nullptr) return true;
      return slot.block->refs.unique() && (release(slot.block), true);
    });
    count_ = kept.size();
    slots_.assign(std::max<size_t>(5 * count_ / 2, 1024), {});
    lookups_left_ = 4 * slots_.size();
    for (const Slot& slot : kept) slot_for(slot.hash, [](Block*) { return false; }) = slot;
  }

  std::vector<Slot> slots_;
  size_t count_ = 0, lookups_left_ = 0;
  std::array<Record, 128> records_ = {};  // By length. The last is for all longer ones too.
};

String String::from_bytes(std::string_view text) {
  constexpr size_t kLongestPooled = 4096;
  if (text.size() <= kMaxShort || text.size() > kLongestPooled) return text;
  thread_local Pool pool;
  String shared;
  shared.words_[0] = pool.share(text);
  shared.words_[1] = kLong | text.size();
  return shared;
}

}  // namespace hf
