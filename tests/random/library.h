// Many generated programs, compiled as one translation unit and loaded into this process. They
// share the cost of the runtime's headers and of most template instances.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "hf/host/flow.h"

namespace hfc::random {

class Library {
 public:
  // `programs` maps each program's namespace to its C++, whose .hf path is that name with ".hf".
  // `compiler` is a shell command.
  Library(std::map<std::string, std::string> programs, const std::string& compiler);

  // What the C++ compiler said of a program that it refused; else empty.
  std::string error(const std::string& name) const;
  hf::Definition definition(const std::string& name) const;

 private:
  std::shared_ptr<void> handle_;
  std::map<std::string, std::string> errors_;
};

}  // namespace hfc::random
