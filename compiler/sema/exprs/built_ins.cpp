#include "compiler/sema/exprs/built_ins.h"

#include "compiler/sema/exprs/decimals.h"

namespace hfc::sema {

TypedExpr* BuiltIns::call_built_in(const ast::Path& path, const Arguments& args, SourceRange at,
                                   const Scope& scope) {
  const ast::Name& name = path.last();
  if (const std::optional<AggregateKind> kind = find_aggregate(path, args.size())) {
    if (scope.aggregates == Scope::Aggregates::NotAllowed)
      return report_misplaced_aggregate(exprs_, name);
    return check_aggregate(*kind, name, args, at);
  }
  if (const std::string_view source = written_aggregate(path); !source.empty()) {
    if (scope.aggregates == Scope::Aggregates::NotAllowed)
      return report_misplaced_aggregate(exprs_, name);
    return functions_.expand(source, args, at, scope);
  }
  const std::string qualifier = path.names.size() > 1 ? path.names.end()[-2].text : "";
  if ((qualifier.empty() || qualifier == "cmp") && (name.text == "min" || name.text == "max")) {
    return exprs_.require_count(2, args.size(), name) ? methods_.call_method(path, args, at, scope)
                                                      : exprs_.placeholder(at);
  }
  if (qualifier == "Default") return call_associated(solver_.unknown(), path, args, at, scope);
  if (qualifier == "Clone" || qualifier == "ToString" || qualifier == "Ord") {
    return call_associated(solver_.unknown(), path, args, at, scope);
  }
  if (name.text == "wake_at" && args.size() == 1 && scope.module->is_implicit)
    return exprs_.make(Builtin::WakeAt, exprs_.unit(at)->type, at, {inner_.value_of(args[0])});
  if (!qualifier.empty() || !is_free_function(name.text)) return nullptr;
  if (name.text == "timestamp" || name.text == "date") return timestamp_literal(args, name);
  if (name.text == "bar" && args.size() == 3) return local_bar(args, at, scope);
  if (!exprs_.require_count(name.text == "bar" ? 2 : 0, args.size(), name))
    return exprs_.placeholder(at);
  if (name.text == "now") return exprs_.make(Builtin::Now, solver_.make(TypeKind::Timestamp), at);
  if (name.text == "random") return exprs_.make(Builtin::Random, solver_.make(TypeKind::F64), at);
  if (name.text == "current_tick")
    return exprs_.make(Builtin::CurrentTick, solver_.make(TypeKind::I64), at);

  TypedExpr* time = inner_.value_of(args[0]);
  TypedExpr* width = inner_.value_of(args[1]);
  solver_.when_known(time->type, time->range, [this, time, width] {
    const bool timed = Solver::is(time->type, TypeKind::Timestamp);
    if (timed || is_integer(Solver::kind(time->type))) {
      solver_.expect(timed ? solver_.make(TypeKind::Duration) : time->type, width->type,
                     width->range);
    } else {
      exprs_.error(diag::kNotATime, time->range,
                   fmt::format("`bar` rounds a Timestamp or an integer, not `{}`",
                               Solver::spell(time->type)));
    }
  });
  return exprs_.make(Builtin::Bar, time->type, at, {time, width});
}

TypedExpr* BuiltIns::local_bar(const Arguments& args, SourceRange at, const Scope& scope) {
  TypedExpr* typed = exprs_.make(Builtin::LocalBar, solver_.make(TypeKind::Timestamp), at);
  for (const TypeKind kind : {TypeKind::Timestamp, TypeKind::Duration, TypeKind::String}) {
    typed->args.push_back(Conversions(exprs_).fit(inner_.value_of(args[typed->args.size()]),
                                                  solver_.make(kind), scope.dialect));
  }
  check_constant_arguments(exprs_, *typed);
  return typed;
}

// `timestamp("...")` or `date("...")`.
TypedExpr* BuiltIns::timestamp_literal(const Arguments& args, const ast::Name& name) {
  if (!exprs_.require_count(1, args.size(), name)) return exprs_.placeholder(name.range);
  const TypeKind kind = name.text == "date" ? TypeKind::Date : TypeKind::Timestamp;
  const TypedExpr* const text = inner_.value_of(args[0]);
  const auto* const written = std::get_if<std::string>(&text->literal);
  if (text->kind != ExprKind::Literal || written == nullptr) {
    return exprs_.error(diag::kBadArgument, text->range,
                        fmt::format("`{}` takes a string literal", name.text),
                        Solver::is(text->type, TypeKind::Timestamp)
                            ? "a Timestamp's day is `.date()`, or `.date(zone)`"
                            : fmt::format("for other text, `.parse::<{}>()` gives an Option",
                                          type_kind_name(kind)));
  }
  return time_literal(exprs_, *text, kind);
}

TypedExpr* BuiltIns::call_associated(Ty owner, const ast::Path& path, const Arguments& args,
                                     SourceRange at, const Scope& scope) {
  const ast::Name& name = path.last();
  if (name.text == "default" && args.empty()) return constants_.default_value(owner, at);
  const TypeKind kind = Solver::kind(owner);
  const bool scalar = !Solver::known(owner) || is_number(kind) || kind == TypeKind::Char ||
                      kind == TypeKind::Decimal;
  if (name.text == "from" && args.size() == 1 && scalar)
    return operators_.cast(inner_.value_of(args[0]), owner, at);
  if (Solver::known(owner)) {
    const std::string_view text = name.text == "from_iter" ? std::string_view("from") : name.text;
    if (const Method* method = find_method(kind, text, true, args.size())) {
      return methods_.apply(*method, owner, args, at, scope);
    }
    if (const Method* other = find_method(kind, text, true, std::nullopt)) {
      exprs_.require_count(other->params.size(), args.size(), name);
      return exprs_.placeholder(at);
    }
    if (find_method(kind, text, false, std::nullopt) == nullptr && text != "clone") {
      return names_.report_unknown(path, scope, "function");
    }
  }
  // A method, with its receiver as the first argument.
  if (args.empty()) return exprs_.error(diag::kArgumentCount, at, "this method needs a receiver");
  TypedExpr* receiver = inner_.value_of(args[0]);
  solver_.expect(owner, receiver->type, receiver->range);
  return methods_.call_method({{name}}, args, at, scope);
}

TypedExpr* BuiltIns::check_aggregate(AggregateKind kind, const ast::Name& name,
                                     const Arguments& args, SourceRange at) {
  using enum AggregateKind;
  const bool ranks = kind == Top || kind == Bottom;
  if (!(kind == Count && args.empty()) && !exprs_.require_count(ranks ? 2 : 1, args.size(), name)) {
    return exprs_.placeholder(at);
  }
  const bool counts = kind == Count || kind == CountDistinct;
  TypedExpr* typed =
      exprs_.make(ExprKind::Call, counts ? solver_.make(TypeKind::I64) : solver_.unknown(), at);
  typed->aggregate = kind;
  for (const Argument& argument : args) typed->args.push_back(inner_.value_of(argument));
  if (ranks)
    solver_.expect(solver_.make(TypeKind::I64), typed->args[0]->type, typed->args[0]->range);
  if (counts) return typed;

  const TypedExpr* const value = typed->args.back();
  solver_.when_known(value->type, value->range, [=, this] {
    const bool optional = Solver::is(value->type, TypeKind::Option);
    Ty item = optional ? Solver::arg(value->type, 0) : value->type;
    const bool of_pairs = kind == Covariance || kind == Correlation;
    const bool averages =
        of_pairs || kind == Mean || kind == Median || kind == Variance || kind == Stddev;
    if (Decimals::is(item) && !of_pairs && (averages || kind == Sum))
      return aggregate_decimals(typed, kind);
    Ty result = averages ? solver_.make(TypeKind::F64) : item;
    if (kind == Any || kind == All) {
      solver_.expect(solver_.make(TypeKind::Bool), item, value->range);
    } else if (ranks || kind == Collect) {
      result = solver_.make(TypeKind::Vec, {item});
    } else if (kind != Sum && optional) {
      result = solver_.option(result);
    }
    solver_.expect(typed->type, result, at);
    if (!averages && kind != Sum) return;
    std::vector<Ty> columns = {item};
    if (of_pairs) {
      columns = {solver_.unknown(), solver_.unknown()};
      solver_.expect(solver_.make(TypeKind::Tuple, columns), item, value->range);
    }
    for (Ty column : columns) require_summable(column, kind, name, value->range);
  });
  return typed;
}

// A sum has all the digits that there can be, and a mean is that divided once. The other statistics
// are of floats.
void BuiltIns::aggregate_decimals(TypedExpr* call, AggregateKind kind) {
  const SourceRange at = call->range;
  TypedExpr* const value = call->args[0];
  const bool optional = Solver::is(value->type, TypeKind::Option);
  Ty real = solver_.make(TypeKind::F64);
  const auto aggregate = [&](AggregateKind which, Ty result, Ty of_each) {
    TypedExpr* made = exprs_.make(ExprKind::Call, result, at);
    made->aggregate = which;
    Ty wanted = optional ? solver_.option(of_each) : of_each;
    if (which != AggregateKind::Count || optional)
      made->args = {Conversions(exprs_).fit(value, wanted, Dialect::Widening)};
    return made;
  };
  Ty item = Solver::inside_option(value->type);
  Ty wide = solver_.decimal({Digits::kMost, Decimals::digits_of(item).scale});
  TypedExpr* result = kind == AggregateKind::Sum || kind == AggregateKind::Mean
                          ? aggregate(AggregateKind::Sum, wide, wide)
                          : aggregate(kind, optional ? solver_.option(real) : real, real);
  if (kind == AggregateKind::Mean) {
    TypedExpr* count = aggregate(AggregateKind::Count, solver_.make(TypeKind::I64), item);
    result = operators_.binary("/", operators_.cast(result, real, at),
                               operators_.cast(count, real, at), at);
    if (optional) {
      TypedExpr* any =
          operators_.binary("!=", count, exprs_.literal(TypeKind::I64, int64_t{0}, at), at);
      TypedExpr* some = exprs_.some(result);
      result = exprs_.make(ExprKind::If, some->type, at,
                           {any, some, exprs_.variant(some->type, 0, nullptr, at)});
    }
  }
  solver_.expect(call->type, result->type, at);
  *call = *result;
}

void BuiltIns::require_summable(Ty column, AggregateKind kind, const ast::Name& name,
                                SourceRange at) {
  solver_.when_known(column, at, [=, this] {
    const bool timed = Solver::is(column, TypeKind::Duration);
    if (is_number(Solver::kind(column)) || (timed && kind == AggregateKind::Sum)) return;
    exprs_.error(diag::kTypeMismatch, at,
                 fmt::format("`{}` is for numbers, not `{}`", name.text, Solver::spell(column)),
                 timed                                ? "write `.to_millis()`"
                 : Solver::is(column, TypeKind::Bool) ? "write `as i64`"
                                                      : "");
  });
}

}  // namespace hfc::sema
