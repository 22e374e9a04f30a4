#include "tests/random/library.h"

#include <dlfcn.h>
#include <fmt/format.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>
#include <utility>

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
  if (errors.empty()) throw std::runtime_error("the batch does not build: " + unblamed);
  return errors;
}

}  // namespace

Workshop::Workshop(const std::string& compiler)
    : compiler_(compiler), folder_(std::filesystem::temp_directory_path() / "hf-random-XXXXXX") {
  if (mkdtemp(folder_.data()) == nullptr) throw std::runtime_error("cannot make " + folder_);
  std::ofstream(path("prelude.h")) << "#include \"hf/runtime.h\"\n";
  compile("-x c++-header prelude.h -o prelude.h.gch");  // A failure shows again in the first build.
}

Workshop::~Workshop() {
  std::error_code ignored;
  std::filesystem::remove_all(folder_, ignored);
}

bool Workshop::compile(const std::string& arguments) const {
  const std::string command = fmt::format("cd '{}' && {} -std=c++20 -w -fPIC -I'{}' {} 2>log",
                                          folder_, compiler_, HF_SOURCE_DIR "/runtime", arguments);
  return std::system(command.c_str()) == 0;
}

Library::Library(std::map<std::string, std::string> programs, Workshop& workshop) {
  for (const auto& [name, text] : programs) {
    std::ofstream(workshop.path(name + ".cpp"))
        << text
        << fmt::format(
               "extern \"C\" void make_{0}(hf::Definition& d) {{ d = {0}::definition(); }}\n",
               name);
  }
  // A library may stay loaded after dlclose(), and dlopen() would give it again for the same path.
  const std::string file = fmt::format("{}.so", workshop.next_number());
  while (!programs.empty()) {
    std::string includes;
    for (const auto& [name, text] : programs)
      includes += fmt::format("#include \"{}.cpp\"\n", name);
    std::ofstream(workshop.path("all.cpp")) << includes;
    if (workshop.compile("-include prelude.h -shared all.cpp -o " + file)) {
      void* handle = dlopen(workshop.path(file).c_str(), RTLD_LAZY);
      if (handle == nullptr) throw std::runtime_error(dlerror());
      handle_.reset(handle, dlclose);
      std::filesystem::remove(workshop.path(file));
      return;
    }
    std::ifstream log(workshop.path("log"));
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
