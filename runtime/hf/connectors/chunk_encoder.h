// Gives a chunk in its encoded form, whichever form it came in.
#pragma once

#include "hf/formats/columns.h"
#include "hf/host/flow.h"
#include "hf/io/cells.h"

namespace hf::host {

class ChunkEncoder {
 public:
  explicit ChunkEncoder(const Shape& item) : layout_(io::cell_layout(io::columns_of(item))) {}

  // The result lasts until the next call.
  Source::Chunk operator()(Source::Chunk chunk) {
    if (!chunk.cells) return chunk;
    encoded_.clear();
    for (size_t i = 0; i < chunk.count; ++i) io::encode_cells(layout_, chunk.cells + i, encoded_);
    return {encoded_, chunk.count};
  }

 private:
  std::string layout_, encoded_;
};

}  // namespace hf::host
