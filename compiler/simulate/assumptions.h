// Tests what #[assume] claims of an operator, by applying the operator to a few items.
#pragma once

#include <string>
#include <vector>

#include "compiler/simulate/invent.h"
#include "compiler/simulate/observer.h"

namespace hfc::simulation {

inline constexpr size_t kTrials = 400;
inline constexpr size_t kEnoughSamples = 3;
inline constexpr size_t kMadeUpSamples = 60;

struct AssumptionTest {
  std::string claim;
  size_t trials = 0;                 // 0 if the law means nothing for this operator.
  std::string counter_example = {};  // Empty if it held.
};

// Whether it has an #[assume], or declares a lattice.
bool has_assumptions(const Program& program);

// Tries the items that `observer` saw reach each operator, or made-up ones if too few did.
std::vector<AssumptionTest> test_assumptions(const Properties& properties, const Observer& observer,
                                             Inventor& inventor, Dice& dice);

}  // namespace hfc::simulation
