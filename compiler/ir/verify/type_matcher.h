// Matches types against the patterns in the tables of operators and built-ins, such as "(K, [V])".
#pragma once

#include <array>
#include <span>
#include <string_view>

#include "compiler/ir/types.h"

namespace hfc {

// A capital letter stands for the same type in every match by one matcher: I and J for an integer
// type, N for a number, L for a lattice, any other for any type. "[T]" is any collection of T.
class TypeMatcher {
 public:
  explicit TypeMatcher(const Types& types) : types_(types) {}

  bool match(std::string_view pattern, TypeId type) { return consume(pattern, type); }
  // Against "|A, B| R". A pattern with no bars is a constant's: it has no parameters.
  bool match_function(std::string_view pattern, std::span<const TypeId> params, TypeId result);

 private:
  bool consume(std::string_view& pattern, TypeId type);
  bool consume_all(std::string_view& pattern, std::span<const TypeId> types, char close);
  bool bind(char variable, TypeId type);

  const Types& types_;
  std::array<TypeId, 26> bound_ = {};
};

// Whether iterating over a `collection` gives items of type `item`.
bool iterates_over(const Types& types, TypeId collection, TypeId item);

}  // namespace hfc
