// From a plan to C++.
#pragma once

#include <string>

#include "compiler/plan/plan.h"

namespace hfc {

struct EmitOptions {
  // Holds all that is generated, including `hf::Definition definition()`.
  std::string name_space = "program";
  bool with_main = true;
  const plan::Plan* cluster = nullptr;  // The same program's plan for a cluster, if it has one.
  std::string source_digest = {};       // If it is set, checkpoints hold it and the plans.
  std::string format1_guide = {};       // If it is set, the program reads state of that format.
  std::string outline = {}, cluster_outline = {};  // See hf/program/outline.h.
  bool is_shared = false;  // In place of main(), it has the entry of hf/host/shared_flow.h.
};

std::string emit_cpp(const plan::Plan& plan, const EmitOptions& options);

}  // namespace hfc
