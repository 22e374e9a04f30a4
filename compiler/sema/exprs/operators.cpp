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

bool meets_decimal(const TypedExpr* typed) {
  return Decimals::is(typed->args[0]->type) || Decimals::is(typed->args[1]->type);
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

void Operators::refuse_operands(const TypedExpr* typed, const std::string& op) {
  Ty left = typed->args.front()->type;
  Ty right = typed->args.back()->type;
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
  exprs_.error(diag::kInvalidOperand, typed->range,
               typed->args.size() == 1 || !Solver::known(right)
                   ? fmt::format("`{}` does not apply to `{}`", op, Solver::spell(left))
                   : fmt::format("`{}` does not apply to `{}` and `{}`", op, Solver::spell(left),
                                 Solver::spell(right)),
               fix);
}

TypedExpr* Operators::unary(const std::string& op, TypedExpr* operand, SourceRange at) {
  if (op == "*" || op == "&mut") {
    (op == "*" ? operand->dereferenced : operand->borrowed) = true;
    return operand;
  }
  TypedExpr* typed =
      exprs_.make(op == "-" ? Builtin::Neg : Builtin::Not, operand->type, at, {operand});
  solver_.when_known(typed->type, operand->range, [this, typed] {
    // As if it met a literal, so that an open integer does not end up unsigned.
    if (is_integer(Solver::kind(typed->type))) require_integer(typed->type, typed->range);
  });
  solver_.finally([this, typed, op] {
    const TypeKind kind = Solver::kind(typed->type);
    if (op == "-" && kind == TypeKind::Duration) {
      typed->builtin = Builtin::Sub;
      typed->args.insert(typed->args.begin(), exprs_.literal(kind, int64_t{0}, typed->range));
    } else if (op == "-" ? !is_signed(kind) && kind != TypeKind::F64 && kind != TypeKind::Decimal
                         : !is_integer(kind) && kind != TypeKind::Bool) {
      refuse_operands(typed, op);
    }
  });
  return typed;
}

TypedExpr* Operators::binary(const std::string& op, TypedExpr* left, TypedExpr* right,
                             SourceRange at) {
  const std::optional<Builtin> builtin = binary_builtin(op);
  if (!builtin) {
    note_change(solver_, reporter_, left);
    TypedExpr* typed = exprs_.make(op == "=" ? ExprKind::Assign : ExprKind::Update, solver_.unit(),
                                   at, {left, right});
    if (op == "=") {
      if (Decimals::is(left->type))
        typed->args[1] = Conversions(exprs_).fit(right, left->type, Dialect::Plain);
      solver_.expect(left->type, typed->args[1]->type, right->range);
    } else {
      typed->builtin = binary_builtin(op.substr(0, op.size() - 1)).value_or(Builtin::Add);
      check_arithmetic(typed, left->type, op);
    }
    return typed;
  }
  TypedExpr* typed = exprs_.make(*builtin, solver_.make(TypeKind::Bool), at, {left, right});
  if (*builtin == Builtin::And || *builtin == Builtin::Or) {
    solver_.expect(typed->type, left->type, left->range);
    solver_.expect(typed->type, right->type, right->range);
  } else if (*builtin >= Builtin::Eq && *builtin <= Builtin::Ge) {
    if (meets_decimal(typed) && Solver::known(left->type) && Solver::known(right->type)) {
      check_decimals(typed, typed->type, op);
      return typed;
    }
    if (!solver_.unify(left->type, right->type, at)) refuse_operands(typed, op);
  } else if (*builtin == Builtin::Range || *builtin == Builtin::RangeInclusive) {
    require_integer(left->type, left->range);
    solver_.expect(left->type, right->type, right->range);
    typed->type = solver_.make(TypeKind::Vec, {left->type});
  } else {
    typed->type = solver_.unknown();
    check_arithmetic(typed, typed->type, op);
  }
  return typed;
}

void Operators::check_arithmetic(TypedExpr* typed, Ty result, const std::string& op) {
  Ty left = typed->args[0]->type;
  Ty right = typed->args[1]->type;
  const SourceRange at = typed->range;
  solver_.guess(Solver::Guess::Operand, left, right, at);
  solver_.when_known(left, typed->args[0]->range, [=, this] {
    const Builtin builtin = typed->builtin;
    const TypeKind kind = Solver::kind(left);
    if (meets_decimal(typed) && builtin <= Builtin::Rem && !is_lattice_kind(kind)) {
      solver_.guess(Solver::Guess::Operand, right, left, at);
      solver_.when_known(right, at, [=, this] { check_decimals(typed, result, op); });
      return;
    }
    if (kind == TypeKind::Date && builtin == Builtin::Sub && typed->kind == ExprKind::Builtin &&
        solver_.unify(left, right, at)) {
      typed->builtin = Builtin::DaysBetween;
      solver_.expect(result, solver_.make(TypeKind::I64), at);
      return;
    }
    if (kind == TypeKind::Timestamp || kind == TypeKind::Duration ||
        (is_integer(kind) && builtin == Builtin::Mul)) {
      check_time_arithmetic(typed, result, op);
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
          refuse_operands(typed, op);
        }
      });
    } else {
      applies |= builtin == Builtin::Add && kind == TypeKind::String;
    }
    if (applies && solver_.unify(wanted, right, at)) {
      solver_.expect(result, left, at);
    } else {
      refuse_operands(typed, op);
    }
  });
}

