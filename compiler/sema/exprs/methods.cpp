#include "compiler/sema/exprs/methods.h"

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/decimals.h"
#include "compiler/sema/types/lattices.h"
#include "hf/patterns/patterns.h"
#include "hf/zones/zones.h"

namespace hfc::sema {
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

bool advances(const TypedExpr& receiver, std::string_view method) {
  if (receiver.kind != ExprKind::Local || !Solver::is(receiver.type, TypeKind::Vec)) return false;
  return receiver.variable->advanced >= (method == "nth" ? Advanced::ByNth : Advanced::AsInRust);
}

}  // namespace

void check_constant_arguments(ExprBuilder& exprs, const TypedExpr& call) try {
  const auto constant = [&](size_t index) {
    const TypedExpr* argument = call.args[index];
    if (argument->global != nullptr && !argument->global->decl->is_param)
      argument = argument->global->value->body;
    const bool is_literal = argument != nullptr && argument->kind == ExprKind::Literal;
    return is_literal ? std::get_if<std::string>(&argument->literal) : nullptr;
  };
  if (call.builtin >= Builtin::LocalDate && call.builtin <= Builtin::FormatTime) {
    const std::string* const zone = constant(call.args.size() - 1);
    if (zone != nullptr && hf::find_zone(*zone) == nullptr)
      exprs.error(diag::kBadArgument, call.args.back()->range, hf::no_such_zone(*zone));
  } else if (call.builtin >= Builtin::IsMatch && call.builtin <= Builtin::ReplaceAll) {
    const std::string* const pattern = constant(1);
    const std::string* const with = call.args.size() == 3 ? constant(2) : nullptr;
    if (pattern == nullptr) return;
    const std::string fault = hf::fault_in_pattern(*pattern, with != nullptr ? *with : "");
    if (!fault.empty()) exprs.error(diag::kBadArgument, call.args[1]->range, fault);
  }
} catch (const hf::Error& missing_library) {
  const std::string_view message = missing_library.what();
  exprs.error(diag::kBadArgument, call.range, std::string(message.substr(message.find(' ') + 1)));
}

TypedExpr* Methods::check_method(const ast::Expr& expr, const Scope& scope) {
  const ast::Expr& receiver = expr.args[0];
  const ast::Name& name = expr.path.last();
  const bool on_entry = receiver.kind == ast::Expr::Kind::Method &&
                        receiver.path.last().text == "entry" && name.text.starts_with("or_");
  if (!on_entry)
    return call_method(expr.path, inner_.check_arguments(expr.args, scope), expr.range, scope);
  // `map.entry(key).or_insert(value)` is one method, since an entry is not a value.
  Arguments args = inner_.check_arguments(receiver.args, scope);
  for (const Argument& more : inner_.check_arguments(std::span(expr.args).subspan(1), scope))
    args.push_back(more);
  TypedExpr* typed = call_method({{{"entry_" + name.text, name.range}}}, args, expr.range, scope);
  typed->borrowed = true;
  return typed;
}

TypedExpr* Methods::call_method(const ast::Path& name, const Arguments& args, SourceRange at,
                                const Scope& scope) {
  TypedExpr* receiver = inner_.value_of(args.front());
  if (args.front().callable) return receiver;
  // In a chain of several lines, a run-time error should name the line of the method.
  if (name.last().range.line != at.line) at = name.last().range;
  if (does_nothing(name.last().text) && args.size() == 1) {
    // The Block keeps a change to the copy from reaching the original.
    return exprs_.make(ExprKind::Block, receiver->type, at, {receiver});
  }
  TypedExpr* typed = exprs_.placeholder(at);
  if (name.types.size() > 1) names_.instantiate({name.last()}, name, scope);
  if (!name.types.empty()) {
    Ty given = names_.type(name.types.front(), scope);
    typed->type = name.last().text == "parse" ? solver_.option(given) : given;
  }
  solver_.when_known(receiver->type, receiver->range, [=, this] {
    exprs_.fill(typed, name.last().text == "collect" && args.size() == 1
                           ? exprs_.collect(receiver, typed->type, at)
                           : resolve_method(name, args, at, scope));
  });
  return typed;
}

