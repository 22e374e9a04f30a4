#include "compiler/sema/exprs/patterns.h"

#include <algorithm>
#include <cctype>

namespace hfc::sema {
namespace {

bool is_rest(const ast::Pattern& pattern) { return pattern.kind == ast::Pattern::Kind::Rest; }

Variable* variable_called(const std::vector<Variable*>& all, const std::string& name) {
  const auto at = std::ranges::find(all, name, &Variable::name);
  return at != all.end() ? *at : nullptr;
}

void rebind(Pat* pattern, const std::vector<Variable*>& variables) {
  if (pattern->variable != nullptr) {
    Variable* same = variable_called(variables, pattern->variable->name);
    if (same != nullptr) pattern->variable = same;
  }
  for (Pat* part : pattern->parts) rebind(part, variables);
}

}  // namespace

Pat* Patterns::check_pattern(const ast::Pattern& written, Ty type, const TypedExpr* origin,
                             Scope& scope) {
  Bound bound;
  Pat* checked = pattern(written, type, scope, bound);
  std::vector<ast::Name> names;
  for (Variable* each : bound) {
    each->origin = origin;
    each->borrowed |= origin != nullptr && origin->borrowed;
    each->destructured = each != checked->variable;
    names.push_back({each->name, each->range});
    scope.names = names_.bind(names.back(), each, scope.names);
  }
  if (names.size() > 1) require_distinct(reporter_, names);
  return checked;
}

Pat* Patterns::pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound) {
  using enum ast::Pattern::Kind;
  switch (written.kind) {
    case Wildcard:
      return exprs_.make(PatternKind::Wildcard, type, written.range);
    case Name:
      return name_pattern(written, type, scope, bound);
    case Literal:
      return literal_pattern(constants_.check_literal(written.literal, written.range), type,
                             written.range);
    case Range:
      return range_pattern(written, type, scope, bound);
    case Tuple:
      return tuple_pattern(written, type, scope, bound);
    case Call:
    case Struct:
      return constructor_pattern(written, type, scope, bound);
    case Or:
      return or_pattern(written, type, scope, bound);
    case Row:
      return row_pattern(written, type, scope, bound);
    case Rest:
      break;
  }
  exprs_.error(diag::kBadPattern, written.range, "`..` stands once in a tuple or struct pattern",
               "`_` matches anything");
  return exprs_.make(PatternKind::Wildcard, type, written.range);
}

// After an error, still binds the pattern's names, so that their uses are not errors too.
Pat* Patterns::bad_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound) {
  for (const ast::Pattern& part : written.parts) {
    if (!is_rest(part)) pattern(part, solver_.unknown(), scope, bound);
  }
  return exprs_.make(PatternKind::Wildcard, type, written.range);
}

Pat* Patterns::literal_pattern(TypedExpr* value, Ty type, SourceRange at) {
  solver_.expect(type, value->type, at);
  Pat* made = exprs_.make(PatternKind::Literal, type, at);
  made->literal = value->literal;
  made->negative = value->negative;
  return made;
}

Pat* Patterns::name_pattern(const ast::Pattern& written, Ty type, const Scope& scope,
                            Bound& bound) {
  const ast::Name& name = written.path.last();
  const bool qualified = written.path.names.size() > 1;
  const bool capital = std::isupper(static_cast<unsigned char>(name.text.front())) != 0;
  if (qualified || (capital && !written.is_mut && written.parts.empty())) {
    if (const auto constant = names_.find_item(&Module::constants, written.path, scope)) {
      if (constant->is_param || constant->value.kind != ast::Expr::Kind::Literal) {
        exprs_.error(diag::kBadPattern, name.range,
                     "only a `const` that is a literal can be a pattern",
                     fmt::format("use a guard: `x if x == {}`", name.text));
        return bad_pattern(written, type, scope, bound);
      }
      return literal_pattern(constants_.global(constant)->value->body, type, written.range);
    }
    Ty owner = names_.owner_of(written.path, scope);
    if (TypedExpr* known =
            owner != nullptr ? constants_.associated_constant(owner, name, name.range) : nullptr) {
      return literal_pattern(known, type, written.range);
    }
    if (qualified || names_.find_constructor(written.path, scope)) {
      return constructor_pattern(written, type, scope, bound);
    }
    // A bare variant would silently match everything.
    solver_.finally([this, type, &name] {
      if (Solver::is(type, TypeKind::Enum) &&
          Solver::resolve(type)->nominal->index.contains(name.text)) {
        exprs_.error(
            diag::kBadPattern, name.range,
            fmt::format("this binds a new variable `{}`, and matches everything", name.text),
            fmt::format("write `{}::{}`", Solver::resolve(type)->nominal->name, name.text));
      }
    });
  }
  Variable* made = bound.emplace_back(exprs_.variable(name.text, type, name.range));
  made->declared_mut = written.is_mut && !written.is_ref;
  made->borrowed = written.is_mut && written.is_ref;
  Pat* binding = exprs_.binder(made);
  for (const ast::Pattern& also : written.parts) {
    binding->parts.push_back(pattern(also, type, scope, bound));
  }
  return binding;
}

