// Spells a program's types, constants and functions as C++. It knows nothing of the plan.
#pragma once

#include <memory>
#include <string>

#include "compiler/codegen/writer.h"
#include "compiler/ir/program.h"

namespace hfc {

// A call of a function from outside all functions.
struct FunctionUse {
  enum Manner : uint8_t { Calls, Folds, Scans, Iterates };

  FunctionId function;
  std::string role;  // Names it, if it has no name.
  Manner manner = Calls;
};

// Functions and globals become members of `struct Functions`, from which the flow derives:
//
//   struct Functions {
//     explicit Functions(hf::Host& host);   // Evaluates the constants and params.
//     hf::Host& host;
//     U map_12(const T& x) const;           // One per function.
//     void fold_14(A& acc, const T& x) const;
//   };
//
// The step of a fold, reduce or scan always takes its accumulator by reference and changes it,
// however the program wrote it. No generated name but `host` is without a numeric suffix or ends
// in an underscore, so the flow's own members (`pairs_`) cannot collide with them.
//
// Where flat_map, source_iter or repeat_iter is given a range or a short list, the function gives
// an hf::Range or hf::FixedList. Those can be iterated over like the Vec, and convert to it.
class ValueEmitter {
 public:
  // Only the constants, the functions used, and those that they call are written.
  ValueEmitter(const Program& program, const std::vector<FunctionUse>& uses);
  ~ValueEmitter();

  std::string type(TypeId id) const;
  std::string function(FunctionId id) const;  // The member's name.
  // The member that holds a field of a tuple or struct, or the payload of an enum's variant (whose
  // number is in the member `tag`).
  std::string field(TypeId record, size_t index) const;

  void write_includes(Writer& out) const;  // What the functions need, externs too.
  void write_types(Writer& out) const;     // Structs and enums.
  void write_functions(Writer& out) const;

 private:
  struct Names;
  const Program& program_;
  std::unique_ptr<Names> names_;
};

// A C++ string literal that holds exactly `text`.
std::string cpp_literal(std::string_view text);

}  // namespace hfc
