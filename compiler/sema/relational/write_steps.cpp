#include "compiler/sema/relational/write_steps.h"

#include <algorithm>
#include <list>

#include "compiler/sema/relational/joins.h"

namespace hfc::sema {
namespace {

Variables bound_by(const QueryStep& step) { return Rows{{}, step.pattern}.variables(); }

Variables without_repeats(const Variables& variables) {
  VariableSet seen;
  Variables each_once;
  for (Variable* variable : variables) {
    if (seen.insert(variable).second) each_once.push_back(variable);
  }
  return each_once;
}

Variables joined(Variables first, const Variables& second) {
  first.insert(first.end(), second.begin(), second.end());
  return without_repeats(first);
}

bool depends_on_order(const TypedExpr& typed) {
  using enum AggregateKind;
  return typed.aggregate == First || typed.aggregate == Last || typed.aggregate == Collect ||
         std::ranges::any_of(typed.args,
                             [](const TypedExpr* arg) { return depends_on_order(*arg); });
}

// `rows`, in the order of `keys`, with the variables in `wanted`.
Rows sorted_by(const Rows& rows, const Variables& keys, const VariableSet& wanted,
               PipelineWriter& out) {
  const Rows keyed = out.project(rows, joined(keys, among(rows.variables(), wanted)));
  return {out.add(Op::Sort, keyed.stream), keyed.pattern};
}

class StepWriter {
 public:
  StepWriter(std::span<const QueryStep> steps, std::span<const Stream> sources, VariableSet result,
             Names& names, PipelineWriter& out)
      : sources_(sources), result_(std::move(result)), names_(names), out_(out) {
    for (const QueryStep& step : steps) {
      if (step.pattern != nullptr && step.kind == QueryStep::Kind::Join) {
        for (const Variable* each : bound_by(step)) columns_.insert(each);
      }
      for (const Definition& each : step.values) columns_.insert(each.variable);
      for (const Padding& each : step.padded) columns_.insert(each.outer);
    }
    for (const QueryStep& step : steps) pending_.push_back(describe(step));
  }

  Rows run() {
    rows_ = source_of(*pending_.front().step);
    pending_.pop_front();
    while (!pending_.empty()) {
      const auto next = choose();
      const QueryStep& step = *next->step;
      out_.at = step.range;
      if (step.kind == QueryStep::Kind::Join) {
        join(next);
      } else {
        pending_.erase(next);
        rows_ = write(step);
      }
    }
    return rows_;
  }

 private:
  struct Pending {
    const QueryStep* step;
    QueryStep::Kind kind;
    VariableSet reads = {};  // Of the rows that reach it.
    Risk risk = Risk::None;
  };
  using Place = std::list<Pending>::iterator;

  Pending describe(const QueryStep& step) const {
    Pending made{&step, step.kind};
    const auto add = [&](const TypedExpr& typed) {
      add_reads(typed, made.reads);
      made.risk = std::max(made.risk, risk_of(typed));
    };
    for (const Condition& condition : step.conditions) add(*condition.test);
    for (const Definition& definition : step.values) add(*definition.value);
    made.reads.insert(step.keys.begin(), step.keys.end());
    if (step.kind != QueryStep::Kind::Group || needs_order(step))
      made.reads.insert(step.order.begin(), step.order.end());
    if (step.kind == QueryStep::Kind::FullJoin) {
      for (const Padding& each : step.padded) made.reads.insert(each.inner);
    }
    std::erase_if(made.reads, [&](const Variable* each) { return !columns_.contains(each); });
    return made;
  }

  static bool needs_order(const QueryStep& group) {
    return !group.order.empty() && std::ranges::any_of(group.values, [](const Definition& each) {
      return depends_on_order(*each.value);
    });
  }

  static bool is_barrier(const Pending& pending) {
    return pending.kind == QueryStep::Kind::FullJoin || pending.kind >= QueryStep::Kind::Group;
  }

  static bool is_ready(const Pending& pending, const Variables& bound) {
    return among(bound, pending.reads).size() == pending.reads.size();
  }

  Rows source_of(const QueryStep& step) const { return {sources_[step.feed], step.pattern}; }

  VariableSet needed() const {
    VariableSet all = result_;
    for (const Pending& each : pending_) all.insert(each.reads.begin(), each.reads.end());
    return all;
  }

  // Whether a condition of at most this risk would be a key of the join.
  bool connects(const Pending& join, Place end, const Variables& bound, Risk most) {
    const Variables theirs = bound_by(*join.step);
    const Variables both = joined(bound, theirs);
    return std::any_of(pending_.begin(), end, [&](const Pending& each) {
      return each.kind == QueryStep::Kind::Where && each.risk <= most && is_ready(each, both) &&
             comparison_across(each.step->conditions[0], bound, theirs).is_equality();
    });
  }

