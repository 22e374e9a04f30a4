#include "compiler/sema/exprs/names.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <cctype>

#include "compiler/sema/advice.h"
#include "compiler/sema/exprs/library.h"
#include "compiler/syntax/sql_hints.h"

namespace hfc::sema {

const Binding* Names::bind(const ast::Name& name, Variable* variable, const Binding* outer) {
  return &bindings_.emplace_back(Binding{name, outer, variable});
}

const Binding* Names::bind(const ast::Name& name, const Argument& argument, const Binding* outer) {
  return &bindings_.emplace_back(Binding{name, outer, nullptr, argument});
}

const Generics* Names::instantiate(const std::vector<ast::Name>& names, const ast::Path& use,
                                   const Scope& scope) {
  if (use.types.size() > names.size()) {
    exprs_.error(diag::kArgumentCount, use.last().range,
                 fmt::format("`{}` takes {}, not {}", use.last().text,
                             count_of(names.size(), "type argument"), use.types.size()));
  }
  if (names.empty()) return nullptr;
  Generics& made = generics_.emplace_back();
  for (size_t i = 0; i < names.size(); ++i) {
    made[names[i].text] = i < use.types.size() ? type(use.types[i], scope) : solver_.unknown();
  }
  return &made;
}

Ty Names::type(const ast::Type& written, const Scope& scope) {
  return types_.resolve(written, *scope.module, scope.generics);
}

// A name that is called skips the values called so: after `let count = count();` both remain.
const Binding* Names::find_binding(const ast::Path& path, const Scope& scope, bool callable) {
  if (path.names.size() != 1) return nullptr;
  for (const Binding* binding = scope.names; binding != nullptr; binding = binding->outer) {
    if (binding->name.text == path.last().text && (!callable || binding->argument.callable)) {
      reporter_.refer(path.last().range, binding->name.range);
      return binding;
    }
  }
  return nullptr;
}

TypedExpr* Names::read(const Binding& binding, SourceRange at) {
  if (!binding.clash.empty()) {
    return exprs_.error(diag::kAmbiguousName, at,
                        fmt::format("`{}` is a column of several sources", binding.name.text),
                        "say which: there are " + list_of(binding.clash));
  }
  if (SourceIndex* index = binding.is_of_query ? reporter_.index_for(at) : nullptr) {
    solver_.finally([index, at, &binding] {
      index->columns.push_back({at, binding.name.text, Solver::spell(binding.variable->type)});
    });
  }
  return exprs_.local(binding.variable, at);
}

TypedExpr* Names::qualified_column(const ast::Expr& field, const Scope& scope) {
  const ast::Expr& source = field.args[0];
  if (source.kind != ast::Expr::Kind::Path) return nullptr;
  const Binding* const first = find_binding(source.path, scope, false);
  if (first == nullptr || !first->is_of_query) return nullptr;
  const ast::Path both{{{source.path.last().text + "." + field.op.text, field.op.range}}};
  const Binding* const column = find_binding(both, scope, false);
  return column != nullptr ? read(*column, field.range) : nullptr;
}

bool Names::is_aggregate(const ast::Path& path, size_t argument_count, const Scope& scope) {
  if (find_binding(path, scope, true) != nullptr) return false;
  const auto function = find_item(&Module::functions, path, scope);
  return function ? function->is_aggregate
                  : find_aggregate(path, argument_count) || !written_aggregate(path).empty();
}

Ty Names::owner_of(const ast::Path& path, const Scope& scope) {
  if (path.names.size() < 2) return nullptr;
  const auto owner = path.names.end() - (path.names.end()[-2].text == "consts" ? 3 : 2);
  if (owner < path.names.begin()) return nullptr;
  return types_.find(*owner, path.types, *scope.module, scope.generics);
}

std::optional<Constructor> Names::find_constructor(const ast::Path& path, const Scope& scope) {
  const ast::Name& name = path.last();
  Ty owner = owner_of(path, scope);
  if ((name.text == "Some" || name.text == "None") &&
      (owner == nullptr || Solver::is(owner, TypeKind::Option))) {
    if (owner == nullptr)
      owner = types_.find({"Option", name.range}, path.types, *scope.module, scope.generics);
    const uint32_t some = name.text == "Some" ? 1 : 0;
    if (!Solver::is(owner, TypeKind::Option)) return std::nullopt;
    return Constructor{owner, some != 0 ? Solver::arg(owner, 0) : nullptr, some, some};
  }
  if (owner != nullptr) {
    if (!Solver::is(owner, TypeKind::Enum)) return std::nullopt;
    const Nominal& choice = *Solver::resolve(owner)->nominal;
    const auto at = choice.index.find(name.text);
    if (at == choice.index.end()) return std::nullopt;
    reporter_.refer(name.range, choice.label_ranges[at->second]);
    return Constructor{owner, solver_.member(owner, at->second), at->second,
                       choice.arities[at->second]};
  }
  const auto decl = find_item(&Module::types, path, scope);
  const bool in_cmp = path.names.size() == 1 || path.names.end()[-2].text == "cmp";
  if (!decl && (name.text != "Reverse" || !in_cmp)) return std::nullopt;
  const Module& module = !decl || path.names.size() == 1 ? *scope.module : *decl.module;
  Ty record = types_.find(name, path.types, module, scope.generics);
  if (!Solver::is(record, TypeKind::Struct)) return std::nullopt;
  const Nominal& nominal = *Solver::resolve(record)->nominal;
  return Constructor{
      record, record, {}, nominal.positional ? nominal.members.size() : Nominal::kBraced};
}

TypedExpr* Names::report_unknown(const ast::Path& path, const Scope& scope, std::string_view what) {
  const ast::Name& name = path.last();
  if (path.names.size() > 1) {
    Ty owner = owner_of(path, scope);
    const ast::Name& qualifier = path.names.end()[-2];
    if (owner == nullptr && find_module(*scope.module, qualifier.text) == nullptr) {
      types_.report_unknown(qualifier, *scope.module);
      return exprs_.placeholder(name.range);
    }
    std::vector<std::string> members;
    if (owner != nullptr && Solver::known(owner)) {
      members = Solver::is(owner, TypeKind::Enum) ? Solver::resolve(owner)->nominal->labels
                                                  : method_names(Solver::kind(owner), true);
    }
    return exprs_.error(
        diag::kUnknownName, name.range, fmt::format("`{}` has no `{}`", qualifier.text, name.text),
        suggest(name.text, members, members.empty() ? "" : "it has " + list_of(members)));
  }
  std::vector<std::string> names = free_function_names();
  for (const Binding* binding = scope.names; binding != nullptr; binding = binding->outer) {
    names.push_back(binding->name.text);
  }
  add_visible_names(*scope.module, &Module::constants, names);
  add_visible_names(*scope.module, &Module::functions, names);
  add_visible_names(*scope.module, &Module::types, names);
  std::string fix = advise(*scope.module, name.text, names);
  for (const TypeKind owner : {TypeKind::F64, TypeKind::String}) {
    if (what == "function" && find_method(owner, name.text, false, std::nullopt) != nullptr)
      fix = fmt::format("it is a method: `x.{}(...)`", name.text);
  }
  for (const ast::TypeDecl& decl : scope.module->file.types) {
    for (const ast::Variant& each : decl.variants) {
      if (each.name.text == name.text)
        fix = fmt::format("write `{}::{}`", decl.name.text, name.text);
    }
  }
  for (const ast::Stream& input : scope.module->file.inputs) {
    if (input.name.text == name.text) fix = "a stream is not a value: reach its items by a join";
  }
  if (scope.dialect == Dialect::Query && what == "function") {
    if (const std::string_view spelling = spelling_of_sql_function(name.text); !spelling.empty())
      fix = fmt::format("write `{}`", spelling);
  }
  if (scope.dialect == Dialect::Query && what == "value")
    return report_unknown_column(name, scope, fix);
  return exprs_.error(diag::kUnknownName, name.range,
                      fmt::format("there is no {} `{}`", what, name.text), fix);
}

TypedExpr* Names::report_unknown_column(const ast::Name& name, const Scope& scope,
                                        std::string fix) {
  std::vector<std::string> columns;
  for (const Binding* each = scope.names; each != nullptr; each = each->outer) {
    if (!each->is_of_query || each->name.text.find('.') != std::string::npos) continue;
    if (each->variable != nullptr) columns.insert(columns.begin(), each->name.text);
    if (SourceIndex* index = reporter_.index_for(name.range)) {
      index->candidates.push_back(
          {name.range, each->name.text,
           each->variable != nullptr ? Solver::spell(each->variable->type) : "source"});
    }
  }
  if (llvm::StringRef(name.text).equals_insensitive("null"))
    fix = "write `None`, or test with `.is_none()`";
  if (fix.empty() && !columns.empty()) fix = "the columns here are " + list_of(columns);
  return exprs_.error(diag::kUnknownName, name.range,
                      fmt::format("there is no column `{}`", name.text),
                      suggest(name.text, columns, fix));
}

std::optional<uint32_t> Names::find_field(Ty record, const ast::Name& label) {
  std::string fix;
  if (Solver::is(record, TypeKind::Struct)) {
    const Nominal& nominal = *Solver::resolve(record)->nominal;
    if (const auto at = nominal.index.find(label.text); at != nominal.index.end()) {
      reporter_.refer(label.range, nominal.label_ranges[at->second]);
      return at->second;
    }
    for (size_t i = 0; i < nominal.labels.size(); ++i) {
      if (SourceIndex* index = reporter_.index_for(label.range))
        index->candidates.push_back(
            {label.range, nominal.labels[i], Solver::spell(solver_.member(record, i))});
    }
    fix = suggest(label.text, nominal.labels, "its fields are " + list_of(nominal.labels));
  } else if (Solver::is(record, TypeKind::Tuple)) {
    const size_t count = Solver::member_count(record);
    uint32_t index = 0;
    if (llvm::to_integer(label.text, index, 10) && index < count) return index;
    if (count != 0) fix = fmt::format("its fields are `.0` to `.{}`", count - 1);
  } else if (std::ranges::count(method_names(Solver::kind(record), false), label.text) != 0) {
    fix = fmt::format("call the method: `.{}()`", label.text);
  } else if (Solver::is(record, TypeKind::Option)) {
    fix = "take the value out with `match`, `map` or `unwrap`";
  }
  exprs_.error(diag::kUnknownField, label.range,
               fmt::format("`{}` has no field `{}`", Solver::spell(record), label.text), fix);
  return std::nullopt;
}

bool Names::is_callable(const ast::Expr& expr, const Scope& scope) {
  if (expr.kind != ast::Expr::Kind::Path) return expr.kind == ast::Expr::Kind::Closure;
  const ast::Path& path = expr.path;
  if (const Binding* binding = find_binding(path, scope, false)) return binding->argument.callable;
  if (find_item(&Module::constants, path, scope)) return false;
  if (find_item(&Module::functions, path, scope)) return true;
  if (const auto constructor = find_constructor(path, scope)) return constructor->arity != 0;
  const std::string& name = path.last().text;
  if (path.names.size() > 1) return std::islower(static_cast<unsigned char>(name.front())) != 0;
  return is_free_function(name);
}

Argument Names::unchecked(const ast::Expr& expr, const Scope& scope) {
  if (expr.kind == ast::Expr::Kind::Path) {
    const Binding* const binding = find_binding(expr.path, scope, false);
    if (binding != nullptr && binding->argument.text != nullptr) return binding->argument;
  }
  return {.text = &expr, .scope = scope, .callable = is_callable(expr, scope)};
}

}  // namespace hfc::sema
