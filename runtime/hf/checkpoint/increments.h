// Brings a section of a checkpoint's base up to date with those of its increments.
//
// An increment lists the keys whose rows have changed, and gives new rows. Those with a listed key
// take the place of the earlier rows with that key, and all others go at the end. So a key of no
// columns replaces everything, and an increment without keys only appends.
#pragma once

#include <span>
#include <vector>

#include "hf/checkpoint/file.h"
#include "hf/values/shape.h"

namespace hf::checkpoint {

// The rows, in order, that the sections add up to. `row` has a part for each column. Throws
// hf::Error if they are not such rows.
std::vector<Block> current_rows(std::span<const Section> sections, const Shape& row);

}  // namespace hf::checkpoint
