// Which functions have effects, directly or through the functions that they call.
#pragma once

#include "compiler/ir/program.h"

namespace hfc {

// What a function's result depends on, beside its arguments.
enum class Varies : uint8_t {
  Never,
  WithTick,  // current_tick()
  Freely,    // now(), random(), or an extern that is not assumed pure.
};

struct Effects {
  bool prints = false;  // Or tells its host anything else.
  Varies variation = Varies::Never;
  bool may_not_end = false;  // It has a `while` or a `loop`.

  bool varies() const { return variation != Varies::Never; }
  bool pure() const { return !prints && !varies(); }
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

// Purity::of(), for one node without a table for the whole program.
Effects reachable_effects(const Program& program, const Node& node);

}  // namespace hfc
