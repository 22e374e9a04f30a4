// Turns sends into exchanges.
#pragma once

#include <map>

#include "compiler/planner/splitting.h"

namespace hfc::planner {

// A step that gives rows to another path: its own path, and its place there.
using Sender = std::pair<plan::PathId, size_t>;

// A path has at most one.
class Transits {
 public:
  explicit Transits(Draft& draft) : draft_(draft) {}

  // None if it has none.
  plan::StoreId to(plan::PathId path) const;
  // With an empty key, it leads to the first worker.
  plan::Store& add(plan::PathId to, const SplitKey& key);
  plan::Step& route(Sender sender, plan::StoreId transit);

 private:
  Draft& draft_;
  std::map<plan::PathId, plan::StoreId> by_path_;
};

}  // namespace hfc::planner
