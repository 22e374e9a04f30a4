// Turns the names and text of a program into C++ that means nothing else.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <initializer_list>
#include <string>
#include <string_view>

namespace hfc::values {

// "OrderLine" and "ORDER_LINE" both give "order_line". Never empty.
std::string snake_case(std::string_view name);
// Letters and digits, starting with a capital.
std::string camel_case(std::string_view name);

// Hands out names that differ from each other, from keywords and from the C library's macros.
class NameScope {
 public:
  explicit NameScope(std::initializer_list<std::string_view> taken = {});

  // `wanted` itself if that is safe.
  std::string field(std::string_view wanted);
  // Likewise, but never ending in "_" and digits, as the members of Functions do.
  std::string local(std::string_view wanted);

 private:
  llvm::StringMap<unsigned> uses_;
};

}  // namespace hfc::values
