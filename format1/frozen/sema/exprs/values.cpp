// Literals, names, fields, subscripts and the expressions that build values.
#include <llvm/ADT/StringExtras.h>

#include "format1/frozen/sema/exprs/checker.h"
#include "format1/frozen/sema/exprs/library.h"

namespace frozen::sema {

Ty Checker::type(const ast::Type& written, const Scope& scope) {
  return types_.resolve(written, *scope.module, scope.generics);
}

Term* Checker::check(const ast::Expr& expr, const Scope& scope) {
  const Override<size_t> deeper(depth_, depth_ + 1);
  if (depth_ > kMaxExpansionDepth) expands_too_far(reporter_, expr.range);
  return check_by_kind(expr, scope);
}

Term* Checker::check(const ast::Expr& expr, const Scope& scope, Ty expected) {
  Term* term = check(expr, scope);
  const bool has_tail = expr.kind == ast::Expr::Kind::Block && expr.has_value;
  solver_.expect(expected, term->type, has_tail ? expr.args.back().range : expr.range);
  return term;
}

Term* Checker::check_by_kind(const ast::Expr& expr, const Scope& scope) {
  using enum ast::Expr::Kind;
  switch (expr.kind) {
    case Literal:
      return check_literal(expr.literal, expr.range);
    case Path:
      return check_path(expr.path, expr.range, scope);
    case Call:
      return check_call(expr, scope);
    case Method:
      return check_method(expr, scope);
    case Macro:
      return check_macro(expr, scope);
    case Field:
      return check_field(expr, scope);
    case Index:
      return check_index(expr, scope);
    case Slice:
      return check_slice(expr, scope);
    case Repeat:
      return expand(kRepeatSource, check_arguments(expr.args, scope), expr.range, scope);
    case Unary:
      return check_unary(expr, scope);
    case Binary:
      return check_binary(expr, scope);
    case Cast:
      return check_cast(check(expr.args[0], scope), type(expr.type, scope), expr.range);
    case Tuple:
    case List:
      return check_items(expr, scope);
    case Struct:
      return check_struct(expr, scope);
    case Block:
      return check_block(expr.args, expr.has_value, expr.range, scope);
    case If:
      return check_if(expr, scope);
    case Match:
      return check_match(expr, scope);
    case For:
    case While:
    case Loop:
      return check_loop(expr, scope);
    case Break:
    case Continue:
    case Return:
      return check_jump(expr, scope);
    case Closure:
    case Let:
    case Arm:
      break;
  }
  return value_of({.text = &expr, .callable = true});
}

Term* Checker::check_literal(const ast::Literal& written, SourceRange at) {
  using enum ast::Literal::Kind;
  const auto bits = static_cast<int64_t>(written.negative ? -written.magnitude : written.magnitude);
  if (written.negative &&
      (written.kind == Bool || written.kind == Char || written.kind == String)) {
    return error(diag::kInvalidOperand, at, "only a number or a Duration can be negative");
  }
  switch (written.kind) {
    case Bool:
      return literal(TypeKind::Bool, bits, at);
    case Char:
      return literal(TypeKind::Char, bits, at);
    case Duration:
      return literal(TypeKind::Duration, bits, at);
    case String:
      return literal(TypeKind::String, written.text, at);
    case Float:
      return literal(TypeKind::F64, written.negative ? 0.0 - written.real : written.real, at);
    case Integer:
      break;
  }
  Term* term = literal(TypeKind::I64, bits, at);
  term->negative = written.negative && written.magnitude != 0;
  term->type = written.text.empty() ? solver_.some_integer()
                                    : types_.find({written.text, at}, {}, no_module_, nullptr);
  return term;
}

// A name that is called skips the values called so: after `let count = count();` both remain.
const Binding* Checker::find_binding(const ast::Path& path, const Scope& scope, bool callable) {
  if (path.names.size() != 1) return nullptr;
  for (const Binding* binding = scope.names; binding != nullptr; binding = binding->outer) {
    if (binding->name.text == path.last().text && (!callable || binding->argument.callable)) {
      return binding;
    }
  }
  return nullptr;
}

Ty Checker::owner_of(const ast::Path& path, const Scope& scope) {
  if (path.names.size() < 2) return nullptr;
  const auto owner = path.names.end() - (path.names.end()[-2].text == "consts" ? 3 : 2);
  if (owner < path.names.begin()) return nullptr;
  return types_.find(*owner, path.types, *scope.module, scope.generics);
}

std::optional<Checker::Constructor> Checker::find_constructor(const ast::Path& path,
                                                              const Scope& scope) {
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
    return Constructor{owner, solver_.member(owner, at->second), at->second,
                       choice.arities[at->second]};
  }
  const auto decl = find_item(&Module::types, path, scope);
  if (!decl) return std::nullopt;
  const Module& module = path.names.size() == 1 ? *scope.module : *decl.module;
  Ty record = types_.find(name, path.types, module, scope.generics);
  if (!Solver::is(record, TypeKind::Struct)) return std::nullopt;
  const Nominal& nominal = *Solver::resolve(record)->nominal;
  return Constructor{
      record, record, {}, nominal.positional ? nominal.members.size() : Nominal::kBraced};
}