void Operators::check_decimals(TypedExpr* typed, Ty result, const std::string& op) {
  Decimals decimals(exprs_);
  TypedExpr* left = decimals.exactly(typed->args[0]);
  TypedExpr* right = decimals.exactly(typed->args[1]);
  if (!Decimals::is(left->type) || !Decimals::is(right->type)) return refuse_operands(typed, op);
  if (typed->kind == ExprKind::Update) {
    TypedExpr* value = decimals.update(typed->builtin, left->type, right);
    if (value == nullptr) return refuse_operands(typed, op);
    typed->args[1] = value;
    return;
  }
  const TypedExpr* const made = decimals.binary(typed->builtin, left, right, typed->range);
  typed->args = made->args;
  solver_.expect(result, made->type, typed->range);
}

// Here the right operand decides too: `t - t` is a Duration and `t - d` a Timestamp, and `2 * x`
// is a Duration if x is one.
void Operators::check_time_arithmetic(TypedExpr* typed, Ty result, const std::string& op) {
  using enum TypeKind;
  Ty left = typed->args[0]->type;
  Ty right = typed->args[1]->type;
  const SourceRange at = typed->range;
  const Builtin builtin = typed->builtin;
  const bool scales = builtin == Builtin::Mul || builtin == Builtin::Div;
  const bool shifts = builtin == Builtin::Add || builtin == Builtin::Sub;
  const TypeKind from = Solver::kind(left);
  solver_.guess(Solver::Guess::Operand, right,
                from == Timestamp && builtin == Builtin::Add ? solver_.make(Duration)
                : from == Duration && scales                 ? solver_.make(I64)
                                                             : left,
                at);
  solver_.when_known(right, typed->args[1]->range, [=, this] {
    const TypeKind by = Solver::kind(right);
    const auto gives = [&](Ty type) { solver_.expect(result, type, at); };
    const auto is_i64 = [&](Ty type) { return solver_.unify(solver_.make(I64), type, at); };
    const bool swaps = typed->kind == ExprKind::Builtin &&
                       ((is_integer(from) && by == Duration && is_i64(left)) ||
                        (from == Duration && by == Timestamp && builtin == Builtin::Add));
    if (swaps) {
      std::swap(typed->args[0], typed->args[1]);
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
      refuse_operands(typed, op);
    }
  });
}

TypedExpr* Operators::variant_number(TypedExpr* choice) {
  const SourceRange at = choice->range;
  std::vector<TypedExpr*> arms;
  for (uint32_t i = 0; i < Solver::member_count(choice->type); ++i) {
    Pat* tested = exprs_.make(PatternKind::Variant, choice->type, at,
                              {exprs_.make(PatternKind::Wildcard, solver_.unit(), at)});
    tested->index = i;
    arms.push_back(exprs_.arm(tested, exprs_.literal(TypeKind::I64, int64_t{i}, at)));
  }
  return exprs_.match(choice, arms, at);
}

TypedExpr* Operators::cast(TypedExpr* value, Ty target, SourceRange at) {
  TypedExpr* typed = exprs_.make(Builtin::Cast, target, at, {value});
  solver_.guess(Solver::Guess::Step, value->type, target, at);
  solver_.when_known(value->type, value->range, [=, this] {
    if (!Solver::known(target)) return;
    const TypeKind from = Solver::kind(value->type);
    const TypeKind to = Solver::kind(target);
    if (to == TypeKind::Decimal) typed->args = {Decimals(exprs_).exactly(value)};
    if (to == TypeKind::Decimal ? is_number(from) || from == to
        : is_number(to) ? is_number(from) || from == TypeKind::Decimal || from == TypeKind::Bool ||
                              from == TypeKind::Char
                        : to == TypeKind::Char && is_integer(from)) {
      return;
    }
    if (from == to && solver_.unify(value->type, target, at)) return;
    if (is_integer(to) && has_bare_variants(value->type)) {
      typed->args = {variant_number(value)};
      return;
    }
    const bool timed = from == TypeKind::Timestamp || from == TypeKind::Duration;
    exprs_.error(diag::kInvalidCast, at,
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
  return typed;
}

TypedExpr* Operators::field(TypedExpr* record, const ast::Name& label, SourceRange at) {
  TypedExpr* typed = exprs_.make(ExprKind::Field, solver_.unknown(), at, {record});
  solver_.when_known(record->type, record->range, [this, typed, record, label] {
    if (const std::optional<uint32_t> index = names_.find_field(record->type, label)) {
      typed->index = *index;
      solver_.expect(typed->type, solver_.member(record->type, *index), typed->range);
    }
  });
  return typed;
}

TypedExpr* Operators::index(TypedExpr* all, TypedExpr* key, SourceRange at) {
  TypedExpr* typed = exprs_.make(Builtin::Index, solver_.unknown(), at, {all, key});
  solver_.when_known(all->type, all->range, [this, typed, all, key] {
    if (Solver::is(all->type, TypeKind::Json)) {
      typed->builtin = Builtin::Member;
      solver_.expect(typed->type, all->type, typed->range);
      solver_.when_known(key->type, key->range, [this, key] {
        if (!Solver::is(key->type, TypeKind::String))
          solver_.expect(solver_.make(TypeKind::I64), key->type, key->range);
      });
      return;
    }
    const bool map = Solver::is(all->type, TypeKind::Map);
    if (!map && !Solver::is(all->type, TypeKind::Vec)) {
      exprs_.error(diag::kInvalidOperand, typed->range,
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
    solver_.expect(typed->type, Solver::arg(all->type, map ? 1 : 0), typed->range);
  });
  return typed;
}

}  // namespace hfc::sema
