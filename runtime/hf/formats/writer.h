// Spells items as lines of CSV, TSV, JSON or plain text, so that a Reader gives them back.
// For a columnar format, each is its size and its encoding, which the outlet converts.
#pragma once

#include <string>
#include <vector>

#include "hf/formats/columns.h"
#include "hf/formats/formats.h"

namespace hf::io {

struct WriteSettings {
  Format format = Format::JsonLines;  // Any but Table.
  char separator = 0;
  bool header = true;
  bool escape_formulas = false;  // Puts ' before text that a spreadsheet would run.
};

class Writer {
 public:
  // `shape` must outlive the writer.
  Writer(const Shape& shape, WriteSettings settings);

  // Nothing, unless the format has one and every column has a name.
  void append_header(std::string& out) const;
  // Takes one item from `in`.
  void append_row(std::string& out, ByteReader& in) const;

 private:
  void append_delimited(std::string& out, ByteReader& in) const;
  // Protects the cell that starts at `start` and ends `out`.
  void protect(std::string& out, size_t start, const Column& column) const;

  const Shape& shape_;
  WriteSettings settings_;
  std::vector<Column> columns_;
  std::string header_;
};

}  // namespace hf::io
