// The files of a program, and the names that each of them can see.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "compiler/sema/reporter.h"
#include "compiler/sema/standard_library.h"
#include "compiler/syntax/ast.h"

namespace hfc::sema {

struct Module;

// A declaration and the file that its own names are looked up in.
template <class Decl>
struct Declared {
  const Decl* decl = nullptr;
  const Module* module = nullptr;

  explicit operator bool() const { return decl != nullptr; }
  const Decl* operator->() const { return decl; }
};

template <class Decl>
using Namespace = std::map<std::string, const Decl*, std::less<>>;

struct Module {
  std::string name;  // What may qualify its items: `graph` in `graph::reachable`.
  std::shared_ptr<StandardLibrary> standard;
  ast::File file;
  Namespace<ast::TypeDecl> types;
  Namespace<ast::Constant> constants;
  Namespace<ast::Function> functions;
  Namespace<ast::Flow> flows;
  // Itself, then the files that it uses, then those that they use: nearer names hide farther ones.
  std::vector<std::vector<const Module*>> layers;
  bool is_implicit = false;  // Of the language itself: all files see it, after all that they use.
};

// In a file of this name, the last query that has no name is the view kQueryView.
inline constexpr std::string_view kQueryPath = "<query>";
inline constexpr std::string_view kQueryView = "result";

// The main file first. Parses each file once, however many others use it.
std::deque<Module> load_modules(SourceFile main, const std::string& stdlib_dir, Sources& sources,
                                Diagnostics& diagnostics, Reporter& reporter);

void report_duplicate(Reporter& reporter, const ast::Name& again, const ast::Name& first);
Diagnostic& report_ambiguous(Reporter& reporter, const ast::Name& use, const ast::Name& first,
                             const ast::Name& second);
// Reports each name that repeats an earlier one.
void require_distinct(Reporter& reporter, const std::vector<ast::Name>& names);
// The used file that `name` qualifies, if any.
const Module* find_module(const Module& from, std::string_view name);

template <class Decl>
Declared<Decl> look_up(const Module& from, Namespace<Decl> Module::*space, const ast::Name& name,
                       Reporter& reporter) {
  Declared<Decl> found;
  for (const std::vector<const Module*>& layer : from.layers) {
    for (const Module* module : layer) {
      const auto at = (module->*space).find(name.text);
      if (at == (module->*space).end()) continue;
      if (found) {
        report_ambiguous(reporter, name, found->name, at->second->name)
            .help(fmt::format("say which, as in `{}::{}`", module->name, name.text));
      }
      found = {at->second, module};
    }
    if (found) break;
  }
  if (found) {
    reporter.refer(name.range, found->name.range);
    reporter.mark_used(found->name.range);
  }
  return found;
}

template <class Decl>
void add_visible_names(const Module& from, Namespace<Decl> Module::*space,
                       std::vector<std::string>& names) {
  for (const std::vector<const Module*>& layer : from.layers) {
    for (const Module* module : layer) {
      for (const auto& entry : module->*space) names.push_back(entry.first);
    }
  }
}

}  // namespace hfc::sema
