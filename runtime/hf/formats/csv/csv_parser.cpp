// CSV and TSV. Runs of regular rows go to the ColumnParser; any other row is read here, one cell
// at a time. This file alone decides what is a bad row.
#include <algorithm>
#include <utility>

#include "hf/formats/bulk_reader.h"
#include "hf/formats/csv/column_parser.h"
#include "hf/formats/csv/csv_doubts.h"
#include "hf/formats/csv/csv_layout.h"
#include "hf/formats/csv/csv_record.h"
#include "hf/formats/row_parser.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/cells.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

class CsvParser : public RowParser {
 public:
  CsvParser(TextBuffer& text, const Shape& shape, const ReadSettings& settings)
      : RowParser(text, shape, settings), columns_(columns_of(shape)), record_(settings.dialect) {}

  BulkReader* bulk() override { return bulk_ ? &*bulk_ : nullptr; }

  void parse(Block& block) override {
    if (!layout_ && !start()) return;
    while (block.count == 0) {
      drop_rejected();
      if (bulk_ && bulk_->take(block)) return;
      size_t left = bulk_ ? bulk_->irregular_rows : kCellRows;
      while (left > 0 && take_row(block)) --left;
      if (bulk_) bulk_->irregular_rows = block.count == 0 ? 0 : left;
      if (left > 0) return doubts_->check_end();
    }
  }

 private:
  struct Fault {
    size_t cell;
    std::string cause;
  };

  bool start() {
    layout_ = find_csv_layout(text_, shape_, settings_);
    if (!layout_) return false;
    text_.consume(layout_->preamble);
    doubts_.emplace(*layout_, columns_, text_, settings_);
    Conventions conventions = settings_.conventions;
    conventions.doubt_points = layout_->separator == ';';
    conventions_.assign(columns_.size(), conventions);
    search_from_.assign(columns_.size(), 0);
    all_optional_ = layout_->width > 1 && std::all_of(columns_.begin(), columns_.end(),
                                                      [](auto& c) { return c.optional(); });
    repeats_rows_ = shape_.table == Shape::Table::Grows && layout_->diff != CsvLayout::kAbsent;
    if (settings_.use_cells && !repeats_rows_ && !cell_layout(columns_).empty()) {
      bulk_.emplace(std::make_unique<ColumnParser>(columns_, *layout_, conventions_, settings_),
                    text_, settings_);
    }
    return true;
  }

  // False if no progress can be made: the row is not all there, or is bad and must wait its turn.
  bool take_row(Block& block) {
    drop_rejected();
    const std::string_view pending = text_.pending();
    const CsvRecord::Status status = record_.split(pending.substr(0, settings_.row_limit + 1),
                                                   layout_->separator, layout_->padded);
    if (status != CsvRecord::Status::Whole) return block.count == 0 && reject_broken(status);

    const size_t size = record_.size(), size_before = block.bytes.size();
    // A row of separators is a spreadsheet's blank row, unless it can mean a row of Nones.
    const std::string_view raw = pending.substr(0, size);
    if (record_.blank() && !(all_optional_ && record_.cells().size() == layout_->width)) {
      doubts_->skipped_blank(record_, pending.substr(size));
      text_.consume(size);
      return true;
    }
    std::optional<Fault> fault = decode_record(raw);
    if (!fault) fault = read_record(block.bytes);
    if (!fault && repeats_rows_) fault = repeat_record(block.bytes, size_before);
    if (fault) block.bytes.resize(size_before);
    if (std::exchange(wants_more_text_, false)) return false;
    if (fault && record_.filled() > 0 && !repeats_header()) {
      if (block.count > 0) return false;
      reject(size, 0, fault->cell + 1, fault->cause + doubts_->advice(record_, raw));
      return true;
    }
    if (!fault && doubts_->is_item(record_, raw)) {
      block.end_items(size_before, repeats_rows_ ? diff().value_or(0) : 1);
    } else {
      block.bytes.resize(size_before);
    }
    text_.consume(size);
    return true;
  }

