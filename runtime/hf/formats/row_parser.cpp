#include "hf/formats/row_parser.h"

#include <algorithm>
#include <utility>

#include "hf/formats/text/unicode.h"
#include "hf/values/error.h"

namespace hf::io {

void RowParser::reject(size_t size, size_t offset, size_t column, std::string cause) {
  std::string_view row = text_.pending().substr(0, size);
  const std::string_view before = row.substr(0, offset);
  const uint64_t line = text_.line() + std::count(before.begin(), before.end(), '\n');
  if (row.ends_with('\n')) row.remove_suffix(row.ends_with("\r\n") ? 2 : 1);
  const BadRow bad{text_.name(), line, column, std::move(cause), row};
  if (!settings_.on_bad_row) throw Error(bad.message("error"));
  settings_.on_bad_row(bad);
  text_.consume(size);
}

void RowParser::reject_line(size_t offset, size_t column, std::string cause) {
  const std::string_view pending = text_.pending();
  const size_t end = pending.find('\n', offset);
  reject(end == pending.npos ? pending.size() : end + 1, offset, column, std::move(cause));
  dropping_ = end == pending.npos;
}

void RowParser::drop_rejected() {
  if (!dropping_) return;
  const std::string_view pending = text_.pending();
  const size_t end = pending.find('\n');
  dropping_ = end == pending.npos;
  text_.consume(dropping_ ? pending.size() : end + 1);
}

std::optional<std::string_view> RowParser::decode(std::string_view row) {
  const Encoding before = text_.encoding();
  const std::optional<std::string_view> decoded = text_.decode(row);
  if (decoded && text_.encoding() == Encoding::Windows1252 && before == Encoding::Unknown &&
      settings_.on_warning) {
    settings_.on_warning(text_.name() + ":" + std::to_string(text_.line()) +
                         ": warning: this is not UTF-8 and is read as Windows-1252; --encoding " +
                         settings_.name + "=utf-8|windows-1252 settles it");
  }
  return decoded;
}

std::string RowParser::too_long() const {
  return "the row is longer than the limit of " + std::to_string(settings_.row_limit) +
         " bytes (--max-row-bytes)";
}

std::string RowParser::not_utf8(std::string_view text) const {
  return "invalid UTF-8 in " + excerpt(text) + "; another encoding is named with --encoding " +
         settings_.name + "=windows-1252|utf-16";
}

}  // namespace hf::io
