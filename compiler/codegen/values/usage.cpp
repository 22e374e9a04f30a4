#include "compiler/codegen/values/usage.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace hfc::values {
namespace {

// Liveness, worked out backwards. There is a bit for each part of each local that may own heap
// memory, so `(acc.0 + a, acc.1 + b)` can move both fields.
class Liveness {
 public:
  Liveness(const Function& function, const Types& types, const TypeSpeller& speller,
           llvm::DenseSet<const Expr*>& last_uses)
      : types_(types), speller_(speller), last_uses_(last_uses), starts_{0} {
    for (const Local& local : function.locals) {
      starts_.push_back(starts_.back() + speller.owners(local.type));
    }
    exits_.on_return = nothing();
    if (function.in_place) {
      const uint32_t accumulator = function.params[0].index;
      exits_.on_return.set(starts_[accumulator], starts_[accumulator + 1]);
    }
    Live live = exits_.on_return;
    visit(function.body, live);
  }

 private:
  using Live = llvm::SmallBitVector;

  // What is live where each kind of jump lands.
  struct Exits {
    Live on_return, on_break, on_continue;
  };
  struct Span {
    size_t from, to;
  };

  Live nothing() const { return Live(starts_.back()); }

  Span span_of(const Expr& path) const {
    if (path.kind == ExprKind::Local) return {starts_[path.index], starts_[path.index + 1]};
    size_t from = span_of(path.args[0]).from;
    for (size_t i = 0; i < path.index; ++i) {
      from += speller_.owners(types_.part(path.args[0].type, i));
    }
    return {from, from + speller_.owners(path.type)};
  }

  void forget(const Pattern& pattern, Live& live) const {
    each_binding(pattern, [&](uint32_t local) { live.reset(starts_[local], starts_[local + 1]); });
  }

  void read(const Expr& path, Live& live) {
    const Span span = span_of(path);
    bool last = may_move_ && span.from < span.to;
    for (size_t bit = span.from; last && bit < span.to; ++bit) last = !live[bit];
    if (last) last_uses_.insert(&path);
    live.set(span.from, span.to);
  }

  // Turns what is live after `expr` into what is live before it.
  void visit(const Expr& expr, Live& live) {
    if (path_root(expr).kind == ExprKind::Local) return read(expr, live);
    if (assigned_local(expr) != nullptr) {
      return visit_change(expr, live);
    }
    switch (expr.kind) {
      case ExprKind::Match:
        return visit_match(expr, live);
      case ExprKind::For:
        visit_loop(expr, live);
        return visit(expr.args[0], live);
      case ExprKind::While:
      case ExprKind::Lambda:
        return visit_loop(expr, live);
      case ExprKind::Let:
        forget(expr.patterns[0], live);
        break;
      case ExprKind::Return:
        live = exits_.on_return;
        break;
      case ExprKind::Break:
        live = exits_.on_break;
        break;
      case ExprKind::Continue:
        live = exits_.on_continue;
        break;
      default:
        if (expr.kind == ExprKind::If || expr.is(Builtin::And) || expr.is(Builtin::Or)) {
          return visit_branches(expr, live);
        }
    }
    for (const Expr& arg : llvm::reverse(expr.args)) visit(arg, live);
  }

  void visit_branches(const Expr& expr, Live& live) {
    Live taken = live;
    visit(expr.args[1], taken);
    if (expr.kind == ExprKind::If) visit(expr.args[2], live);
    live |= taken;
    visit(expr.args[0], live);
  }

  // The place is reached after its indexes and all other arguments have been evaluated.
  void visit_change(const Expr& expr, Live& live) {
    std::vector<const Expr*> indexes;  // Last first.
    const Expr* path = &expr.args[0];
    for (; path_root(*path).kind != ExprKind::Local; path = &path->args[0]) {
      if (path->kind != ExprKind::Field) indexes.push_back(&path->args[1]);
    }
    const Span span = span_of(*path);
    if (expr.kind == ExprKind::Assign && indexes.empty()) {
      live.reset(span.from, span.to);
    } else {
      live.set(span.from, span.to);
    }
    const bool indexes_last = expr.kind != ExprKind::Builtin;
    if (indexes_last) {
      for (const Expr* index : indexes) visit(*index, live);
    }
    for (size_t i = expr.args.size(); i-- > 1;) visit(expr.args[i], live);
    if (!indexes_last) {
      for (const Expr* index : indexes) visit(*index, live);
    }
  }

  void visit_match(const Expr& match, Live& live) {
    Live later_arms = nothing();
    for (size_t i = match.args.size(); i-- > 1;) {
      const Expr& arm = match.args[i];
      Live in_arm = live;
      visit(arm.args[1], in_arm);
      in_arm |= later_arms;
      // A guard that fails must leave the subject whole for the next arm.
      const llvm::SaveAndRestore<bool> in_guard(may_move_, false);
      visit(arm.args[0], in_arm);
      forget(arm.patterns[0], in_arm);
      later_arms = std::move(in_arm);
    }
    live = std::move(later_arms);
    visit(match.args[0], live);
  }

  // A lambda is a loop too, since it may be called any number of times.
  void visit_loop(const Expr& loop, Live& live) {
    const Live after = live;
    live |= read_by_round(loop);
    if (may_move_) visit_round(loop, after, live);
  }

  // What one round reads before assigning it. It is kept, or nested loops would take 2^depth.
  Live read_by_round(const Expr& loop) {
    if (const auto known = read_by_round_.find(&loop); known != read_by_round_.end()) {
      return known->second;
    }
    const llvm::SaveAndRestore<bool> only_looking(may_move_, false);
    Live reads = visit_round(loop, nothing(), nothing());
    return read_by_round_[&loop] = std::move(reads);
  }

  Live visit_round(const Expr& loop, const Live& after_loop, const Live& next_round) {
    const Live& on_return = loop.kind == ExprKind::Lambda ? next_round : exits_.on_return;
    const llvm::SaveAndRestore<Exits> inside(exits_, {on_return, after_loop, next_round});
    Live live = next_round;
    visit(loop.args.back(), live);
    for (const Pattern& pattern : loop.patterns) forget(pattern, live);
    if (loop.kind == ExprKind::While) {
      live |= after_loop;
      visit(loop.args[0], live);
    }
    return live;
  }

  const Types& types_;
  const TypeSpeller& speller_;
  llvm::DenseSet<const Expr*>& last_uses_;
  std::vector<size_t> starts_;  // Of each local's bits, and then their end.
  llvm::DenseMap<const Expr*, Live> read_by_round_;
  Exits exits_;
  bool may_move_ = true;
};

}  // namespace

const Expr& path_root(const Expr& expr) {
  return expr.kind == ExprKind::Field ? path_root(expr.args[0]) : expr;
}

LocalSet written_in(const Function& function, const Expr& expr) {
  LocalSet written(function.locals.size());
  walk(expr, [&](const Expr& each) {
    if (const Expr* local = assigned_local(each)) written.set(local->index);
  });
  return written;
}

Usage::Usage(const Function& function, const Types& types, const TypeSpeller& speller)
    : mentioned(function.locals.size()), written(written_in(function, function.body)) {
  walk(function.body, [&](const Expr& expr) {
    if (expr.kind == ExprKind::Local) mentioned.set(expr.index);
  });
  const Liveness liveness(function, types, speller, last_uses);
}

}  // namespace hfc::values
