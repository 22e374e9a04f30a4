// From a program whose deliveries are chosen to C++.
#pragma once

#include <string>

#include "compiler/ir/program.h"

namespace hfc {

struct Split;

struct EmitOptions {
  // Holds all that is generated, including `hf::Definition definition()`.
  std::string name_space = "program";
  bool with_main = true;
  const Split* split = nullptr;  // The same program in fragments, if it is to run on a cluster.
};

std::string emit_cpp(const Program& program, const EmitOptions& options);

}  // namespace hfc
