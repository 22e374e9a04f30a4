#include "hf/formats/csv/csv_record.h"

#include <algorithm>
#include <charconv>

#include "hf/formats/text/unicode.h"

namespace hf::io {
namespace {

constexpr std::string_view kEscapedNull = "\\N";

// Removes what follows a backslash, and gives the byte that it stands for.
char take_escape(std::string_view& text) {
  const bool hex = text[0] == 'x';
  const std::string_view digits = hex ? text.substr(1, 2) : text.substr(0, 3);
  unsigned code = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), code, hex ? 16 : 8);
  if (error == std::errc{}) {
    text = {end, text.end()};
    return static_cast<char>(code);
  }
  const char letter = text[0];
  text.remove_prefix(1);
  const size_t known = std::string_view("bfnrtv").find(letter);
  return known == text.npos ? letter : "\b\f\n\r\t\v"[known];
}

}  // namespace

CsvRecord::Status CsvRecord::split(std::string_view text, char separator, bool padded) {
  cells_.clear();
  escaped_.clear();
  // Files that have been joined end to end may each start with one.
  size_t at = text.starts_with(kByteOrderMark) ? kByteOrderMark.size() : 0;
  if (is_comment(text.substr(at))) {
    size_ = text.find('\n') + 1;
    return size_ > 0 ? Status::Whole : Status::Unfinished;
  }
  const bool quotes = dialect_->quotes.value_or(true);
  const auto skip_blanks = [&](size_t at) {
    while (at < text.size() && text[at] != separator && (text[at] == ' ' || text[at] == '\r')) ++at;
    return at;
  };
  for (;; ++at) {
    const size_t start = at, quote = skip_blanks(at);
    if (quotes && quote < text.size() && text[quote] == '"') {
      size_ = quote;
      at = find_closing_quote(text, quote + 1);
      if (at >= text.size()) return Status::OpenQuote;
      cells_.push_back({text.substr(quote + 1, at - quote - 1), true});
      at = skip_blanks(at + 1);
      if (at == text.size()) return Status::Unfinished;
      if (text[at] != separator && text[at] != '\n') {
        cells_.pop_back();
        return Status::TextAfterQuote;
      }
    } else {
      at = find_cell_end(text, at, separator);
      if (at >= text.size()) return Status::Unfinished;
      std::string_view cell = text.substr(start, at - start);
      if (text[at] == '\n' && cell.ends_with('\r')) cell.remove_suffix(1);
      if (padded) cell = trim(cell);
      if (dialect_->backslash && cell == kEscapedNull) escaped_.pop_back();
      // With escapes and no quotes, there is no other way to write "" or "NA", so only \N is None.
      const bool literal = dialect_->backslash && !quotes && cell != kEscapedNull &&
                           !(cell.empty() && cells_.empty() && text[at] == '\n');
      cells_.push_back({cell, literal});
    }
    if (text[at] == '\n') {
      size_ = at + 1;
      if (!escaped_.empty()) unescape();
      return Status::Whole;
    }
  }
}

bool CsvRecord::is_comment(std::string_view text) const {
  // PostgreSQL ends its data with a line of a backslash and a point.
  if (dialect_->backslash && (text.starts_with("\\.\n") || text.starts_with("\\.\r\n")))
    return true;
  return dialect_->is_comment(text);
}

void CsvRecord::note_escape() {
  if (escaped_.empty() || escaped_.back() != cells_.size()) escaped_.push_back(cells_.size());
}

size_t CsvRecord::find_closing_quote(std::string_view text, size_t at) {
  for (;; at += 2) {
    at = dialect_->backslash ? text.find_first_of("\"\\", at) : text.find('"', at);
    if (at == text.npos || (text[at] == '"' && !text.substr(at + 1).starts_with('"'))) return at;
    note_escape();
  }
}

size_t CsvRecord::find_cell_end(std::string_view text, size_t at, char separator) {
  const bool backslash = dialect_->backslash;
  for (; at < text.size() && text[at] != separator && text[at] != '\n'; ++at) {
    if (!backslash || text[at] != '\\') continue;
    note_escape();
    ++at;
  }
  return at;
}

void CsvRecord::unescape() {
  unescaped_.resize(size_);
  char* out = unescaped_.data();
  for (const size_t index : escaped_) {
    const bool in_quotes = cells_[index].quoted && dialect_->quotes.value_or(true);
    const char* const start = out;
    for (std::string_view raw = cells_[index].text; !raw.empty();) {
      const char first = raw[0];
      raw.remove_prefix(first == '"' && in_quotes ? 2 : 1);
      *out++ = first == '\\' && dialect_->backslash && !raw.empty() ? take_escape(raw) : first;
    }
    cells_[index] = {{start, static_cast<size_t>(out - start)}, true};
  }
}

size_t CsvRecord::filled() const {
  size_t count = cells_.size();
  while (count > 0 && trim(cells_[count - 1].text).empty()) --count;
  return count;
}

bool CsvRecord::blank() const {
  return std::all_of(cells_.begin(), cells_.end(),
                     [](Cell cell) { return !cell.quoted && trim(cell.text).empty(); });
}

}  // namespace hf::io
