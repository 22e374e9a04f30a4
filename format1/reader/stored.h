// Views of the values, arrays, tables and lists in a format 1 checkpoint.
//
// Plain data was saved as it lay in memory, padding and unused places included; a record that is
// not plain, field by field; and anything else in the encoding of hf/values/shape.h. The bytes are
// not trusted: whatever points outside them throws hf::Error.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "format1/reader/layout.h"
#include "hf/values/generic.h"

namespace hf::format1 {

// One value. Its layout must outlive it.
class Item {
 public:
  Item(const Layout& layout, std::string_view bytes, bool encoded = false)
      : layout_(&layout), bytes_(bytes), encoded_(encoded) {}
  static Item take(const Layout& layout, Reader& in, bool encoded = false);

  // Appends it as format 2 holds it.
  void write(Bytes& out) const;

  std::string_view bytes() const { return bytes_; }
  template <class Number>
  Number as() const {
    return Reader(bytes_).get<Number>();
  }
  // Of a record.
  Item operator[](size_t field) const;

  // The items of a sequence.
  class Cursor {
   public:
    explicit Cursor(const Item& sequence);
    size_t left() const { return left_; }
    Item next();

   private:
    const Layout* item_;
    Reader in_;
    size_t left_;
  };
  // The items of a deque.
  Cursor queued() const;

 private:
  const Layout* layout_;
  std::string_view bytes_;
  bool encoded_;
};

using SharedLayout = std::shared_ptr<const Layout>;
inline SharedLayout shared(Layout layout) {
  return std::make_shared<const Layout>(std::move(layout));
}

// A u64 length, and then the items.
class StoredArray {
 public:
  StoredArray(SharedLayout item, Reader& in);
  StoredArray(Layout item, Reader& in) : StoredArray(shared(std::move(item)), in) {}

  const Layout& item() const { return *item_; }
  size_t size() const { return size_; }
  Item operator[](size_t index) const;

 private:
  SharedLayout item_;
  size_t size_;
  std::string_view bytes_;
  std::vector<size_t> starts_;  // In bytes_, unless the items are plain.
};

std::vector<u32> read_numbers(Reader& in);

// The length of an array whose items take at least a byte each.
size_t read_length(Reader& in);

// An array of (key, value), and the numbers of the places in it that are vacant.
struct StoredTable {
  StoredTable(SharedLayout entry, Reader& in);
  StoredTable(Layout key, Layout value, Reader& in)
      : StoredTable(shared(pair(std::move(key), std::move(value))), in) {}

  StoredArray entries;
  std::vector<u32> vacant;
  std::vector<bool> is_vacant;
};

// What a key holds of StoredLists: where its rows start, and how many there are.
Layout list_head();

// Many lists of (value, count) in one array. Those that had grown long are tables of their own.
class StoredLists {
 public:
  StoredLists(Layout value, Layout count, Reader& in);

  const Layout& row() const { return *row_; }
  // Each list may be read once. So heads that overlap cannot make much of a small file.
  void for_each(const Item& head, const std::function<void(const Item&)>& visit);

 private:
  void count_as_read(size_t places);

  SharedLayout row_;
  StoredArray short_;
  std::vector<StoredTable> long_;
  size_t unread_;
};

}  // namespace hf::format1
