// Reads and writes whole texts, for the tests and the fuzz targets.
#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hf/formats/reader.h"
#include "hf/formats/writer.h"
#include "hf/io/cells.h"
#include "hf/io/json.h"
#include "hf/values/error.h"

namespace hf::io::testing {

inline Shape tuple(std::vector<Shape> parts) { return {Kind::Tuple, std::move(parts)}; }
inline Shape option(Shape part) { return {Kind::Option, {std::move(part)}}; }
inline Shape vec(Shape part) { return {Kind::Vec, {std::move(part)}}; }
inline Shape record(const std::vector<std::pair<std::string, Shape>>& fields) {
  Shape shape{Kind::Struct, {}, "Row"};
  for (const auto& [label, part] : fields) {
    shape.labels.push_back(label);
    shape.parts.push_back(part);
  }
  return shape;
}

inline const Shape kText{Kind::String}, kInt{Kind::I64}, kFloat{Kind::F64}, kTime{Kind::Timestamp},
    kBool{Kind::Bool};
inline const Shape kEvent{Kind::Enum, {tuple({}), kInt}, "Event", {"Start", "Move"}};

// Like a pipe: a few bytes at a time, with pauses.
class Trickle : public ByteStream {
 public:
  Trickle(std::string_view bytes, size_t piece) : rest_(bytes), piece_(piece) {}
  std::optional<size_t> read(char* to, size_t room) override {
    if ((paused_ = !paused_)) return std::nullopt;
    const size_t size = rest_.copy(to, std::min(room, piece_));
    rest_.remove_prefix(size);
    return size;
  }
  bool stored() const override { return false; }

 private:
  std::string_view rest_;
  size_t piece_;
  bool paused_ = false;
};

struct Outcome {
  std::vector<std::string> items;  // Encoded.
  std::string error, warnings;
  size_t in_cells = 0;  // How many items the column parser made.
};

inline Outcome read_all(const Shape& shape, Stream stream, ReadSettings settings) {
  Outcome outcome;
  settings.name = "x";
  settings.on_warning = [&](const std::string& line) { outcome.warnings += line; };
  const std::string layout = cell_layout(columns_of(shape));
  Reader reader(std::move(stream), "f", shape, std::move(settings));
  try {
    for (Block block; reader.next(block) != Reader::Status::End;) {
      for (size_t i = 0; i < block.count; ++i) {
        std::string& item = outcome.items.emplace_back(block.cells ? "" : block.slice(i, 1));
        if (block.cells) encode_cells(layout, block.cells + i, item);
      }
      if (block.cells) outcome.in_cells += block.count;
    }
  } catch (const Error& error) {
    outcome.error = error.what();
  }
  return outcome;
}

inline ReadSettings in_format(Format format) {
  ReadSettings settings;
  settings.format = format;
  return settings;
}

inline std::string write_all(const Shape& shape, const std::vector<std::string>& items,
                             WriteSettings settings) {
  const Writer writer(shape, settings);
  std::string text;
  writer.append_header(text);
  for (const std::string& item : items) {
    ByteReader in(item);
    writer.append_row(text, in);
  }
  return text;
}

}  // namespace hf::io::testing
