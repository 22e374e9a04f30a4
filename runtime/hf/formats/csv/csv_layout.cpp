#include "hf/formats/csv/csv_layout.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <utility>

#include "hf/formats/csv/csv_record.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/error.h"

namespace hf::io {
namespace {

constexpr size_t kSampleRecords = 50;  // So also the longest title.

// The first records that are not blank, under one separator.
struct Sample {
  struct Row {
    CsvRecord record;
    size_t begin = 0, end = 0;
    size_t size() const { return record.cells().size(); }
  };

  Sample(std::string_view text, size_t at, char separator_to_try, const CsvDialect& dialect)
      : separator(separator_to_try) {
    while (rows.size() < kSampleRecords) {
      CsvRecord record(dialect);
      const CsvRecord::Status status = record.split(text.substr(at), separator);
      const size_t line_end = text.find('\n', at);
      if (status == CsvRecord::Status::TextAfterQuote && line_end != text.npos) {
        at = line_end + 1;
        continue;
      }
      if (status != CsvRecord::Status::Whole) break;
      const size_t begin = std::exchange(at, at + record.size());
      if (!record.blank()) rows.push_back({std::move(record), begin, at});
    }
  }

  char separator;
  std::deque<Row> rows;
};

class LayoutFinder {
 public:
  LayoutFinder(const TextBuffer& text, const Shape& shape, const ReadSettings& settings)
      : text_(text), shape_(shape), settings_(settings), columns_(columns_of(shape)) {
    if (shape.table == Shape::Table::Changes) columns_.pop_back();
    std::string_view rest = text.pending();
    std::string separators = candidate_separators(rest, settings);
    start_ = text.pending().size() - rest.size();
    by_name_ = shape.kind == Kind::Struct && all_named(columns_) && settings.header != false;
    // With one column, any separator that does not occur would seem to fit.
    if (!by_name_ && columns_.size() == 1) separators.resize(1);
    for (const char separator : separators)
      samples_.emplace_back(text.pending(), start_, separator, settings.dialect);
    can_wait_ = !text.complete() && samples_[0].rows.size() < kSampleRecords &&
                text.pending().size() <= settings.row_limit;
  }

  std::optional<CsvLayout> find() {
    std::optional<CsvLayout> layout = by_name_ ? match_names() : match_positions();
    if (layout && !settings_.dialect.quotes) layout->quotes_all = quotes_all(*layout);
    if (!layout || shape_.table == Shape::Table::None) return layout;
    // Only a header can say that there is a `_diff`.
    const auto diff = std::ranges::find(layout->header, kDiff);
    if (diff != layout->header.end()) layout->diff = diff - layout->header.begin();
    if (shape_.table == Shape::Table::Changes) layout->cell_of.push_back(layout->diff);
    return layout;
  }

 private:
  using Row = Sample::Row;

  // An ambiguous value counts as fitting: it is data, though it needs an option.
  bool cell_fits(const Column& column, Cell cell) const {
    Conventions conventions = settings_.conventions;
    std::string encoded, cause;
    return read_cell(column, cell, conventions, encoded, cause) != Fit::No;
  }

  bool row_fits(const Row& row) const {
    return row.size() >= columns_.size() &&
           std::equal(columns_.begin(), columns_.end(), row.record.cells().begin(),
                      [&](const Column& column, Cell cell) { return cell_fits(column, cell); });
  }

  bool has_typed_cell(const Row& row) const {
    for (size_t i = 0; i < columns_.size() && i < row.size(); ++i) {
      const Cell cell = row.record.cells()[i];
      if (!columns_[i].textual() && !means_none(cell.text) && cell_fits(columns_[i], cell)) {
        return true;
      }
    }
    return false;
  }

