// The folder that `use std::NAME;` looks in.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace hfc::sema {

class StandardLibrary {
 public:
  explicit StandardLibrary(std::filesystem::path folder) : folder_(std::move(folder)) {}

  std::filesystem::path path_of(const std::string& module) const {
    return folder_ / (module + ".hf");
  }
  std::vector<std::string> modules() const;

  // The module that has a flow or function of this name, or "".
  std::string home_of(const std::string& name);

 private:
  std::filesystem::path folder_;
  std::map<std::string, std::string> homes_;  // Read when first asked for.
};

}  // namespace hfc::sema
