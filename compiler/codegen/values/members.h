// The members of the generated `struct Functions`: what each is called, and how it is called.
#pragma once

#include <string>
#include <vector>

#include "compiler/codegen/value_emitter.h"
#include "compiler/codegen/values/type_speller.h"
#include "compiler/ir/program.h"

namespace hfc::values {

enum class Passing : uint8_t {
  Borrowed,     // The callee only looks.
  Owned,        // By value, since the callee may change it or hand it back.
  Accumulator,  // By reference; the step of a fold, reduce or scan changes it.
};

struct Signature {
  bool used = false;
  bool called = false;  // By another function.
  std::string name;
  std::vector<Passing> params;
  bool folds = false;  // Its result, if any, goes to the accumulator.
  bool recursive = false;
  // Its result is a range or list that is only iterated over, and so needs no Vec.
  bool iterated = false;
};

// The expression whose value a chain of blocks gives.
const Expr& tail_of(const Expr& expr);
// A range, or a short list written out.
bool needs_no_vec(const Expr& expr);

class Members {
 public:
  Members(const Program& program, const TypeSpeller& speller, const std::vector<FunctionUse>& uses);

  const Signature& operator[](FunctionId id) const { return signatures_[id]; }
  // The data member that holds a const or param.
  std::string global(size_t index) const;
  // Whether a const is small enough to be computed where it is used, which lets it be folded.
  bool is_inline(size_t global) const { return inline_sizes_[global] <= kLargestInline; }

 private:
  static constexpr size_t kLargestInline = 32;

  void use(FunctionId id, std::string_view role);
  void adapt_to(const FunctionUse& use);
  void mark_recursion();
  std::vector<Passing> choose_passing(const Function& function) const;
  size_t inline_size(const Global& global) const;

  const Program& program_;
  const TypeSpeller& speller_;
  Store<Signature, Function> signatures_;
  Store<std::vector<FunctionId>, Function> callees_;
  std::vector<size_t> inline_sizes_;
};

}  // namespace hfc::values
