// The file formats, and how a reader may be told to read.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/block.h"
#include "hf/formats/scalars/scalars.h"
#include "hf/formats/text/text_buffer.h"
#include "hf/threads/pool.h"

namespace hf::io {

enum class Format : uint8_t {
  Unknown,
  Csv,
  Tsv,
  JsonLines,
  Lines,
  Table,
  Debezium,
  Parquet,
  Arrow
};

constexpr bool is_columnar(Format format) {
  return format == Format::Parquet || format == Format::Arrow;
}

// By the extension, before any .gz.
Format format_of_path(std::string_view path);
// Whether the extension promises something that we cannot write, such as Avro.
bool names_foreign_format(std::string_view path);

struct BadRow {
  std::string_view file;
  uint64_t line = 0;
  size_t column = 1;  // The cell in CSV, else the character.
  std::string cause = {};
  std::string_view text = {};  // The whole row, as it stands in the file.

  // "file:line:column: SEVERITY: cause"
  std::string message(std::string_view severity) const;
};

constexpr size_t kDefaultRowLimit = 16 << 20;

// What delimited text cannot be told to have by looking at it.
struct CsvDialect {
  // Whether double quotes enclose cells. If it is not said, they do, with a warning where that
  // looks like a mistake.
  std::optional<bool> quotes;
  bool backslash = false;  // Whether a backslash escapes, as in PostgreSQL's text format.
  // Unless empty, lines that start with it are passed over. This holds in the other formats too.
  std::string comment;

  bool is_comment(std::string_view line) const {
    return !comment.empty() && line.starts_with(comment);
  }
};

struct CsvLayout;

struct ReadSettings {
  std::string name;  // Of the input, for messages that suggest an option.
  Format format = Format::Unknown;
  Encoding encoding = Encoding::Unknown;
  char separator = 0;
  CsvDialect dialect;
  std::optional<bool> header;
  Conventions conventions;
  size_t row_limit = kDefaultRowLimit;
  ThreadPool* threads = nullptr;
  bool use_cells = true;  // Without it, the general parser takes every row.

  // Of a record: a columnar format may give any value for these.
  std::vector<uint32_t> unread_fields;

  // If set, it gets the layout of a CSV file with a header, for later ones that have none.
  CsvLayout* lasting_layout = nullptr;

  // If set, it is told of each bad row, which is then skipped.
  std::function<void(const BadRow&)> on_bad_row;
  std::function<void(const std::string&)> on_warning;
};

// To follow the cause of a bad row: empty, unless it looks like a comment.
std::string advice_on_comments(std::string_view row, const ReadSettings& settings);

}  // namespace hf::io
