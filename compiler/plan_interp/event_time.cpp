// Windows, and the stores that relate two streams by time.
#include <algorithm>

#include "compiler/interp/analytics.h"
#include "compiler/plan_interp/structure.h"
#include "hf/analytics/by_time.h"
#include "hf/analytics/rolling.h"
#include "hf/analytics/windows.h"
#include "hf/ordered/live_asof_join.h"

namespace hfc::plan_interp {
namespace {

Value as_value(const hf::Option<Value>& found) {
  return found.has_value() ? Value::some(*found) : Value();
}

class Rolling final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    const auto slide = [](Value& rows, const Value& row, int64_t weight) {
      Items& list = rows.edit();
      weight > 0 ? list.push_back(row) : void(list.erase(list.begin()));
    };
    const Row row = turn.columns();
    const Items& recent = last_.push(keying_.key(row), keying_.value(row), slide).items();
    context_.spend(recent.size());
    turn.go_on(interp::aggregate_rows(context_.evaluator, *store_.aggregation, recent));
  }
  size_t bytes() const override { return last_.bytes(); }

 private:
  void clear() override { last_.clear(); }

  hf::Rolling<Value, Value, Value> last_{context_.evaluator.call(store_.functions[0]).i64(), site_};
};

// In the place of a window's accumulators: its rows, each after its number in the order of arrival.
struct Arrivals {
  struct Rows {
    Value list;
    void merge(const Rows& other) { llvm::append_range(list.edit(), other.list.items()); }
  } rows;
  HF_FIELDS(rows)
};

// `Open` is hf::Hopping or hf::Sessions.
template <class Open>
class Windows final : public Structure {
 public:
  Windows(Context& context, StoreId id, auto... constants)
      : Structure(context, id),
        open_(hf::Duration{context.evaluator.call(store_.functions[constants]).i64()}..., site_) {}

  void run(Turn& turn) override {
    const auto close = [&](const Value& key, hf::Timestamp start, const Arrivals& state) {
      turn.go_on({key, Value::integer(start.nanos), result(state)});
    };
    if (turn.step.kind == StepKind::Flush) return open_.flush(close);
    if (turn.step.kind == StepKind::Advance) return open_.advance({turn.taken(0).i64()}, close);
    const Row row = columns(turn.taken(0));
    const auto add = [&](Arrivals& state) {
      state.rows.list.edit().push_back(Value::pair(Value::integer(arrived_++), keying_.value(row)));
    };
    if (!open_.push(keying_.key(row), {turn.taken(1).i64()}, add))
      turn.send(turn.step.paths[0], row, 1);
    turn.go_on({});
  }
  size_t bytes() const override { return open_.bytes(); }

 private:
  Value result(const Arrivals& state) {
    Items rows = interp::sorted(state.rows.list.items());
    context_.spend(rows.size());
    for (Value& row : rows) row = Value(row[1]);
    return interp::aggregate_rows(context_.evaluator, *store_.aggregation, rows);
  }

  Open open_;
  uint64_t arrived_ = 0;
};

class Align final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    const auto give = [&](const Value& row) { turn.go_on(row); };
    if (turn.step.kind == StepKind::Flush) return ahead_.drain(turn.step.side, give);
    ahead_.push(turn.step.side, turn.taken(1), turn.taken(0), give);
  }
  size_t bytes() const override { return ahead_.bytes(); }

 private:
  hf::Align<Value, Value> ahead_;
};

class ByTime final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Probe)
      return turn.go_on(as_value(index_.find(turn.taken(0), turn.taken(1))), turn.weight);
    const Row row = turn.columns();
    index_.push(keying_.key(row), turn.taken(1), keying_.value(row));
    turn.go_on({});
  }
  size_t bytes() const override { return index_.bytes(); }

 private:
  void clear() override { index_.clear(); }

  hf::AsofIndex<Value, Value, Value> index_;
};

class Matched final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Flush) {
      return join_.run([&](const Value& key, const Value& left, const auto& right, int64_t weight) {
        turn.go_on({key, left, as_value(right)}, weight);
      });
    }
    if (turn.step.side == 1) {
      join_.push_right(turn.taken(0), turn.taken(1), turn.taken(2));
    } else {
      const Row row = turn.columns();
      join_.push_left(keying_.key(row), turn.taken(1), keying_.value(row), turn.weight);
    }
    turn.go_on({}, turn.weight);
  }
  size_t bytes() const override { return join_.bytes(); }

 private:
  hf::LiveAsofJoin<Value, Value, Value, Value> join_{site_};
};

}  // namespace

std::unique_ptr<Structure> make_event_time(Context& context, StoreId id) {
  const StoreKind kind = context.flow.stores[id].kind;
  if (kind == StoreKind::Rolling) return std::make_unique<Rolling>(context, id);
  if (kind == StoreKind::Hopping)
    return std::make_unique<Windows<hf::Hopping<Value, Arrivals>>>(context, id, 0, 1, 2);
  if (kind == StoreKind::Sessions)
    return std::make_unique<Windows<hf::Sessions<Value, Arrivals>>>(context, id, 0, 1);
  if (kind == StoreKind::Align) return std::make_unique<Align>(context, id);
  if (kind == StoreKind::ByTime) return std::make_unique<ByTime>(context, id);
  return std::make_unique<Matched>(context, id);
}

}  // namespace hfc::plan_interp
