// Takes rows along the paths of a plan, step by step.
#pragma once

#include "compiler/plan/signature.h"
#include "compiler/plan_interp/endpoints.h"
#include "compiler/plan_interp/structure.h"
#include "hf/state/inbox.h"
#include "hf/state/monitor.h"

namespace hfc::plan_interp {

class Paths {
 public:
  // `structures` has none for a Transit, nor for a store that is only a path's queue.
  Paths(const plan::Plan& plan, Context& context,
        const plan::List<Structure*, plan::Store>& structures,
        plan::List<Endpoint, plan::Endpoint>& endpoints, hf::Profile& profile);

  // For the schedule.
  void run(plan::PathId id, std::optional<hf::Phase> phase = {});
  void open(plan::PathId id);
  bool pending(plan::PathId id) const;
  void end_tick();

 private:
  class Walk;
  class StepTurn;

  struct State {
    std::vector<plan::Signature> signatures;
    hf::LoopQueue<Value, int64_t> waiting;  // For a Queue or a Waiting.
    bool is_open = false;
  };

  void send(plan::PathId to, llvm::ArrayRef<Value> row, int64_t weight);

  Context& context_;
  const plan::List<Structure*, plan::Store>& structures_;
  plan::List<Endpoint, plan::Endpoint>& endpoints_;
  hf::Profile& profile_;
  std::vector<State> states_;
};

}  // namespace hfc::plan_interp
