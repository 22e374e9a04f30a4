// Runs a function on terms instead of values. Both sides of a branch are run and their locals
// merged; calls are run in line; what a loop assigns becomes Unknown, but for the
// one variable of a plain `for`.

#include <algorithm>
#include <set>
#include <utility>

#include "format1/frozen/analysis/closures/terms.h"

namespace frozen {
namespace {

constexpr size_t kMaxInlineDepth = 12;
constexpr size_t kMaxInlinedCalls = 200;
constexpr size_t kMaxArms = 200;

struct Inlining {
  std::vector<FunctionId> stack;
  size_t calls = 0;
};

class SymbolicRun {
 public:
  SymbolicRun(Terms& terms, const Function& function, Inlining& inlining)
      : terms_(terms), function_(function), inlining_(inlining), path_(terms.boolean(true)) {
    state_.locals.resize(function.locals.size());
  }

  TermId run(const std::vector<TermId>& arguments) {
    for (size_t i = 0; i < arguments.size(); ++i) bind(function_.params[i], arguments[i]);
    return body(function_.body, function_.in_place ? function_.params[0].type : function_.result,
                function_.in_place);
  }

 private:
  struct State {
    std::vector<TermId> locals;
    bool left = false;  // Every path to here has returned.
  };
  struct Exit {
    TermId condition, value;
  };
  // The innermost function or lambda.
  struct Scope {
    TypeId result = {};
    bool in_place = false;
    std::vector<Exit> exits = {};
  };

  TermId body(const Expr& expr, TypeId result, bool in_place) {
    Scope outer = std::exchange(scope_, {result, in_place});
    const TermId outer_path = std::exchange(path_, terms_.boolean(true));
    const bool outer_left = std::exchange(state_.left, false);
    leave(outcome(value(expr)));
    TermId all = scope_.exits.back().value;
    for (size_t i = scope_.exits.size() - 1; i-- > 0;) {
      all = terms_.choose(scope_.exits[i].condition, scope_.exits[i].value, all);
    }
    scope_ = std::move(outer);
    path_ = outer_path;
    state_.left = outer_left;
    return all;
  }

  TermId outcome(TermId returned) const {
    return scope_.in_place ? state_.locals[function_.params[0].index] : returned;
  }

  void leave(TermId result) {
    if (!std::exchange(state_.left, true)) scope_.exits.push_back({path_, result});
  }

  TermId unknown(TypeId type, std::vector<TermId> args = {}) {
    return terms_.fresh(TermKind::Unknown, type, std::move(args));
  }

  // The value of a statement, which is ().
  TermId done(const Expr& expr) {
    const bool is_unit = terms_.program().types.is_unit(expr.type);
    return is_unit ? terms_.record(expr.type, {}) : unknown(expr.type);
  }

  std::vector<TermId> values(const Expr& expr) {
    std::vector<TermId> all;
    all.reserve(expr.args.size());
    for (const Expr& arg : expr.args) all.push_back(value(arg));
    return all;
  }

  TermId value(const Expr& expr) {
    switch (expr.kind) {
      case ExprKind::Literal:
        return terms_.literal(expr.type, expr.literal);
      case ExprKind::Local:
        return state_.locals[expr.index] ? state_.locals[expr.index] : unknown(expr.type);
      case ExprKind::Global:
        return terms_.make({TermKind::Global, expr.type, {}, expr.index});
      case ExprKind::Record:
        return terms_.record(expr.type, values(expr));
      case ExprKind::Variant:
        return terms_.variant(expr.type, expr.index, values(expr));
      case ExprKind::List:
        return terms_.make({TermKind::List, expr.type, values(expr)});
      case ExprKind::Field:
        return terms_.field(value(expr.args[0]), expr.index);
      case ExprKind::Call:
        return call(expr);
      case ExprKind::Builtin:
        return builtin(expr);
      case ExprKind::Lambda:
        return lambda(expr);
      case ExprKind::If:
        return branch(
            value(expr.args[0]), [&] { return value(expr.args[1]); },
            [&] { return value(expr.args[2]); });
      case ExprKind::Match:
        return expr.args.size() > kMaxArms ? skip(expr) : arms(expr, value(expr.args[0]), 1);
      case ExprKind::Block:
        return values(expr).back();
      case ExprKind::Let:
        bind(expr.patterns[0], value(expr.args[0]));
        return done(expr);
      case ExprKind::Assign:
        store(expr.args[0], value(expr.args[1]));
        return done(expr);
      case ExprKind::Update:
        return update(expr);
      case ExprKind::For:
        return for_loop(expr);
      case ExprKind::Return:
        leave(outcome(value(expr.args[0])));
        return unknown(expr.type);
      default:
        return skip(expr);
    }
  }

