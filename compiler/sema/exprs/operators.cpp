#include "compiler/sema/exprs/operators.h"

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/changes.h"
#include "compiler/sema/exprs/conversions.h"
#include "compiler/sema/exprs/decimals.h"

namespace hfc::sema {
namespace {

std::optional<Builtin> binary_builtin(std::string_view op) {
  using enum Builtin;
  constexpr std::array<std::pair<std::string_view, Builtin>, 20> kOperators = {
      {{"+", Add},    {"-", Sub},   {"*", Mul},    {"/", Div},    {"%", Rem},
       {"&", BitAnd}, {"|", BitOr}, {"^", BitXor}, {"<<", Shl},   {">>", Shr},
       {"&&", And},   {"||", Or},   {"==", Eq},    {"!=", Ne},    {"<", Lt},
       {"<=", Le},    {">", Gt},    {">=", Ge},    {"..", Range}, {"..=", RangeInclusive}}};
  for (const auto& [spelling, builtin] : kOperators) {
    if (spelling == op) return builtin;
  }
  return std::nullopt;
}

bool meets_decimal(const Term* term) {
  return Decimals::is(term->args[0]->type) || Decimals::is(term->args[1]->type);
}

bool has_bare_variants(Ty type) {
  if (!Solver::is(type, TypeKind::Enum)) return false;
  const std::vector<size_t>& arities = Solver::resolve(type)->nominal->arities;
  return !arities.empty() && std::ranges::all_of(arities, [](size_t arity) { return arity == 0; });
}

}  // namespace

void Operators::require_integer(Ty type, SourceRange at) {
  solver_.expect(solver_.some_integer(), type, at);
}

void Operators::refuse_operands(const Term* term, const std::string& op) {
  Ty left = term->args.front()->type;
  Ty right = term->args.back()->type;
  std::string fix = Solver::conversion_advice(left, right);
  if (Solver::is(right, TypeKind::F64) && is_integer(Solver::kind(left))) {
    fix = Solver::conversion_advice(right, left);
  } else if (Solver::is(left, TypeKind::String) && Solver::is(right, TypeKind::Char) &&
             op[0] != '+') {
    fix = "text has double quotes: \"text\"";
  } else if (Solver::is(left, TypeKind::Date) && (op[0] == '+' || op[0] == '-')) {
    fix = "write `.add_days(n)` or `.add_months(n)`";
  } else if (Solver::is(left, TypeKind::String) && !op.starts_with('+')) {
    fix = "";
  } else if (Solver::is(left, TypeKind::Option)) {
    fix = "take the value out with `match`, `unwrap_or` or `unwrap`";
  }
  terms_.error(diag::kInvalidOperand, term->range,
               term->args.size() == 1 || !Solver::known(right)
                   ? fmt::format("`{}` does not apply to `{}`", op, Solver::spell(left))
                   : fmt::format("`{}` does not apply to `{}` and `{}`", op, Solver::spell(left),
                                 Solver::spell(right)),
               fix);
}

Term* Operators::unary(const std::string& op, Term* operand, SourceRange at) {
  if (op == "*" || op == "&mut") {
    (op == "*" ? operand->dereferenced : operand->borrowed) = true;
    return operand;
  }
  Term* term = terms_.make(op == "-" ? Builtin::Neg : Builtin::Not, operand->type, at, {operand});
  solver_.when_known(term->type, operand->range, [this, term] {
    // As if it met a literal, so that an open integer does not end up unsigned.
    if (is_integer(Solver::kind(term->type))) require_integer(term->type, term->range);
  });
  solver_.finally([this, term, op] {
    const TypeKind kind = Solver::kind(term->type);
    if (op == "-" && kind == TypeKind::Duration) {
      term->builtin = Builtin::Sub;
      term->args.insert(term->args.begin(), terms_.literal(kind, int64_t{0}, term->range));
    } else if (op == "-" ? !is_signed(kind) && kind != TypeKind::F64 && kind != TypeKind::Decimal
                         : !is_integer(kind) && kind != TypeKind::Bool) {
      refuse_operands(term, op);
    }
  });
  return term;
}

Term* Operators::binary(const std::string& op, Term* left, Term* right, SourceRange at) {
  const std::optional<Builtin> builtin = binary_builtin(op);
  if (!builtin) {
    note_change(solver_, reporter_, left);
    Term* term = terms_.make(op == "=" ? ExprKind::Assign : ExprKind::Update, solver_.unit(), at,
                             {left, right});
    if (op == "=") {
      if (Decimals::is(left->type))
        term->args[1] = Conversions(terms_).fit(right, left->type, Dialect::Plain);
      solver_.expect(left->type, term->args[1]->type, right->range);
    } else {
      term->builtin = binary_builtin(op.substr(0, op.size() - 1)).value_or(Builtin::Add);
      check_arithmetic(term, left->type, op);
    }
    return term;
  }
  Term* term = terms_.make(*builtin, solver_.make(TypeKind::Bool), at, {left, right});
  if (*builtin == Builtin::And || *builtin == Builtin::Or) {
    solver_.expect(term->type, left->type, left->range);
    solver_.expect(term->type, right->type, right->range);
  } else if (*builtin >= Builtin::Eq && *builtin <= Builtin::Ge) {
    if (meets_decimal(term) && Solver::known(left->type) && Solver::known(right->type)) {
      check_decimals(term, term->type, op);
      return term;
    }
    if (!solver_.unify(left->type, right->type, at)) refuse_operands(term, op);
  } else if (*builtin == Builtin::Range || *builtin == Builtin::RangeInclusive) {
    require_integer(left->type, left->range);
    solver_.expect(left->type, right->type, right->range);
    term->type = solver_.make(TypeKind::Vec, {left->type});
  } else {
    term->type = solver_.unknown();
    check_arithmetic(term, term->type, op);
  }
  return term;
}

void Operators::check_arithmetic(Term* term, Ty result, const std::string& op) {
  Ty left = term->args[0]->type;
  Ty right = term->args[1]->type;
  const SourceRange at = term->range;
  solver_.guess(Solver::Guess::Operand, left, right, at);
  solver_.when_known(left, term->args[0]->range, [=, this] {
    const Builtin builtin = term->builtin;
    const TypeKind kind = Solver::kind(left);
    if (meets_decimal(term) && builtin <= Builtin::Rem && !is_lattice_kind(kind)) {
      solver_.guess(Solver::Guess::Operand, right, left, at);
      solver_.when_known(right, at, [=, this] { check_decimals(term, result, op); });
      return;
    }
    if (kind == TypeKind::Date && builtin == Builtin::Sub && term->kind == ExprKind::Builtin &&
        solver_.unify(left, right, at)) {
      term->builtin = Builtin::DaysBetween;
      solver_.expect(result, solver_.make(TypeKind::I64), at);
      return;
    }
    if (kind == TypeKind::Timestamp || kind == TypeKind::Duration ||
        (is_integer(kind) && builtin == Builtin::Mul)) {
      check_time_arithmetic(term, result, op);
      return;
    }
    Ty wanted = left;
    bool applies = builtin <= Builtin::Rem ? is_number(kind) : is_integer(kind);
    if (builtin == Builtin::Shl || builtin == Builtin::Shr) {
      wanted = solver_.some_integer();
    } else if (builtin > Builtin::Rem) {
      applies |= kind == TypeKind::Bool;
    } else if (builtin == Builtin::Add && (kind == TypeKind::Max || kind == TypeKind::Min)) {
      applies = true;
      wanted = Solver::arg(left, 0);
      solver_.finally([=, this] {
        const TypeKind inner = Solver::kind(wanted);
        if (!Solver::known(wanted) || (!is_number(inner) && inner != TypeKind::Duration)) {
          refuse_operands(term, op);
        }
      });
    } else {
      applies |= builtin == Builtin::Add && kind == TypeKind::String;
    }
    if (applies && solver_.unify(wanted, right, at)) {
      solver_.expect(result, left, at);
    } else {
      refuse_operands(term, op);
    }
  });
}

void Operators::check_decimals(Term* term, Ty result, const std::string& op) {
  Decimals decimals(terms_);
  Term* left = decimals.exactly(term->args[0]);
  Term* right = decimals.exactly(term->args[1]);
  if (!Decimals::is(left->type) || !Decimals::is(right->type)) return refuse_operands(term, op);
  if (term->kind == ExprKind::Update) {
    Term* value = decimals.update(term->builtin, left->type, right);
    if (value == nullptr) return refuse_operands(term, op);
    term->args[1] = value;
    return;
  }
  const Term* const made = decimals.binary(term->builtin, left, right, term->range);
  term->args = made->args;
  solver_.expect(result, made->type, term->range);
}

// Here the right operand decides too: `t - t` is a Duration and `t - d` a Timestamp, and `2 * x`
// is a Duration if x is one.
void Operators::check_time_arithmetic(Term* term, Ty result, const std::string& op) {
  using enum TypeKind;
  Ty left = term->args[0]->type;
  Ty right = term->args[1]->type;
  const SourceRange at = term->range;
  const Builtin builtin = term->builtin;
  const bool scales = builtin == Builtin::Mul || builtin == Builtin::Div;
  const bool shifts = builtin == Builtin::Add || builtin == Builtin::Sub;
  const TypeKind from = Solver::kind(left);
  solver_.guess(Solver::Guess::Operand, right,
                from == Timestamp && builtin == Builtin::Add ? solver_.make(Duration)
                : from == Duration && scales                 ? solver_.make(I64)
                                                             : left,
                at);
  solver_.when_known(right, term->args[1]->range, [=, this] {
    const TypeKind by = Solver::kind(right);
    const auto gives = [&](Ty type) { solver_.expect(result, type, at); };
    const auto is_i64 = [&](Ty type) { return solver_.unify(solver_.make(I64), type, at); };
    const bool swaps = term->kind == ExprKind::Builtin &&
                       ((is_integer(from) && by == Duration && is_i64(left)) ||
                        (from == Duration && by == Timestamp && builtin == Builtin::Add));
    if (swaps) {
      std::swap(term->args[0], term->args[1]);
      gives(right);
    } else if (is_integer(from)
                   ? solver_.unify(left, right, at)
                   : (shifts && by == Duration) || (scales && from == Duration && is_i64(right))) {
      gives(left);
    } else if (from == Timestamp && by == Timestamp && builtin == Builtin::Sub) {
      gives(solver_.make(Duration));
    } else if (from == Duration && by == Duration && builtin == Builtin::Div) {
      gives(solver_.make(I64));
    } else {
      refuse_operands(term, op);
    }
  });
}

Term* Operators::variant_number(Term* choice) {
  const SourceRange at = choice->range;
  std::vector<Term*> arms;
  for (uint32_t i = 0; i < Solver::member_count(choice->type); ++i) {
    Pat* tested = terms_.make(PatternKind::Variant, choice->type, at,
                              {terms_.make(PatternKind::Wildcard, solver_.unit(), at)});
    tested->index = i;
    arms.push_back(terms_.arm(tested, terms_.literal(TypeKind::I64, int64_t{i}, at)));
  }
  return terms_.match(choice, arms, at);
}

Term* Operators::cast(Term* value, Ty target, SourceRange at) {
  Term* term = terms_.make(Builtin::Cast, target, at, {value});
  solver_.guess(Solver::Guess::Step, value->type, target, at);
  solver_.when_known(value->type, value->range, [=, this] {
    if (!Solver::known(target)) return;
    const TypeKind from = Solver::kind(value->type);
    const TypeKind to = Solver::kind(target);
    if (to == TypeKind::Decimal) term->args = {Decimals(terms_).exactly(value)};
    if (to == TypeKind::Decimal ? is_number(from) || from == to
        : is_number(to) ? is_number(from) || from == TypeKind::Decimal || from == TypeKind::Bool ||
                              from == TypeKind::Char
                        : to == TypeKind::Char && is_integer(from)) {
      return;
    }
    if (from == to && solver_.unify(value->type, target, at)) return;
    if (is_integer(to) && has_bare_variants(value->type)) {
      term->args = {variant_number(value)};
      return;
    }
    const bool timed = from == TypeKind::Timestamp || from == TypeKind::Duration;
    terms_.error(diag::kInvalidCast, at,
                 fmt::format("`{}` cannot be cast to `{}`", Solver::spell(value->type),
                             Solver::spell(target)),
                 to == TypeKind::String ? "write `.to_string()`"
                 : from == TypeKind::String
                     ? fmt::format("write `.parse::<{}>()`", Solver::spell(target))
                 : timed                     ? "write `.to_millis()`"
                 : to == TypeKind::Timestamp ? "write `Timestamp::from_millis(...)`"
                 : to == TypeKind::Bool      ? "compare it: `!= 0`"
                                             : "");
  });
  return term;
}

Term* Operators::field(Term* record, const ast::Name& label, SourceRange at) {
  Term* term = terms_.make(ExprKind::Field, solver_.unknown(), at, {record});
  solver_.when_known(record->type, record->range, [this, term, record, label] {
    if (const std::optional<uint32_t> index = names_.find_field(record->type, label)) {
      term->index = *index;
      solver_.expect(term->type, solver_.member(record->type, *index), term->range);
    }
  });
  return term;
}

Term* Operators::index(Term* all, Term* key, SourceRange at) {
  Term* term = terms_.make(Builtin::Index, solver_.unknown(), at, {all, key});
  solver_.when_known(all->type, all->range, [this, term, all, key] {
    if (Solver::is(all->type, TypeKind::Json)) {
      term->builtin = Builtin::Member;
      solver_.expect(term->type, all->type, term->range);
      solver_.when_known(key->type, key->range, [this, key] {
        if (!Solver::is(key->type, TypeKind::String))
          solver_.expect(solver_.make(TypeKind::I64), key->type, key->range);
      });
      return;
    }
    const bool map = Solver::is(all->type, TypeKind::Map);
    if (!map && !Solver::is(all->type, TypeKind::Vec)) {
      terms_.error(diag::kInvalidOperand, term->range,
                   fmt::format("`{}` cannot be indexed", Solver::spell(all->type)),
                   Solver::is(all->type, TypeKind::String)
                       ? "index its `.chars()`, or take bytes with `[i..j]`"
                   : Solver::is(all->type, TypeKind::Tuple)
                       ? "a tuple's fields are `.0`, `.1` and so on"
                       : "");
      return;
    }
    solver_.expect(map ? Solver::arg(all->type, 0) : solver_.make(TypeKind::I64), key->type,
                   key->range);
    solver_.expect(term->type, Solver::arg(all->type, map ? 1 : 0), term->range);
  });
  return term;
}

}  // namespace hfc::sema
