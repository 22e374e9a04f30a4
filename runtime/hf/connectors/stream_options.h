// What the command line says about one input or output.
#pragma once

#include <map>
#include <string>
#include <string_view>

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
  bool notes_bad_rows = false;  // Whether one does more than end the run.
  bool skip_lost = false;  // Whether to go on when its server has dropped rows that were not read.
};

struct TlsFiles {
  std::string certificate, key, authority;

  bool is_wanted() const { return !certificate.empty() || !authority.empty(); }
};

// The path that each network of a program gets.
inline constexpr std::string_view kPeersPath = "peers://";

struct NetworkOptions {
  std::string me;
  std::map<std::string, std::string, std::less<>>
      addresses;              // Of all nodes; empty if this one is alone.
  std::string message_types;  // Nodes must agree on it.
  TlsFiles tls;
  bool is_insecure = false;
};

struct OutputOptions {
  std::string path;  // Empty if the output is only traced.
  io::WriteSettings write{.format = io::Format::Unknown};
};

}  // namespace hf::host
