// Unary and binary operators, assignments and casts.
#include <array>

#include "format1/frozen/sema/exprs/checker.h"

namespace frozen::sema {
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

bool has_bare_variants(Ty type) {
  if (!Solver::is(type, TypeKind::Enum)) return false;
  const std::vector<size_t>& arities = Solver::resolve(type)->nominal->arities;
  return !arities.empty() && std::ranges::all_of(arities, [](size_t arity) { return arity == 0; });
}

}  // namespace

void Checker::require_integer(Ty type, SourceRange at) {
  solver_.expect(solver_.some_integer(), type, at);
}

void Checker::refuse_operands(const Term* term, const std::string& op) {
  Ty left = term->args.front()->type;
  Ty right = term->args.back()->type;
  error(diag::kInvalidOperand, term->range,
        term->args.size() == 1 || !Solver::known(right)
            ? fmt::format("`{}` does not apply to `{}`", op, Solver::spell(left))
            : fmt::format("`{}` does not apply to `{}` and `{}`", op, Solver::spell(left),
                          Solver::spell(right)));
}

Term* Checker::check_unary(const ast::Expr& expr, const Scope& scope) {
  Term* operand = check(expr.args[0], scope);
  const std::string& op = expr.op.text;
  if (op == "?") return check_try(operand, expr.range, scope);
  if (op == "*" || op == "&mut") {
    (op == "*" ? operand->dereferenced : operand->borrowed) = true;
    return operand;
  }
  Term* term = make(op == "-" ? Builtin::Neg : Builtin::Not, operand->type, expr.range, {operand});
  solver_.when_known(term->type, operand->range, [] {});
  solver_.finally([this, term, op] {
    const TypeKind kind = Solver::kind(term->type);
    if (op == "-" && kind == TypeKind::Duration) {
      term->builtin = Builtin::Sub;
      term->args.insert(term->args.begin(), literal(kind, int64_t{0}, term->range));
    } else if (op == "-" ? !is_signed(kind) && kind != TypeKind::F64
                         : !is_integer(kind) && kind != TypeKind::Bool) {
      refuse_operands(term, op);
    }
  });
  return term;
}

Term* Checker::check_binary(const ast::Expr& expr, const Scope& scope) {
  const std::string& op = expr.op.text;
  const SourceRange at = expr.range;
  if (op == "=" && expr.args[0].kind == ast::Expr::Kind::Tuple)
    return check_tuple_assignment(expr, scope);
  Term* left = check(expr.args[0], scope);
  Term* right = check(expr.args[1], scope);
  const std::optional<Builtin> builtin = binary_builtin(op);
  if (!builtin) {
    note_change(left);
    Term* term =
        make(op == "=" ? ExprKind::Assign : ExprKind::Update, solver_.unit(), at, {left, right});
    if (op == "=") {
      solver_.expect(left->type, right->type, right->range);
    } else {
      term->builtin = binary_builtin(op.substr(0, op.size() - 1)).value_or(Builtin::Add);
      check_arithmetic(term, left->type, op);
    }
    return term;
  }
  Term* term = make(*builtin, simple(TypeKind::Bool), at, {left, right});
  if (*builtin == Builtin::And || *builtin == Builtin::Or) {
    solver_.expect(term->type, left->type, left->range);
    solver_.expect(term->type, right->type, right->range);
  } else if (*builtin >= Builtin::Eq && *builtin <= Builtin::Ge) {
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

Term* Checker::check_tuple_assignment(const ast::Expr& expr, const Scope& scope) {
  const SourceRange at = expr.range;
  const Term* const places = check(expr.args[0], scope);
  std::vector<Term*> steps;
  Variable* values = name_value("values", check(expr.args[1], scope, places->type), steps);
  values->type = places->type;
  for (size_t i = 0; i < places->args.size(); ++i) {
    note_change(places->args[i]);
    steps.push_back(make(ExprKind::Assign, solver_.unit(), at,
                         {places->args[i], field(local(values, at), i, at)}));
  }
  steps.push_back(unit(at));
  return sequence(std::move(steps), at);
}

void Checker::check_arithmetic(Term* term, Ty result, const std::string& op) {
  Ty left = term->args[0]->type;
  Ty right = term->args[1]->type;
  const SourceRange at = term->range;
  solver_.guess(Solver::Guess::Operand, left, right, at);
  solver_.when_known(left, term->args[0]->range, [=, this] {
    const Builtin builtin = term->builtin;
    const TypeKind kind = Solver::kind(left);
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

// Here the right operand decides too: `t - t` is a Duration and `t - d` a Timestamp, and `2 * x`
// is a Duration if x is one.
void Checker::check_time_arithmetic(Term* term, Ty result, const std::string& op) {
  using enum TypeKind;
  Ty left = term->args[0]->type;
  Ty right = term->args[1]->type;
  const SourceRange at = term->range;
  const Builtin builtin = term->builtin;
  const bool scales = builtin == Builtin::Mul || builtin == Builtin::Div;
  const bool shifts = builtin == Builtin::Add || builtin == Builtin::Sub;
  const TypeKind from = Solver::kind(left);
  solver_.guess(Solver::Guess::Operand, right,
                from == Timestamp && builtin == Builtin::Add ? simple(Duration)
                : from == Duration && scales                 ? simple(I64)
                                                             : left,
                at);
  solver_.when_known(right, term->args[1]->range, [=, this] {
    const TypeKind by = Solver::kind(right);
    const auto gives = [&](Ty type) { solver_.expect(result, type, at); };
    const auto is_i64 = [&](Ty type) { return solver_.unify(simple(I64), type, at); };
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
      gives(simple(Duration));
    } else if (from == Duration && by == Duration && builtin == Builtin::Div) {
      gives(simple(I64));
    } else {
      refuse_operands(term, op);
    }
  });
}

Term* Checker::variant_number(Term* choice) {
  const SourceRange at = choice->range;
  std::vector<Term*> arms;
  for (uint32_t i = 0; i < Solver::member_count(choice->type); ++i) {
    Pat* tested = make(PatternKind::Variant, choice->type, at,
                       {make(PatternKind::Wildcard, solver_.unit(), at)});
    tested->index = i;
    arms.push_back(arm(tested, literal(TypeKind::I64, int64_t{i}, at)));
  }
  return match(choice, arms, at);
}

Term* Checker::check_cast(Term* value, Ty target, SourceRange at) {
  Term* term = make(Builtin::Cast, target, at, {value});
  solver_.guess(Solver::Guess::Step, value->type, target, at);
  solver_.when_known(value->type, value->range, [=, this] {
    if (!Solver::known(target)) return;
    const TypeKind from = Solver::kind(value->type);
    const TypeKind to = Solver::kind(target);
    if (is_number(to) ? is_number(from) || from == TypeKind::Bool || from == TypeKind::Char
                      : to == TypeKind::Char && is_integer(from)) {
      return;
    }
    if (from == to && solver_.unify(value->type, target, at)) return;
    if (is_integer(to) && has_bare_variants(value->type)) {
      term->args = {variant_number(value)};
      return;
    }
    error(diag::kInvalidCast, at,
          fmt::format("`{}` cannot be cast to `{}`", Solver::spell(value->type),
                      Solver::spell(target)));
  });
  return term;
}

}  // namespace frozen::sema
