#include "compiler/interp/evaluator.h"

#include <fmt/core.h>
#include <llvm/ADT/ScopeExit.h>

#include <algorithm>
#include <future>
#include <span>

#include "compiler/interp/arithmetic.h"
#include "compiler/interp/builtins.h"
#include "compiler/interp/encoding.h"
#include "hf/values/error.h"

namespace hfc::interp {
namespace {

constexpr size_t kMaxCallDepth = 10'000;
// Walking an expression takes far more stack than running its compiled form, so evaluation moves
// to a fresh thread's stack after this many levels.
constexpr size_t kLevelsPerStack = 500;

// Thrown by break, continue and return.
struct BreakJump {};
struct ContinueJump {};
struct ReturnJump {
  Value value;
};

Value literal_value(const Types& types, TypeId type, const Literal& literal) {
  if (const auto* text = std::get_if<std::string>(&literal)) return Value::text(*text);
  if (const auto* real = std::get_if<double>(&literal)) return Value::real(*real);
  const int64_t bits = std::get<int64_t>(literal);
  return Value::integer(types.kind(type) == TypeKind::U64 ? Wide{uint64_t(bits)} : Wide{bits});
}

bool is_range(const Expr& expr) {
  return expr.is(Builtin::Range) || expr.is(Builtin::RangeInclusive);
}

}  // namespace

// One call of a function.
class Frame {
 public:
  Frame(Evaluator& evaluator, FunctionId id)
      : evaluator_(evaluator),
        types_(evaluator.program_.types),
        function_(evaluator.program_.functions[id]),
        locals_(function_.locals.size()) {}

  Value run(Items arguments) {
    if (!function_.header.empty()) {
      evaluator_.fail(function_.range,
                      fmt::format("the interpreter cannot call the extern function `{}`; run "
                                  "without --interpret",
                                  function_.name));
    }
    if (evaluator_.calls_ > kMaxCallDepth) {
      evaluator_.fail(function_.range,
                      fmt::format("recursion is more than {} calls deep", kMaxCallDepth));
    }
    ++evaluator_.calls_;
    const auto leave = llvm::make_scope_exit([&] { --evaluator_.calls_; });
    for (size_t i = 0; i < arguments.size(); ++i) match(function_.params[i], arguments[i]);
    arguments.clear();  // An accumulator that nothing else shares is edited without a copy.
    return body(function_.body);
  }

  const Value& first_parameter() const { return locals_[function_.params[0].index]; }

 private:
  Value body(const Expr& expr) {
    try {
      return eval(expr);
    } catch (const ReturnJump& jump) {
      return jump.value;
    }
  }

  Value eval(const Expr& expr) {
    const auto leave = llvm::make_scope_exit([&] { --evaluator_.nesting_; });
    if (++evaluator_.nesting_ % kLevelsPerStack != 0) return dispatch(expr);
    return std::async(std::launch::async, [&] { return dispatch(expr); }).get();
  }

  Value dispatch(const Expr& expr) {
    const std::vector<Expr>& args = expr.args;
    switch (expr.kind) {
      case ExprKind::Literal:
        return literal_value(types_, expr.type, expr.literal);
      case ExprKind::Local:
        return locals_[expr.index];
      case ExprKind::Global:
        return evaluator_.globals_[expr.index];
      case ExprKind::Record:
      case ExprKind::List:
        return Value::list(eval_all(args));
      case ExprKind::Variant:
        if (types_.kind(expr.type) == TypeKind::Option) return Value::list(eval_all(args));
        return Value::pair(Value::integer(expr.index), args.empty() ? Value() : eval(args[0]));
      case ExprKind::Field:
        return eval(args[0])[expr.index];
      case ExprKind::Call:
        return evaluator_.call(FunctionId(expr.index), eval_all(args));
      case ExprKind::Builtin:
        return builtin(expr);
      case ExprKind::If:
        return eval(args[eval(args[0]).truth() ? 1 : 2]);
      case ExprKind::Match:
        return choose_arm(expr);
      case ExprKind::Block:
        for (size_t i = 0; i + 1 < args.size(); ++i) eval(args[i]);
        return eval(args.back());
      default:
        execute(expr);
        return {};
    }
  }