  template <class Then, class Otherwise>
  TermId branch(TermId condition, const Then& then, const Otherwise& otherwise) {
    const TermId path = path_;
    State other = state_;
    path_ = terms_.both(path, condition);
    const TermId yes = then();
    std::swap(state_, other);
    path_ = terms_.both(path, terms_.negation(condition));
    const TermId no = otherwise();
    path_ = path;
    if (other.left) return no;
    if (state_.left) {
      state_ = std::move(other);
      return yes;
    }
    merge(condition, other.locals);
    return terms_.choose(condition, yes, no);
  }

  // Gives each local its value from `then` where the condition holds.
  void merge(TermId condition, const std::vector<TermId>& then) {
    for (size_t i = 0; i < then.size(); ++i) {
      TermId& local = state_.locals[i];
      if (then[i] && then[i] != local)
        local = local ? terms_.choose(condition, then[i], local) : then[i];
    }
  }

  TermId arms(const Expr& match, TermId subject, size_t at) {
    const Expr& arm = match.args[at];
    const TermId fits = bind(arm.patterns[0], subject);
    if (at + 1 == match.args.size()) {
      value(arm.args[0]);
      return value(arm.args[1]);
    }
    const TermId taken = branch(
        fits, [&] { return value(arm.args[0]); }, [&] { return terms_.boolean(false); });
    return branch(
        taken, [&] { return value(arm.args[1]); }, [&] { return arms(match, subject, at + 1); });
  }

  // Binds the pattern's locals, and gives the condition under which it matches.
  TermId bind(const Pattern& pattern, TermId subject) {
    const auto bound = [&](size_t i) {
      return terms_.literal(pattern.type, pattern.parts[i].literal);
    };
    TermId fits = terms_.boolean(true);
    switch (pattern.kind) {
      case PatternKind::Wildcard:
        return fits;
      case PatternKind::Bind:
        state_.locals[pattern.index] = subject;
        return pattern.parts.empty() ? fits : bind(pattern.parts[0], subject);
      case PatternKind::Literal: {
        const TermId wanted = terms_.literal(pattern.type, pattern.literal);
        if (wanted == terms_.boolean(false)) return terms_.negation(subject);
        return wanted == fits ? subject : terms_.test(Builtin::Eq, {subject, wanted});
      }
      case PatternKind::Range:
        fits = terms_.test(Builtin::Ge, {subject, bound(0)});
        return terms_.both(fits, terms_.test(Builtin::Le, {subject, bound(1)}));
      case PatternKind::Record:
        for (uint32_t i = 0; i < pattern.parts.size(); ++i) {
          fits = terms_.both(fits, bind(pattern.parts[i], terms_.field(subject, i)));
        }
        return fits;
      case PatternKind::Variant:
        fits = terms_.is_variant(subject, pattern.index);
        if (pattern.parts.empty()) return fits;
        return terms_.both(fits, bind(pattern.parts[0], terms_.payload(subject, pattern.index)));
      case PatternKind::Or:
        fits = bind(pattern.parts[0], subject);
        for (size_t i = 1; i < pattern.parts.size(); ++i) {
          const std::vector<TermId> earlier = state_.locals;
          const TermId next = bind(pattern.parts[i], subject);
          merge(fits, earlier);
          fits = terms_.either(fits, next);
        }
        return fits;
    }
    return fits;
  }

  static bool assigns(const Expr& expr) {
    bool found = false;
    walk(expr, [&](const Expr& inner) { found |= assigned_local(inner) != nullptr; });
    return found;
  }

