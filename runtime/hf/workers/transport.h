// All that differs between threads, MPI and a cluster: how rows get from one worker to another.
#pragma once

#include <span>
#include <vector>

#include "hf/exchange/stages.h"

namespace hf {

// What one worker has for another in a trade.
struct Letter {
  Bytes news;
  std::vector<Parcel> parcels;
};

class Transport {
 public:
  virtual ~Transport() = default;

  virtual size_t workers() const = 0;
  // Waits until every worker has called it. mail[w] goes to worker w, and is replaced by what that
  // one had for this one.
  virtual void trade(size_t self, std::span<Letter> mail) = 0;
};

}  // namespace hf
