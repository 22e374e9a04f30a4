#include "hf/formats/csv/csv_record.h"

#include <algorithm>

#include "hf/formats/text/unicode.h"

namespace hf::io {

CsvRecord::Status CsvRecord::split(std::string_view text, char separator, bool padded) {
  cells_.clear();
  escaped_.clear();
  const auto skip_blanks = [&](size_t at) {
    while (at < text.size() && text[at] != separator && (text[at] == ' ' || text[at] == '\r')) ++at;
    return at;
  };
  for (size_t at = 0;; ++at) {
    const size_t start = at, quote = skip_blanks(at);
    if (quote < text.size() && text[quote] == '"') {
      size_ = quote;
      bool escaped = false;
      for (at = quote + 1;; at += 2, escaped = true) {
        at = text.find('"', at);
        if (at == text.npos) return Status::OpenQuote;
        if (at + 1 == text.size() || text[at + 1] != '"') break;
      }
      if (escaped) escaped_.push_back(cells_.size());
      cells_.push_back({text.substr(quote + 1, at - quote - 1), true});
      at = skip_blanks(at + 1);
      if (at == text.size()) return Status::Unfinished;
      if (text[at] != separator && text[at] != '\n') {
        cells_.pop_back();
        return Status::TextAfterQuote;
      }
    } else {
      while (at < text.size() && text[at] != separator && text[at] != '\n') ++at;
      if (at == text.size()) return Status::Unfinished;
      std::string_view cell = text.substr(start, at - start);
      if (text[at] == '\n' && cell.ends_with('\r')) cell.remove_suffix(1);
      cells_.push_back({padded ? trim(cell) : cell, false});
    }
    if (text[at] == '\n') {
      size_ = at + 1;
      if (!escaped_.empty()) unescape();
      return Status::Whole;
    }
  }
}

void CsvRecord::unescape() {
  unescaped_.resize(size_);
  char* out = unescaped_.data();
  for (const size_t index : escaped_) {
    const std::string_view raw = cells_[index].text;
    const char* const start = out;
    for (size_t i = 0; i < raw.size(); i += raw[i] == '"' ? 2 : 1) *out++ = raw[i];
    cells_[index].text = {start, static_cast<size_t>(out - start)};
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