  // A place whose index has side effects cannot be evaluated twice, as store() would.
  void store(const Expr& place, TermId stored) {
    if (place.kind == ExprKind::Local) {
      state_.locals[place.index] = stored;
    } else if (const Expr& root = place_root(place); root.kind != ExprKind::Local) {
      return;
    } else if (assigns(place)) {
      state_.locals[root.index] = unknown(root.type, {skip(place), stored});
    } else if (place.kind == ExprKind::Field) {
      const TermId whole = value(place.args[0]);
      const TypeId type = place.args[0].type;
      std::vector<TermId> fields;
      for (uint32_t i = 0; i < terms_.program().types[type].parts.size(); ++i) {
        fields.push_back(i == place.index ? stored : terms_.field(whole, i));
      }
      store(place.args[0], terms_.record(type, std::move(fields)));
    } else {
      std::vector<TermId> args = values(place);
      args.push_back(stored);
      store(place.args[0], terms_.make({TermKind::Stored, place.args[0].type, std::move(args)}));
    }
  }

  TermId update(const Expr& expr) {
    const Expr& place = expr.args[0];
    const TermId operand = value(expr.args[1]);
    store(place, terms_.apply(expr.builtin, place.type, {value(place), operand}, expr.range));
    return done(expr);
  }

  TermId call(const Expr& expr) {
    const FunctionId id(expr.index);
    const Function& callee = terms_.program().functions[id];
    const std::vector<TermId> args = values(expr);
    std::vector<FunctionId>& stack = inlining_.stack;
    if (callee.header.empty() && stack.size() < kMaxInlineDepth &&
        std::ranges::count(stack, id) == 0 && ++inlining_.calls < kMaxInlinedCalls) {
      stack.push_back(id);
      const TermId result = SymbolicRun(terms_, callee, inlining_).run(args);
      stack.pop_back();
      // What cannot be spelled stays a call, unless it shows how an argument is updated.
      const Term& term = terms_[result];
      const bool updates = (term.kind == TermKind::Stored || term.kind == TermKind::Loop) &&
                           terms_[term.args[0]].parameters != 0;
      if (terms_[result].spellable || updates) return result;
    }
    return terms_.make({.kind = TermKind::Call,
                        .type = expr.type,
                        .args = args,
                        .index = expr.index,
                        .range = expr.range});
  }

  TermId for_loop(const Expr& expr) {
    std::set<uint32_t> assigned;
    bool jumps = false;
    walk(expr, [&](const Expr& inner) {
      const ExprKind kind = inner.kind;
      jumps |= kind == ExprKind::Break || kind == ExprKind::Continue || kind == ExprKind::Return ||
               inner.is(Builtin::Panic);
      const Expr* local = assigned_local(inner);
      if (local != nullptr && state_.locals[local->index]) assigned.insert(local->index);
    });
    if (jumps || assigned.size() != 1) return skip(expr);
    const uint32_t local = *assigned.begin();
    const TypeId type = function_.locals[local].type;
    const TermId collection = value(expr.args[0]);
    const TermId before = state_.locals[local];
    const TermId so_far = state_.locals[local] = unknown(type, {before});
    bind(expr.patterns[0], unknown(expr.patterns[0].type, {collection}));
    value(expr.args[1]);
    state_.locals[local] =
        terms_.make({TermKind::Loop, type, {before, so_far, state_.locals[local], collection}});
    return done(expr);
  }

  TermId lambda(const Expr& expr) {
    std::vector<TermId> args;
    for (const Pattern& pattern : expr.patterns) {
      args.push_back(terms_.fresh(TermKind::Bound, pattern.type));
      bind(pattern, args.back());
    }
    args.push_back(body(expr.args[0], expr.type, false));
    return terms_.make({TermKind::Lambda, expr.type, std::move(args)});
  }