  bool reject_broken(CsvRecord::Status status) {
    const std::string_view pending = text_.pending();
    const bool over = pending.size() > settings_.row_limit;
    const size_t cell = record_.cells().size();
    if (status == CsvRecord::Status::Unfinished) {
      const bool dangling = text_.complete() && !pending.empty();
      if (over || dangling)
        reject_line(0, 1, over ? too_long() : "the input ends with a backslash");
      return over || dangling;
    }
    const bool open = status == CsvRecord::Status::OpenQuote;
    if (open && !over && !text_.complete()) return false;
    const std::string_view rest = pending.substr(record_.size());
    const std::string shown = excerpt(trim(rest.substr(0, rest.find('\n'))));
    std::string cause = label(cell) + ": the quote that opens here ";
    cause += !open  ? "is unclosed, or has text after its closing quote: " + shown
             : over ? "is unclosed: " + shown + "; " + too_long()
                    : "is unclosed at the end of the input: " + shown;
    reject_line(record_.size(), cell + 1, cause + doubts_->advice_on_quotes(rest));
    return true;
  }

  std::optional<Fault> decode_record(std::string_view raw) {
    const std::optional<std::string_view> decoded = decode(raw);
    if (decoded && decoded->data() != raw.data())
      record_.split(*decoded, layout_->separator, layout_->padded);
    const std::vector<Cell>& cells = record_.cells();
    const auto valid = [](Cell cell) { return text::is_utf8(cell.text); };
    if (decoded && (!record_.unescaped() || std::ranges::all_of(cells, valid))) return std::nullopt;
    size_t cell = 0;
    while (cell + 1 < cells.size() && valid(cells[cell])) ++cell;
    return Fault{cell, label(cell) + ": " + not_utf8(cells[cell].text)};
  }

  std::optional<Fault> check_width() const {
    const std::vector<Cell>& cells = record_.cells();
    size_t least = layout_->width;
    while (least > columns_.size() && layout_->header[least - 1].empty()) --least;
    if (cells.size() >= least && record_.filled() <= layout_->width) return std::nullopt;
    std::string row;
    for (const Cell& cell : cells) row.append(cell.text) += layout_->separator;
    row.pop_back();
    const size_t cell = std::min(cells.size(), layout_->width);
    return Fault{cell, label(cell) + (cells.size() < least ? " is missing" : " is one too many") +
                           ": expected " + std::to_string(layout_->width) + " columns, found " +
                           std::to_string(cells.size()) + " in " + excerpt(row)};
  }

  std::optional<Fault> read_record(std::string& out) {
    if (std::optional<Fault> fault = check_width()) return fault;
    for (size_t i = 0; i < columns_.size(); ++i) {
      const size_t at = layout_->cell_of[i], size_before = out.size();
      const Cell cell = at == CsvLayout::kAbsent ? Cell{} : record_.cells()[at];
      std::string cause;
      Fit fit = read_cell(columns_[i], cell, conventions_[i], out, cause);
      if ((fit == Fit::AmbiguousNumber || fit == Fit::AmbiguousDate) && find_evidence(i)) {
        out.resize(size_before);
        fit = read_cell(columns_[i], cell, conventions_[i], out, cause);
      }
      if (fit == Fit::Yes) continue;
      if (trim(cell.text).empty() && may_be_left_out(columns_[i])) {
        out.resize(size_before);
        put_filler(*columns_[i].declared, out);
        continue;
      }
      if (cause.empty()) cause = explain(fit, cell.text, *columns_[i].declared, settings_.name);
      if (layout_->header.empty() && text_.line() == 1 && !settings_.header &&
          record_.filled() >= columns_.size()) {
        cause += "; if this row is a header, use --header " + settings_.name + "=yes";
      }
      return Fault{at, label(at) + ": " + cause};
    }
    return std::nullopt;
  }

  // Of the current row of a table. None if it is no integer.
  std::optional<int64_t> diff() const {
    const std::string_view text =
        layout_->diff == CsvLayout::kAbsent ? "" : record_.cells()[layout_->diff].text;
    if (means_none(text)) return 1;
    Conventions conventions = settings_.conventions;
    uint64_t bits = 0;
    if (read_scalar(Kind::I64, text, conventions, bits) != Fit::Yes) return std::nullopt;
    return static_cast<int64_t>(bits);
  }

