// The formats with one item on each line: JSON Lines, Debezium's events and plain lines.
#include <algorithm>

#include "hf/formats/bulk_reader.h"
#include "hf/formats/columns.h"
#include "hf/formats/json/debezium.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/json/json_rows.h"
#include "hf/formats/row_parser.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/cells.h"

namespace hf::io {
namespace {

class LineParser : public RowParser {
 public:
  LineParser(TextBuffer& text, const Shape& shape, const ReadSettings& settings)
      : RowParser(text, shape, settings),
        columns_(columns_of(shape)),
        conventions_(settings.conventions) {
    if (settings.format == Format::Lines) return;
    conventions_.decimal = Decimal::Point;
    if (settings.format == Format::Debezium) return;
    if (!settings.use_cells || settings.encoding == Encoding::Windows1252) return;
    // The fast way takes any line that is valid JSON.
    if (settings.dialect.comment.find_first_of("#/%;") != 0 && !settings.dialect.comment.empty())
      return;
    bulk_.emplace(std::make_unique<JsonRows>(shape, conventions_, settings.row_limit), text,
                  settings);
  }

  BulkReader* bulk() override { return bulk_ ? &*bulk_ : nullptr; }

  void parse(Block& block) override {
    while (block.count < (bulk_ ? 1 : kCellRows)) {
      drop_rejected();
      if (bulk_ && bulk_->take(block)) return;
      if (bulk_) bulk_->irregular_rows = 0;
      const std::string_view pending = text_.pending();
      const size_t end = pending.find('\n');
      if (std::min(end, pending.size()) > settings_.row_limit) {
        if (block.count > 0) return;
        reject_line(0, 1, too_long());
        continue;
      }
      if (end == pending.npos) return;
      std::string_view line = pending.substr(0, end);
      if (line.ends_with('\r')) line.remove_suffix(1);
      // Files that have been joined end to end may each start with one.
      if (settings_.format != Format::Lines && line.starts_with(kByteOrderMark))
        line.remove_prefix(kByteOrderMark.size());

      const size_t size_before = block.bytes.size();
      if (!is_item(line)) {
        text_.consume(end + 1, 1);
      } else if (settings_.format == Format::Lines ? read_plain(line, block.bytes)
                                                   : read_json(line, block)) {
        block.end_items(size_before, copies_);
        text_.consume(end + 1, 1);
      } else {
        block.bytes.resize(size_before);
        if (block.count > 0) return;
        reject(end + 1, 0, column_, cause_);
      }
    }
  }

 private:
  bool is_item(std::string_view line) const {
    if (settings_.dialect.is_comment(line)) return false;
    const bool keeps_blanks = columns_[0].value->kind == Kind::String || columns_[0].optional();
    return (settings_.format == Format::Lines && keeps_blanks) || !trim(line).empty();
  }

  bool read_plain(std::string_view line, std::string& out) {
    const std::optional<std::string_view> decoded = decode(line);
    cause_ = decoded ? "" : not_utf8(line);
    if (!decoded) return false;
    const Fit fit = read_cell(columns_[0], {*decoded}, conventions_, out, cause_);
    if (fit != Fit::Yes && cause_.empty())
      cause_ = explain(fit, *decoded, *columns_[0].declared, settings_.name);
    return fit == Fit::Yes;
  }

  bool read_json(std::string_view line, Block& block) {
    // JSON is UTF-8 by definition, so no other encoding is guessed.
    if (settings_.encoding == Encoding::Windows1252) line = decode(line).value_or(line);
    try {
      if (settings_.format == Format::Debezium) {
        read_debezium_event(line, shape_, conventions_, block);
        copies_ = 0;
        return true;
      }
      JsonParser parser(line, conventions_, settings_.name);
      copies_ = parser.rows(shape_, block.bytes);
      parser.finish();
      return true;
    } catch (const JsonError& error) {
      const std::string_view before = line.substr(0, error.offset);
      column_ = 1 + std::count_if(before.begin(), before.end(),
                                  [](char c) { return (c & 0xc0) != 0x80; });
      cause_ = error.what();
      const std::string_view start = trim(line);
      const bool document =
          start == "[" || start == "{" || (start.starts_with("[{") && shape_.kind == Kind::Struct);
      if (document && text_.line() == 1) cause_ += "; JSON Lines has one whole item on each line";
      cause_ += advice_on_comments(line, settings_);
      return false;
    }
  }

  std::vector<Column> columns_;
  Conventions conventions_;
  size_t copies_ = 1;  // Of the latest row, that the block has yet to be told of.
  size_t column_ = 1;  // Of the latest fault, with its cause.
  std::string cause_;
  std::optional<BulkReader> bulk_;  // Last, so that its threads end before what they use.
};

}  // namespace

std::unique_ptr<RowParser> make_line_parser(TextBuffer& text, const Shape& shape,
                                            const ReadSettings& settings) {
  return std::make_unique<LineParser>(text, shape, settings);
}

}  // namespace hf::io
