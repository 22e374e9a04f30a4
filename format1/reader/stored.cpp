#include "format1/reader/stored.h"

#include <utility>

namespace hf::format1 {
namespace {

// Goes through a value. Unless `out` is null, it writes the value's encoding there.
class Transcriber {
 public:
  explicit Transcriber(Bytes* out) : out_(out) {}

  void read(const Layout& layout, Reader& in, bool encoded) {
    using enum Layout::Kind;
    if (layout.empty) return;
    if (layout.plain && !encoded) return read_memory(layout, in.take(layout.size));
    switch (layout.kind) {
      case Scalar:
        return put(in.take(layout.size));
      case String:
        return put(in.take(copy<u32>(in)));
      case Record:
        return read_fields(layout, in, encoded);
      case Option:
        if (is_set(copy<u8>(in))) read(layout.parts[0], in, true);
        return;
      case Enum:
        return read(layout.parts[variant(layout, copy<u32>(in))], in, true);
      case Sequence:
        return read_sequence(layout.parts[0], in);
      case Array:
        for (size_t left = read_length(in); left > 0; --left) read(layout.parts[0], in, false);
        return;
      case Gathering:
        return gather(layout, in, encoded);
      case Kept:
        ++kept_count_;
        return Transcriber(kept_).read(layout.parts[0], in, encoded);
    }
  }

 private:
  static bool is_set(u8 flag) {
    if (flag > 1) fail_decoding("a flag is neither 0 nor 1");
    return flag == 1;
  }
  static u32 variant(const Layout& layout, u32 tag) {
    if (tag >= layout.parts.size()) fail_decoding("no such variant");
    return tag;
  }

  void put(std::string_view bytes) {
    if (out_) out_->append(bytes);
  }
  template <class Number>
  Number copy(Reader& in) {
    const auto number = in.get<Number>();
    if (out_) out_->put(number);
    return number;
  }

  void read_memory(const Layout& layout, std::string_view bytes) {
    if (!out_) return;
    const auto read_part = [&](size_t i) {
      read_memory(layout.parts[i], bytes.substr(layout.offsets[i]));
    };
    if (layout.kind == Layout::Kind::Scalar) {
      put(bytes.substr(0, layout.size));
    } else if (layout.kind == Layout::Kind::Option) {
      if (Reader flag(bytes.substr(layout.offsets[1])); is_set(copy<u8>(flag))) read_part(0);
    } else if (layout.kind == Layout::Kind::Enum) {
      Reader tag(bytes);
      read_part(variant(layout, copy<u32>(tag)));
    } else {
      for (size_t i = 0; i < layout.parts.size(); ++i) read_part(i);
    }
  }

  void read_fields(const Layout& layout, Reader& in, bool encoded) {
    for (const Layout& field : layout.parts) read(field, in, encoded);
  }

  void read_sequence(const Layout& item, Reader& in) {
    for (u32 left = copy<u32>(in); left > 0; --left) {
      const size_t before = in.left();
      read(item, in, true);
      if (in.left() == before) break;  // The others take no bytes either.
    }
  }

  void gather(const Layout& layout, Reader& in, bool encoded) {
    const size_t start = out_ ? out_->size() : 0;
    if (out_) out_->put(u32{0});
    Transcriber fields(nullptr);
    fields.kept_ = out_;
    fields.read_fields(layout, in, encoded);
    if (out_) std::memcpy(out_->data() + start, &fields.kept_count_, sizeof(u32));
  }