  // One that does not fit, and looks less like a column's name than like a bad or missing value.
  bool has_mistyped_cell(const Row& row) const {
    const auto is_digit = [](char c) { return c >= '0' && c <= '9'; };
    for (size_t i = 0; i < columns_.size() && i < row.size(); ++i) {
      const std::string_view text = trim(row.record.cells()[i].text);
      if (cell_fits(columns_[i], row.record.cells()[i])) continue;
      if (means_none(text) || is_digit(text[0]) || fold_name(text).empty() ||
          2 * static_cast<size_t>(std::ranges::count_if(text, is_digit)) >= text.size())
        return true;
    }
    return false;
  }

  // By the first row of data, if a column of text may be None and some other column needs no
  // quotes.
  bool quotes_all(const CsvLayout& layout) const {
    const auto may_be_none = [](const Column& c) { return c.textual() && c.optional(); };
    const auto is_bare = [](const Column& c) { return !c.textual() && is_scalar(c.value->kind); };
    CsvRecord first(settings_.dialect);
    return std::ranges::any_of(columns_, may_be_none) && std::ranges::any_of(columns_, is_bare) &&
           first.split(text_.pending().substr(layout.preamble), layout.separator) ==
               CsvRecord::Status::Whole &&
           !first.blank() && std::ranges::all_of(first.cells(), &Cell::quoted);
  }

  std::string place(const Row& row) const {
    const std::string_view before = text_.pending().substr(0, row.begin);
    return text_.name() + ":" + std::to_string(1 + std::count(before.begin(), before.end(), '\n'));
  }

  std::string shown(const Row& row) const {
    return excerpt(trim(text_.pending().substr(row.begin, row.end - row.begin)));
  }

  CsvLayout without_header(const Sample& sample) const {
    CsvLayout layout;
    layout.separator = sample.separator;
    layout.preamble = start_;
    layout.width = columns_.size();
    layout.cell_of.resize(columns_.size());
    std::iota(layout.cell_of.begin(), layout.cell_of.end(), 0);
    return layout;
  }

  CsvLayout with_header(const Sample& sample, const Row& header) const {
    CsvLayout layout = without_header(sample);
    layout.preamble = header.end;
    layout.width = header.size();
    layout.header_line = bare_line(text_.pending().substr(header.begin, header.end - header.begin));
    const std::vector<Cell>& cells = header.record.cells();
    for (const Cell cell : cells) layout.header.emplace_back(trim(cell.text));
    layout.padded = cells.size() > 1 && !cells[0].text.starts_with(' ') &&
                    std::all_of(cells.begin() + 1, cells.end(),
                                [](Cell cell) { return cell.text.starts_with(' '); });
    return layout;
  }

  // The cells that name `column`: exactly; else loosely; else by its own field's name alone.
  std::vector<size_t> cells_naming(const Column& column, const Row& row) const {
    std::vector<size_t> found;
    const auto search = [&](auto matches) {
      for (size_t i = 0; i < row.size(); ++i) {
        if (matches(trim(row.record.cells()[i].text))) found.push_back(i);
      }
      return !found.empty();
    };
    const auto leaf = [](const Column& c) { return c.name.substr(c.name.rfind('.') + 1); };
    const auto search_loosely = [&](const std::string& name, auto name_of) {
      const std::string folded = fold_name(name);
      const auto rival = [&](const Column& c) {
        return &c != &column && fold_name(name_of(c)) == folded;
      };
      return std::none_of(columns_.begin(), columns_.end(), rival) &&
             search([&](std::string_view cell) {
               return fold_name(cell) == folded &&
                      (cell != kDiff || shape_.table == Shape::Table::None);
             });
    };
    if (!search([&](std::string_view cell) { return cell == column.name; }) &&
        !search_loosely(column.name, [](const Column& c) { return c.name; })) {
      search_loosely(leaf(column), leaf);
    }
    return found;
  }

  struct Candidate {
    const Sample* sample = nullptr;
    const Row* row = nullptr;
    size_t named = 0;
    std::string missing;
  };

