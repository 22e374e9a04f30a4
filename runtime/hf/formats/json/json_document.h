// A .json file that is one array, or whose values are spread over lines, as rows.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string_view>

#include "hf/formats/row_parser.h"

namespace hf::io {

// Whether the text is of that kind, and not JSON Lines. None if more of it must be seen. `is_row`
// says whether an array that is all of the text is meant as one row.
std::optional<bool> is_json_document(const TextBuffer& text, size_t row_limit,
                                     const std::function<bool(std::string_view)>& is_row);

// Finds where each row starts and ends. What is inside one is for a JsonParser to check.
class JsonDocument {
 public:
  JsonDocument(TextBuffer& text, size_t row_limit) : text_(text), row_limit_(row_limit) {}

  // Consumes what stands before the next row, and gives that row, which the caller must consume
  // before calling pass_row(). Empty if it has not all arrived. Throws hf::Error.
  std::string_view next_row();
  void pass_row() { place_ = place_ == Place::Outside ? place_ : Place::AfterRow; }

 private:
  enum class Place : uint8_t { Outside, AfterBracket, AfterRow, AfterComma };

  [[noreturn]] void fail(const std::string& cause) const;

  TextBuffer& text_;
  size_t row_limit_;
  Place place_ = Place::Outside;
};

std::unique_ptr<RowParser> make_document_parser(TextBuffer&, const Shape&, const ReadSettings&);

}  // namespace hf::io