Term* Checker::check_path(const ast::Path& path, SourceRange at, const Scope& scope) {
  if (const Binding* binding = find_binding(path, scope, false)) {
    if (binding->variable != nullptr) return local(binding->variable, at);
    if (!binding->argument.callable) return value_of(binding->argument);
  } else if (const auto constant = find_item(&Module::constants, path, scope)) {
    const GlobalValue* const value = global(constant);
    Term* term = make(ExprKind::Global, value->value->result, at);
    term->global = value;
    return term;
  } else if (const auto constructor = find_constructor(path, scope)) {
    return construct(*constructor, path.last(), {}, at);
  } else if (!find_item(&Module::functions, path, scope)) {
    Ty owner = owner_of(path, scope);
    Term* known = owner != nullptr ? associated_constant(owner, path.last(), at) : nullptr;
    return known != nullptr ? known : report_unknown(path, "value");
  }
  return error(diag::kMisplacedClosure, at,
               fmt::format("`{}` is a function, but a value is needed here", path.last().text));
}

Term* Checker::report_unknown(const ast::Path& path, std::string_view what) {
  const ast::Name& name = path.last();
  return error(diag::kUnknownName, name.range, fmt::format("there is no {} `{}`", what, name.text));
}

std::optional<uint32_t> Checker::find_field(Ty record, const ast::Name& label) {
  if (Solver::is(record, TypeKind::Struct)) {
    const Nominal& nominal = *Solver::resolve(record)->nominal;
    if (const auto at = nominal.index.find(label.text); at != nominal.index.end()) {
      return at->second;
    }
  } else if (Solver::is(record, TypeKind::Tuple)) {
    const size_t count = Solver::member_count(record);
    uint32_t index = 0;
    if (llvm::to_integer(label.text, index, 10) && index < count) return index;
  }
  error(diag::kUnknownField, label.range,
        fmt::format("`{}` has no field `{}`", Solver::spell(record), label.text));
  return std::nullopt;
}

Term* Checker::check_field(const ast::Expr& expr, const Scope& scope) {
  Term* record = check(expr.args[0], scope);
  Term* term = make(ExprKind::Field, solver_.unknown(), expr.range, {record});
  solver_.when_known(record->type, record->range, [this, term, record, &expr] {
    if (const std::optional<uint32_t> index = find_field(record->type, expr.op)) {
      term->index = *index;
      solver_.expect(term->type, solver_.member(record->type, *index), term->range);
    }
  });
  return term;
}

Term* Checker::check_index(const ast::Expr& expr, const Scope& scope) {
  Term* all = check(expr.args[0], scope);
  Term* key = check(expr.args[1], scope);
  Term* term = make(Builtin::Index, solver_.unknown(), expr.range, {all, key});
  solver_.when_known(all->type, all->range, [this, term, all, key] {
    const bool map = Solver::is(all->type, TypeKind::Map);
    if (!map && !Solver::is(all->type, TypeKind::Vec)) {
      error(diag::kInvalidOperand, term->range,
            fmt::format("`{}` cannot be indexed", Solver::spell(all->type)));
      return;
    }
    solver_.expect(map ? Solver::arg(all->type, 0) : simple(TypeKind::I64), key->type, key->range);
    solver_.expect(term->type, Solver::arg(all->type, map ? 1 : 0), term->range);
  });
  return term;
}