  // Option's map and and_then, as the branch that they are.
  TermId map_option(const Expr& expr) {
    const TermId option = value(expr.args[0]);
    const Expr& closure = expr.args[1];
    bind(closure.patterns[0], terms_.payload(option, 1));
    TermId result = body(closure.args[0], closure.type, false);
    if (expr.builtin == Builtin::Map) result = terms_.variant(expr.type, 1, {result});
    return terms_.choose(terms_.is_variant(option, 1), result, terms_.variant(expr.type, 0));
  }

  TermId builtin(const Expr& expr) {
    if (!expr.args.empty() && expr.args.back().kind == ExprKind::Lambda &&
        assigns(expr.args.back()))
      return skip(expr);
    const TypeKind kind = terms_.program().types.kind(expr.type);
    const auto second = [&] { return value(expr.args[1]); };
    switch (expr.builtin) {
      case Builtin::And:
        return branch(value(expr.args[0]), second, [&] { return terms_.boolean(false); });
      case Builtin::Or:
        return branch(
            value(expr.args[0]), [&] { return terms_.boolean(true); }, second);
      case Builtin::IsSome:
        return terms_.is_variant(value(expr.args[0]), 1);
      case Builtin::IsNone:
        return terms_.is_variant(value(expr.args[0]), 0);
      case Builtin::Not:
        if (kind == TypeKind::Bool) return terms_.negation(value(expr.args[0]));
        break;
      case Builtin::Map:
      case Builtin::AndThen:
        if (kind == TypeKind::Option) return map_option(expr);
        break;
      case Builtin::Panic:
        leave(terms_.apply(Builtin::Panic, scope_.result, values(expr), expr.range));
        return unknown(expr.type);
      default:
        break;
    }
    const std::vector<TermId> args = values(expr);
    if (builtin_effect(expr.builtin) == Effect::Impure) return unknown(expr.type, args);
    if (builtin_effect(expr.builtin) == Effect::Mutates) {
      // An argument that assigns may change the receiver after it was read.
      if (std::ranges::any_of(expr.args, assigns)) return skip(expr);
      store(expr.args[0], terms_.make({TermKind::Changed,
                                       expr.args[0].type,
                                       args,
                                       expr.type.index,
                                       expr.builtin,
                                       {},
                                       expr.range}));
    }
    return terms_.apply(expr.builtin, expr.type, args, expr.range);
  }

  // Passes over code that is not followed: all that it gives or assigns depends on all it reads.
  TermId skip(const Expr& expr) {
    std::vector<TermId> read;
    bool returns = false;
    walk(expr, [&](const Expr& inner) {
      returns |= inner.kind == ExprKind::Return && expr.kind != ExprKind::Lambda;
      if (inner.kind != ExprKind::Local || !state_.locals[inner.index]) return;
      if (std::ranges::count(read, state_.locals[inner.index]) == 0)
        read.push_back(state_.locals[inner.index]);
    });
    walk(expr, [&](const Expr& inner) {
      if (const Expr* local = assigned_local(inner))
        state_.locals[local->index] = unknown(local->type, read);
    });
    if (returns && !state_.left) {
      const TermId leaves = unknown(terms_[terms_.boolean(true)].type, read);
      scope_.exits.push_back({terms_.both(path_, leaves), outcome(unknown(scope_.result, read))});
    }
    return unknown(expr.type, read);
  }

  Terms& terms_;
  const Function& function_;
  Inlining& inlining_;
  State state_;
  Scope scope_;
  TermId path_;  // The condition for being here, given that no earlier exit was taken.
};

}  // namespace

TermId evaluate(Terms& terms, FunctionId function, const std::vector<TermId>& arguments) {
  const Function& definition = terms.program().functions[function];
  if (!definition.header.empty()) {
    return terms.make({TermKind::Call, definition.result, arguments, function.index});
  }
  Inlining inlining;
  return SymbolicRun(terms, definition, inlining).run(arguments);
}

TermId evaluate(Terms& terms, FunctionId function) {
  std::vector<TermId> arguments;
  for (const Pattern& param : terms.program().functions[function].params) {
    arguments.push_back(terms.parameter(static_cast<uint32_t>(arguments.size()), param.type));
  }
  return evaluate(terms, function, arguments);
}

}  // namespace frozen