  Place choose() {
    const Variables bound = rows_.variables();
    const auto end = std::ranges::find_if(pending_, is_barrier);
    const auto first_that = [&](const auto& fits) {
      return std::find_if(pending_.begin(), end, fits);
    };
    auto next = first_that([&](const Pending& each) {
      return each.kind == QueryStep::Kind::Where && each.risk == Risk::None &&
             is_ready(each, bound);
    });
    if (next != end) return next;
    if (pending_.front().kind != QueryStep::Kind::Join) return pending_.begin();
    for (const Risk most : {Risk::None, Risk::Overflow}) {
      next = first_that([&](const Pending& each) {
        return each.kind == QueryStep::Kind::Join && connects(each, end, bound, most);
      });
      if (next != end) return next;
    }
    // A key may be waiting for a variable.
    next = first_that([&](const Pending& each) {
      return each.kind == QueryStep::Kind::Let && each.risk != Risk::Any && is_ready(each, bound);
    });
    return next != end ? next : pending_.begin();
  }

  // Takes along the conditions that may be tested by now.
  void join(Place place) {
    const Rows source = source_of(*place->step);
    pending_.erase(place);
    const Variables ours = rows_.variables();
    const Variables theirs = source.variables();
    const Variables both = joined(ours, theirs);
    std::vector<Condition> conditions;
    for (auto each = pending_.begin(); each != pending_.end() && !is_barrier(*each);) {
      const bool fits =
          each->kind == QueryStep::Kind::Where && is_ready(*each, both) &&
          (each == pending_.begin() || each->risk == Risk::None ||
           (each->risk == Risk::Overflow &&
            comparison_across(each->step->conditions[0], ours, theirs).is_equality()));
      if (fits) conditions.push_back(each->step->conditions[0]);
      each = fits ? pending_.erase(each) : std::next(each);
    }
    rows_ = JoinWriter(out_, names_, conditions, needed()).inner(rows_, source);
  }

  Rows write(const QueryStep& step) {
    JoinWriter joins(out_, names_, step.conditions, needed());
    switch (step.kind) {
      case QueryStep::Kind::Join:
        break;
      case QueryStep::Kind::Where:
        return out_.filter(rows_, step.conditions[0].test);
      case QueryStep::Kind::Let:
        rows_.lets.push_back(
            out_.exprs.let(out_.exprs.binder(step.values[0].variable), step.values[0].value));
        rows_.lets.back()->is_argument = true;
        break;
      case QueryStep::Kind::LeftJoin:
      case QueryStep::Kind::FullJoin:
        return joins.outer(rows_, source_of(step), step.padded,
                           step.kind == QueryStep::Kind::FullJoin);
      case QueryStep::Kind::SemiJoin:
        return joins.semi(rows_, source_of(step));
      case QueryStep::Kind::AntiJoin:
        return joins.anti(rows_, source_of(step));
      case QueryStep::Kind::AsofJoin:
        return joins.asof(rows_, source_of(step), step.padded);
      case QueryStep::Kind::Group:
        return group(step);
      case QueryStep::Kind::Distinct: {
        const Rows all = out_.project(rows_, step.keys);
        return {out_.add(Op::Unique, all.stream), all.pattern};
      }
      case QueryStep::Kind::Limit:
        return limit(step);
    }
    return rows_;
  }

  Rows group(const QueryStep& step) {
    std::vector<TypedExpr*> values;
    Variables results;
    for (const Definition& each : step.values) {
      values.push_back(each.value);
      results.push_back(each.variable);
    }
    TypedExpr* formula = out_.tuple(std::move(values));
    VariableSet reads;
    add_reads(*formula, reads);
    const Variables row = among(rows_.variables(), reads);
    reads.insert(step.keys.begin(), step.keys.end());
    return out_.aggregate(needs_order(step) ? sorted_by(rows_, step.order, reads, out_) : rows_,
                          step.keys, row, formula, out_.pattern_of(results));
  }

  // Each is ranked in a tuple, so that a None is not skipped.
  Rows limit(const QueryStep& step) {
    const Variables row = joined(step.order, among(rows_.variables(), needed()));
    TypedExpr* ranked = out_.tuple({out_.value_of(row), out_.exprs.unit(out_.at)});
    const Rows lists = out_.least(rows_, step.keys, step.count, ranked);
    return {out_.add(Op::FlatMap, {lists.stream}, ranked->type,
                     {out_.closure(lists, out_.local(lists.variables().back()))}),
            out_.tuple({out_.pattern_of(row), out_.anything(out_.exprs.solver().unit())})};
  }

  std::span<const Stream> sources_;
  VariableSet result_;
  Names& names_;
  PipelineWriter& out_;
  VariableSet columns_;  // All that rows can have, as against the variables inside expressions.
  std::list<Pending> pending_;
  Rows rows_;
};

}  // namespace

Rows write_steps(std::span<const QueryStep> steps, std::span<const Stream> sources,
                 VariableSet result, Names& names, PipelineWriter& out) {
  return StepWriter(steps, sources, std::move(result), names, out).run();
}

Stream write_sorted(const Ordering& ordering, const Rows& rows, PipelineWriter& out) {
  VariableSet reads;
  add_reads(*ordering.result, reads);
  return out.map(sorted_by(rows, ordering.keys, reads, out), ordering.result);
}

}  // namespace hfc::sema
