// Debezium's change events, as JSON, with or without the `schema` and `payload` around them.
#pragma once

#include <string_view>

#include "hf/formats/block.h"
#include "hf/formats/scalars/scalars.h"

namespace hf::io {

// Adds to the block what one event does to a table. Throws JsonError, and has then added nothing.
void read_debezium_event(std::string_view line, const Shape& table, Conventions& conventions,
                         Block& block);

}  // namespace hf::io
