// hf-arrow, which programs start to read and write columnar files; see
// hf/connectors/file/columnar_files.h.
//
//   hf-arrow describe FORMAT PATH ()
//   hf-arrow read     FORMAT PATH SCHEMA TABLE KEY UNREAD
//   hf-arrow write    FORMAT PATH SCHEMA
#include <unistd.h>

#include <cstdio>
#include <filesystem>

#include "arrow_data/batch_builder.h"
#include "arrow_data/row_reader.h"
#include "files.h"
#include "hf/connectors/file/columnar_files.h"
#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/cells.h"
#include "hf/system/system.h"
#include "hf/values/text.h"

namespace hf::arrow_files {
namespace {

using arrow_data::ColumnType;
using arrow_data::Owned;
using host::ColumnarFrame;

void send(ColumnarFrame kind, std::string_view head, std::string_view rest = {}) {
  std::string start(1, static_cast<char>(kind));
  io::put_bits(start, head.size() + rest.size());
  io::write_all(STDOUT_FILENO, start.append(head), "stdout");
  io::write_all(STDOUT_FILENO, rest, "stdout");
}

ColumnType type_of(Input& input) {
  Owned<ArrowSchema> schema;
  input.export_schema(schema);
  return ColumnType(schema);
}

std::vector<uint32_t> numbers_in(std::string_view list) {
  std::vector<uint32_t> numbers;
  for (const std::string_view word : text::split_whitespace(list))
    numbers.push_back(text::parse_unsigned(word).value_or(0));
  return numbers;
}

void describe(Input& input) {
  ColumnType type = type_of(input);
  std::vector<size_t> unknown;
  for (size_t i = 0; i < type.parts.size(); ++i) {
    const std::optional<bool> has_nulls = input.has_nulls(i);
    type.parts[i].has_nulls = has_nulls.value_or(false);
    if (!has_nulls) unknown.push_back(i);
  }
  if (!unknown.empty()) {
    input.read(unknown, [&](const ArrowArray& batch, double /*share*/) {
      for (size_t i = 0; i < unknown.size(); ++i)
        type.parts[unknown[i]].note_nulls(*batch.children[i]);
    });
  }
  send(ColumnarFrame::Schema, io::schema_text(type.shape().value_or(Shape{})));
}

class RowSender {
 public:
  RowSender(arrow_data::RowReader& reader, uint64_t file_size)
      : reader_(reader), file_size_(static_cast<double>(file_size)) {}

  void add(const ArrowArray& batch, double share) {
    constexpr int64_t kFrameRows = 8 * io::kCellRows;
    position_ = static_cast<uint64_t>(share * file_size_);
    for (int64_t first = 0; first < batch.length; first += kFrameRows) {
      const int64_t count = std::min(kFrameRows, batch.length - first);
      if (!send_cells(batch, first, count)) send_rows(batch, first, count);
    }
  }

 private:
  // False if a value does not fit, whose row must then be found.
  bool send_cells(const ArrowArray& batch, int64_t first, size_t count) try {
    if (!reader_.can_write_cells()) return false;
    reader_.append_cells(batch, first, count, bytes_);
    send(ColumnarFrame::Cells, head(position_, count), bytes_.view());
    bytes_.clear();
    number_ += count;
    return true;
  } catch (const arrow_data::Misfit&) {
    return false;
  }

  void send_rows(const ArrowArray& batch, int64_t first, int64_t count) {
    constexpr size_t kFrameBytes = 1 << 16;
    for (int64_t row = first; row < first + count; ++row) {
      const size_t start = bytes_.size();
      ++number_;
      try {
        const size_t copies = reader_.append(batch, row, bytes_);
        if (copies == 1) ends_.put<u64>(bytes_.size());
        for (size_t i = 1; copies > 1 && i <= copies; ++i)
          ends_.put<u64>(start + (bytes_.size() - start) / copies * i);
      } catch (const arrow_data::Misfit& misfit) {
        bytes_.truncate(start);
        flush();
        send(ColumnarFrame::BadRow, head(number_, reader_.last_column()), misfit.what());
      }
      if (bytes_.size() + ends_.size() >= kFrameBytes) flush();
    }
    flush();
  }

  void flush() {
    if (!ends_.empty())
      send(ColumnarFrame::Rows, head(position_, ends_.size() / sizeof(u64)).append(ends_.view()),
           bytes_.view());
    ends_.clear();
    bytes_.clear();
  }

  static std::string head(uint64_t first, uint64_t second) {
    std::string bytes;
    io::put_bits(bytes, first);
    io::put_bits(bytes, second);
    return bytes;
  }

  arrow_data::RowReader& reader_;
  double file_size_;
  uint64_t position_ = 0, number_ = 0;
  Bytes ends_, bytes_;
};

void read_rows(Input& input, const std::string& path, const Shape& item,
               const std::vector<uint32_t>& unread) {
  const ColumnType all = type_of(input);
  const arrow_data::RowReader check_of_all_types(all, item);
  const std::vector<size_t> columns = arrow_data::RowReader(all, item, unread).columns();
  ColumnType decoded = all;
  decoded.parts.clear();
  for (const size_t column : columns) decoded.parts.push_back(all.parts[column]);
  arrow_data::RowReader reader(decoded, item, unread);
  RowSender sender(reader, std::filesystem::file_size(path));
  input.read(columns, [&](const ArrowArray& batch, double share) { sender.add(batch, share); });
}

void write_rows(const std::string& path, bool is_parquet, const Shape& item) {
  constexpr size_t kBatchRows = 1 << 16, kBatchBytes = 64 << 20;
  arrow_data::BatchBuilder builder(item);
  Owned<ArrowSchema> schema;
  builder.export_schema(schema);
  const std::unique_ptr<Output> output = Output::open(path, is_parquet, schema);
  const auto write_batch = [&] {
    Owned<ArrowArray> batch;
    builder.export_rows(batch);
    output->write(batch);
  };
  std::string row;
  size_t held = 0;
  for (uint32_t size = 0; std::fread(&size, sizeof size, 1, stdin) == 1;) {
    row.resize(size);
    if (std::fread(row.data(), 1, size, stdin) != size) break;
    io::ByteReader in(row);
    builder.add(in);
    if ((held += size) < kBatchBytes && builder.rows() < kBatchRows) continue;
    write_batch();
    held = 0;
  }
  if (builder.rows() > 0) write_batch();
  output->close();
}

int serve(const std::vector<std::string>& words) {
  const std::string &verb = words[1], &path = words[3];
  const bool is_parquet = words[2] == "parquet";
  try {
    Shape item = io::parse_schema(words[4]);
    if (verb == "write") return write_rows(path, is_parquet, item), 0;
    const std::unique_ptr<Input> input = Input::open(path, is_parquet);
    if (verb == "describe") return describe(*input), 0;
    item.table = static_cast<Shape::Table>(numbers_in(words.at(5)).at(0));
    item.key = numbers_in(words.at(6));
    read_rows(*input, path, item, numbers_in(words.at(7)));
    return 0;
  } catch (const std::exception& error) {
    if (verb == "write")
      io::write_to_stderr("error: cannot write " + path + ": " + error.what() + "\n");
    if (verb != "write") send(ColumnarFrame::Failure, io::printable(error.what()));
    return 1;
  }
}

}  // namespace
}  // namespace hf::arrow_files

int main(int argc, char** argv) {
  if (argc >= 5) return hf::arrow_files::serve({argv, argv + argc});
  std::fputs("hf-arrow is started by programs that read or write Parquet and Arrow files\n",
             stderr);
  return 2;
}
