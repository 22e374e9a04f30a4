// All that differs between threads and MPI: how bytes get from one worker to another.
#pragma once

#include <span>

#include "hf/values/bytes.h"

namespace hf {

class Transport {
 public:
  virtual ~Transport() = default;

  virtual size_t workers() const = 0;
  // Waits until every worker has called it. mail[w] goes to worker w, and is replaced by what that
  // one had for this one.
  virtual void trade(size_t self, std::span<Bytes> mail) = 0;
};

}  // namespace hf
