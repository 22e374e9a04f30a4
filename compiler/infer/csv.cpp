// Guesses the separator, the header and each column's type.
#include <algorithm>
#include <map>
#include <set>
#include <utility>

#include "compiler/infer/guess.h"
#include "hf/formats/csv/csv_layout.h"
#include "hf/formats/csv/csv_record.h"
#include "hf/formats/text/unicode.h"
#include "hf/values/error.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

// The types that a column may still have, each with what it has learned of the spelling.
class ColumnGuess {
 public:
  ColumnGuess(Conventions conventions, std::string name) : name_(std::move(name)) {
    using enum Guess::Form;
    candidates_ = {
        {Bool, Kind::Bool, conventions},           {Integer, Kind::I64, conventions},
        {Unsigned, Kind::U64, conventions},        {WideInteger, Kind::Decimal, conventions},
        {Float, Kind::F64, conventions},           {Date, Kind::Date, conventions},
        {Timestamp, Kind::Timestamp, conventions}, {Duration, Kind::Duration, conventions}};
  }

  void add(Cell cell) {
    if (means_none(cell.text)) {
      missing_ = true;
      missing_text_ |= !cell.quoted && trim(cell.text) == cell.text;
      return;
    }
    seen_ = true;
    std::erase_if(candidates_, [&](Candidate& c) { return !c.take(trim(cell.text)); });
  }

  bool typed() const { return seen_ && !candidates_.empty(); }

  Guess result() const {
    if (!typed()) return {Guess::Form::Text, missing_text_};
    const Candidate* best = &candidates_.front();
    // A whole number with a comma may as well be a fraction.
    for (const Candidate& other : candidates_) {
      if (other.kind == Kind::F64 && other.unsettled()) best = &other;
    }
    Guess guess{best->form, missing_};
    if (best->unsettled()) guess.advice = explain(best->doubt, best->example, {best->kind}, name_);
    return guess;
  }

 private:
  struct Candidate {
    Guess::Form form;
    Kind kind;
    Conventions conventions;
    Fit doubt = Fit::Yes;
    std::string example = {};

    bool unsettled() const {
      return (doubt == Fit::AmbiguousNumber && conventions.decimal == Decimal::Unknown) ||
             (doubt == Fit::AmbiguousDate && conventions.dates == DateOrder::Unknown);
    }

    bool take(std::string_view text) {
      const bool digits = text.find_first_not_of("0123456789") == text.npos;
      // Postcodes and long identifiers would lose digits as numbers.
      if (digits && text.size() > 1 && (text[0] == '0' || text.size() > 20)) return false;
      if (kind == Kind::Bool && text.size() < 2) return false;
      if (kind == Kind::Timestamp && text::parse_timestamp(text)) return true;
      if (kind == Kind::Decimal) return is_wide_integer(text);
      if (kind == Kind::Date && text.find(':') != text.npos) return false;
      if ((kind == Kind::Timestamp || kind == Kind::Date) &&
          text.find_first_not_of("0123456789.,-") == text.npos && text.find('-', 1) == text.npos &&
          std::count(text.begin(), text.end(), '.') != 2) {
        return false;
      }
      if (is_number(kind) && digits && text.size() < 19) return true;
      if (kind == Kind::F64 && conventions.decimal == Decimal::Point && text.size() < 19 &&
          text.find_first_of("eE") == text.npos && text::parse_float(text)) {
        return true;
      }
      uint64_t bits;
      const Fit fit = read_scalar(kind, text, conventions, bits);
      const char mark = conventions.decimal == Decimal::Comma ? ',' : '.';
      if (is_integer(kind)) return fit == Fit::Yes && text.find(mark) == text.npos;
      if (fit != Fit::AmbiguousNumber && fit != Fit::AmbiguousDate) return fit == Fit::Yes;
      if (example.empty()) example = text;
      doubt = fit;
      return true;
    }
  };

  std::string name_;
  std::vector<Candidate> candidates_;
  bool seen_ = false, missing_ = false, missing_text_ = false;
};

struct Grid {
  char separator = ',';
  size_t width = 1, rows = 0;
};