TypedExpr* Methods::resolve_method(const ast::Path& name, Arguments args, SourceRange at,
                                   const Scope& scope) {
  const std::string& text = name.last().text;
  TypedExpr* receiver = args.front().value;
  const TypeKind kind = Solver::kind(receiver->type);
  const size_t given = args.size() - 1;
  if (text == "reveal" && given == 0 && (is_record(kind) || kind == TypeKind::Option)) {
    return reveal(receiver, at);
  }
  const bool in_program = scope.module != functions_.built_in_scope().module;
  if (in_program && advances(*receiver, text)) {
    if (const Method* method = find_advancing_method(text, given))
      return apply(*method, receiver->type, args, at, scope);
  }
  if (text == "saturating_sub" || text == "checked_sub") warn_if_unsigned(*receiver, name.last());
  if (kind == TypeKind::Decimal && text == "round" && given <= 1) {
    return Decimals(exprs_).round(receiver, given == 1
                                                ? *inner_.value_of(args[1])
                                                : *exprs_.literal(TypeKind::I64, int64_t{0}, at));
  }
  if (const Method* method = find_method(kind, text, false, given)) {
    if (text == "parse" && !name.types.empty() && name.types[0].name.text == "usize")
      return functions_.expand(kParseUsizeSource, args, at, scope);
    return apply(*method, receiver->type, args, at, scope);
  }
  const Method* const of_floats = find_method(TypeKind::F64, text, false, given);
  if (scope.dialect == Dialect::Query && of_floats != nullptr &&
      (is_integer(kind) || kind == TypeKind::Decimal)) {
    args.front().value =
        Conversions(exprs_).fit(receiver, solver_.make(TypeKind::F64), scope.dialect);
    return apply(*of_floats, args.front().value->type, args, at, scope);
  }
  // Any collection can be read as a Vec.
  const Method* method =
      is_iterable(kind) ? find_method(TypeKind::Vec, text, false, given) : nullptr;
  if (method == nullptr || (changes_receiver(*method) && text != "next") ||
      (kind == TypeKind::Map && text == "contains")) {
    return report_no_method(receiver->type, name.last(), given);
  }
  Ty items = solver_.make(TypeKind::Vec, {exprs_.element(receiver->type, receiver->range)});
  args.front().value = exprs_.convert(receiver, items);
  TypedExpr* typed = apply(*method, items, args, at, scope);
  // What is left of a Set or Map may be taken as one again.
  const bool selects = text == "filter" || text == "take" || text == "skip" ||
                       (text == "map" && kind == TypeKind::Set);
  return selects ? exprs_.collect(typed, solver_.unknown(), at) : typed;
}

void Methods::warn_if_unsigned(const TypedExpr& receiver, const ast::Name& method) {
  solver_.finally([this, type = receiver.type, method] {
    if (!Solver::resolve(type)->unsigned_in_rust) return;
    reporter_
        .report(diag::kSignedLength, method.range,
                fmt::format("a `usize`, such as a length, is an i64 here, so `{}` goes below zero",
                            method.text))
        .help(fmt::format(
            "for what Rust gives, write `{}`; if it may be negative, cast `a as i64`",
            method.text == "checked_sub" ? "(a >= b).then(|| a - b)" : "(a - b).max(0)"));
  });
}

