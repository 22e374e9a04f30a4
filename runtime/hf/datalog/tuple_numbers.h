// Gives each tuple of numbers a number of its own, for as long as it has a count.
#pragma once

#include "hf/state/table.h"

namespace hf::datalog {

class TupleNumbers {
 public:
  explicit TupleNumbers(u32 width) : width_(width) {}

  bool empty() const { return size_ == 0; }
  size_t bytes() const { return tuples_.bytes() + counts_.bytes() + slots_.bytes(); }

  const u32* operator[](u32 number) const { return &tuples_[size_t{number} * width_]; }
  i64 count(const u32* tuple) const;
  // Gives the number that the tuple has, or had until now.
  u32 add_to_count(const u32* tuple, i64 difference);
  void clear();

  void for_each(const auto& visit) const {
    for (u32 number = 0; number < counts_.size(); ++number) {
      if (counts_[number] != 0) visit((*this)[number], counts_[number]);
    }
  }

 private:
  u64 hash(const u32* tuple) const;
  u64* slot_of(const u32* tuple, u64 hash) const;

  u32 width_;
  size_t size_ = 0;
  Array<u32> tuples_, vacant_;
  Array<i64> counts_;
  Slots slots_;
};

}  // namespace hf::datalog
