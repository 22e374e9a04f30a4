// The built-in functions: free ones, those that belong to a type, and the aggregates.
#include <limits>
#include <numbers>

#include "format1/frozen/sema/exprs/checker.h"
#include "format1/frozen/sema/exprs/library.h"
#include "format1/frozen/sema/numbers.h"
#include "format1/frozen/syntax/timestamps.h"

namespace frozen::sema {

Term* Checker::call_built_in(const ast::Path& path, const Arguments& args, SourceRange at,
                             const Scope& scope) {
  const ast::Name& name = path.last();
  if (const std::optional<AggregateKind> kind = find_aggregate(path, args.size())) {
    if (scope.aggregates == Scope::Aggregates::NotAllowed) return report_misplaced_aggregate(name);
    return check_aggregate(*kind, name, args, at);
  }
  const std::string qualifier = path.names.size() > 1 ? path.names.end()[-2].text : "";
  if ((qualifier.empty() || qualifier == "cmp") && (name.text == "min" || name.text == "max")) {
    return require_count(2, args.size(), name) ? call_method(path, args, at, scope)
                                               : placeholder(at);
  }
  if (qualifier == "Default") return call_associated(solver_.unknown(), path, args, at, scope);
  if (qualifier == "Clone" || qualifier == "ToString" || qualifier == "Ord") {
    return call_associated(solver_.unknown(), path, args, at, scope);
  }
  if (!qualifier.empty() || !is_free_function(name.text)) return nullptr;
  if (name.text == "timestamp") return timestamp_literal(args, name, at);
  if (!require_count(name.text == "bar" ? 2 : 0, args.size(), name)) return placeholder(at);
  if (name.text == "now") return make(Builtin::Now, simple(TypeKind::Timestamp), at);
  if (name.text == "random") return make(Builtin::Random, simple(TypeKind::F64), at);
  if (name.text == "current_tick") return make(Builtin::CurrentTick, simple(TypeKind::I64), at);

  Term* time = value_of(args[0]);
  Term* width = value_of(args[1]);
  solver_.when_known(time->type, time->range, [this, time, width] {
    const bool timed = Solver::is(time->type, TypeKind::Timestamp);
    if (timed || is_integer(Solver::kind(time->type))) {
      solver_.expect(timed ? simple(TypeKind::Duration) : time->type, width->type, width->range);
    } else {
      error(diag::kNotATime, time->range,
            fmt::format("`bar` rounds a Timestamp or an integer, not `{}`",
                        Solver::spell(time->type)));
    }
  });
  return make(Builtin::Bar, time->type, at, {time, width});
}

Term* Checker::timestamp_literal(const Arguments& args, const ast::Name& name, SourceRange at) {
  if (!require_count(1, args.size(), name)) return placeholder(at);
  const Term* const text = value_of(args[0]);
  const auto* const written = std::get_if<std::string>(&text->literal);
  if (text->kind != ExprKind::Literal || written == nullptr) {
    return error(diag::kBadArgument, text->range, "`timestamp` takes a string literal");
  }
  const std::optional<int64_t> nanoseconds = parse_timestamp(*written);
  if (!nanoseconds) {
    return error(diag::kLiteralOutOfRange, text->range, "this is not a time between 1678 and 2262");
  }
  return literal(TypeKind::Timestamp, *nanoseconds, at);
}

Term* Checker::call_associated(Ty owner, const ast::Path& path, const Arguments& args,
                               SourceRange at, const Scope& scope) {
  const ast::Name& name = path.last();
  if (name.text == "default" && args.empty()) return default_value(owner, at);
  const TypeKind kind = Solver::kind(owner);
  const bool scalar = !Solver::known(owner) || is_number(kind) || kind == TypeKind::Char;
  if (name.text == "from" && args.size() == 1 && scalar)
    return check_cast(value_of(args[0]), owner, at);
  if (Solver::known(owner)) {
    const std::string_view text = name.text == "from_iter" ? std::string_view("from") : name.text;
    if (const Method* method = find_method(kind, text, true, args.size())) {
      return apply(*method, owner, args, at, scope);
    }
    if (const Method* other = find_method(kind, text, true, std::nullopt)) {
      require_count(other->params.size(), args.size(), name);
      return placeholder(at);
    }
    if (find_method(kind, text, false, std::nullopt) == nullptr && text != "clone") {
      return report_unknown(path, "function");
    }
  }
  // A method, with its receiver as the first argument.
  if (args.empty()) return error(diag::kArgumentCount, at, "this method needs a receiver");
  Term* receiver = value_of(args[0]);
  solver_.expect(owner, receiver->type, receiver->range);
  return call_method({{name}}, args, at, scope);
}

Term* Checker::associated_constant(Ty owner, const ast::Name& name, SourceRange at) {
  using Float = std::numeric_limits<double>;
  if (!Solver::known(owner)) return nullptr;
  const TypeKind kind = Solver::kind(owner);
  if (is_integer(kind) && (name.text == "MIN" || name.text == "MAX")) {
    Term* term = literal(kind, name.text == "MIN" ? least_value(kind) : greatest_value(kind), at);
    term->negative = name.text == "MIN" && is_signed(kind);
    return term;
  }
  if (kind == TypeKind::Duration && name.text == "ZERO") return literal(kind, int64_t{0}, at);
  const std::map<std::string_view, double> floats = {
      {"MIN", Float::lowest()},        {"MAX", Float::max()},
      {"EPSILON", Float::epsilon()},   {"NAN", Float::quiet_NaN()},
      {"INFINITY", Float::infinity()}, {"NEG_INFINITY", -Float::infinity()},
      {"PI", std::numbers::pi},        {"E", std::numbers::e}};
  const auto found = floats.find(name.text);
  return kind == TypeKind::F64 && found != floats.end() ? literal(kind, found->second, at)
                                                        : nullptr;
}

Term* Checker::default_value(Ty type, SourceRange at) {
  using enum TypeKind;
  const Override<size_t> deeper(depth_, depth_ + 4);
  if (depth_ > kMaxExpansionDepth) expands_too_far(reporter_, at);
  Term* term = make(ExprKind::Literal, type, at);
  solver_.when_known(type, at, [=, this] {
    const TypeKind kind = Solver::kind(type);
    if (kind == String) {
      term->literal = std::string();
    } else if (kind == F64) {
      term->literal = 0.0;
    } else if (kind == Option) {
      term->kind = ExprKind::Variant;
    } else if (is_record(kind)) {
      term->kind = ExprKind::Record;
      for (size_t i = 0; i < Solver::member_count(type); ++i) {
        term->args.push_back(default_value(solver_.member(type, i), at));
      }
    } else if (kind == Vec || kind == Set || kind == Map) {
      *term = *make(Builtin::New, type, at);
    } else if (kind == SetUnion || kind == MapUnion) {
      Ty inner = solver_.make(kind == SetUnion ? Set : Map, Solver::resolve(type)->args);
      *term = *make(Builtin::LatticeNew, type, at, {default_value(inner, at)});
    } else if (!is_primitive(kind)) {
      error(diag::kUnknownMethod, at,
            fmt::format("`{}` has no default value", Solver::spell(type)));
    }
  });
  return term;
}

Term* Checker::report_misplaced_aggregate(const ast::Name& name) {
  return error(diag::kMisplacedAggregate, name.range,
               fmt::format("`{}` is an aggregate, and there are no rows here", name.text));
}

Term* Checker::check_aggregate(AggregateKind kind, const ast::Name& name, const Arguments& args,
                               SourceRange at) {
  using enum AggregateKind;
  const bool ranks = kind == Top || kind == Bottom;
  if (!(kind == Count && args.empty()) && !require_count(ranks ? 2 : 1, args.size(), name)) {
    return placeholder(at);
  }
  const bool counts = kind == Count || kind == CountDistinct;
  Term* term = make(ExprKind::Call, counts ? simple(TypeKind::I64) : solver_.unknown(), at);
  term->aggregate = kind;
  for (const Argument& argument : args) term->args.push_back(value_of(argument));
  if (ranks) solver_.expect(simple(TypeKind::I64), term->args[0]->type, term->args[0]->range);
  if (counts) return term;

  const Term* const value = term->args.back();
  solver_.when_known(value->type, value->range, [=, this] {
    const bool optional = Solver::is(value->type, TypeKind::Option);
    Ty item = optional ? Solver::arg(value->type, 0) : value->type;
    const bool averages = kind == Mean || kind == Median || kind == Variance || kind == Stddev;
    Ty result = averages ? simple(TypeKind::F64) : item;
    if (kind == Any || kind == All) {
      solver_.expect(simple(TypeKind::Bool), item, value->range);
    } else if (ranks || kind == Collect) {
      result = solver_.make(TypeKind::Vec, {item});
    } else if (kind != Sum && optional) {
      result = option(result);
    }
    solver_.expect(term->type, result, at);
    if (!averages && kind != Sum) return;
    solver_.when_known(item, value->range, [=, this] {
      const bool timed = Solver::is(item, TypeKind::Duration);
      if (is_number(Solver::kind(item)) || (timed && kind == Sum)) return;
      error(diag::kTypeMismatch, value->range,
            fmt::format("`{}` is for numbers, not `{}`", name.text, Solver::spell(item)));
    });
  });
  return term;
}

}  // namespace frozen::sema