TypedExpr* Methods::apply(const Method& method, Ty owner, const Arguments& args, SourceRange at,
                          const Scope& scope) {
  if (!method.source.empty()) {
    TypedExpr* typed = functions_.expand(method.source, args, at, scope);
    if (method.associated) solver_.expect(owner, typed->type, at);
    return typed;
  }
  Letters letters = {{'S', owner}};
  if (method.owner.ends_with('>')) {
    solver_.expect(solver_.from_table(method.owner, letters), owner, at);
  }
  std::vector<TypedExpr*> exprs;
  if (!method.associated) exprs.push_back(args.front().value);
  for (const std::string_view wanted : method.params) {
    exprs.push_back(table_argument(wanted, args[exprs.size()], letters, scope));
  }
  TypedExpr* typed =
      exprs_.make(method.builtin, solver_.from_table(method.result, letters), at, std::move(exprs));
  if (method.builtin == Builtin::Sum && Decimals::is(typed->type)) return sum_of_decimals(typed);
  check_builtin_types(typed);
  check_constant_arguments(exprs_, *typed);
  return typed;
}

TypedExpr* Methods::table_argument(std::string_view wanted, const Argument& argument,
                                   Letters& letters, const Scope& scope) {
  const SourceRange at = argument.range();
  if (wanted.starts_with('|')) {
    const size_t end = wanted.rfind('|');
    const std::array params = {solver_.from_table(wanted.substr(1, end - 1), letters)};
    Routine* routine = functions_.closure(argument, params, scope);
    solver_.expect(solver_.from_table(wanted.substr(end + 1), letters), routine->result,
                   routine->body->range);
    TypedExpr* lambda = exprs_.make(ExprKind::Lambda, routine->result, at, {routine->body});
    lambda->patterns = routine->params;
    return lambda;
  }
  TypedExpr* value = inner_.value_of(argument);
  if (wanted.starts_with('[')) {
    return exprs_.collect(value, solver_.from_table(wanted.substr(1, wanted.size() - 2), letters),
                          at);
  }
  if (wanted == "text") {
    solver_.guess(Solver::Guess::Operand, value->type, solver_.make(TypeKind::String), at);
    solver_.when_known(value->type, at, [this, value, at] {
      if (!Solver::is(value->type, TypeKind::Char))
        solver_.expect(solver_.make(TypeKind::String), value->type, at);
    });
    return exprs_.make(Builtin::ToString, solver_.make(TypeKind::String), at, {value});
  }
  Ty type = wanted == "integer" ? solver_.some_integer() : solver_.from_table(wanted, letters);
  return Conversions(exprs_).fit(value, type, scope.dialect);
}

// The total has all the digits that there can be.
TypedExpr* Methods::sum_of_decimals(const TypedExpr* sum) {
  const SourceRange at = sum->range;
  Variable* item = exprs_.variable("item", sum->type, at);
  TypedExpr* wide = Decimals(exprs_).widest(exprs_.local(item, at));
  TypedExpr* lambda = exprs_.make(ExprKind::Lambda, wide->type, at, {wide});
  lambda->patterns = {exprs_.binder(item)};
  TypedExpr* all = exprs_.make(Builtin::Map, solver_.make(TypeKind::Vec, {wide->type}), at,
                               {sum->args[0], lambda});
  return exprs_.make(Builtin::Sum, wide->type, at, {all});
}

// What a table's letters cannot say.
void Methods::check_builtin_types(const TypedExpr* typed) {
  const auto require = [&](Ty type, bool (*fits)(TypeKind), const char* what) {
    solver_.when_known(type, typed->range, [=, this] {
      if (fits(Solver::kind(type))) return;
      exprs_.error(diag::kTypeMismatch, typed->range,
                   fmt::format("`{}` is for {}, not `{}`", builtin_name(typed->builtin), what,
                               Solver::spell(type)));
    });
  };
  if (typed->builtin == Builtin::Merge) {
    require_lattice(solver_, reporter_, typed->type, typed->range);
  } else if (typed->builtin == Builtin::AbsDiff) {
    Ty operand = typed->args[0]->type;
    const TypeKind kind = Solver::kind(operand);
    const bool keeps_type = !is_signed(kind) || Solver::resolve(operand)->unsigned_in_rust;
    solver_.expect(typed->type, keeps_type ? operand : solver_.distance_between(kind),
                   typed->range);
  } else if (typed->builtin == Builtin::Pow) {
    require(typed->args[1]->type, is_number, "numbers");
  } else if (typed->builtin == Builtin::Sum) {
    solver_.guess(Solver::Guess::Step, typed->type, solver_.some_integer(), typed->range);
    require(
        typed->type,
        [](TypeKind kind) {
          return is_number(kind) || kind == TypeKind::Duration || kind == TypeKind::Decimal;
        },
        "numbers and durations");
  } else if (typed->builtin == Builtin::Parse) {
    require(Solver::arg(typed->type, 0), is_primitive, "numbers, times, bool and char");
  }
}

