#include "compiler/sema/standard_library.h"

#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <fstream>

namespace hfc::sema {

std::vector<std::string> StandardLibrary::modules() const {
  std::vector<std::string> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, error)) {
    if (entry.path().extension() == ".hf") names.push_back(entry.path().stem().string());
  }
  std::ranges::sort(names);
  return names;
}

// Each definition starts a line, so the modules need not be parsed.
std::string StandardLibrary::home_of(const std::string& name) {
  for (const std::string& module : homes_.empty() ? modules() : std::vector<std::string>()) {
    std::ifstream in(path_of(module));
    for (std::string line; std::getline(in, line);) {
      llvm::StringRef rest = line;
      if (rest.consume_front("flow ") || rest.consume_front("fn ") ||
          rest.consume_front("aggregate fn "))
        homes_.emplace(rest.substr(0, rest.find_first_of("(<")), module);
    }
  }
  return homes_[name];
}

}  // namespace hfc::sema
