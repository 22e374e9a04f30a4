// The files of a program, and the names that each of them can see.
#pragma once

#include <fmt/core.h>

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "format1/frozen/sema/reporter.h"
#include "format1/frozen/syntax/ast.h"

namespace frozen::sema {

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
  ast::File file;
  Namespace<ast::TypeDecl> types;
  Namespace<ast::Constant> constants;
  Namespace<ast::Function> functions;
  Namespace<ast::Flow> flows;
  // Itself, then the files that it uses, then those that they use: nearer names hide farther ones.
  std::vector<std::vector<const Module*>> layers;
};

// The main file first. Parses each file once, however many others use it.
std::deque<Module> load_modules(SourceFile main, const std::string& stdlib_dir, Sources& sources,
                                Diagnostics& diagnostics, Reporter& reporter);

void report_duplicate(Reporter& reporter, const ast::Name& again, const ast::Name& first);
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
        reporter.report(diag::kAmbiguousName, name.range,
                        fmt::format("`{}` is defined by two used files", name.text));
      }
      found = {at->second, module};
    }
    if (found) break;
  }
  return found;
}

}  // namespace frozen::sema
