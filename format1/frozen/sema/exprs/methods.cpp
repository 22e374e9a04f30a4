// Method calls, which wait for the receiver's type and are then looked up in the library's tables.
#include <algorithm>
#include <array>

#include "format1/frozen/sema/exprs/checker.h"
#include "format1/frozen/sema/exprs/library.h"

namespace frozen::sema {
namespace {

// What Rust needs for ownership, and values do not.
bool does_nothing(std::string_view name) {
  constexpr std::array kNames = {"clone",  "to_owned", "iter",     "into_iter", "cloned", "copied",
                                 "as_ref", "as_str",   "as_slice", "as_deref",  "into"};
  return std::ranges::count(kNames, name) != 0;
}

bool changes_receiver(const Method& method) {
  return method.source.empty() ? builtin_effect(method.builtin) == Effect::Mutates
                               : method.source.find("(ref self") != std::string_view::npos;
}

// Whether a type is a lattice; if it is not, the part that is to blame. An unknown is no lattice.
Ty non_lattice_part(Solver& solver, Ty type, size_t& budget) {
  const TypeKind kind = Solver::kind(type);
  if (is_lattice_kind(kind) || budget == 0) return nullptr;
  --budget;
  if ((!is_record(kind) && kind != TypeKind::Option) || Solver::member_count(type) == 0)
    return type;
  for (size_t i = 0; i < Solver::member_count(type); ++i) {
    if (Ty part = non_lattice_part(solver, solver.member(type, i), budget)) return part;
  }
  return nullptr;
}

}  // namespace

Term* Checker::check_method(const ast::Expr& expr, const Scope& scope) {
  const ast::Expr& receiver = expr.args[0];
  const ast::Name& name = expr.path.last();
  const bool on_entry = receiver.kind == ast::Expr::Kind::Method &&
                        receiver.path.last().text == "entry" && name.text.starts_with("or_");
  if (!on_entry)
    return call_method(expr.path, check_arguments(expr.args, scope), expr.range, scope);
  // `map.entry(key).or_insert(value)` is one method, since an entry is not a value.
  Arguments args = check_arguments(receiver.args, scope);
  for (const Argument& more : check_arguments(std::span(expr.args).subspan(1), scope))
    args.push_back(more);
  Term* term = call_method({{{"entry_" + name.text, name.range}}}, args, expr.range, scope);
  term->borrowed = true;
  return term;
}

Term* Checker::call_method(const ast::Path& name, const Arguments& args, SourceRange at,
                           const Scope& scope) {
  Term* receiver = value_of(args.front());
  if (args.front().callable) return receiver;
  // In a chain of several lines, a run-time error should name the line of the method.
  if (name.last().range.line != at.line) at = name.last().range;
  if (does_nothing(name.last().text) && args.size() == 1) {
    // The Block keeps a change to the copy from reaching the original.
    return make(ExprKind::Block, receiver->type, at, {receiver});
  }
  Term* term = placeholder(at);
  if (name.types.size() > 1) instantiate({name.last()}, name, scope);
  if (!name.types.empty()) {
    Ty given = type(name.types.front(), scope);
    term->type = name.last().text == "parse" ? option(given) : given;
  }
  solver_.when_known(receiver->type, receiver->range, [=, this] {
    fill(term, name.last().text == "collect" && args.size() == 1
                   ? collect(receiver, term->type, at)
                   : resolve_method(name, args, at, scope));
  });
  return term;
}

Term* Checker::resolve_method(const ast::Path& name, Arguments args, SourceRange at,
                              const Scope& scope) {
  const std::string& text = name.last().text;
  Term* receiver = args.front().value;
  const TypeKind kind = Solver::kind(receiver->type);
  const size_t given = args.size() - 1;
  if (text == "reveal" && given == 0 && (is_record(kind) || kind == TypeKind::Option)) {
    return reveal(receiver, at);
  }
  if (const Method* method = find_method(kind, text, false, given)) {
    return apply(*method, receiver->type, args, at, scope);
  }
  // Any collection can be read as a Vec.
  const Method* method =
      is_iterable(kind) ? find_method(TypeKind::Vec, text, false, given) : nullptr;
  if (method == nullptr || (changes_receiver(*method) && text != "next") ||
      (kind == TypeKind::Map && text == "contains")) {
    return report_no_method(receiver->type, name.last(), given);
  }
  Ty items = solver_.make(TypeKind::Vec, {element(receiver->type, receiver->range)});
  args.front().value = convert(receiver, items);
  Term* term = apply(*method, items, args, at, scope);
  // What is left of a Set or Map may be taken as one again.
  const bool selects = text == "filter" || text == "take" || text == "skip" ||
                       (text == "map" && kind == TypeKind::Set);
  return selects ? collect(term, solver_.unknown(), at) : term;
}

Term* Checker::apply(const Method& method, Ty owner, const Arguments& args, SourceRange at,
                     const Scope& scope) {
  if (!method.source.empty()) {
    Term* term = expand(method.source, args, at, scope);
    if (method.associated) solver_.expect(owner, term->type, at);
    return term;
  }
  Letters letters = {{'S', owner}};
  if (method.owner.ends_with('>')) {
    solver_.expect(solver_.from_table(method.owner, letters), owner, at);
  }
  std::vector<Term*> terms;
  if (!method.associated) terms.push_back(args.front().value);
  for (const std::string_view wanted : method.params) {
    terms.push_back(table_argument(wanted, args[terms.size()], letters, scope));
  }
  Term* term =
      make(method.builtin, solver_.from_table(method.result, letters), at, std::move(terms));
  check_builtin_types(term);
  return term;
}

Term* Checker::table_argument(std::string_view wanted, const Argument& argument, Letters& letters,
                              const Scope& scope) {
  const SourceRange at = argument.range();
  if (wanted.starts_with('|')) {
    const size_t end = wanted.rfind('|');
    const std::array params = {solver_.from_table(wanted.substr(1, end - 1), letters)};
    Routine* routine = routine_of(argument, params, scope);
    solver_.expect(solver_.from_table(wanted.substr(end + 1), letters), routine->result,
                   routine->body->range);
    Term* lambda = make(ExprKind::Lambda, routine->result, at, {routine->body});
    lambda->patterns = routine->params;
    return lambda;
  }
  Term* value = value_of(argument);
  if (wanted.starts_with('[')) {
    return collect(value, solver_.from_table(wanted.substr(1, wanted.size() - 2), letters), at);
  }
  if (wanted == "text") {
    solver_.guess(Solver::Guess::Operand, value->type, simple(TypeKind::String), at);
    solver_.when_known(value->type, at, [this, value, at] {
      if (!Solver::is(value->type, TypeKind::Char))
        solver_.expect(simple(TypeKind::String), value->type, at);
    });
    return make(Builtin::ToString, simple(TypeKind::String), at, {value});
  }
  solver_.expect(wanted == "integer" ? solver_.some_integer() : solver_.from_table(wanted, letters),
                 value->type, at);
  return value;
}

// What a table's letters cannot say.
void Checker::check_builtin_types(const Term* term) {
  const auto require = [&](Ty type, bool (*fits)(TypeKind), const char* what) {
    solver_.when_known(type, term->range, [=, this] {
      if (fits(Solver::kind(type))) return;
      error(diag::kTypeMismatch, term->range,
            fmt::format("`{}` is for {}, not `{}`", builtin_name(term->builtin), what,
                        Solver::spell(type)));
    });
  };
  if (term->builtin == Builtin::Merge) {
    require_lattice(term->type, term->range);
  } else if (term->builtin == Builtin::Pow) {
    require(term->args[1]->type, is_number, "numbers");
  } else if (term->builtin == Builtin::Sum) {
    solver_.guess(Solver::Guess::Step, term->type, solver_.some_integer(), term->range);
    require(
        term->type, [](TypeKind kind) { return is_number(kind) || kind == TypeKind::Duration; },
        "numbers and durations");
  } else if (term->builtin == Builtin::Parse) {
    require(Solver::arg(term->type, 0), is_primitive, "numbers, times, bool and char");
  }
}

void Checker::require_lattice(Ty type, SourceRange at) {
  solver_.finally([this, type, at] {
    size_t budget = kMaxTypeDepth * 4;
    Ty part = non_lattice_part(solver_, type, budget);
    if (part == nullptr) return;
    error(diag::kNotALattice, at, fmt::format("`{}` is not a lattice", Solver::spell(type)));
  });
}

// Gives `items` as a `target`. Unless something asks for another type, that is their own.
Term* Checker::collect(Term* items, Ty target, SourceRange at) {
  Ty item = element(items->type, items->range);
  solver_.guess(Solver::Guess::Collection, target, items->type, at);
  solver_.when_known(target, at, [=, this] {
    const TypeKind kind = Solver::kind(target);
    if (kind == TypeKind::String) {
      solver_.when_known(item, at, [=, this] {
        if (!Solver::is(item, TypeKind::Char)) solver_.expect(target, item, at);
      });
    } else if (is_collection(kind)) {
      solver_.expect(element(target, at), item, at);
    } else {
      solver_.expect(target, items->type, at);
    }
  });
  Term* term = convert(items, target);
  term->range = at;
  return term;
}

Term* Checker::reveal(Term* lattice, SourceRange at) {
  require_lattice(lattice->type, at);
  const auto revealed = [&](Term* part) {
    if (Solver::known(part->type) && is_primitive(Solver::kind(part->type))) return part;
    return call_method({{{"reveal", at}}}, {{part}}, at, {.module = &no_module_});
  };
  if (Solver::is(lattice->type, TypeKind::Option)) {
    return expand("fn reveal(self) { self.map(|inner| inner.reveal()) }", {{lattice}}, at, {});
  }
  const Override<size_t> deeper(depth_, depth_ + 4);
  if (depth_ > kMaxExpansionDepth) expands_too_far(reporter_, at);
  std::vector<Term*> steps;
  Variable* whole = name_value("lattice", lattice, steps);
  std::vector<Term*> parts;
  std::vector<Ty> types;
  for (size_t i = 0; i < Solver::member_count(whole->type); ++i) {
    parts.push_back(revealed(field(local(whole, at), i, at)));
    types.push_back(parts.back()->type);
  }
  const Nominal* const record = Solver::resolve(whole->type)->nominal;
  Ty type = solver_.make(Solver::kind(whole->type), std::move(types),
                         record != nullptr ? types_.reshaped(record) : nullptr);
  steps.push_back(make(ExprKind::Record, type, at, std::move(parts)));
  return sequence(std::move(steps), at);
}

Term* Checker::report_no_method(Ty receiver, const ast::Name& name, size_t given) {
  const TypeKind kind = Solver::kind(receiver);
  if (const Method* other = find_method(kind, name.text, false, std::nullopt)) {
    require_count(other->params.size(), given, name);
    return placeholder(name.range);
  }
  return error(diag::kUnknownMethod, name.range,
               fmt::format("`{}` has no method `{}`", Solver::spell(receiver), name.text));
}

}  // namespace frozen::sema
