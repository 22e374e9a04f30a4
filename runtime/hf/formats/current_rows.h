// What the changes of a table or a view add up to.
//
// A change is a record whose last field counts copies: a table's `_diff: Option<i64>`, or a view's
// `i64`. The rest of it is the row. For a table that only grows, it is the row alone.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <unordered_map>

#include "hf/values/bytes.h"
#include "hf/values/shape.h"

namespace hf::io {

struct Change {
  std::string_view row;
  int64_t count = 1;
};

class ChangeType {
 public:
  explicit ChangeType(Shape change);

  const Shape& change() const { return change_; }
  const Shape& row() const { return row_; }
  bool only_grows() const { return change_.table == Shape::Table::Grows; }
  bool is_keyed() const { return !change_.key.empty(); }

  // Throws hf::Error if the bytes are no change.
  Change take(hf::Reader& in) const;
  template <class Visit>
  void each(std::string_view changes, size_t count, const Visit& visit) const {
    for (hf::Reader in(changes); count > 0; --count) visit(take(in));
  }
  // Gives how many items that takes.
  size_t append(std::string& out, Change change) const;
  // Unless the table is keyed, it is the whole row.
  std::string key_of(std::string_view row) const;

 private:
  Shape change_, row_;
};

// A count may be negative, except on a keyed table.
class CurrentRows {
 public:
  // The reference is kept.
  explicit CurrentRows(const ChangeType& type) : type_(type) {}

  void apply(Change change);
  void apply(std::string_view changes, size_t count) {
    type_.each(changes, count, [this](Change change) { apply(change); });
  }
  void clear() { entries_ = decltype(entries_)(); }

  size_t distinct() const { return entries_.size(); }
  // That with the same key. Its count is 0 if there is none.
  Change find(std::string_view row) const;
  // In no order.
  template <class Visit>
  void each(const Visit& visit) const {
    for (const auto& [key, entry] : entries_)
      visit(Change{type_.is_keyed() ? entry.row : key, entry.count});
  }

 private:
  struct Entry {
    int64_t count = 0;
    std::string row;  // If it is not the key.
  };

  const ChangeType& type_;
  std::unordered_map<std::string, Entry> entries_;
};

// The order of two encoded values, as the language has it: negative, 0 or positive.
int compare_values(const Shape& shape, std::string_view a, std::string_view b);
// Of an encoded record.
std::string_view field_of(const Shape& record, std::string_view value, size_t field);

}  // namespace hf::io
