// Which functions have effects, directly or through the functions that they call.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

struct Effects {
  bool prints = false;  // println!
  bool varies = false;  // now(), random(), current_tick(), or an extern not assumed pure.

  bool pure() const { return !prints && !varies; }
  friend bool operator==(Effects, Effects) = default;
};

// Describes the functions that the program had when this was made.
class Purity {
 public:
  explicit Purity(const Program& program);

  Effects of(FunctionId function) const { return effects_[function]; }
  Effects of(const Node& node) const;

 private:
  Store<Effects, Function> effects_;
};

// Every function that a node refers to, its aggregation's included.
std::vector<FunctionId> functions_of(const Node& node);

}  // namespace hfc
