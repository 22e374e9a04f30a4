#include "hf/state/stores.h"

#include <algorithm>

namespace hf {

void Stores::open_columns(const char* part, const char* names,
                          std::initializer_list<ShapeMaker> columns) {
  Shape row = make_shape(Shape::Kind::Struct, columns);
  for (std::string_view rest = names; !rest.empty();) {
    const std::string_view name = rest.substr(0, rest.find(", "));
    row.labels.emplace_back(name);
    rest.remove_prefix(std::min(name.size() + 2, rest.size()));
  }
  open(part, row);
}

bool Stores::next_row() {
  if (rows_ == 0) next_block();
  if (rows_ == 0) return false;
  --rows_;
  return true;
}

void Stores::end_rows() {
  if (share.others != nullptr) share.others->end_rows(*this);
}

bool Stores::keeps_row(u64 hash_of_key, const char* start) {
  const size_t owner = owner_of(hash_of_key, share.workers);
  if (owner != 0) share.others->give(owner, {start, in_.rest().data()});
  return owner == 0;
}

void Stores::copy_to_others(const char* start) {
  for (size_t worker = 1; share.others != nullptr && worker < share.workers; ++worker)
    share.others->give(worker, {start, in_.rest().data()});
}

Span<u32> Stores::hint(Span<u32> numbers) {
  const Span<u32> own = move_hint(numbers);
  if (share.others != nullptr) share.others->pass_hints(*this);
  return own;
}

void Stores::highest_of_each(const char* part, u64& value) {
  value_of_each(part, value, [](u64& own, u64 saved) { own = std::max(own, saved); });
}

void Stores::bytes(const char* part, std::string& bytes) {
  if (loading_) bytes.clear();
  const auto list = [&](auto put) {
    for (const char byte : bytes) put(static_cast<u8>(byte));
  };
  rows(part, Schema<u8>{"byte"}, list, [&](u8 byte) { bytes += static_cast<char>(byte); });
}

void Stores::wide_value(const char* part, i128& number) {
  Pair<i64, u64> halves = {static_cast<i64>(number >> 64), static_cast<u64>(number)};
  value(part, halves);
  number = i128{halves._0} << 64 | halves._1;
  constexpr i128 kLimit = i128{1} << 100;
  if (number < -kLimit || number > kLimit) fail_decoding("a number is out of range");
}

}  // namespace hf
