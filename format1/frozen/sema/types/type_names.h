// From types as written to the solver's types.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "format1/frozen/sema/modules.h"
#include "format1/frozen/sema/types/solver.h"

namespace frozen::sema {

using Generics = std::map<std::string, Ty, std::less<>>;

class TypeNames {
 public:
  TypeNames(Solver& solver, Reporter& reporter) : solver_(solver), reporter_(reporter) {}

  // What is left out, or wrong, is a new unknown.
  Ty resolve(const ast::Type& type, const Module& module, const Generics* generics);
  // The type called `name`, or null. Without `args`, its arguments are new unknowns.
  Ty find(const ast::Name& name, const std::vector<ast::Type>& args, const Module& module,
          const Generics* generics);
  // Reports a type that leaves something out where nothing can be inferred.
  void require_complete(const ast::Type& type, const Module& module);
  void report_unknown(const ast::Name& name);
  void check_declaration(Declared<ast::TypeDecl> decl) { declared(decl, decl->name.range); }

  // A struct with the same fields as `record`, but of any types.
  const Nominal* reshaped(const Nominal* record);

 private:
  struct Template {
    std::vector<Ty> parameters;
    Ty type = nullptr;  // Null while it is being made.
  };

  const Template* declared(Declared<ast::TypeDecl> decl, SourceRange use);
  Ty record(const ast::Name& name, const ast::Fields& fields, const Module& module,
            const Generics& generics, const std::vector<Ty>& parameters);
  Ty choice(Declared<ast::TypeDecl> decl, const Generics& generics,
            const std::vector<Ty>& parameters);
  Ty member(const ast::Type& type, const Module& module, const Generics& generics);

  Solver& solver_;
  Reporter& reporter_;
  std::deque<Nominal> nominals_;
  std::map<const ast::TypeDecl*, Template> templates_;
  std::map<const Nominal*, const Nominal*> reshaped_;
  size_t depth_ = 0;
};

}  // namespace frozen::sema
