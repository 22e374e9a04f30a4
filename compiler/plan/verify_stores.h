// The part of the verifier that checks a store's declaration.
#pragma once

#include "compiler/plan/plan.h"

namespace hfc::plan {

inline void require(bool holds, const char* otherwise) {
  if (!holds) throw PlanError(otherwise);
}

// Throws PlanError. The stores that it names must exist.
void verify_store(const Plan& plan, const Dataflow& flow, StoreId id);

}  // namespace hfc::plan