  Bytes* out_;
  Bytes* kept_ = nullptr;  // Inside a Gathering.
  u32 kept_count_ = 0;
};

}  // namespace

Item Item::take(const Layout& layout, Reader& in, bool encoded) {
  const std::string_view start = in.rest();
  Transcriber(nullptr).read(layout, in, encoded);
  return {layout, start.substr(0, start.size() - in.left()), encoded};
}

void Item::write(Bytes& out) const {
  Reader in(bytes_);
  Transcriber(&out).read(*layout_, in, encoded_);
}

Item Item::operator[](size_t field) const {
  const Layout& part = layout_->parts[field];
  if (layout_->plain && !encoded_) return {part, bytes_.substr(layout_->offsets[field], part.size)};
  Reader in(bytes_);
  for (size_t i = 0; i < field; ++i) take(layout_->parts[i], in, encoded_);
  return field + 1 == layout_->parts.size() ? Item(part, in.rest(), encoded_)
                                            : take(part, in, encoded_);
}

Item::Cursor::Cursor(const Item& sequence)
    : item_(sequence.layout_->parts.data()), in_(sequence.bytes_), left_(in_.get<u32>()) {}

Item Item::Cursor::next() {
  --left_;
  return take(*item_, in_, true);
}

Item::Cursor Item::queued() const {
  // Items that had left were dropped once they outnumbered the others.
  constexpr size_t kSlack = 2;
  Cursor items((*this)[0]);
  const auto gone = (*this)[1].as<u64>();
  if (gone > items.left() || gone > items.left() - gone + kSlack)
    fail_decoding("a queue starts past its end");
  for (u64 i = 0; i < gone; ++i) items.next();
  return items;
}

size_t read_length(Reader& in) {
  const auto length = in.get<u64>();
  if (length > in.left()) fail_decoding("it ends too soon");
  return length;
}

StoredArray::StoredArray(SharedLayout item, Reader& in)
    : item_(std::move(item)), size_(read_length(in)) {
  if (item_->plain) {
    bytes_ = in.take(size_ * item_->size);
    return;
  }
  const std::string_view start = in.rest();
  starts_.push_back(0);
  for (size_t i = 0; i < size_; ++i)
    starts_.push_back(starts_.back() + Item::take(*item_, in).bytes().size());
  bytes_ = start.substr(0, starts_.back());
}

Item StoredArray::operator[](size_t index) const {
  if (index >= size_) fail_decoding("a link leads outside its array");
  if (item_->plain) return {*item_, bytes_.substr(index * item_->size, item_->size)};
  return {*item_, bytes_.substr(starts_[index], starts_[index + 1] - starts_[index])};
}

std::vector<u32> read_numbers(Reader& in) {
  std::vector<u32> numbers;
  for (size_t left = read_length(in); left > 0; --left) numbers.push_back(in.get<u32>());
  return numbers;
}

StoredTable::StoredTable(SharedLayout entry, Reader& in)
    : entries(std::move(entry), in), vacant(read_numbers(in)), is_vacant(entries.size()) {
  for (const u32 place : vacant) {
    if (place >= entries.size() || is_vacant[place]) fail_decoding("a table's gaps make no sense");
    is_vacant[place] = true;
  }
}

Layout list_head() { return record({scalar(4), scalar(4)}); }

StoredLists::StoredLists(Layout value, Layout count, Reader& in)
    : row_(shared(pair(std::move(value), std::move(count)))),
      short_(row_, in),
      unread_(short_.size()) {
  for (size_t left = read_length(in); left > 0; --left)
    unread_ += long_.emplace_back(row_, in).entries.size();
  // The tables that are not in use, and the free blocks of each size.
  constexpr int kFreeLists = 1 + 32;
  for (int i = 0; i < kFreeLists; ++i) read_numbers(in);
}

void StoredLists::for_each(const Item& head, const std::function<void(const Item&)>& visit) {
  constexpr u32 kLong = ~u32{0};  // As a size: the list is the table of that number.
  const size_t at = head[0].as<u32>(), size = head[1].as<u32>();
  if (size != kLong) {
    count_as_read(size);
    for (size_t i = 0; i < size; ++i) visit(short_[at + i]);
    return;
  }
  if (at >= long_.size()) fail_decoding("a link leads outside its array");
  const StoredTable& table = long_[at];
  count_as_read(table.entries.size());
  for (size_t i = 0; i < table.entries.size(); ++i) {
    if (!table.is_vacant[i]) visit(table.entries[i]);
  }
}

void StoredLists::count_as_read(size_t places) {
  if (places > unread_) fail_decoding("lists overlap");
  unread_ -= places;
}

}  // namespace hf::format1