  void execute(const Expr& expr) {
    const std::vector<Expr>& args = expr.args;
    switch (expr.kind) {
      case ExprKind::Let:
        match(expr.patterns[0], eval(args[0]));
        return;
      case ExprKind::Assign:
      case ExprKind::Update:
        return assign(expr);
      case ExprKind::For:
        return iterate(expr);
      case ExprKind::While:
        while (eval(args[0]).truth() && loop_body(args[1])) {
        }
        return;
      case ExprKind::Break:
        throw BreakJump{};
      case ExprKind::Continue:
        throw ContinueJump{};
      case ExprKind::Return:
        throw ReturnJump{args.empty() ? Value() : eval(args[0])};
      default:  // A Lambda is not run until its builtin calls it.
        return;
    }
  }

  Items eval_all(const std::vector<Expr>& exprs) {
    Items values;
    values.reserve(exprs.size());
    for (const Expr& expr : exprs) values.push_back(eval(expr));
    return values;
  }

  Value choose_arm(const Expr& expr) {
    const Value subject = eval(expr.args[0]);
    for (size_t i = 1; i < expr.args.size(); ++i) {
      const Expr& arm = expr.args[i];
      if (match(arm.patterns[0], subject) && eval(arm.args[0]).truth()) return eval(arm.args[1]);
    }
    evaluator_.fail(expr.range, "no arm matches");
  }

  // A range's first number, and the one after its last.
  std::pair<Wide, Wide> bounds_of(const Expr& range) {
    const Items bounds = eval_all(range.args);
    return {bounds[0].integer(), bounds[1].integer() + (range.is(Builtin::Range) ? 0 : 1)};
  }

  void iterate(const Expr& loop) {
    const auto visit = [&](const Value& item) {
      match(loop.patterns[0], item);
      return loop_body(loop.args[1]);
    };
    const Expr& source = loop.args[0];
    if (is_range(source)) {
      // Not built, since a loop may break long before the end of a vast range.
      for (auto [i, end] = bounds_of(source); i < end && visit(Value::integer(i));) ++i;
      return;
    }
    const Value collection = eval(source);
    for (const Value& item : collection.items()) {
      if (!visit(item)) return;
    }
  }

  // Whether the loop goes on.
  bool loop_body(const Expr& expr) {
    try {
      eval(expr);
    } catch (const ContinueJump&) {
      return true;
    } catch (const BreakJump&) {
      return false;
    }
    return true;
  }

  Value builtin(const Expr& expr) {
    const std::vector<Expr>& args = expr.args;
    if (expr.is(Builtin::And)) return eval(args[0]).truth() ? eval(args[1]) : Value::boolean(false);
    if (expr.is(Builtin::Or)) return eval(args[0]).truth() ? Value::boolean(true) : eval(args[1]);

    if (expr.is(Builtin::Contains) && is_range(args[0])) {
      const auto [from, end] = bounds_of(args[0]);
      const Wide wanted = eval(args[1]).integer();
      return Value::boolean(wanted >= from && wanted < end);
    }

    BuiltinCall call{evaluator_, expr, {}};
    if (!args.empty() && args.back().kind == ExprKind::Lambda) {
      call.lambda = [this, &lambda = args.back()](const Value& item) {
        match(lambda.patterns[0], item);
        return body(lambda.args[0]);
      };
    }
    if (builtin_effect(expr.builtin) != Effect::Mutates || !is_place(args[0])) {
      call.arguments = eval_all(args);
      return apply_builtin(call);
    }
    const Items indexes = indexes_of(args[0]);
    call.arguments.resize(args.size());
    for (size_t i = 1; i < args.size(); ++i) call.arguments[i] = eval(args[i]);
    // A closure may read the receiver; without one, it is moved out to be edited without a copy.
    Value& receiver = place(args[0], indexes);
    call.arguments[0] = call.lambda ? receiver : std::move(receiver);
    Value result = apply_builtin(call);
    place(args[0], indexes) = std::move(call.arguments[0]);
    return result;
  }

