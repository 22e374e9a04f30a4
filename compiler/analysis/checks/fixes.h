// Finds small edits that strengthen a verdict. Each is tried on a copy of the program, so a fix
// that is offered is one that works, and that brings no error or trap of its own.
#pragma once

#include <string>

#include "compiler/analysis/verdicts/properties.h"

namespace hfc {

class FixFinder {
 public:
  explicit FixFinder(const Properties& properties, Excuses excuses)
      : properties_(properties), excuses_(excuses) {}

  // In words: one or two ways to lift `sink` to `wanted`, by edits around `cause`; failing that,
  // a way to be rid of that one cause. Empty if none is found.
  std::string find(NodeId cause, NodeId sink, Verdict wanted);

 private:
  const Properties& properties_;
  Excuses excuses_;
  size_t spent_ = 0;  // Operators analysed in trials, which a large program must not multiply.
};

}  // namespace hfc