Pat* Patterns::range_pattern(const ast::Pattern& written, Ty type, const Scope& scope,
                             Bound& bound) {
  Pat* range = exprs_.make(PatternKind::Range, type, written.range);
  range->exclusive = !written.inclusive;
  for (const ast::Pattern& end : written.parts) {
    range->parts.push_back(pattern(end, type, scope, bound));
  }
  solver_.finally([this, range] {
    const TypeKind kind = Solver::kind(range->type);
    const bool literals = std::ranges::all_of(range->parts, [](const Pat* end) {
      return end->kind == PatternKind::Literal || end->kind == PatternKind::Wildcard;
    });
    if (!literals || kind == TypeKind::Bool || kind == TypeKind::String) {
      exprs_.error(diag::kBadPattern, range->range,
                   "a range pattern runs between literal numbers, characters or durations",
                   "use a guard: `x if low <= x && x <= high`");
    }
  });
  return range;
}

Pat* Patterns::tuple_pattern(const ast::Pattern& written, Ty type, const Scope& scope,
                             Bound& bound) {
  const auto rest = std::ranges::find_if(written.parts, is_rest);
  const bool open = rest != written.parts.end();
  // Those that are written; what `..` stands for is added when the length is known.
  std::vector<Ty> parts(written.parts.size() - (open ? 1 : 0));
  for (Ty& part : parts) part = solver_.unknown();
  Pat* record = exprs_.make(PatternKind::Record, type, written.range);
  const auto before = static_cast<size_t>(rest - written.parts.begin());
  const bool is_struct =
      written.kind == ast::Pattern::Kind::Call && Solver::is(type, TypeKind::Struct);
  if (!open && !is_struct) solver_.unify(type, solver_.make(TypeKind::Tuple, parts), written.range);
  solver_.when_known(type, written.range, [=, this] {
    const bool fits = is_struct || Solver::is(type, TypeKind::Tuple);
    const size_t count = fits ? Solver::member_count(type) : 0;
    if (!fits || count < parts.size() || (!open && count != parts.size())) {
      exprs_.error(diag::kTypeMismatch, record->range,
                   fmt::format("this pattern has {}, but the value is `{}`",
                               count_of(parts.size(), "part"), Solver::spell(type)));
      return;
    }
    for (size_t i = 0; i < parts.size(); ++i) {
      solver_.expect(solver_.member(type, i < before ? i : i + count - parts.size()), parts[i],
                     record->range);
    }
  });
  for (auto part = written.parts.begin(); part != written.parts.end(); ++part) {
    if (part != rest)
      record->parts.push_back(pattern(*part, parts[record->parts.size()], scope, bound));
  }
  if (open) {
    solver_.finally([=, this] {
      for (size_t i = before; record->parts.size() < Solver::member_count(type); ++i) {
        record->parts.insert(
            record->parts.begin() + static_cast<ptrdiff_t>(i),
            exprs_.make(PatternKind::Wildcard, solver_.member(type, i), record->range));
      }
    });
  }
  return record;
}

Pat* Patterns::struct_pattern(const ast::Pattern& written, Ty type, const Scope& scope,
                              Bound& bound) {
  require_distinct(reporter_, written.labels);
  std::vector<Pat*> parts(Solver::member_count(type));
  bool complete = written.parts.size() == written.labels.size();
  for (size_t i = 0; i < written.labels.size(); ++i) {
    const std::optional<uint32_t> index = names_.find_field(type, written.labels[i]);
    Pat* part = pattern(written.parts[i], index ? solver_.member(type, *index) : solver_.unknown(),
                        scope, bound);
    if (index) parts[*index] = part;
    complete &= index.has_value();
  }
  std::vector<std::string> missing;
  for (size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] != nullptr) continue;
    missing.push_back(Solver::resolve(type)->nominal->labels[i]);
    parts[i] = exprs_.make(PatternKind::Wildcard, solver_.member(type, i), written.range);
  }
  if (complete && !missing.empty()) {
    exprs_.error(diag::kMissingField, written.range, "this pattern lacks " + list_of(missing),
                 "end it with `..` to ignore the other fields");
  }
  return exprs_.make(PatternKind::Record, type, written.range, std::move(parts));
}