  Candidate best_header() const {
    Candidate best;
    for (const Sample& sample : samples_) {
      for (const Row& row : sample.rows) {
        Candidate candidate{&sample, &row, 0, ""};
        for (const Column& column : columns_) {
          if (!cells_naming(column, row).empty()) {
            ++candidate.named;
          } else if (!column.optional()) {
            candidate.missing.append(candidate.missing.empty() ? "" : ", ").append(column.name);
          }
        }
        if (candidate.named == columns_.size()) return candidate;
        if (!best.row || candidate.named > best.named) best = std::move(candidate);
      }
    }
    return best;
  }

  // An upgrade may have changed the columns since that header was read.
  bool match_earlier_header(CsvLayout& layout) const {
    std::string line;
    for (const std::string& name : layout.header) {
      line += line.empty() ? "\"" : ",\"";
      for (const char c : name) line.append(c == '"' ? 2 : 1, c);
      line += '"';
    }
    const Sample header(line += '\n', 0, ',', {});
    layout.cell_of.clear();
    for (const Column& column : columns_) {
      const std::vector<size_t> cells =
          header.rows.empty() ? std::vector<size_t>() : cells_naming(column, header.rows[0]);
      if (cells.size() > 1 || (cells.empty() && !column.optional())) return false;
      layout.cell_of.push_back(cells.empty() ? CsvLayout::kAbsent : cells[0]);
    }
    return true;
  }

  // A log that is rotated does not get its header again.
  std::optional<CsvLayout> earlier_layout() const {
    if (!settings_.lasting_layout || settings_.lasting_layout->header.empty()) return {};
    CsvLayout layout = *settings_.lasting_layout;
    const Sample sample(text_.pending(), start_, layout.separator, settings_.dialect);
    if (sample.rows.empty() || sample.rows[0].size() != layout.width) return {};
    if (!match_earlier_header(layout)) return {};
    warn(sample.rows[0], "there is no header; the columns are taken to be as before the rotation");
    layout.preamble = start_;
    return layout;
  }

  std::optional<CsvLayout> match_names() const {
    const Candidate best = best_header();
    if (auto layout = best.named == 0 ? earlier_layout() : std::nullopt) return layout;
    if (best.named == 0 || !best.missing.empty()) {
      const auto is_data = [&](const Row& row) { return row_fits(row) && has_typed_cell(row); };
      const std::deque<Row>& rows = samples_[0].rows;
      if (can_wait_ && std::none_of(rows.begin(), rows.end(), is_data)) return std::nullopt;
      if (!best.row) return without_header(samples_[0]);  // Nothing, or nothing but a bad row.
      throw Error(place(*best.row) + ":1: error: the header " + shown(*best.row) +
                  " has no column " + (best.missing.empty() ? columns_[0].name : best.missing) +
                  ", which " + shape_.name + " needs" +
                  (best.named
                       ? ""
                       : "; if the file has no header, use --header " + settings_.name + "=no"));
    }
    CsvLayout layout = with_header(*best.sample, *best.row);
    for (size_t i = 0; i < columns_.size(); ++i) {
      const std::vector<size_t> cells = cells_naming(columns_[i], *best.row);
      if (cells.size() > 1) {
        throw Error(place(*best.row) + ":" + std::to_string(cells[1] + 1) +
                    ": error: the header has the column " + columns_[i].name + " twice");
      }
      layout.cell_of[i] = cells.empty() ? CsvLayout::kAbsent : cells[0];
      if (cells.empty())
        warn(*best.row, "there is no column " + columns_[i].name + "; it is None in every row");
    }
    if (settings_.lasting_layout) *settings_.lasting_layout = layout;
    return layout;
  }

  void warn(const Row& row, const std::string& text) const {
    if (settings_.on_warning) settings_.on_warning(place(row) + ": warning: " + text);
  }

  size_t score(const Sample& sample) const {
    size_t total = 0;
    for (const Row& row : sample.rows) {
      const bool exact = row.record.filled() <= columns_.size() && row.size() >= columns_.size();
      total += 2 * row_fits(row) + exact;
    }
    return total;
  }

