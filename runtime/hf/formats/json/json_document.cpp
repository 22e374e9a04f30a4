#include "hf/formats/json/json_document.h"

#include <algorithm>

#include "hf/formats/json/json_parser.h"
#include "hf/formats/text/unicode.h"

namespace hf::io {
namespace {

constexpr std::string_view kJsonBlanks = " \t\r\n";

// Of the value that `text` starts with; npos if it does not end.
size_t size_of_value(std::string_view text) {
  if (text[0] != '[' && text[0] != '{' && text[0] != '"') return text.find_first_of(" \t\r\n,]", 1);
  size_t depth = 0;
  bool quoted = false;
  for (size_t at = 0; at < text.size(); ++at) {
    const char c = text[at];
    quoted ^= c == '"';
    if (quoted) {
      at += c == '\\';
    } else if ((depth += (c == '[' || c == '{') - (c == ']' || c == '}')) == 0) {
      return at + 1;
    }
  }
  return text.npos;
}

std::string_view without_leading_blanks(std::string_view text) {
  return text.substr(std::min(text.find_first_not_of(kJsonBlanks), text.size()));
}

class DocumentParser : public RowParser {
 public:
  DocumentParser(TextBuffer& text, const Shape& shape, const ReadSettings& settings)
      : RowParser(text, shape, settings),
        document_(text, settings.row_limit),
        conventions_(settings.conventions) {}

  // One row at a time, so that each is handed over before any fault after it.
  void parse(Block& block) override {
    for (std::string_view row; block.count == 0 && !(row = document_.next_row()).empty();) {
      try {
        JsonParser parser(row, conventions_, settings_.name);
        const size_t copies = parser.rows(shape_, block.bytes);
        parser.finish();
        block.end_items(0, copies);
        text_.consume(row.size());
      } catch (const JsonError& error) {
        block.bytes.clear();
        const size_t line_start = row.substr(0, error.offset).rfind('\n') + 1;
        reject(row.size(), error.offset, error.offset - line_start + 1, error.what());
      }
      document_.pass_row();
    }
  }

 private:
  JsonDocument document_;
  Conventions conventions_;
};

}  // namespace

std::optional<bool> is_json_document(const TextBuffer& text, size_t row_limit,
                                     const std::function<bool(std::string_view)>& is_row) {
  const std::string name = lowercase(text.name());
  if (!text.stream().stored() || text.stream().grows() ||
      !(name.ends_with(".json") || name.ends_with(".json.gz") || name == "<stdin>")) {
    return false;
  }
  const std::string_view all = without_leading_blanks(text.pending());
  const std::string_view line = all.substr(0, all.find('\n'));
  const std::string_view rest = without_leading_blanks(all.substr(line.size()));
  if (rest.empty() && !text.complete())
    return all.size() > row_limit ? std::optional(all.starts_with('[')) : std::nullopt;
  if (!line.starts_with('[') && !line.starts_with('{')) return false;
  if (size_of_value(line) != line.npos) return line[0] == '[' && rest.empty() && !is_row(line);
  // A line of JSON Lines that was cut short is followed by another like it.
  const char last = trim(line).back();
  return !rest.empty() && (rest[0] != line[0] || last == '[' || last == ',');
}

std::string_view JsonDocument::next_row() {
  for (;; text_.consume(1, 0)) {
    const std::string_view rest = without_leading_blanks(text_.pending());
    text_.consume(text_.pending().size() - rest.size());
    if (rest.empty()) {
      if (text_.complete() && place_ != Place::Outside) fail("the array is never closed");
      return {};
    }
    if (place_ == Place::Outside && rest[0] == '[') {
      place_ = Place::AfterBracket;
    } else if (rest[0] == ']' && (place_ == Place::AfterBracket || place_ == Place::AfterRow)) {
      place_ = Place::Outside;
    } else if (place_ == Place::AfterRow) {
      if (rest[0] != ',') fail("expected ',' or ']' at " + excerpt(rest));
      place_ = Place::AfterComma;
    } else if (const size_t size = size_of_value(rest); size <= row_limit_) {
      return rest.substr(0, size);
    } else if (rest.size() > row_limit_) {
      fail("a row is longer than the limit of " + std::to_string(row_limit_) +
           " bytes (--max-row-bytes)");
    } else {
      if (text_.complete()) fail("this value is never closed: " + excerpt(rest));
      return {};
    }
  }
}

void JsonDocument::fail(const std::string& cause) const {
  throw Error(BadRow{text_.name(), text_.line(), 1, "invalid JSON: " + cause}.message("error"));
}

std::unique_ptr<RowParser> make_document_parser(TextBuffer& text, const Shape& shape,
                                                const ReadSettings& settings) {
  return std::make_unique<DocumentParser>(text, shape, settings);
}

}  // namespace hf::io
