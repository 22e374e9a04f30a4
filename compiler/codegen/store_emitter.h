// The runtime structure behind each store, and the care that it needs around a tick.
#pragma once

#include <map>

#include "compiler/codegen/accumulators.h"
#include "compiler/codegen/reducer.h"
#include "compiler/codegen/rules_emitter.h"

namespace hfc::codegen {

class StoreEmitter {
 public:
  // Declares all of the dataflow's stores.
  StoreEmitter(Spelling& spelling, Upkeep& upkeep);

  // Of Groups, or an Accumulator.
  const Reducer& reducer(StoreId id) const { return reducers_.at(id); }
  // Of Rolling, or windows.
  const Accumulators& accumulators(StoreId id) const { return accumulators_.at(id); }
  const RulesEmitter& rules() const { return rules_; }
  // What keeps a cycle going: a condition or, on a timeline, a round. Empty if nothing does.
  std::string pending(StoreId id) const;

 private:
  struct Structure {
    std::string type;
    std::string arguments = {};
    bool is_plain_value = false;
  };

  Structure structure(StoreId id);
  Structure join(StoreId id);
  Structure intersection(StoreId id);
  Structure set(const plan::Store& store) const;
  Structure groups(StoreId id);
  Structure window(StoreId id);
  std::string side(const plan::Store& store) const;
  std::string side_of_join(StoreId id);

  void declare(StoreId id);
  void write_start(StoreId id);
  void write_end(StoreId id, bool is_plain_value);
  void write_warning(StoreId id);
  void write_checkpoint(StoreId id);

  Spelling& s_;
  const plan::Dataflow& flow_;
  Upkeep& upkeep_;
  const RulesEmitter rules_;
  std::map<StoreId, Reducer> reducers_;
  std::map<StoreId, Accumulators> accumulators_;
};

// For a 'tick side of a join beside one that lasts: whether the keys of its rows must be noted.
bool notes_keys(const plan::Dataflow& flow, StoreId id);

}  // namespace hfc::codegen
