// Makes up typed input. Values are few and small, so that keys meet, and are drawn partly from the
// program's own constants, so that its tests go both ways.
#pragma once

#include <string>
#include <vector>

#include "compiler/interp/value.h"
#include "compiler/ir/program.h"
#include "compiler/simulate/dice.h"

namespace hfc::simulation {

// All the items of each input, in their order.
using Workload = std::vector<interp::Items>;

class Inventor {
 public:
  Inventor(const Program& program, Dice& dice);

  // Each call draws from a new handful of values.
  Workload workload();
  interp::Value value(TypeId type);

 private:
  void choose_values();
  interp::Items values(TypeId type, size_t most);
  interp::Value integer(TypeKind kind);
  interp::Value collection(TypeId type);

  struct Pool {
    std::vector<int64_t> integers, characters, durations, times, days;
    std::vector<double> reals;
    std::vector<std::string> texts;
  };

  const Program& program_;
  Dice& dice_;
  Pool written_;  // In the program.
  Pool chosen_;
};

}  // namespace hfc::simulation
