// A feed of items that its connector has at hand.
#pragma once

#include <utility>

#include "hf/connectors/feed.h"

namespace hf::host {

// A tick takes all that is queued, whatever --batch says, so what is queued together stays
// together.
class QueuedFeed : public Feed {
 public:
  QueuedFeed(FeedContext& context, const Definition::Stream& stream) : Feed(context, stream, {}) {}

  // Append an item's encoding to its bytes, and end the item.
  io::Block& queue() { return queue_; }

  int descriptor() const override { return -1; }
  bool stored() const override { return false; }
  bool endless() const override { return true; }

 private:
  Status fetch(io::Block& block, bool /*may_read*/) override {
    block = std::exchange(queue_, {});
    return block.count > 0 ? Status::Items : Status::NothingYet;
  }

  io::Block queue_;
};

}  // namespace hf::host
