// Run-time errors. They are thrown, so an embedded program can report them without exiting.
#pragma once

#include <exception>
#include <string>
#include <string_view>

namespace hf {

// Where in the .hf source an operation stands: "file:line:column".
using Site = const char*;

class Error : public std::exception {
 public:
  explicit Error(std::string message) : message_(std::move(message)) {}
  const char* what() const noexcept override { return message_.c_str(); }

 private:
  std::string message_;
};

// Of the program itself, as opposed to its data, its options or its machine.
class ProgramError : public Error {
 public:
  using Error::Error;
};

// Throws the error again, with a note that shows the JSON of the item that caused it.
[[noreturn, gnu::cold]] void fail_on_item(const ProgramError& error, std::string_view item);

// Throws ProgramError("SITE: error: CAUSE").
[[noreturn, gnu::cold]] void fail(Site site, std::string_view cause);

}  // namespace hf
