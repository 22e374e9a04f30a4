#include "hf/datalog/tuple_numbers.h"

#include <algorithm>

namespace hf::datalog {

u64 TupleNumbers::hash(const u32* tuple) const {
  u64 result = 0;
  for (u32 i = 0; i < width_; ++i) result = mix(result, tuple[i]);
  return mix(result, 0);
}

u64* TupleNumbers::slot_of(const u32* tuple, u64 hash) const {
  const Slots::View view = slots_.view();
  for (u64* slot = view.home(hash);; slot = view.next(slot)) {
    slot = view.probe(slot, hash);
    if (*slot == 0 || std::equal(tuple, tuple + width_, (*this)[Slots::id_in(*slot)])) return slot;
  }
}

i64 TupleNumbers::count(const u32* tuple) const {
  const u64 slot = empty() ? 0 : *slot_of(tuple, hash(tuple));
  return slot == 0 ? 0 : counts_[Slots::id_in(slot)];
}

u32 TupleNumbers::add_to_count(const u32* tuple, i64 difference) {
  slots_.reserve(size_ + 1);
  const u64 its_hash = hash(tuple);
  u64* const slot = slot_of(tuple, its_hash);
  if (*slot == 0) {
    if (vacant_.empty()) {
      vacant_.push(static_cast<u32>(counts_.extend(1)));
      tuples_.extend_unset(width_);
    }
    std::copy_n(tuple, width_, &tuples_[size_t{vacant_.back()} * width_]);
    *slot = Slots::make(its_hash, vacant_.pop());
    ++size_;
  }
  const u32 number = Slots::id_in(*slot);
  counts_[number] = static_cast<i64>(static_cast<u64>(counts_[number]) + difference);
  if (counts_[number] == 0) {
    slots_.vacate(slot);
    vacant_.push(number);
    --size_;
  }
  return number;
}

void TupleNumbers::clear() {
  slots_.clear(size_);
  tuples_.clear();
  vacant_.clear();
  counts_.clear();
  size_ = 0;
}

}  // namespace hf::datalog
