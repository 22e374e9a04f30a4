#include "compiler/sema/exprs/conversions.h"

#include <algorithm>

#include "compiler/sema/exprs/decimals.h"
#include "hf/values/date.h"
#include "hf/values/text.h"

namespace hfc::sema {
namespace {

// A number converts to one of a higher rank. Other types have none.
int number_rank(Ty type) {
  if (!Solver::known(type)) return 0;
  return is_integer(Solver::kind(type))    ? 1
         : Decimals::is(type)              ? 2
         : Solver::is(type, TypeKind::F64) ? 3
                                           : 0;
}

bool is_written_as_text(Ty type) {
  return Solver::is(type, TypeKind::Timestamp) || Solver::is(type, TypeKind::Date);
}

bool is_conversion_target(Ty type) {
  return number_rank(type) > 1 || is_written_as_text(type) || Solver::is(type, TypeKind::Option);
}

}  // namespace

TypedExpr* time_literal(ExprBuilder& exprs, const TypedExpr& text, TypeKind kind) {
  if (kind == TypeKind::Date) {
    const hf::Option<hf::Date> date = hf::parse_date(std::get<std::string>(text.literal));
    if (date.has_value()) return exprs.literal(kind, int64_t{(*date).days}, text.range);
    return exprs.error(diag::kLiteralOutOfRange, text.range, "this is not a date",
                       "write it like \"2019-05-01\"");
  }
  const std::optional<int64_t> nanoseconds =
      hf::text::parse_timestamp(std::get<std::string>(text.literal));
  if (nanoseconds) return exprs.literal(kind, *nanoseconds, text.range);
  return exprs.error(diag::kLiteralOutOfRange, text.range,
                     "this is not a time between 1678 and 2262",
                     "write it like \"2019-05-01 09:30:00\"");
}

bool Conversions::reshapes(Ty from, Ty to) {
  if (!Solver::is(from, TypeKind::Struct) || !Solver::is(to, TypeKind::Struct)) return false;
  const Nominal& a = *Solver::resolve(from)->nominal;
  const Nominal& b = *Solver::resolve(to)->nominal;
  return &a != &b && (a.is_row || b.is_row) && std::ranges::is_permutation(a.labels, b.labels);
}

TypedExpr* Conversions::fit(TypedExpr* value, Ty wanted, Dialect dialect) {
  if (reshapes(value->type, wanted)) return reshape(value, wanted, dialect);
  if (Decimals::is(wanted)) {
    Decimals decimals(exprs_);
    value = decimals.exactly(value);
    const Digits digits = Decimals::digits_of(wanted);
    if (Decimals::is(value->type) && Decimals::digits_of(value->type).scale <= digits.scale)
      return decimals.convert(value, digits);
  }
  if (dialect == Dialect::Plain || value->diverges || !is_conversion_target(wanted)) {
    solver_.expect(wanted, value->type, value->range);
    return value;
  }
  solver_.guess(Solver::Guess::Step, value->type, wanted, value->range);
  TypedExpr* fitted =
      exprs_.once_known({value}, value->range, [=, this] { return widen(value, wanted); });
  solver_.expect(wanted, fitted->type, value->range);
  return fitted;
}

TypedExpr* Conversions::widen(TypedExpr* value, Ty wanted) {
  const SourceRange at = value->range;
  if (Solver::is(wanted, TypeKind::Option)) {
    Ty inner = Solver::arg(wanted, 0);
    if (!Solver::is(value->type, TypeKind::Option))
      return exprs_.some(fit(value, inner, Dialect::Widening));
    Ty held = Solver::arg(value->type, 0);
    const bool widens = number_rank(held) != 0 && number_rank(inner) > 1 &&
                        Solver::fingerprint(held) != Solver::fingerprint(inner);
    if (!widens) return value;
    return exprs_.map_option(
        value, [&](TypedExpr* part) { return exprs_.some(fit(part, inner, Dialect::Widening)); });
  }
  const TypedExpr* tail = value;
  while (tail->kind == ExprKind::Block && tail->args.size() == 1) tail = tail->args[0];
  if (tail->kind == ExprKind::Literal && Solver::is(value->type, TypeKind::String) &&
      is_written_as_text(wanted))
    return time_literal(exprs_, *tail, Solver::kind(wanted));
  const int rank = number_rank(value->type);
  if (rank == 0 || rank >= number_rank(wanted)) return value;
  if (Decimals::is(wanted)) return Decimals(exprs_).convert(value, Decimals::digits_of(wanted));
  TypedExpr* cast = exprs_.make(Builtin::Cast, wanted, at, {value});
  cast->is_implicit = true;
  return cast;
}

TypedExpr* Conversions::reshape(TypedExpr* row, Ty wanted, Dialect dialect) {
  const SourceRange at = row->range;
  const Nominal& from = *Solver::resolve(row->type)->nominal;
  const Nominal& to = *Solver::resolve(wanted)->nominal;
  std::vector<TypedExpr*> steps;
  Variable* whole = exprs_.name_value("row", row, steps);
  std::vector<TypedExpr*> fields;
  for (size_t i = 0; i < to.labels.size(); ++i) {
    TypedExpr* field = exprs_.field(exprs_.local(whole, at), from.index.at(to.labels[i]), at);
    Ty member = solver_.member(wanted, i);
    if (dialect == Dialect::Plain && !solver_.unify(member, field->type, at)) {
      return exprs_.error(
          diag::kTypeMismatch, at,
          fmt::format("`{}` is `{}` in these rows, but `{}` in `{}`", to.labels[i],
                      Solver::spell(field->type), Solver::spell(member), Solver::spell(wanted)),
          Solver::conversion_advice(member, field->type));
    }
    fields.push_back(fit(field, member, dialect));
  }
  steps.push_back(exprs_.make(ExprKind::Record, wanted, at, std::move(fields)));
  return exprs_.sequence(std::move(steps), at);
}

Ty Conversions::common(Ty a, Ty b) {
  if (!Solver::known(a)) return b;
  if (Solver::is(a, TypeKind::Option) || Solver::is(b, TypeKind::Option))
    return solver_.option(common(Solver::inside_option(a), Solver::inside_option(b)));
  if (Solver::is(a, TypeKind::String) && is_written_as_text(b)) return b;
  if (number_rank(a) != 0 && number_rank(b) != 0 && std::max(number_rank(a), number_rank(b)) == 2)
    return solver_.decimal(Decimals::covering(Decimals::digits_of(a), Decimals::digits_of(b)));
  return number_rank(a) != 0 && number_rank(b) > number_rank(a) ? b : a;
}

Ty Conversions::fit_branches(std::span<TypedExpr*> values, Dialect dialect) {
  Ty all = solver_.unknown();
  const bool has_decimal = std::ranges::any_of(values, [](const TypedExpr* value) {
    return Decimals::is(Solver::inside_option(value->type));
  });
  for (TypedExpr*& value : values) {
    if (has_decimal) value = Decimals(exprs_).exactly(value);
    const bool counts = dialect != Dialect::Plain || Decimals::is(value->type);
    if (counts && !value->diverges) all = common(all, value->type);
  }
  for (TypedExpr*& value : values) value = fit(value, all, dialect);
  return all;
}

TypedExpr* Conversions::truth(TypedExpr* condition, Dialect dialect) {
  const SourceRange at = condition->range;
  Ty boolean = solver_.make(TypeKind::Bool);
  if (dialect != Dialect::Query) return fit(condition, boolean, dialect);
  solver_.guess(Solver::Guess::Step, condition->type, boolean, at);
  return exprs_.once_known({condition}, at, [=, this] {
    solver_.expect(boolean, Solver::inside_option(condition->type), at);
    if (!Solver::is(condition->type, TypeKind::Option)) return condition;
    return exprs_.make(Builtin::UnwrapOr, boolean, at, {condition, exprs_.boolean(false, at)});
  });
}

}  // namespace hfc::sema