  std::optional<Fault> repeat_record(std::string& out, size_t start) const {
    const std::optional<int64_t> copies = diff();
    const std::string cause =
        copies ? check_copies(*copies, out.size() - start)
               : excerpt(record_.cells()[layout_->diff].text) + " is not a valid i64";
    if (!copies || !cause.empty()) return Fault{layout_->diff, label(layout_->diff) + ": " + cause};
    repeat_row(out, start, *copies);
    return std::nullopt;
  }

  bool may_be_left_out(const Column& column) const {
    const std::string field = column.name.substr(0, column.name.find('.'));
    return is_beside_key(shape_, std::ranges::find(shape_.labels, field) - shape_.labels.begin()) &&
           diff().value_or(0) < 0;
  }

  // Looks through the buffered rows for a value that has only one reading: in the column itself,
  // or else in the others, if they agree.
  bool find_evidence(size_t column) {
    constexpr size_t kEvidenceBytes = 1 << 16;
    const std::string_view evidence = text_.pending().substr(0, kEvidenceBytes);
    if (text_.offset() < search_from_[column]) return false;
    // In a file, the answer must not depend on where the buffer happens to end.
    wants_more_text_ = evidence.size() < kEvidenceBytes && text_.stream().stored() &&
                       !text_.complete() && !text_.stream().grows();
    if (wants_more_text_) return false;
    search_from_[column] = text_.offset() + evidence.size() / 2;
    std::vector<Conventions> found = conventions_;
    for (Conventions& conventions : found) conventions.doubt_points = true;
    CsvRecord ahead(settings_.dialect);
    std::string ignored, cause;
    for (std::string_view rest = evidence;
         ahead.split(rest, layout_->separator) == CsvRecord::Status::Whole;
         rest.remove_prefix(ahead.size())) {
      for (size_t i = 0; i < columns_.size() && ahead.cells().size() >= layout_->width; ++i) {
        const size_t at = layout_->cell_of[i];
        if (at == CsvLayout::kAbsent || columns_[i].value->kind > Kind::Decimal) continue;
        ignored.clear();
        read_cell(columns_[i], ahead.cells()[at], found[i], ignored, cause);
      }
    }
    const auto adopt = [&](auto Conventions::*member) {
      auto choice = found[column].*member;
      const decltype(choice) unknown{};
      for (size_t i = 0; i < found.size() && found[column].*member == unknown; ++i) {
        if (found[i].*member == unknown) continue;
        if (choice != unknown && choice != found[i].*member) return;
        choice = found[i].*member;
      }
      conventions_[column].*member = choice;
    };
    adopt(&Conventions::decimal);
    adopt(&Conventions::dates);
    return true;
  }

  // As where files have been joined end to end.
  bool repeats_header() const {
    const std::vector<Cell>& cells = record_.cells();
    return std::equal(cells.begin(), cells.end(), layout_->header.begin(), layout_->header.end(),
                      [](Cell cell, const std::string& name) { return trim(cell.text) == name; });
  }

  std::string label(size_t cell) const {
    const std::string number = "column " + std::to_string(cell + 1);
    const std::string name = cell < layout_->header.size() ? printable(layout_->header[cell])
                             : layout_->header.empty() && cell < columns_.size()
                                 ? columns_[cell].name
                                 : "";
    return name.empty() ? number : number + " (" + name + ")";
  }

  std::vector<Column> columns_;
  std::optional<CsvLayout> layout_;
  std::optional<CsvDoubts> doubts_;
  std::vector<Conventions> conventions_;  // For each column.
  std::vector<uint64_t> search_from_;  // The offset before which find_evidence() has nothing new.
  bool all_optional_ = false, repeats_rows_ = false;
  CsvRecord record_;
  bool wants_more_text_ = false;
  std::optional<BulkReader> bulk_;  // Last, so that its threads end before what they use.
};

}  // namespace

std::unique_ptr<RowParser> make_csv_parser(TextBuffer& text, const Shape& shape,
                                           const ReadSettings& settings) {
  return std::make_unique<CsvParser>(text, shape, settings);
}

}  // namespace hf::io
