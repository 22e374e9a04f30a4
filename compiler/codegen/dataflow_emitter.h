// One dataflow of a plan as `struct Flow`: a member for each store and endpoint, a member function
// for each path, and the schedule as run_tick().
#pragma once

#include <set>
#include <string>

#include "compiler/codegen/value_emitter.h"
#include "compiler/plan/plan.h"

namespace hfc::codegen {

struct FlowCode {
  std::string text;
  std::set<std::string> headers;  // Of the runtime, beyond hf/runtime.h.
};

FlowCode emit_dataflow(const plan::Plan& plan, const plan::Dataflow& flow,
                       const ValueEmitter& values);

}  // namespace hfc::codegen
