// Evaluates a program's functions by walking their expressions.
#pragma once

#include <cstddef>
#include <string_view>

#include "compiler/interp/value.h"
#include "compiler/ir/own_lattices.h"
#include "hf/host/flow.h"
#include "hf/values/error.h"

namespace hfc::interp {

// Every run-time error is thrown as an hf::Error that names its place in the source.
class Evaluator {
 public:
  // Evaluates the constants and params. `host` answers now(), random() and the like.
  Evaluator(const Program& program, hf::Host& host);

  Value call(FunctionId function, Items arguments = {});
  // The same for a closure of one item, which an error then shows, as those of the next two do.
  Value call_on(FunctionId closure, const Value& item);
  // Calls the step of a scan, which changes `accumulator`, and gives its result.
  Value scan(FunctionId step, Value& accumulator, const Value& item);
  // Calls the step of a fold or reduce, in whichever style it is written.
  void fold(FunctionId step, Value& accumulator, const Value& item);
  // For a lattice of the program's own.
  Value merge(TypeId lattice, const Value& a, const Value& b) {
    return call(merges_.at(lattice), {a, b});
  }

  [[noreturn]] void fail(SourceRange at, std::string_view cause) const;
  const Program& program() const { return program_; }
  hf::Host& host() const { return host_; }

 private:
  friend class Frame;

  [[noreturn]] void blame(const hf::ProgramError& error, FunctionId closure,
                          const Value& item) const;

  const Program& program_;
  hf::Host& host_;
  std::map<TypeId, FunctionId> merges_ = merge_functions(program_);
  Items globals_;
  size_t calls_ = 0;    // In progress.
  size_t nesting_ = 0;  // Expressions in progress, over all those calls.
};

}  // namespace hfc::interp
