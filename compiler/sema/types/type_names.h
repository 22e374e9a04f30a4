// From types as written to the solver's types.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <string>

#include "compiler/sema/modules.h"
#include "compiler/sema/types/solver.h"

namespace hfc::sema {

using Generics = std::map<std::string, Ty, std::less<>>;

// Also by the names that Rust has for it, such as `usize` and `HashMap`.
std::optional<TypeKind> built_in_type(std::string_view name);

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
  void report_unknown(const ast::Name& name, const Module& module);
  void check_declaration(Declared<ast::TypeDecl> decl) { declared(decl, decl->name.range); }

  // `Reverse<inner>`.
  Ty reverse(Ty inner);
  // Rows with the same labels and types are of one type.
  Ty row(const std::vector<ast::Name>& labels, std::vector<Ty> types,
         const std::vector<std::string>& json = {});
  Ty row(const ast::Fields& fields, const Module& module);
  // Whether it is written as an Option, or is an alias of one.
  bool is_option(const ast::Type& type, const Module& module);

  // A struct with the same fields as `record`, but of any types.
  const Nominal* reshaped(const Nominal* record);

 private:
  struct Template {
    std::vector<Ty> parameters;
    Ty type = nullptr;  // Null while it is being made.
  };

  Ty decimal(const ast::Name& name, const std::vector<ast::Type>& args);
  const Template* declared(Declared<ast::TypeDecl> decl, SourceRange use);
  Ty record(const ast::Name& name, const ast::Fields& fields, const Module& module,
            const Generics& generics, const std::vector<Ty>& parameters);
  Ty choice(Declared<ast::TypeDecl> decl, const Generics& generics,
            const std::vector<Ty>& parameters);
  Ty member(const ast::Type& type, const Module& module, const Generics& generics);

  Solver& solver_;
  Reporter& reporter_;
  // It is checked as a tuple struct, and becomes a kind of its own in the IR.
  Nominal reverse_ = {.name = "Reverse", .positional = true, .reverses = true};
  std::deque<Nominal> nominals_;
  std::map<const ast::TypeDecl*, Template> templates_;
  std::map<const Nominal*, const Nominal*> reshaped_;
  std::map<std::vector<std::string>, const Nominal*> rows_;
  size_t depth_ = 0;
};

}  // namespace hfc::sema
