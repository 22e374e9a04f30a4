// The commonest cells, parsed four at a time with AVX2: numbers of up to eight characters, and
// timestamps of one day. They accept a part of what hf/formats/scalars/plain_scalars.h does, and
// agree with it.
#pragma once

#include <cstddef>
#include <cstdint>

namespace hf::io {

// One column. Cell i lies strictly between the offsets at bounds[i * stride] and the next.
struct CellRun {
  const char* text;
  const uint32_t* bounds;
  size_t stride;
};

// Each parses from `row` up to `end`, and gives the row at which it stopped: the start of the first
// four that it cannot take. Without AVX2 that is `row`.
namespace vectors {

size_t read_integers(CellRun cells, size_t row, size_t end, uint64_t* out, uint64_t most,
                     bool is_signed);
size_t read_floats(CellRun cells, size_t row, size_t end, uint64_t* out, char mark);
// `date` is the eleven bytes that start a timestamp of the day, and `midnight` when it began.
size_t read_timestamps(CellRun cells, size_t row, size_t end, uint64_t* out, const char* date,
                       uint64_t midnight);

}  // namespace vectors
}  // namespace hf::io
