#include "compiler/sema/modules.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "compiler/sema/shorthands/shorthands.h"
#include "compiler/syntax/parse.h"

namespace hfc::sema {
namespace {

namespace fs = std::filesystem;

constexpr size_t kMaxFiles = 1000;

class Loader {
 public:
  Loader(const std::string& stdlib_dir, Sources& sources, Diagnostics& diagnostics,
         Reporter& reporter)
      : standard_(std::make_shared<StandardLibrary>(stdlib_dir)),
        sources_(sources),
        diagnostics_(diagnostics),
        reporter_(reporter) {}

  std::deque<Module> load(SourceFile main) {
    add(std::move(main));
    for (size_t i = 0; i < modules_.size(); ++i) {
      for (const ast::Use& use : modules_[i].file.uses) {
        const Module* const used = resolve(use);
        if (used != nullptr) uses_[&modules_[i]].push_back(used);
      }
    }
    const std::vector<const Module*> implicit = add_implicit_modules();
    for (Module& module : modules_) {
      find_layers(module);
      if (!module.is_implicit && !implicit.empty()) module.layers.push_back(implicit);
    }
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
    module.standard = standard_;
    module.file = sources_[file].is_translated()
                      ? parse_translation(sources_[file], diagnostics_)
                      : parse_file(sources_[file].text, file, diagnostics_);
    for (SourceFile& included : std::vector(sources_[file].included))
      sources_.add(std::move(included));
    if (path == kQueryPath) show_last_query(module.file);
    declare(module.file.types, module.types);
    declare(module.file.constants, module.constants);
    declare(module.file.functions, module.functions);
    declare(module.file.flows, module.flows);
    return &module;
  }

  static void show_last_query(ast::File& file) {
    const auto last = std::find_if(file.pipelines.rbegin(), file.pipelines.rend(), [](auto& each) {
      return each.name.empty() && each.stages.size() == 1 && !each.stages[0].query.empty();
    });
    if (last == file.pipelines.rend()) return;
    last->name = {std::string(kQueryView), last->stages[0].range};
    file.views.push_back({last->name, {}});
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

  std::vector<const Module*> add_implicit_modules() {
    std::vector<std::string> names;
    if (has_nodes(modules_.front().file)) names.emplace_back("implicit/nodes");
    if (std::ranges::any_of(modules_, needs_implicit_flows, &Module::file))
      names.emplace_back("implicit/flows");
    std::vector<const Module*> added;
    for (const std::string& name : names) {
      if (open(standard_->path_of(name), {}) == nullptr) continue;
      modules_.back().is_implicit = true;
      added.push_back(&modules_.back());
    }
    return added;
  }

  const Module* resolve(const ast::Use& use) {
    if (use.names.empty()) {
      const fs::path path = fs::path(sources_[use.range.file].path).parent_path() / use.file;
      const Module* const module = open(path, use.range);
      if (module != nullptr) return module;
      reporter_
          .report(diag::kMissingModule, use.range, fmt::format("cannot read {}", path.string()))
          .help("the path is relative to the file that has the `use`");
      return nullptr;
    }
    if (use.names.size() < 2 || use.names[0].text != "std") {
      reporter_.report(diag::kMissingModule, use.range, "`use` takes `std::module` or a path")
          .help(fmt::format("for a file, write `use \"{}.hf\";`", use.names[0].text));
      return nullptr;
    }
    const ast::Name& name = use.names[1];
    // What these hold in Rust is built in, and pasted code often comes with them.
    if (name.text == "collections" || name.text == "cmp") return nullptr;
    const Module* const module = open(standard_->path_of(name.text), use.range);
    if (module == nullptr) {
      const std::vector<std::string> all = standard_->modules();
      reporter_
          .report(diag::kMissingModule, name.range,
                  fmt::format("there is no module `std::{}`", name.text))
          .help(suggest(name.text, all, all.empty() ? "" : "the modules are " + list_of(all)));
      return nullptr;
    }
    for (size_t i = 2; i < use.names.size(); ++i) check_member(*module, use.names[i]);
    return module;
  }

  void check_member(const Module& module, const ast::Name& member) {
    const std::string& name = member.text;
    if (module.flows.contains(name) || module.functions.contains(name) ||
        module.types.contains(name) || module.constants.contains(name) || name == "Duration") {
      return;
    }
    reporter_
        .report(diag::kNotInLibrary, member.range,
                fmt::format("`std::{}` has no `{}`", module.name, name))
        .help(fmt::format("`use std::{};` brings in all that it has", module.name));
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

  std::shared_ptr<StandardLibrary> standard_;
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
  reporter
      .report(diag::kDuplicateName, (in_order ? again : first).range,
              fmt::format("`{}` is defined twice", again.text))
      .note((in_order ? first : again).range, "the first one is here")
      .help("rename one of them");
}

Diagnostic& report_ambiguous(Reporter& reporter, const ast::Name& use, const ast::Name& first,
                             const ast::Name& second) {
  return reporter
      .report(diag::kAmbiguousName, use.range,
              fmt::format("`{}` is defined by two used files", use.text))
      .note(first.range, "here")
      .note(second.range, "and here");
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

}  // namespace hfc::sema