// The width above 1 that most of the first rows have, under the separator where that is the most.
Grid find_grid(std::string_view text, const std::string& separators, const CsvDialect& dialect) {
  Grid best{separators[0]};
  for (const char separator : separators) {
    std::map<size_t, size_t> rows_of_width;
    CsvRecord record(dialect);
    std::string_view rest = text;
    for (int i = 0; i < 200 && record.split(rest, separator) == CsvRecord::Status::Whole; ++i) {
      if (!record.blank()) ++rows_of_width[record.cells().size()];
      rest.remove_prefix(record.size());
    }
    const size_t single = rows_of_width[1];
    for (const auto& [width, rows] : rows_of_width) {
      const bool titled = rows >= 2 && single <= 5;
      if (width > 1 && rows > best.rows && (rows >= single || titled))
        best = {separator, width, rows};
    }
  }
  return best;
}

class CsvGuesser {
 public:
  CsvGuesser(TextBuffer& text, const ReadSettings& settings) : text_(text), settings_(settings) {
    std::string_view rest = text.pending();
    const std::string separators = candidate_separators(rest, settings);
    grid_ = find_grid(rest, separators, settings.dialect);
    text.consume(text.pending().size() - rest.size());
    conventions_ = settings.conventions;
    conventions_.doubt_points = grid_.separator == ';';
  }

  Guess guess() {
    // A title has fewer cells, or only its first is filled.
    bool found = next_record();
    for (int i = 0; found && i < 50; ++i, found = next_record()) {
      if (record_.cells().size() == grid_.width && (record_.filled() > 1 || grid_.width <= 2))
        break;
    }
    if (!found) throw Error(text_.name() + ": error: there are no rows to infer a type from");
    std::vector<std::string> first;
    for (const Cell cell : record_.cells()) first.emplace_back(trim(cell.text));

    std::vector<ColumnGuess> columns(first.size(), {conventions_, settings_.name});
    for (size_t row = 0; (text_.stream().stored() || row < kRowsOfPipe) && next_record(); ++row) {
      if (record_.cells().size() != first.size()) continue;
      for (size_t i = 0; i < first.size(); ++i) columns[i].add(record_.cells()[i]);
    }

    const bool header = settings_.header.value_or(is_header(first, columns));
    Guess guess{header ? Guess::Form::Record : Guess::Form::Tuple};
    for (size_t i = 0; i < first.size(); ++i) {
      if (!header) columns[i].add({first[i]});
      guess.parts.push_back(columns[i].result());
    }
    if (header) guess.labels = std::move(first);
    return !header && guess.parts.size() == 1 ? guess.parts[0] : guess;
  }

 private:
  bool is_header(const std::vector<std::string>& first,
                 const std::vector<ColumnGuess>& columns) const {
    bool any_typed = false, any_value = false;
    for (size_t i = 0; i < first.size(); ++i) {
      ColumnGuess with_first = columns[i];
      with_first.add({first[i]});
      if (columns[i].typed() && !with_first.typed()) return true;
      any_typed |= columns[i].typed();
      any_value |= with_first.typed();
    }
    return !any_typed && !any_value && !text_.name().ends_with(".facts") &&
           std::set(first.begin(), first.end()).size() == first.size();
  }

  bool next_record() {
    for (;;) {
      const CsvRecord::Status status = record_.split(text_.pending(), grid_.separator);
      if (status == CsvRecord::Status::Whole) {
        const std::string_view raw = text_.pending().substr(0, record_.size());
        const std::optional<std::string_view> decoded = text_.decode(raw);
        if (!decoded) fail("invalid UTF-8 in " + excerpt(trim(raw)));
        if (decoded->data() != raw.data()) record_.split(*decoded, grid_.separator);
        text_.consume(raw.size());
        if (!record_.blank()) return true;
      } else if (status == CsvRecord::Status::TextAfterQuote || !await_text(text_, settings_)) {
        if (text_.pending().empty()) return false;
        fail("a quote in this row is unclosed, or has text after it; see --quote and --escape");
      }
    }
  }

  [[noreturn]] void fail(const std::string& cause) const {
    throw Error(BadRow{text_.name(), text_.line(), 1, cause}.message("error"));
  }

  TextBuffer& text_;
  const ReadSettings& settings_;
  Grid grid_;
  Conventions conventions_;
  CsvRecord record_{settings_.dialect};
};

}  // namespace

Guess guess_csv(TextBuffer& text, const ReadSettings& settings) {
  return CsvGuesser(text, settings).guess();
}

}  // namespace hf::io