  void assign(const Expr& expr) {
    const Value value = eval(expr.args[1]);
    Value& target = place(expr.args[0], indexes_of(expr.args[0]));
    const Operation at{evaluator_, expr.range, expr.args[0].type};
    target = expr.kind == ExprKind::Assign ? value : binary(at, expr.builtin, target, value);
  }

  // The values of the indexes in a place, from left to right. They are found before the place is,
  // since evaluating one may change what the place is part of.
  Items indexes_of(const Expr& expr) {
    if (expr.kind == ExprKind::Local) return {};
    Items indexes = indexes_of(expr.args[0]);
    if (expr.kind != ExprKind::Field) indexes.push_back(eval(expr.args[1]));
    return indexes;
  }

  Value& place(const Expr& expr, std::span<const Value> indexes) {
    if (expr.kind == ExprKind::Local) return locals_[expr.index];
    if (expr.kind == ExprKind::Field) return place(expr.args[0], indexes).edit()[expr.index];
    Value& whole = place(expr.args[0], indexes.first(indexes.size() - 1));
    Value& part = whole.edit()[locate(evaluator_, expr, whole, indexes.back())];
    return types_.kind(expr.args[0].type) == TypeKind::Map ? part.edit()[1] : part;
  }

  bool match(const Pattern& pattern, const Value& value) {
    const std::vector<Pattern>& parts = pattern.parts;
    const auto literal = [&](const Pattern& p) {
      return literal_value(types_, pattern.type, p.literal);
    };
    switch (pattern.kind) {
      case PatternKind::Wildcard:
        return true;
      case PatternKind::Bind:
        locals_[pattern.index] = value;
        return parts.empty() || match(parts[0], value);
      case PatternKind::Literal:
        return value == literal(pattern);
      case PatternKind::Range:
        return literal(parts[0]) <= value && value <= literal(parts[1]);
      case PatternKind::Record:
        for (size_t i = 0; i < parts.size(); ++i) {
          if (!match(parts[i], value[i])) return false;
        }
        return true;
      case PatternKind::Variant: {
        const bool is_option = types_.kind(pattern.type) == TypeKind::Option;
        const size_t variant = is_option ? value.size() : static_cast<size_t>(value[0].i64());
        return variant == pattern.index && (parts.empty() || match(parts[0], value.items().back()));
      }
      case PatternKind::Or:
        return std::any_of(parts.begin(), parts.end(),
                           [&](const Pattern& part) { return match(part, value); });
    }
    return false;
  }

  Evaluator& evaluator_;
  const Types& types_;
  const Function& function_;
  Items locals_;
};

Evaluator::Evaluator(const Program& program, hf::Host& host) : program_(program), host_(host) {
  size_t params = 0;
  for (const Global& global : program.globals) {
    std::optional<std::string_view> given = global.is_param ? host.param(params++) : std::nullopt;
    const TypeId type = program.functions[global.value].result;
    globals_.push_back(given ? decode(program.types, type, *given) : call(global.value));
  }
}

Value Evaluator::call(FunctionId function, Items arguments) {
  return Frame(*this, function).run(std::move(arguments));
}

void Evaluator::blame(const hf::ProgramError& error, FunctionId closure, const Value& item) const {
  hf::fail_on_item(error,
                   to_json(program_.types, program_.functions[closure].params.back().type, item));
}

Value Evaluator::call_on(FunctionId closure, const Value& item) try {
  return call(closure, {item});
} catch (const hf::ProgramError& error) {
  blame(error, closure, item);
}

Value Evaluator::scan(FunctionId step, Value& accumulator, const Value& item) try {
  Items arguments = {Value(), item};
  std::swap(arguments[0], accumulator);
  Frame frame(*this, step);
  Value result = frame.run(std::move(arguments));
  if (program_.functions[step].in_place) accumulator = frame.first_parameter();
  return result;
} catch (const hf::ProgramError& error) {
  blame(error, step, item);
}

void Evaluator::fold(FunctionId step, Value& accumulator, const Value& item) {
  Value result = scan(step, accumulator, item);
  if (!program_.functions[step].in_place) accumulator = std::move(result);
}

void Evaluator::fail(SourceRange at, std::string_view cause) const {
  hf::fail(place(program_.sources, at).c_str(), cause);
}

}  // namespace hfc::interp
