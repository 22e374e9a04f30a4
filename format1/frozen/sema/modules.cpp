#include "format1/frozen/sema/modules.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "format1/frozen/syntax/parse.h"

namespace frozen::sema {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 1000;

class Loader {
 public:
  Loader(const std::string& stdlib_dir, Sources& sources, Diagnostics& diagnostics,
         Reporter& reporter)
      : stdlib_dir_(stdlib_dir),
        sources_(sources),
        diagnostics_(diagnostics),
        reporter_(reporter) {}

  std::deque<Module> load(SourceFile main) {
    add(std::move(main));
    for (size_t i = 0; i < modules_.size(); ++i) {
      for (const ast::Use& use : modules_[i].file.uses) {
        const Module* const used = resolve(use, FileId(i));
        if (used != nullptr) uses_[&modules_[i]].push_back(used);
      }
    }
    for (Module& module : modules_) find_layers(module);
    return std::move(modules_);
  }

 private:
  static fs::path identity(const fs::path& path) {
    std::error_code error;
    const fs::path canonical = fs::weakly_canonical(path, error);
    return error ? path : canonical;
  }

  const Module* add(SourceFile source) {
    const FileId file = sources_.add(std::move(source));
    const fs::path path = sources_[file].path;
    Module& module = modules_.emplace_back();
    by_path_[identity(path)] = &module;
    module.name = path.stem().string();
    module.file = parse_file(sources_[file].text, file, diagnostics_);
    declare(module.file.types, module.types);
    declare(module.file.constants, module.constants);
    declare(module.file.functions, module.functions);
    declare(module.file.flows, module.flows);
    return &module;
  }

  template <class Decl>
  void declare(const std::vector<Decl>& decls, Namespace<Decl>& space) {
    for (const Decl& decl : decls) {
      const auto [at, added] = space.try_emplace(decl.name.text, &decl);
      if (!added) report_duplicate(reporter_, decl.name, at->second->name);
    }
  }

  const Module* open(const fs::path& path, SourceRange range) {
    if (const auto known = by_path_.find(identity(path)); known != by_path_.end()) {
      return known->second;
    }
    std::error_code error;
    if (!fs::is_regular_file(path, error)) return nullptr;
    const std::ifstream in(path, std::ios::binary);
    if (!in) return nullptr;
    if (modules_.size() == kMaxFiles) {
      reporter_.too_large(range, fmt::format("a program has at most {} files", kMaxFiles));
    }
    std::ostringstream text;
    text << in.rdbuf();
    return add({path.lexically_normal().string(), text.str()});
  }

  const Module* resolve(const ast::Use& use, FileId from) {
    if (use.names.empty()) {
      const fs::path path = fs::path(sources_[from].path).parent_path() / use.file;
      const Module* const module = open(path, use.range);
      if (module != nullptr) return module;
      reporter_.report(diag::kMissingModule, use.range,
                       fmt::format("cannot read {}", path.string()));
      return nullptr;
    }
    if (use.names.size() < 2 || use.names[0].text != "std") {
      reporter_.report(diag::kMissingModule, use.range, "`use` takes `std::module` or a path");
      return nullptr;
    }
    const ast::Name& name = use.names[1];
    // What these hold in Rust is built in, and pasted code often comes with them.
    if (name.text == "collections" || name.text == "cmp") return nullptr;
    const Module* const module = open(stdlib_dir_ / (name.text + ".hf"), use.range);
    if (module == nullptr) {
      reporter_.report(diag::kMissingModule, name.range,
                       fmt::format("there is no module `std::{}`", name.text));
      return nullptr;
    }
    return module;
  }

  void find_layers(Module& module) {
    std::set<const Module*> seen = {&module};
    for (std::vector<const Module*> layer = {&module}; !layer.empty();) {
      module.layers.push_back(std::exchange(layer, {}));
      for (const Module* user : module.layers.back()) {
        for (const Module* used : uses_[user]) {
          if (seen.insert(used).second) layer.push_back(used);
        }
      }
    }
  }

  fs::path stdlib_dir_;
  Sources& sources_;
  Diagnostics& diagnostics_;
  Reporter& reporter_;
  std::deque<Module> modules_;
  std::map<fs::path, const Module*> by_path_;
  std::map<const Module*, std::vector<const Module*>> uses_;
};

}  // namespace

std::deque<Module> load_modules(SourceFile main, const std::string& stdlib_dir, Sources& sources,
                                Diagnostics& diagnostics, Reporter& reporter) {
  return Loader(stdlib_dir, sources, diagnostics, reporter).load(std::move(main));
}

void report_duplicate(Reporter& reporter, const ast::Name& again, const ast::Name& first) {
  const bool in_order = first.range < again.range;
  reporter.report(diag::kDuplicateName, (in_order ? again : first).range,
                  fmt::format("`{}` is defined twice", again.text));
}

void require_distinct(Reporter& reporter, const std::vector<ast::Name>& names) {
  std::map<std::string_view, const ast::Name*> seen;
  for (const ast::Name& name : names) {
    const auto [at, added] = seen.try_emplace(name.text, &name);
    if (!added) report_duplicate(reporter, name, *at->second);
  }
}

const Module* find_module(const Module& from, std::string_view name) {
  for (size_t depth = 1; depth < from.layers.size(); ++depth) {
    for (const Module* module : from.layers[depth]) {
      if (module->name == name) return module;
    }
  }
  return nullptr;
}

}  // namespace frozen::sema