TypedExpr* Methods::reveal(TypedExpr* lattice, SourceRange at) {
  require_lattice(solver_, reporter_, lattice->type, at);
  const auto revealed = [&](TypedExpr* part) {
    if (Solver::known(part->type) && is_primitive(Solver::kind(part->type))) return part;
    return call_method({{{"reveal", at}}}, {{part}}, at, functions_.built_in_scope());
  };
  if (Solver::is(lattice->type, TypeKind::Option)) {
    return functions_.expand("fn reveal(self) { self.map(|inner| inner.reveal()) }", {{lattice}},
                             at, {});
  }
  const auto deeper = exprs_.nest(at, 4);
  std::vector<TypedExpr*> steps;
  Variable* whole = exprs_.name_value("lattice", lattice, steps);
  std::vector<TypedExpr*> parts;
  std::vector<Ty> types;
  for (size_t i = 0; i < Solver::member_count(whole->type); ++i) {
    parts.push_back(revealed(exprs_.field(exprs_.local(whole, at), i, at)));
    types.push_back(parts.back()->type);
  }
  const Nominal* const record = Solver::resolve(whole->type)->nominal;
  Ty type = solver_.make(Solver::kind(whole->type), std::move(types),
                         record != nullptr ? names_.types().reshaped(record) : nullptr);
  steps.push_back(exprs_.make(ExprKind::Record, type, at, std::move(parts)));
  return exprs_.sequence(std::move(steps), at);
}

TypedExpr* Methods::report_no_method(Ty receiver, const ast::Name& name, size_t given) {
  const TypeKind kind = Solver::kind(receiver);
  if (const Method* other = find_method(kind, name.text, false, std::nullopt)) {
    exprs_.require_count(other->params.size(), given, name);
    return exprs_.placeholder(name.range);
  }
  const auto has = [&](TypeKind owner) {
    return find_method(owner, name.text, false, given) != nullptr;
  };
  std::string fix = suggest(name.text, method_names(kind, false));
  if (name.text.ends_with("_mut") || name.text == "entry" || name.text == "and_modify") {
    fix = "there are no references: assign to `v[i]`, `map[key]` or `map.entry(key).or_insert(x)`";
  } else if (kind == TypeKind::Char && name.text.starts_with("is_")) {
    if (find_method(kind, "is_ascii_" + name.text.substr(3), false, given) != nullptr) {
      fix = fmt::format("for ASCII there is `is_ascii_{}`", name.text.substr(3));
    }
  } else if (kind == TypeKind::Map && name.text == "contains") {
    fix = "did you mean `contains_key`?";
  } else if ((is_integer(kind) || kind == TypeKind::Decimal) && has(TypeKind::F64)) {
    fix = "it is for f64: write `(x as f64)`";
  } else if (kind == TypeKind::Option && fix.empty()) {
    fix = "take the value out with `match`, `map` or `unwrap`";
  } else if (is_lattice_kind(kind) && fix.empty()) {
    fix = "`.reveal()` gives a lattice's value";
  } else if (kind == TypeKind::Struct &&
             Solver::resolve(receiver)->nominal->index.contains(name.text)) {
    fix = "it is a field: leave out the `()`";
  }
  return exprs_.error(diag::kUnknownMethod, name.range,
                      fmt::format("`{}` has no method `{}`", Solver::spell(receiver), name.text),
                      fix);
}

}  // namespace hfc::sema
