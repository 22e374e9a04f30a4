// Puts the operators' code together as one class, which the runtime's tick loop drives.
#pragma once

#include <set>

#include "compiler/codegen/value_emitter.h"

namespace hfc {

struct FlowCode {
  std::string text;               // Defines `class Flow`.
  std::set<std::string> headers;  // Of the runtime, beyond hf/runtime.h.
};

FlowCode emit_flow(const Program& program, const ValueEmitter& values);

}  // namespace hfc
