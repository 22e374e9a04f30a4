// Many generated programs, compiled as one translation unit and loaded into this process. They
// share the cost of the runtime's headers and of most template instances.
#pragma once

#include <map>
#include <memory>
#include <string>

#include "hf/host/flow.h"

namespace hfc::random {

// A C++ compiler with a scratch folder, in which the runtime's header is precompiled.
class Workshop {
 public:
  explicit Workshop(const std::string& compiler);  // A shell command.
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  std::string path(const std::string& file) const { return folder_ + "/" + file; }
  size_t next_number() { return numbered_++; }
  // Whether it succeeded. Its messages are in the file "log".
  bool compile(const std::string& arguments) const;

 private:
  std::string compiler_;
  std::string folder_;
  size_t numbered_ = 0;
};

class Library {
 public:
  // `programs` maps each program's namespace to its C++, whose .hf path is that name with ".hf".
  Library(std::map<std::string, std::string> programs, Workshop& workshop);

  // What the C++ compiler said of a program that it refused; else empty.
  std::string error(const std::string& name) const;
  hf::Definition definition(const std::string& name) const;

 private:
  std::shared_ptr<void> handle_;
  std::map<std::string, std::string> errors_;
};

}  // namespace hfc::random
