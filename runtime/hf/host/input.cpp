#include "hf/host/input.h"

#include <algorithm>

#include "hf/formats/columns.h"

namespace hf::cells {

Supply::Supply(Source& source, Shape (*shape)()) : source_(source), shape_(shape) {
  const Shape item = shape();
  layout_ = io::cell_layout(io::columns_of(item));
}

Supply::~Supply() = default;

void Supply::fail_on(const ProgramError& error, const u64* row) const {
  std::string encoded;
  io::encode_cells(layout_, row, encoded);
  fail_on_encoded(error, shape_(), encoded);
}

Source::Chunk Supply::next() {
  if (left_ == 0) {
    const Source::Chunk chunk = source_.next_in_any_form();
    if (chunk.cells || chunk.count == 0) return chunk;
    constexpr size_t kPadding = 16;
    encoded_.assign(chunk.bytes).append(kPadding, '\0');
    rest_ = std::string_view(encoded_).substr(0, chunk.bytes.size());
    left_ = chunk.count;
    if (cells_.empty()) cells_.resize((1 + io::count_slots(layout_)) * io::kCellRows);
  }
  const size_t count = std::min(left_, io::kCellRows);
  left_ -= count;
  for (size_t i = 0; i < count; ++i) io::decode_cells(layout_, rest_, &cells_[i]);
  return {{}, count, cells_.data()};
}

}  // namespace hf::cells
