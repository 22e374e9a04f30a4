// The fast way through JSON Lines.
#pragma once

#include <optional>

#include "hf/formats/bulk_parser.h"
#include "hf/formats/json/json_cells.h"

namespace hf::io {

// Items with a cell layout are given as cells, and others encoded.
class JsonRows final : public BulkParser {
 public:
  // The references are kept.
  JsonRows(const Shape& shape, const Conventions& conventions, size_t row_limit);

  std::unique_ptr<BulkParser> copy() const override { return std::make_unique<JsonRows>(*this); }
  size_t parse(std::string_view text, ParsedRows& rows) override;

 private:
  bool add_item(std::string_view line, ParsedRows& rows);
  bool encode(std::string_view line, std::string& out) const;

  const Shape& shape_;
  const Conventions& conventions_;
  size_t row_limit_;
  std::string layout_;
  std::optional<JsonCells> plain_;
  std::vector<size_t> encoded_rows_;  // Those that plain_ declined; they wait in `unescaped`.
};

}  // namespace hf::io
