// The stores that keep a reducer's state: for each key, or just one.
#include "compiler/interp/analytics.h"
#include "compiler/interp/lattice.h"
#include "compiler/plan_interp/structure.h"
#include "hf/analytics/watermark.h"
#include "hf/state/group_rows.h"
#include "hf/state/groups.h"

namespace hfc::plan_interp {
namespace {

using plan::Reducer;
using plan::Report;

class Groups final : public Structure {
 public:
  using Structure::Structure;

  bool push(StoreId /*queue*/, llvm::ArrayRef<Value> row, int64_t weight) override {
    return groups_.push(keying_.key(row), keying_.value(row), weight);
  }
  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Flush) return flush(turn);
    if (turn.step.kind == StepKind::Accumulate)
      return store_.reducer == Reducer::Scan ? scan(turn) : absorb(turn);
    groups_.for_each([&](const Value& key, const State& state) {
      turn.go_on({key, result(state)});
    });
  }
  bool pending() const override { return groups_.pending(); }

  void start_tick() override {
    if (!store_.seeded) return;
    const auto seed = [&](State& state) { state.total = start(); };
    reports() ? groups_.seed(seed) : untracked().seed(seed);
  }
  size_t bytes() const override { return groups_.bytes(); }

 private:
  // Rows that can leave are all kept, and reduced for each result. Any others are reduced as they
  // come; for an aggregate, that means listed.
  struct State {
    Value total;
    hf::GroupRows<Value> rows;
  };
  using Untracked = hf::Groups<Value, Value, int64_t, State>;

  void clear() override { groups_.clear(); }
  bool reports() const { return store_.report != Report::Nothing; }
  bool keeps_rows() const { return store_.weight.counted; }
  Untracked& untracked() { return groups_; }

  Value start() {
    const bool has_start = store_.reducer == Reducer::Fold || store_.reducer == Reducer::Scan;
    return has_start ? context_.evaluator.call(store_.functions[0]) : Value();
  }

  void add(Value& total, const Value& value, bool is_first) {
    interp::Evaluator& evaluator = context_.evaluator;
    if (store_.reducer == Reducer::Aggregate) return total.edit().push_back(value);
    if (store_.reducer == Reducer::Fold) return evaluator.fold(store_.functions[1], total, value);
    if (is_first || store_.reducer == Reducer::Latest) {
      total = value;
    } else if (store_.reducer == Reducer::Merge) {
      merge_into(evaluator, store_.value_type, total, value);
    } else {
      evaluator.fold(store_.functions[0], total, value);
    }
  }

  Value result(const State& state) {
    Value total = keeps_rows() ? start() : state.total;
    hf::for_each_copy(state.rows, [&](const Value& value, bool is_first) {
      context_.spend(1);
      add(total, value, is_first);
    });
    if (store_.reducer == Reducer::Latest) return total[0];
    if (store_.reducer != Reducer::Aggregate) return total;
    context_.spend(total.size());
    return interp::aggregate_rows(context_.evaluator, *store_.aggregation, total.items());
  }

  hf::Option<Value> result_if_any(const State& state) {
    const bool is_empty = keeps_rows() ? state.rows.empty()
                                       : store_.reducer == Reducer::Latest && state.total.empty();
    return is_empty && !store_.seeded ? hf::Option<Value>() : hf::some(result(state));
  }

  void absorb(Turn& turn) {
    const auto take = [&](State& state, const Value& value, int64_t weight, bool is_first) {
      if (keeps_rows()) return hf::adjust(state.rows, value, weight, site_);
      if (is_first && !store_.seeded) state.total = start();
      add(state.total, value, is_first);
    };
    if (!reports()) return untracked().absorb(take);
    groups_.absorb(take, [&](const Value& key, const State& state) -> hf::Option<Value> {
      if (turn.step.paths.empty()) return result_if_any(state);
      turn.send(turn.step.paths[0],
                columns_of(types_, {store_.key_type, store_.result}, {key, result(state)}), -1);
      return {};
    });
  }

  void scan(Turn& turn) {
    groups_.scan([&](State& state, const Value& key, const Value& value, bool is_first) {
      if (is_first && !store_.seeded) state.total = start();
      turn.set_row(keying_.row(key, value));
      turn.go_on(context_.evaluator.scan(store_.functions[1], state.total, value));
    });
  }

  void flush(Turn& turn) {
    const auto changed = [&](const Value& key, const hf::Option<Value>& before,
                             const hf::Option<Value>& after) {
      if (store_.report == Report::Changes) {
        for (const Value& old : before) turn.go_on({key, old}, -1);
        for (const Value& now : after) turn.go_on({key, now});
      } else if (store_.report != Report::Result && before.has_value()) {
        turn.go_on({key, interp::delta(types_, store_.result, *after, *before)});
      } else if (store_.report != Report::Delta ||
                 interp::bottom(types_, store_.result) != *after) {
        turn.go_on({key, *after});
      }
    };
    groups_.flush([&](const State& state) { return result_if_any(state); }, changed);
  }

  hf::TrackedGroups<Value, Value, int64_t, State, Value> groups_;
};

class Accumulator final : public Structure {
 public:
  using Structure::Structure;

  void start_tick() override {
    if (store_.lifetime == plan::Lifetime::Tick || context_.host.tick() == 0)
      total_ = context_.evaluator.call(store_.functions[0]);
  }
  void run(Turn& turn) override {
    turn.go_on(context_.evaluator.scan(store_.functions[1], total_, turn.taken(0)));
  }

 private:
  Value total_;
};

// A Flag is one too.
class Counter final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    const uint64_t before = count_++;
    if (store_.kind == StoreKind::Counter) return turn.go_on(Value::integer(before));
    if (before == 0) turn.go_on({}, turn.weight);
  }
  void finish() override {
    if (store_.warns) hf::warn_of_late_rows(context_.host, count_, context_.site(store_.warns));
  }

 private:
  void clear() override { count_ = 0; }

  uint64_t count_ = 0;
};

}  // namespace

std::unique_ptr<Structure> make_reduction(Context& context, StoreId id) {
  const StoreKind kind = context.flow.stores[id].kind;
  if (kind == StoreKind::Groups) return std::make_unique<Groups>(context, id);
  if (kind == StoreKind::Accumulator) return std::make_unique<Accumulator>(context, id);
  return std::make_unique<Counter>(context, id);
}

}  // namespace hfc::plan_interp
