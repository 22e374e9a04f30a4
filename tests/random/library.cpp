#include "tests/random/library.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

namespace hfc::random {
namespace {

// Blames each error on the first program named from its line on: an error in a template names the
// program only in a note.
std::map<std::string, std::string> blame(std::istream& log,
                                         const std::map<std::string, std::string>& programs) {
  std::map<std::string, std::string> errors;
  std::string unblamed;
  for (std::string line; std::getline(log, line);) {
    if (unblamed.empty() && line.find("error") != std::string::npos) unblamed = line;
    for (const auto& [name, text] : programs) {
      const bool named = line.find(name + ".") != std::string::npos;
      if (named && !unblamed.empty()) errors.emplace(name, std::exchange(unblamed, {}));
    }
  }
  if (!errors.empty()) return errors;
  for (const auto& [name, text] : programs) errors[name] = "the batch does not build: " + unblamed;
  return errors;
}

}  // namespace

Library::Library(std::map<std::string, std::string> programs, const std::string& compiler) {
  std::string folder = std::filesystem::temp_directory_path() / "hf-random-XXXXXX";
  if (mkdtemp(folder.data()) == nullptr) throw std::runtime_error("cannot make " + folder);
  const auto clean_up = llvm::make_scope_exit([&] { std::filesystem::remove_all(folder); });
  for (const auto& [name, text] : programs) {
    std::ofstream(fmt::format("{}/{}.cpp", folder, name))
        << text
        << fmt::format(
               "extern \"C\" void make_{0}(hf::Definition& d) {{ d = {0}::definition(); }}\n",
               name);
  }
  const std::string command =
      fmt::format("cd '{}' && {} -std=c++20 -w -fPIC -shared -I'{}' all.cpp -o all.so 2>log",
                  folder, compiler, HF_SOURCE_DIR "/runtime");
  while (!programs.empty()) {
    std::string includes;
    for (const auto& [name, text] : programs)
      includes += fmt::format("#include \"{}.cpp\"\n", name);
    std::ofstream(folder + "/all.cpp") << includes;
    if (std::system(command.c_str()) == 0) {
      void* handle = dlopen((folder + "/all.so").c_str(), RTLD_LAZY);
      if (handle == nullptr) throw std::runtime_error(dlerror());
      handle_.reset(handle, dlclose);
      return;
    }
    std::ifstream log(folder + "/log");
    errors_.merge(blame(log, programs));
    std::erase_if(programs, [&](const auto& program) { return errors_.contains(program.first); });
  }
}

std::string Library::error(const std::string& name) const {
  const auto found = errors_.find(name);
  return found == errors_.end() ? "" : found->second;
}

hf::Definition Library::definition(const std::string& name) const {
  hf::Definition definition;
  void* make = dlsym(handle_.get(), ("make_" + name).c_str());
  reinterpret_cast<void (*)(hf::Definition&)>(make)(definition);
  return definition;
}

}  // namespace hfc::random
