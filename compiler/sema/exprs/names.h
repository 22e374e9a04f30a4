// What the names in an expression refer to: variables, items of a file, types and their members.
#pragma once

#include <deque>
#include <optional>
#include <string_view>
#include <vector>

#include "compiler/sema/exprs/expr_builder.h"
#include "compiler/sema/exprs/scope.h"

namespace hfc::sema {

// A struct or variant that a path names.
struct Constructor {
  Ty type;
  Ty payload;  // For a struct, the same as `type`.
  std::optional<uint32_t> variant;
  size_t arity;  // Or Nominal::kBraced.
};

class Names {
 public:
  Names(ExprBuilder& exprs, TypeNames& types)
      : solver_(exprs.solver()), reporter_(exprs.reporter()), exprs_(exprs), types_(types) {}

  TypeNames& types() { return types_; }

  // Each gives the chain `outer` with one more name.
  const Binding* bind(const ast::Name& name, Variable* variable, const Binding* outer);
  const Binding* bind(const ast::Name& name, const Argument& argument, const Binding* outer);
  const Binding* bind(Binding binding) { return &bindings_.emplace_back(std::move(binding)); }
  // The types that stand for the generics `names` in one use.
  const Generics* instantiate(const std::vector<ast::Name>& names, const ast::Path& use,
                              const Scope& scope);

  Ty type(const ast::Type& written, const Scope& scope);
  const Binding* find_binding(const ast::Path& path, const Scope& scope, bool callable);
  template <class Decl>
  Declared<Decl> find_item(Namespace<Decl> Module::*space, const ast::Path& path,
                           const Scope& scope) {
    const size_t length = path.names.size();
    const Module* const module =
        length == 1 ? scope.module : find_module(*scope.module, path.names[length - 2].text);
    return module != nullptr ? look_up(*module, space, path.last(), reporter_) : Declared<Decl>();
  }
  // The type before a path's last name, or null.
  Ty owner_of(const ast::Path& path, const Scope& scope);
  std::optional<Constructor> find_constructor(const ast::Path& path, const Scope& scope);
  TypedExpr* report_unknown(const ast::Path& path, const Scope& scope, std::string_view what);
  // Reports a field that `record` does not have.
  std::optional<uint32_t> find_field(Ty record, const ast::Name& label);

  // The value of a variable, or of a query's column.
  TypedExpr* read(const Binding& binding, SourceRange at);
  // For `source.column` in a query. Otherwise null.
  TypedExpr* qualified_column(const ast::Expr& field, const Scope& scope);

  // Whether calling it computes an aggregate.
  bool is_aggregate(const ast::Path& path, size_t argument_count, const Scope& scope);
  // Whether it is a closure, or names one or a function.
  bool is_callable(const ast::Expr& expr, const Scope& scope);
  // An argument that is checked where it is used.
  Argument unchecked(const ast::Expr& expr, const Scope& scope);

 private:
  TypedExpr* report_unknown_column(const ast::Name& name, const Scope& scope, std::string fix);

  Solver& solver_;
  Reporter& reporter_;
  ExprBuilder& exprs_;
  TypeNames& types_;
  std::deque<Binding> bindings_;
  std::deque<Generics> generics_;
};

}  // namespace hfc::sema