Pat* Patterns::constructor_pattern(const ast::Pattern& written, Ty type, const Scope& scope,
                                   Bound& bound) {
  const std::optional<Constructor> constructor = names_.find_constructor(written.path, scope);
  if (!constructor) {
    names_.report_unknown(written.path, scope, "struct or variant");
    return bad_pattern(written, type, scope, bound);
  }
  solver_.expect(type, constructor->type, written.range);
  const size_t arity = constructor->arity;
  const bool braced = written.kind == ast::Pattern::Kind::Struct;
  const bool open = std::ranges::any_of(written.parts, is_rest);
  const size_t given = written.parts.size() - (open ? 1 : 0);
  const bool anything = open && given == 0;
  if (!anything && (braced != (arity == Nominal::kBraced) ||
                    (!braced && (open ? given > arity : given != arity)))) {
    const std::string& name = written.path.last().text;
    exprs_.error(diag::kBadPattern, written.range,
                 arity == Nominal::kBraced
                     ? fmt::format("`{}` has named fields", name)
                     : fmt::format("`{}` holds {}", name, count_of(arity, "value")),
                 arity == 0 ? ""
                            : fmt::format("`{}{}` ignores them", name,
                                          arity == Nominal::kBraced ? " { .. }" : "(..)"));
    return bad_pattern(written, type, scope, bound);
  }
  Ty held = constructor->payload;
  Pat* made = exprs_.make(PatternKind::Variant, type, written.range);
  made->index = constructor->variant.value_or(0);
  if (held == nullptr) return made;
  if (anything || arity == 0) {
    made->parts = {exprs_.make(PatternKind::Wildcard, held, written.range)};
  } else if (braced) {
    made->parts = {struct_pattern(written, held, scope, bound)};
  } else if (arity == 1 && constructor->variant) {
    made->parts = {pattern(*std::ranges::find_if_not(written.parts, is_rest), held, scope, bound)};
  } else {
    made->parts = {tuple_pattern(written, held, scope, bound)};
  }
  return constructor->variant ? made : made->parts.front();
}

Pat* Patterns::row_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound) {
  std::vector<Pat*> parts;
  for (const ast::Pattern& part : written.parts) {
    if (!is_rest(part)) parts.push_back(pattern(part, solver_.unknown(), scope, bound));
  }
  Pat* row = exprs_.make(PatternKind::Record, type, written.range);
  solver_.when_known(type, written.range, [=, this, &written] { match_row(written, parts, *row); });
  return row;
}

void Patterns::match_row(const ast::Pattern& written, const std::vector<Pat*>& parts, Pat& row) {
  const bool has_fields =
      Solver::is(row.type, TypeKind::Tuple) || Solver::is(row.type, TypeKind::Struct);
  const bool is_open = parts.size() != written.parts.size();
  const bool by_name = is_open || !written.labels.empty();
  const size_t count = has_fields ? Solver::member_count(row.type) : 1;
  const std::string& stream = written.path.last().text;
  if (by_name ? !Solver::has_named_fields(row.type) : count != parts.size()) {
    exprs_.error(diag::kArgumentCount, written.range,
                 by_name ? fmt::format("the columns of `{}` have no names", stream)
                         : fmt::format("`{}` has {}, not {}", stream, count_of(count, "column"),
                                       parts.size()));
    return;
  }
  if (!has_fields) {
    solver_.expect(row.type, parts[0]->type, written.range);
    row = *parts[0];
    return;
  }
  require_distinct(reporter_, written.labels);
  for (size_t i = 0; i < count; ++i)
    row.parts.push_back(exprs_.make(PatternKind::Wildcard, solver_.member(row.type, i), row.range));
  for (size_t i = 0; i < parts.size(); ++i) {
    const std::optional<uint32_t> index =
        by_name ? names_.find_field(row.type, written.labels[i]) : i;
    if (!index) return;
    solver_.expect(row.parts[*index]->type, parts[i]->type, written.range);
    row.parts[*index] = parts[i];
  }
  if (!is_open && parts.size() < count) {
    exprs_.error(diag::kMissingField, written.range,
                 fmt::format("this atom lacks some columns of `{}`", stream), "end it with `..`");
  }
}

Pat* Patterns::or_pattern(const ast::Pattern& written, Ty type, const Scope& scope, Bound& bound) {
  Bound first;
  Pat* any = exprs_.make(PatternKind::Or, type, written.range,
                         {pattern(written.parts[0], type, scope, first)});
  for (const ast::Pattern& choice : std::span(written.parts).subspan(1)) {
    Bound own;
    any->parts.push_back(pattern(choice, type, scope, own));
    bool same = own.size() == first.size();
    for (const Variable* each : first) {
      const Variable* const other = variable_called(own, each->name);
      same &= other != nullptr;
      if (other != nullptr) solver_.expect(each->type, other->type, other->range);
    }
    if (!same)
      exprs_.error(diag::kBadPattern, choice.range, "each side of `|` must bind the same names");
    rebind(any->parts.back(), first);
  }
  bound.insert(bound.end(), first.begin(), first.end());
  return any;
}

}  // namespace hfc::sema
