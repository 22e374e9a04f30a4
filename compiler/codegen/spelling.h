// What all parts of the C++ for one dataflow share: the names of things, and the places for the
// declarations that they need.
//
// A plan's names are unique within their kind, so each kind gets a prefix. All end in an
// underscore, which no name of a function or constant does (value_emitter.h).
#pragma once

#include <set>
#include <string>

#include "compiler/codegen/value_emitter.h"
#include "compiler/plan/plan.h"

namespace hfc::codegen {

using plan::PathId;
using plan::StepKind;
using plan::StoreId;
using plan::StoreKind;

// A C++ literal with a bit for each.
inline std::string bits(const Columns& numbers) {
  uint64_t set = 0;
  for (const uint32_t number : numbers) set |= uint64_t{1} << number;
  return fmt::format("0b{:b}", set);
}

struct Spelling {
  const Program& program;
  const plan::Dataflow& flow;
  const ValueEmitter& values;
  std::set<std::string> headers = {};  // Of the runtime, beyond hf/runtime.h.
  Writer types = {};                   // Declarations of the types of accumulators.
  Writer helpers = {};                 // Member functions that give lambdas, which must come first.

  std::string type(TypeId id) const { return values.type(id); }
  std::string function(FunctionId id) const { return values.function(id); }
  // A call of a closure. If that can fail, the error shows `item`, a C++ expression.
  std::string blaming(FunctionId closure, const std::string& call, std::string_view item) const;
  // "hf::One" for none.
  std::string weight(plan::Weight weight) const;
  // The operator's place, as a C++ literal.
  std::string site(plan::OriginId id) const {
    return cpp_literal(place(program.sources, flow.origins[id].range));
  }

  // The member that holds a store, with any that are beside it.
  std::string member(StoreId id) const { return named("store", flow.stores[first_side(flow, id)]); }
  std::string member(plan::EndpointId id) const { return named("port", flow.endpoints[id]); }
  std::string method(PathId id) const { return named("path", flow.paths[id]); }
  std::string open_flag(PathId id) const { return named("open", flow.paths[id]); }
  std::string helper(std::string_view role, StoreId id) const {
    return named(role, flow.stores[id]);
  }
  // Defines a member function that gives a lambda, and gives a call of it.
  std::string define_helper(std::string_view role, StoreId id, std::string_view body);

  // A condition: whether the sources have ended, and the deferrals hold nothing.
  std::string ended(const std::vector<plan::EndpointId>& sources,
                    const std::vector<StoreId>& deferrals) const;

 private:
  static std::string named(std::string_view prefix, const auto& thing) {
    return fmt::format("{}_{}_", prefix, thing.name);
  }
};

}  // namespace hfc::codegen
