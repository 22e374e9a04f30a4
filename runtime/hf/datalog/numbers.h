// Relations hold 32-bit numbers in the place of values. An integer of up to 32 bits is its own
// number and needs none of this; a wider one is, if it is small. Any other value is stored once,
// here, until no relation has it.
#pragma once

#include "hf/state/table.h"
#include "hf/values/error.h"

namespace hf::datalog {

class Numbering {
 public:
  explicit Numbering(u32 first_stored) : first_stored(first_stored) {}

  // Lower numbers stand for themselves.
  const u32 first_stored;

  // The rest go by the places of stored values, from 0.
  virtual size_t places() const = 0;
  virtual size_t size() const = 0;
  virtual bool less(u32 a, u32 b) const = 0;
  virtual void keep_only(const bool* used) = 0;
  virtual size_t bytes() const = 0;

 protected:
  ~Numbering() = default;
};

template <class T>
class Numbers final : public Numbering {
 public:
  Numbers() : Numbering(kFirstStored) {}

  u32 of(const T& value) {
    if constexpr (std::is_integral_v<T>) {
      if (static_cast<u64>(value) < kFirstStored) return static_cast<u32>(value);
    }
    return stored(value);
  }
  T operator[](u32 number) const {
    if constexpr (std::is_integral_v<T>) {
      if (number < kFirstStored) return number;
    }
    return values_.key(number - kFirstStored);
  }

  size_t places() const override { return values_.entries().size; }
  size_t size() const override { return values_.size(); }
  bool less(u32 a, u32 b) const override { return hf::less(values_.key(a), values_.key(b)); }
  void keep_only(const bool* used) override {
    Array<u32> unused;
    values_.for_each([&](const T& value, Unit) {
      if (!used[values_.id_of(value)]) unused.push(values_.id_of(value));
    });
    for (const u32 place : unused) values_.erase(values_.key(place));
  }
  size_t bytes() const override { return values_.bytes(); }

 private:
  static constexpr u32 kFirstStored = std::is_integral_v<T> ? u32{1} << 31 : 0;

  [[gnu::noinline]] u32 stored(const T& value) {
    const u32 place = values_.add(value).id;
    if (place >> 31 != 0) throw Error("error: relations hold more than 2 billion different values");
    return kFirstStored + place;
  }

  Table<T, Unit> values_;
};

}  // namespace hf::datalog
