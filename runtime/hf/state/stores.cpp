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

// A second row is found when the section ends.
void Stores::expect_one_row() {
  if (!next_row()) fail_decoding("it has no value");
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