Term* Checker::check_slice(const ast::Expr& expr, const Scope& scope) {
  Arguments args = check_arguments(expr.args, scope);
  Term* whole = value_of(args[0]);
  args[0] = {whole};
  Term* term = placeholder(expr.range);
  solver_.when_known(whole->type, whole->range, [=, this, &expr] {
    const bool of_text = Solver::is(whole->type, TypeKind::String);
    if (!of_text && !Solver::is(whole->type, TypeKind::Vec)) {
      error(
          diag::kInvalidOperand, expr.range,
          fmt::format("only a Vec or String can be sliced, not `{}`", Solver::spell(whole->type)));
      return;
    }
    const std::string_view source = slice_source(args.size() == 3, expr.op.text == "..=", of_text);
    fill(term, expand(source, args, expr.range, scope));
  });
  return term;
}

Term* Checker::check_items(const ast::Expr& expr, const Scope& scope) {
  const bool list = expr.kind == ast::Expr::Kind::List;
  std::vector<Ty> parts;
  if (list) parts.push_back(solver_.unknown());
  std::vector<Term*> items;
  for (const ast::Expr& item : expr.args) {
    items.push_back(list ? check(item, scope, parts.front()) : check(item, scope));
    if (!list) parts.push_back(items.back()->type);
  }
  return make(list ? ExprKind::List : ExprKind::Record,
              solver_.make(list ? TypeKind::Vec : TypeKind::Tuple, std::move(parts)), expr.range,
              std::move(items));
}

Term* Checker::check_struct(const ast::Expr& expr, const Scope& scope) {
  const std::optional<Constructor> constructor = find_constructor(expr.path, scope);
  if (!constructor) return report_unknown(expr.path, "struct");
  if (constructor->arity != Nominal::kBraced) {
    return error(diag::kUnknownField, expr.range,
                 fmt::format("`{}` has no named fields", expr.path.last().text));
  }
  require_distinct(reporter_, expr.labels);
  Ty record = constructor->payload;
  const Nominal& nominal = *Solver::resolve(record)->nominal;
  std::vector<Term*> fields(nominal.members.size());
  std::vector<uint32_t> written;
  for (size_t i = 0; i < expr.labels.size(); ++i) {
    const std::optional<uint32_t> index = find_field(record, expr.labels[i]);
    if (!index) return placeholder(expr.range);
    fields[*index] = check(expr.args[i], scope, solver_.member(record, *index));
    written.push_back(*index);
  }
  // Fields are evaluated as they are written, which matters only if one of them does something.
  std::vector<Term*> steps;
  const auto acts = [](const ast::Expr& value) {
    using enum ast::Expr::Kind;
    return value.kind != Path && value.kind != Literal && value.kind != Field;
  };
  if (!std::ranges::is_sorted(written) && std::ranges::any_of(expr.args, acts)) {
    for (const uint32_t index : written) {
      fields[index] = local(name_value(nominal.labels[index], fields[index], steps), expr.range);
    }
  }
  Variable* base = expr.args.size() > expr.labels.size()
                       ? name_value("base", check(expr.args.back(), scope, record), steps)
                       : nullptr;
  std::vector<std::string> missing;
  for (size_t i = 0; i < fields.size(); ++i) {
    if (fields[i] == nullptr && base != nullptr)
      fields[i] = field(local(base, expr.range), i, expr.range);
    if (fields[i] == nullptr) missing.push_back(nominal.labels[i]);
  }
  if (!missing.empty()) {
    return error(diag::kMissingField, expr.path.last().range,
                 fmt::format("this `{}` lacks {}", expr.path.last().text, list_of(missing)));
  }
  Term* value = make(ExprKind::Record, record, expr.range, std::move(fields));
  steps.push_back(constructor->variant
                      ? variant(constructor->type, *constructor->variant, value, expr.range)
                      : value);
  return sequence(std::move(steps), expr.range);
}

Ty Checker::element(Ty collection, SourceRange at) {
  Ty item = solver_.unknown();
  solver_.when_known(collection, at, [this, collection, item, at] {
    const TypeKind kind = Solver::kind(collection);
    if (!is_iterable(kind)) {
      error(diag::kTypeMismatch, at,
            fmt::format("expected a collection, found `{}`", Solver::spell(collection)));
      return;
    }
    solver_.expect(item,
                   kind == TypeKind::Map
                       ? solver_.make(TypeKind::Tuple, Solver::resolve(collection)->args)
                       : Solver::arg(collection, 0),
                   at);
  });
  return item;
}

}  // namespace frozen::sema
