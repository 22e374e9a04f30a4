// What the command line says about one input or output.
#pragma once

#include <string>

#include "hf/formats/formats.h"
#include "hf/formats/writer.h"
#include "hf/values/error.h"

namespace hf::host {

// Ends the program with status 2.
class UsageError : public Error {
 public:
  using Error::Error;
};

struct InputOptions {
  std::string path;  // Empty if the input is scripted or unused.
  io::ReadSettings read;
  bool follow = false;
  bool skip_lost = false;  // Whether to go on when its server has dropped rows that were not read.
};

struct OutputOptions {
  std::string path;  // Empty if the output is only traced.
  io::WriteSettings write{.format = io::Format::Unknown};
};

}  // namespace hf::host