  // What our own writer puts above a tuple of structs.
  bool lists_names(const Row& row) const {
    return all_named(columns_) && row.size() == columns_.size() &&
           std::equal(columns_.begin(), columns_.end(), row.record.cells().begin(),
                      [](const Column& c, Cell cell) {
                        return fold_name(c.name) == fold_name(cell.text);
                      });
  }

  std::optional<CsvLayout> match_positions() const {
    const Sample& sample = *std::max_element(samples_.begin(), samples_.end(),
                                             [&](auto& a, auto& b) { return score(a) < score(b); });
    const std::deque<Row>& rows = sample.rows;
    const auto fits = [&](const Row& row) { return row_fits(row); };
    const auto first = std::find_if(rows.begin(), rows.end(), [&](const Row& row) {
      return row.record.filled() >= columns_.size() || row_fits(row);
    });
    const auto undecided = [&] {
      return can_wait_ ? std::nullopt : std::optional(without_header(sample));
    };
    if (rows.empty()) return undecided();
    if (settings_.header == false) return without_header(sample);
    if (first == rows.end()) return undecided();
    if (settings_.header == true || lists_names(*first)) return with_header(sample, *first);
    if (row_fits(*first)) return without_header(sample);
    if (first + 1 == rows.end()) return undecided();
    if (has_typed_cell(*first) && (first != rows.begin() || !row_fits(first[1])))
      return without_header(sample);
    if (!row_fits(first[1]) && (columns_.size() == 1 || std::none_of(first, rows.end(), fits)))
      return without_header(sample);
    if (has_typed_cell(*first) || has_mistyped_cell(*first)) {
      warn(*first, shown(*first) + " does not fit " + spell(shape_) +
                       " and is taken as a header; " + "--header " + settings_.name +
                       "=yes|no settles it");
    }
    return with_header(sample, *first);
  }

  const TextBuffer& text_;
  const Shape& shape_;
  const ReadSettings& settings_;
  std::vector<Column> columns_;
  std::deque<Sample> samples_;
  size_t start_;
  bool by_name_, can_wait_;
};

}  // namespace

std::string_view bare_line(std::string_view row) {
  if (row.starts_with(kByteOrderMark)) row.remove_prefix(kByteOrderMark.size());
  if (row.ends_with('\n')) row.remove_suffix(row.ends_with("\r\n") ? 2 : 1);
  return row;
}

bool is_labelled_total(std::string_view row, char separator) {
  constexpr std::string_view kWords[] = {"total", "totals", "grandtotal", "sum"};
  constexpr size_t kLongestCell = 16;
  const size_t end = row.substr(0, kLongestCell).find(separator);
  return end != row.npos && std::ranges::count(kWords, fold_name(row.substr(0, end))) > 0;
}

void CsvLayout::save(std::string& out) const {
  put_bits(out, header.size(), 4);
  if (header.empty()) return;
  for (const std::string& name : header) put_text(out, name);
  put_bits(out, separator, 1);
  put_bits(out, padded, 1);
}

void CsvLayout::restore(ByteReader in) {
  *this = {};
  for (width = in.bits(4); header.size() < width;) header.emplace_back(in.text());
  if (header.empty()) return;
  separator = static_cast<char>(in.bits(1));
  padded = in.bits(1);
}

std::string candidate_separators(std::string_view& text, const ReadSettings& settings) {
  char separator = settings.separator;
  if (text.starts_with("sep=") && text.size() > 5 && text[4] != '"' && text[4] != '\n' &&
      (text[5] == '\n' || text.substr(5).starts_with("\r\n"))) {
    if (!separator) separator = text[4];
    text.remove_prefix(text.find('\n') + 1);
  }
  if (separator) return {separator};
  if (settings.format == Format::Tsv) return "\t,;|";
  return settings.conventions.decimal == Decimal::Comma ? ";\t,|" : ",\t;|";
}

std::optional<CsvLayout> find_csv_layout(const TextBuffer& text, const Shape& shape,
                                         const ReadSettings& settings) {
  return LayoutFinder(text, shape, settings).find();
}

}  // namespace hf::io
