#include "arrow_data/batch_builder.h"

#include <algorithm>
#include <deque>
#include <utility>
#include <vector>

#include "hf/formats/columns.h"
#include "hf/values/error.h"

namespace hf::arrow_data {
namespace {

using io::Kind;

// What an exported schema or array points into.
template <class T>
struct Exported {
  std::vector<std::string> bytes;
  std::vector<const void*> buffers;
  std::deque<Owned<T>> children;
  std::vector<T*> pointers;

  T& add_child() { return *pointers.emplace_back(&children.emplace_back()); }
  static void release(T* exported) {
    delete static_cast<Exported*>(exported->private_data);
    exported->release = nullptr;
  }
};

void put_bit(std::string& bits, int64_t at, bool is_set) {
  if (at % 8 == 0) bits += '\0';
  bits.back() = static_cast<char>(bits.back() | int{is_set} << at % 8);
}

// What Arrow has no type for is text, as in CSV.
std::string format_of(const Shape& shape) {
  static constexpr const char* kFormats[] = {
      "b",       "u",   "u",   "c",  "s", "i",  "l",  "C", "S", "I",  "L",  "g",
      "tsn:UTC", "tDn", "tdD", "d:", "u", "+s", "+s", "u", "u", "+l", "+l", "+m"};
  if (io::is_record(shape.kind) && shape.parts.empty()) return "u";
  return kFormats[static_cast<size_t>(shape.kind)] +
         (shape.kind == Kind::Decimal
              ? std::to_string(shape.precision) + "," + std::to_string(shape.scale)
              : "");
}

}  // namespace

class ColumnBuilder {
 public:
  ColumnBuilder(const Shape& declared, std::string name)
      : is_optional_(declared.kind == Kind::Option),
        shape_(is_optional_ ? declared.parts[0] : declared),
        name_(std::move(name)),
        format_(format_of(shape_)) {
    if (format_ == "+m")
      parts_.emplace_back(Shape{Kind::Struct, shape_.parts, "", {"key", "value"}}, "entries");
    if (format_ == "+l") parts_.emplace_back(shape_.parts[0], "item");
    for (size_t i = 0; format_ == "+s" && i < shape_.parts.size(); ++i)
      parts_.emplace_back(shape_.parts[i],
                          shape_.kind == Kind::Struct ? shape_.labels[i] : "_" + std::to_string(i));
    if (is_optional_) allow_nulls_in_fields();
    start();
  }

  int64_t length() const { return length_; }

  // With no `in`, it adds a null.
  void add(io::ByteReader* in) {
    if (in != nullptr && is_optional_ && in->bits(1) == 0) in = nullptr;
    put_bit(valid_, length_, in != nullptr);
    nulls_ += in == nullptr ? 1 : 0;
    if (format_ == "+s") {
      for (ColumnBuilder& part : parts_) part.add(in);
    } else if (format_[0] == '+') {
      for (size_t count = in != nullptr ? in->bits(4) : 0; count > 0; --count) parts_[0].add(in);
      put_offset(parts_[0].length_);
    } else if (format_[0] == 'u') {
      if (in != nullptr) io::append_cell(text_, {&shape_, &shape_, ""}, *in);
      put_offset(text_.size());
    } else if (shape_.kind == Kind::Bool) {
      put_bit(values_, length_, in != nullptr && in->bits(1) != 0);
    } else {
      add_word(in);
    }
    ++length_;
  }

  void export_schema(ArrowSchema& schema) const {
    constexpr int64_t kNullable = 2;
    auto* const kept = new Exported<ArrowSchema>{{format_, name_}, {}, {}, {}};
    for (const ColumnBuilder& part : parts_) part.export_schema(kept->add_child());
    schema = {kept->bytes[0].c_str(),
              kept->bytes[1].c_str(),
              nullptr,
              is_optional_ || is_under_option_ ? kNullable : 0,
              std::ssize(parts_),
              kept->pointers.data(),
              nullptr,
              Exported<ArrowSchema>::release,
              kept};
  }

  void export_rows(ArrowArray& array) {
    auto* const kept = new Exported<ArrowArray>;
    kept->bytes.resize(format_ == "+s" ? 1 : format_[0] == 'u' ? 3 : 2);
    std::string* const own[] = {&valid_, &values_, &text_};
    for (size_t i = 0; i < kept->bytes.size(); ++i) {
      kept->bytes[i].swap(*own[i]);
      kept->bytes[i].reserve(64);  // On the heap, it is aligned.
      kept->buffers.push_back(i == 0 && nulls_ == 0 ? nullptr : kept->bytes[i].data());
    }
    for (ColumnBuilder& part : parts_) part.export_rows(kept->add_child());
    array = {std::exchange(length_, 0),
             std::exchange(nulls_, 0),
             0,
             std::ssize(kept->buffers),
             std::ssize(parts_),
             kept->buffers.data(),
             kept->pointers.data(),
             nullptr,
             Exported<ArrowArray>::release,
             kept};
    start();
  }

 private:
  void allow_nulls_in_fields() {
    if (format_ != "+s") return;
    for (ColumnBuilder& part : parts_) {
      part.is_under_option_ = true;
      part.allow_nulls_in_fields();
    }
  }

  void start() {
    if (format_[0] == 'u' || (format_[0] == '+' && format_ != "+s")) put_offset(0);
  }

  void put_offset(size_t offset) {
    if (offset > INT32_MAX)
      throw Error("error: the column " + name_ + " has more than 2 GiB in one batch");
    io::put_bits(values_, offset, 4);
  }

  void add_word(io::ByteReader* in) {
    const bool is_decimal = shape_.kind == Kind::Decimal;
    const size_t width = is_decimal ? io::decimal_width(shape_) : io::width_of(shape_.kind);
    in != nullptr ? values_.append(in->take(width)) : values_.append(width, '\0');
    if (is_decimal) values_.append(16 - width, (values_.back() & 0x80) != 0 ? '\xff' : '\0');
  }

  bool is_optional_, is_under_option_ = false;
  Shape shape_;
  std::string name_, format_;
  std::vector<ColumnBuilder> parts_;
  int64_t length_ = 0, nulls_ = 0;
  std::string valid_, values_, text_;  // Offsets stand in the place of values.
};

BatchBuilder::BatchBuilder(Shape item)
    : row_(format_of(item) == "+s" ? std::move(item) : Shape{Kind::Struct, {item}, "", {"value"}}),
      columns_(std::make_unique<ColumnBuilder>(row_, "")) {}
BatchBuilder::~BatchBuilder() = default;

void BatchBuilder::add(io::ByteReader& items) { columns_->add(&items); }
size_t BatchBuilder::rows() const { return columns_->length(); }
void BatchBuilder::export_schema(ArrowSchema& schema) const { columns_->export_schema(schema); }
void BatchBuilder::export_rows(ArrowArray& array) { columns_->export_rows(array); }

}  // namespace hf::arrow_data
