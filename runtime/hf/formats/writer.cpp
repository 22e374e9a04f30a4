#include "hf/formats/writer.h"

#include <algorithm>

#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"

namespace hf::io {

Writer::Writer(const Shape& shape, WriteSettings settings)
    : shape_(shape), settings_(settings), columns_(columns_of(shape)) {
  if (!settings_.separator) settings_.separator = settings.format == Format::Csv ? ',' : '\t';
  append_header(header_);
}

void Writer::append_header(std::string& out) const {
  const bool delimited = settings_.format == Format::Csv || settings_.format == Format::Tsv;
  if (!delimited || !settings_.header || !all_named(columns_)) return;
  for (const Column& column : columns_) out.append(column.name) += settings_.separator;
  out.back() = '\n';
}

void Writer::append_row(std::string& out, ByteReader& in) const {
  if (settings_.format == Format::JsonLines) {
    append_json(out, shape_, in);
    out += '\n';
  } else if (is_columnar(settings_.format)) {
    hf::Reader rest(in.rest());
    put_text(out, in.take(take_value(shape_, rest).size()));
  } else {
    append_delimited(out, in);
  }
}

void Writer::append_delimited(std::string& out, ByteReader& in) const {
  const bool plain = settings_.format == Format::Lines;
  const size_t row_start = out.size();
  for (const Column& column : columns_) {
    const size_t start = out.size();
    const Kind kind = column.value->kind;
    if (append_cell(out, column, in) && !plain && (column.textual() || !is_scalar(kind))) {
      protect(out, start, column);
    }
    out += settings_.separator;
  }
  out.back() = '\n';
  // A reader would skip this row as the header again.
  if (!header_.empty() && std::string_view(out).substr(row_start) == header_) {
    out.insert(row_start + columns_[0].name.size(), "\"").insert(row_start, "\"");
  }
  if (plain || out.size() - row_start > columns_.size()) return;

  // A reader would skip this row as blank.
  const auto required =
      std::find_if(columns_.begin(), columns_.end(), [](auto& c) { return !c.optional(); });
  if (required != columns_.end()) {
    out.insert(row_start + (required - columns_.begin()), "\"\"");
  } else if (columns_.size() == 1) {
    out.insert(row_start, "NA");
  }
}

void Writer::protect(std::string& out, size_t start, const Column& column) const {
  if (settings_.escape_formulas && column.textual()) {
    const size_t first = out.find_first_not_of(' ', start);
    if (first != out.npos && std::string_view("=+-@\t\r").find(out[first]) != out.npos)
      out.insert(start, "'");
  }
  const std::string_view text = std::string_view(out).substr(start);
  // Besides line ends, control characters at the start of a file could spell a zip archive's mark.
  const auto special = [&](char c) {
    return c == settings_.separator || c == '"' || (static_cast<uint8_t>(c) < ' ' && c != '\t');
  };
  const bool quoted =
      std::any_of(text.begin(), text.end(), special) || trim(text).size() != text.size() ||
      (column.optional() && means_none(text)) ||
      (&column == columns_.data() &&
       (text.starts_with("\ufeff") || text.starts_with("sep=") || text.starts_with("BZh")));
  if (!quoted) return;
  const std::string raw(text);
  out.resize(start);
  out += '"';
  for (const char c : raw) out.append(c == '"' ? 2 : 1, c);
  out += '"';
}

}  // namespace hf::io
