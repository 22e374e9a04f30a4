// clang-format off
#include <arrow/c/abi.h>  // Before ours, which then gives way.
#include "files.h"
// clang-format on

#include <arrow/c/bridge.h>
#include <arrow/io/file.h>
#include <arrow/ipc/reader.h>
#include <arrow/ipc/writer.h>
#include <arrow/record_batch.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/arrow/writer.h>
#include <parquet/statistics.h>

#include "hf/values/error.h"

namespace hf::arrow_files {
namespace {

void check(const arrow::Status& status) {
  if (!status.ok()) throw Error(status.message());
}

template <class T>
T checked(arrow::Result<T> result) {
  check(result.status());
  return std::move(result).ValueUnsafe();
}

using Take = std::function<void(const ArrowArray&, double)>;

void hand_over(const arrow::RecordBatch& batch, double share, const Take& take) {
  arrow_data::Owned<ArrowArray> array;
  check(arrow::ExportRecordBatch(batch, &array));
  take(array, share);
}

class ParquetInput final : public Input {
 public:
  explicit ParquetInput(const std::string& path) {
    parquet::ArrowReaderProperties properties;
    properties.set_batch_size(8000);
    properties.set_smallest_decimal_enabled(true);
    properties.set_pre_buffer(false);
    parquet::ReaderProperties checks;
    checks.set_page_checksum_verification(true);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.OpenFile(path, /*memory_map=*/false, checks));
    reader_ = checked(builder.properties(properties)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
  }

  void export_schema(ArrowSchema& schema) override {
    std::shared_ptr<arrow::Schema> found;
    check(reader_->GetSchema(&found));
    check(arrow::ExportSchema(*found, &schema));
  }

  std::optional<bool> has_nulls(size_t column) override {
    const parquet::arrow::SchemaField& field = reader_->manifest().schema_fields[column];
    if (!field.is_leaf()) return std::nullopt;
    for (int group = 0; field.field->nullable() && group < metadata_->num_row_groups(); ++group) {
      const auto statistics =
          metadata_->RowGroup(group)->ColumnChunk(field.column_index)->statistics();
      if (!statistics || !statistics->HasNullCount()) return std::nullopt;
      if (statistics->null_count() > 0) return true;
    }
    return false;
  }

  void read(const std::vector<size_t>& columns, const Take& take) override {
    std::vector<int> leaves;
    for (const size_t column : columns)
      add_leaves(reader_->manifest().schema_fields[column], leaves);
    const int groups = metadata_->num_row_groups();
    for (int group = 0; group < groups; ++group) {
      const auto batches = checked(reader_->GetRecordBatchReader({group}, leaves));
      while (const auto batch = checked(batches->Next()))
        hand_over(*batch, static_cast<double>(group) / groups, take);
    }
  }

 private:
  static void add_leaves(const parquet::arrow::SchemaField& field, std::vector<int>& leaves) {
    if (field.is_leaf()) leaves.push_back(field.column_index);
    for (const parquet::arrow::SchemaField& child : field.children) add_leaves(child, leaves);
  }

  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
};

// Of IPC's file format, or its streaming format.
class IpcInput final : public Input {
 public:
  explicit IpcInput(const std::string& path)
      : file_(checked(arrow::io::ReadableFile::Open(path))),
        is_stream_(checked(file_->ReadAt(0, 6))->ToString() != "ARROW1") {}

  void export_schema(ArrowSchema& schema) override {
    check(arrow::ExportSchema(
        is_stream_ ? *open_stream({})->schema()
                   : *checked(arrow::ipc::RecordBatchFileReader::Open(file_))->schema(),
        &schema));
  }

  void read(const std::vector<size_t>& columns, const Take& take) override {
    arrow::ipc::IpcReadOptions options;
    options.included_fields.assign(columns.begin(), columns.end());
    // To the library, no fields means all.
    const auto give = [&](const std::shared_ptr<arrow::RecordBatch>& batch, double share) {
      check(batch->ValidateFull());
      hand_over(columns.empty() ? *checked(batch->SelectColumns({})) : *batch, share, take);
    };
    if (is_stream_) {
      for (const auto stream = open_stream(options); const auto batch = checked(stream->Next());)
        give(batch, 0);
      return;
    }
    const auto reader = checked(arrow::ipc::RecordBatchFileReader::Open(file_, options));
    for (int i = 0; i < reader->num_record_batches(); ++i)
      give(checked(reader->ReadRecordBatch(i)),
           static_cast<double>(i) / reader->num_record_batches());
  }

 private:
  std::shared_ptr<arrow::RecordBatchReader> open_stream(const arrow::ipc::IpcReadOptions& options) {
    check(file_->Seek(0));
    return checked(arrow::ipc::RecordBatchStreamReader::Open(file_, options));
  }

  std::shared_ptr<arrow::io::ReadableFile> file_;
  bool is_stream_;
};

class FileOutput final : public Output {
 public:
  FileOutput(const std::string& path, bool is_parquet, ArrowSchema& schema)
      : schema_(checked(arrow::ImportSchema(&schema))),
        file_(checked(arrow::io::FileOutputStream::Open(path))) {
    if (!is_parquet) {
      ipc_ = checked(path.ends_with(".arrows") ? arrow::ipc::MakeStreamWriter(file_, schema_)
                                               : arrow::ipc::MakeFileWriter(file_, schema_));
      return;
    }
    parquet_ = checked(parquet::arrow::FileWriter::Open(
        *schema_, arrow::default_memory_pool(), file_,
        parquet::WriterProperties::Builder().compression(parquet::Compression::SNAPPY)->build(),
        parquet::ArrowWriterProperties::Builder().store_schema()->build()));
  }

  void write(ArrowArray& batch) override {
    const auto rows = checked(arrow::ImportRecordBatch(&batch, schema_));
    check(ipc_ ? ipc_->WriteRecordBatch(*rows) : parquet_->WriteRecordBatch(*rows));
  }

  void close() override {
    check(ipc_ ? ipc_->Close() : parquet_->Close());
    check(file_->Close());
  }

 private:
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<arrow::io::FileOutputStream> file_;
  std::shared_ptr<arrow::ipc::RecordBatchWriter> ipc_;
  std::unique_ptr<parquet::arrow::FileWriter> parquet_;
};

}  // namespace

std::unique_ptr<Input> Input::open(const std::string& path, bool is_parquet) {
  if (is_parquet) return std::make_unique<ParquetInput>(path);
  return std::make_unique<IpcInput>(path);
}

std::unique_ptr<Output> Output::open(const std::string& path, bool is_parquet,
                                     ArrowSchema& schema) {
  return std::make_unique<FileOutput>(path, is_parquet, schema);
}

}  // namespace hf::arrow_files
