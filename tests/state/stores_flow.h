// A flow that has nothing but stores.
#pragma once

#include <functional>

#include "hf/host/flow.h"

namespace hf::testing {

class StoresFlow final : public Flow {
 public:
  explicit StoresFlow(std::function<void(Stores&)> add_stores)
      : add_stores_(std::move(add_stores)) {}

  void run_tick() override {}
  bool has_deferred() const override { return false; }
  void checkpoint(Stores& stores) override { add_stores_(stores); }

 private:
  std::function<void(Stores&)> add_stores_;
};

}  // namespace hf::testing
