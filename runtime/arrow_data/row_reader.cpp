#include "arrow_data/row_reader.h"

#include <algorithm>
#include <utility>

#include "hf/formats/columns.h"
#include "hf/formats/scalars/scalars.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"

namespace hf::arrow_data {

RowReader::RowReader(const ColumnType& batch, const Shape& item,
                     const std::vector<uint32_t>& unread, bool removes)
    : item_(item), removes_(removes) {
  static const Shape diff_shape = {io::Kind::Option, {{io::Kind::I64}}};
  if (batch.form != ColumnType::Form::Struct) throw Misfit("expected a table, and not one column");
  const bool is_record = io::is_record(item.kind);
  const size_t count =
      is_record ? item.parts.size() - (item.table == Shape::Table::Changes ? 1 : 0) : 1;
  if (item.kind != io::Kind::Struct && batch.parts.size() != count)
    throw Misfit("there are " + std::to_string(batch.parts.size()) + " columns, and " +
                 io::spell(item) + " takes " + std::to_string(count));
  for (size_t i = 0; i < count; ++i) {
    const Shape& shape = is_record ? item.parts[i] : item;
    Field& field = fields_.emplace_back();
    field.is_beside_key = io::is_beside_key(item, i);
    io::put_filler(shape, field.filler);
    if (std::ranges::count(unread, i) != 0 || (removes && field.is_beside_key)) continue;
    if (const std::optional<size_t> column =
            item.kind == io::Kind::Struct ? find_column(batch, item.labels[i]) : i) {
      field.reader.emplace(batch.parts[field.column = *column], shape);
    } else if (shape.kind != io::Kind::Option) {
      std::string names;
      for (const ColumnType& each : batch.parts)
        names += (names.empty() ? "" : ", ") + io::printable(each.name);
      throw Misfit("there is no column for the field " + item.labels[i] + "; the columns are " +
                   names);
    }
  }
  const std::optional<size_t> diff =
      item.table == Shape::Table::None ? std::nullopt : find_column(batch, std::string(io::kDiff));
  if (diff) diff_.reader.emplace(batch.parts[diff_.column = *diff], diff_shape);
  if (!diff && !removes && is_record) plan_cells();
}

void RowReader::plan_cells() {
  const std::vector<io::Column> columns = io::columns_of(item_);
  const auto is_nested = [](const Shape& part) { return io::is_record(part.kind); };
  if (io::cell_layout(columns).empty() || std::ranges::any_of(item_.parts, is_nested)) return;
  u64 slot = 0;
  for (size_t i = 0; i < fields_.size(); ++i) {
    const bool is_text = columns[i].value->kind == io::Kind::String;
    if (columns[i].optional()) fields_[i].slots.push_back(2 * slot++);
    if (is_text) fields_[i].slots.push_back(2 * slot++ + 1);
    fields_[i].slots.push_back(2 * slot++);
    constants_ += fields_[i].filler;
  }
  if (item_.table != Shape::Table::Changes) return;
  io::put_bits(constants_, 1, 1);
  io::put_bits(constants_, 1);
}

void RowReader::append_cells(const ArrowArray& batch, int64_t row, size_t count, Bytes& out) {
  const size_t stride = 1 + count;
  size_t slots = 0;
  for (const Field& field : fields_) slots += field.reader ? field.slots.size() : 0;
  words_.resize(slots * stride);
  texts_.clear();
  u64* words = words_.data();
  for (const Field& field : fields_) {
    if (!field.reader) continue;
    field.reader->write_cells(*batch.children[field.column], batch.offset + row, count, words + 1,
                              stride, texts_);
    for (const u64 slot : field.slots) *std::exchange(words, words + stride) = slot;
  }
  out.put<u64>(slots);
  out.append({reinterpret_cast<const char*>(words_.data()), words_.size() * sizeof(u64)});
  out.put(static_cast<u32>(constants_.size()));
  out.append(constants_);
  out.append(texts_.view());
}

std::vector<size_t> RowReader::columns() const {
  std::vector<size_t> read(diff_.reader ? 1 : 0, diff_.column);
  for (const Field& field : fields_) {
    if (field.reader && std::ranges::count(read, field.column) == 0) read.push_back(field.column);
  }
  std::ranges::sort(read);
  return read;
}

int64_t RowReader::copies_of(const ArrowArray& batch, int64_t at) {
  int64_t copies = 1;
  if (diff_.reader) {
    Bytes bytes;
    diff_.reader->append(*batch.children[last_column_ = diff_.column], at, bytes);
    if (Reader in(bytes.view()); in.get<u8>() != 0) copies = std::max(in.get<i64>(), -INT64_MAX);
  }
  return removes_ ? -copies : copies;
}

size_t RowReader::append(const ArrowArray& batch, int64_t row, Bytes& out) {
  const int64_t at = batch.offset + row, copies = copies_of(batch, at);
  const size_t start = out.size();
  for (const Field& field : fields_) {
    if (!field.reader || (copies < 0 && field.is_beside_key)) {
      out.append(field.filler);
    } else {
      field.reader->append(*batch.children[last_column_ = field.column], at, out);
    }
  }
  if (item_.table == Shape::Table::Changes) {
    out.put<u8>(1);
    out.put(copies);
    return 1;
  }
  if (copies == 1) return 1;
  const std::string one(out.view().substr(start));
  if (const std::string cause = io::check_copies(copies, one.size()); !cause.empty())
    throw Misfit(cause);
  out.truncate(start);
  for (int64_t i = 0; i < copies; ++i) out.append(one);
  return copies;
}

}  // namespace hf::arrow_data
