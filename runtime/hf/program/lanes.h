// Lanes (hf/formats/block.h) that run the first operators after an input: stateless ones, up to
// aggregates that they fill, or sharded operators for which they sort rows. Each is a whole copy of
// the flow, of which nothing else ever runs.
#pragma once

#include "hf/formats/block.h"
#include "hf/host/flow.h"

namespace hf::host {

// The references are kept.
io::LaneMaker lanes_for(const Definition& definition, size_t input, Flow& flow, Host& host);

}  // namespace hf::host
