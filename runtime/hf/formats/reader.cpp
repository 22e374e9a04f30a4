#include "hf/formats/reader.h"

#include <utility>

#include "hf/formats/json/json_document.h"
#include "hf/formats/json/json_parser.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"

namespace hf::io {
namespace {

bool is_json_of(const Shape& shape, std::string_view line) {
  try {
    from_json(shape, line);
    return true;
  } catch (const JsonError&) {
    return false;
  }
}

Format guess_format(const Shape& shape, std::string_view line) {
  if (is_json_of(shape, line)) return Format::JsonLines;
  if (shape.kind == Kind::String) return Format::Lines;
  const bool bracketed = line.starts_with('{') || line.starts_with('[');
  return bracketed ? Format::JsonLines : Format::Csv;
}

}  // namespace

Reader::Reader(Stream stream, std::string name, const Shape& shape, ReadSettings settings)
    : shape_(shape),
      settings_(std::move(settings)),
      rows_(dynamic_cast<RowStream*>(stream.get())),
      text_(std::move(stream), std::move(name), settings_.encoding) {}

Reader::Status Reader::next(Block& block, bool may_read) {
  block.clear();
  if (rows_ != nullptr) return rows_->next(block, settings_) ? Status::Items : Status::End;
  for (;;) {
    if (parser_ || (!text_.pending().empty() && choose_parser())) parser_->parse(block);
    if (block.count > 0) return Status::Items;
    if (text_.complete()) return Status::End;
    if (!may_read || !text_.fill()) return Status::NothingYet;
  }
}

bool Reader::choose_parser() {
  Format& format = settings_.format;
  if (format == Format::Unknown) {
    const std::string_view pending = text_.pending();
    size_t start = 0, end = 0;
    do {
      start = pending.find_first_not_of(" \t\r\n", end);
      end = pending.find('\n', start);
    } while (end != pending.npos && settings_.dialect.is_comment(pending.substr(start)));
    if (end == pending.npos && !text_.complete() && pending.size() <= settings_.row_limit)
      return false;
    format = guess_format(shape_, start == pending.npos ? "" : pending.substr(start, end - start));
  }
  if (format == Format::JsonLines) {
    const std::optional<bool> is_document =
        is_json_document(text_, settings_.row_limit,
                         [&](std::string_view line) { return is_json_of(shape_, line); });
    if (!is_document) return false;
    if (*is_document) return (parser_ = make_document_parser(text_, shape_, settings_)) != nullptr;
  }
  const bool delimited = format == Format::Csv || format == Format::Tsv;
  parser_ = (delimited ? make_csv_parser : make_line_parser)(text_, shape_, settings_);
  return true;
}

}  // namespace hf::io
