// Programs for tests, from their text.
#pragma once

#include <stdexcept>
#include <string>

#include "compiler/sema/sema.h"

namespace hfc {

inline Program typed_program(const std::string& source) {
  Diagnostics diagnostics;
  Program program = build_program({"test.hf", source}, {}, diagnostics);
  if (diagnostics.has_errors())
    throw std::runtime_error(source + "\n" + render(diagnostics, program.sources, false));
  return program;
}

// The operator just before the program's first output.
inline NodeId last_operator(const Program& program) {
  for (const Node& node : program.nodes) {
    if (node.op == Op::DestSink && node.stream == 0) return node.inputs[0].from.node;
  }
  return {};
}

}  // namespace hfc
