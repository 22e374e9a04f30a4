// A fragment with a cycle or a window, on all instances of its part. They are its workers, as
// threads or ranks would be, and trade through their logs. Instance 0 leads, and has the channels.
#pragma once

#include "cluster/protocol/exchange.h"

namespace hf::cluster {

// This instance's share of it. The references are kept.
std::unique_ptr<Flow> make_teamed_fragment(size_t fragment, Exchange& exchange, PartHost& host);

}  // namespace hf::cluster
