#include "web/view_query.h"

#include <algorithm>
#include <set>

#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"
#include "hf/formats/writer.h"
#include "hf/io/json.h"
#include "hf/values/text.h"

namespace hf::web {
namespace {

class ViewQuery {
 public:
  ViewQuery(const Shape& row, bool wants_csv)
      : row_(row), columns_(io::columns_of(row)), format_(wants_csv ? "csv" : "json") {
    for (size_t i = 0; i < columns_.size(); ++i) {
      if (columns_[i].name.empty()) columns_[i].name = std::to_string(i);
    }
  }

  void set(const std::string& key, const std::string& value) {
    if (key == "limit" || key == "offset") {
      const std::optional<uint64_t> number = text::parse_unsigned(value);
      if (!number) throw Refusal{400, key + " takes a whole number, and not " + io::excerpt(value)};
      (key == "limit" ? limit_ : offset_) = *number;
    } else if (key == "format") {
      if (value != "json" && value != "csv" && value != "cells")
        throw Refusal{400, "the format is json, csv or cells"};
      format_ = value;
    } else if (key == "sort") {
      is_descending_ = value.starts_with('-');
      sorted_by_ = find(value.substr(is_descending_ ? 1 : 0));
    } else {
      add_filter(find(key.starts_with('.') ? key.substr(1) : key), value);
    }
  }

  // Copies the rows, so that they are spelled without the lock.
  void select(const io::CurrentRows& rows) {
    std::vector<io::Change> passed;
    rows.each([&](io::Change each) {
      const auto passes = [&](const auto& filter) {
        return filter.second.contains(cell_of(each.row, filter.first));
      };
      if (each.count <= 0 || !std::ranges::all_of(filters_, passes)) return;
      passed.push_back(each);
      total_ += each.count;
    });
    const uint64_t needed =
        std::min<uint64_t>(std::min(offset_, total_) + std::min(limit_, total_), passed.size());
    const auto is_before = [&](io::Change a, io::Change b) { return order_of(a.row, b.row) < 0; };
    std::ranges::partial_sort(passed, passed.begin() + static_cast<ptrdiff_t>(needed), is_before);
    uint64_t skipped = offset_;
    for (size_t i = 0; i < needed; ++i) {
      const uint64_t here = std::min<uint64_t>(skipped, passed[i].count);
      skipped -= here;
      for (uint64_t copies = passed[i].count - here; copies > 0 && page_.count < limit_; --copies) {
        page_.add(passed[i].row, 1);
        if (page_.bytes.size() + page_.count > kMostBytes)
          throw Refusal{
              400, "these rows take more than 256 MiB; page through them with limit and offset"};
      }
    }
  }

  Page page() const {
    io::ByteReader in(page_.bytes);
    std::string text;
    if (format_ == "csv") {
      const io::Writer writer(row_, {io::Format::Csv});
      writer.append_header(text);
      for (size_t i = 0; i < page_.count; ++i) writer.append_row(text, in);
      return {text, "text/csv; charset=utf-8", total_};
    }
    text = "[";
    if (format_ == "cells")
      append_texts(text, [](const io::Column& column) { return column.name; });
    for (size_t i = 0; i < page_.count; ++i) {
      if (text.size() > 1) text += ",\n";
      if (format_ == "json") {
        io::append_json(text, row_, in);
        continue;
      }
      append_texts(text, [&](const io::Column& column) {
        std::string cell;
        io::append_cell(cell, column, in);
        return cell;
      });
    }
    return {text + "]\n", "application/json", total_};
  }

 private:
  static constexpr size_t kMostBytes = 256 << 20;

  template <class Text>
  void append_texts(std::string& out, const Text& text_of) const {
    for (const io::Column& column : columns_)
      io::append_json_string(out += &column == columns_.data() ? '[' : ',', text_of(column));
    out += ']';
  }

  size_t find(const std::string& name) const {
    const auto found = std::ranges::find(columns_, name, &io::Column::name);
    if (found != columns_.end()) return found - columns_.begin();
    std::string names;
    for (const io::Column& column : columns_) names += (names.empty() ? "" : ", ") + column.name;
    throw Refusal{400, "there is no column " + io::excerpt(name) + "; the view has " + names};
  }

  void add_filter(size_t column, const std::string& value) {
    io::Conventions conventions{.decimal = io::Decimal::Point};
    std::string encoded, cause;
    if (io::read_cell(columns_[column], {value, /*quoted=*/!value.empty()}, conventions, encoded,
                      cause) != io::Fit::Yes)
      throw Refusal{400, io::excerpt(value) + " is not a valid " +
                             spell(*columns_[column].declared) + ", for the column " +
                             columns_[column].name};
    filters_[column].insert(encoded);
  }

  std::string_view cell_of(std::string_view row, size_t column) const {
    Reader in(row);
    for (size_t i = 0; i < column; ++i) io::take_value(*columns_[i].declared, in);
    return io::take_value(*columns_[column].declared, in);
  }

  int order_of(std::string_view a, std::string_view b) const {
    const int order = sorted_by_
                          ? io::compare_values(*columns_[*sorted_by_].declared,
                                               cell_of(a, *sorted_by_), cell_of(b, *sorted_by_))
                          : 0;
    return order == 0 ? io::compare_values(row_, a, b) : is_descending_ ? -order : order;
  }

  const Shape& row_;
  std::vector<io::Column> columns_;
  std::string format_;
  std::map<size_t, std::set<std::string, std::less<>>>
      filters_;  // The values that each column may have.
  std::optional<size_t> sorted_by_;
  bool is_descending_ = false;
  uint64_t limit_ = UINT64_MAX, offset_ = 0, total_ = 0;
  host::HeldItems page_;
};

}  // namespace

Page query_view(ServedViews& views, const ServedViews::View& view,
                const std::multimap<std::string, std::string>& settings, bool wants_csv) {
  ViewQuery query(view.type.row(), wants_csv);
  for (const auto& [key, value] : settings) query.set(key, value);
  views.read([&] { query.select(view.rows); });
  return query.page();
}

}  // namespace hf::web
