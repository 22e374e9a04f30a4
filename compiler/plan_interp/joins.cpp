// Joins of two inputs, and the sieves before them.
#include <llvm/ADT/STLExtras.h>

#include "compiler/plan_interp/any_rows.h"
#include "compiler/plan_interp/structure.h"
#include "hf/multiway/sieve.h"
#include "hf/ordered/ordered_side.h"
#include "hf/state/join.h"
#include "hf/state/unique.h"

namespace hfc::plan_interp {
namespace {

using plan::Lifetime;

struct Bounds {
  using Low = Value;
  using High = Value;

  hf::Interval<Value, Value> operator()(const Value& row) const {
    return {end(store->low, row), end(store->high, row)};
  }
  hf::Option<Value> end(FunctionId function, const Value& row) const {
    if (!function) return {};
    return hf::interval_end([&] { return evaluator->call(function, {row}); });
  }

  const plan::Store* store;
  interp::Evaluator* evaluator;
};
using OrderedRows = hf::Ordered<AnyRows, Bounds, false>;

Value as_value(const Value& value) { return value; }
Value as_value(hf::Unit /*absent*/) { return {}; }

template <class Left, class Right>
class Join final : public Structure {
 public:
  Join(Context& context, StoreId id) : Structure(context, id) {
    each_side([&](auto side) {
      if constexpr (!kIsAbsence<side>) join_.template side<side>().keep_as(store(side));
    });
  }

  bool push(StoreId queue, llvm::ArrayRef<Value> row, int64_t weight) override {
    const uint32_t side = side_of(context_.flow, queue);
    const Value key = keyings_[side].key(row);
    if (store(side).kind == StoreKind::Facts) return facts_[side].push(key);
    const Value value = keyings_[side].value(row);
    return side == 0 ? push_to<0>(key, value, weight) : push_to<1>(key, value, weight);
  }

  void run(Turn& turn) override {
    side_of(context_.flow, turn.path.queue) == 0 ? run_side<0>(turn) : run_side<1>(turn);
  }
  bool pending() const override {
    return join_.pending() || facts_[0].pending() || facts_[1].pending();
  }

  void start_tick() override {
    if constexpr (std::is_same_v<Left, OrderedRows>) {
      each_side([&](auto side) {
        join_.template side<side>().start_tick({&store(side), &context_.evaluator}, false);
      });
    }
  }
  void end_tick() override {
    if (!lasts_) join_.clear();
    each_side([&](auto side) {
      if (store(side).lifetime != Lifetime::Tick) return;
      facts_[side].clear();
      if constexpr (!kIsAbsence<side>) join_.template forget<side>();
    });
  }
  void finish() override {
    each_side([&](auto side) {
      bool warned = !store(side).warns;
      join_.template for_each_negative<side>([&](const Value& key, const auto& value, int64_t sum) {
        const Value row =
            value_of(types_, store(side).row, keyings_[side].row(key, as_value(value)));
        warned = warned || context_.warn_if_negative(store(side), row, sum);
      });
    });
  }
  size_t bytes() const override { return join_.bytes() + facts_[0].bytes() + facts_[1].bytes(); }

 private:
  template <int Side>
  static constexpr bool kIsAbsence = Side == 1 && std::is_same_v<Right, hf::Absence>;

  static void each_side(const auto& visit) {
    visit(std::integral_constant<int, 0>());
    visit(std::integral_constant<int, 1>());
  }
  const plan::Store& store(size_t side) const {
    return context_.flow.stores[StoreId(id_.index + side)];
  }

  template <int Side>
  bool push_to(const Value& key, const Value& value, int64_t weight) {
    if (lasts_ && store(Side).lifetime == Lifetime::Tick) join_.note(key);
    if constexpr (kIsAbsence<Side>) {
      return join_.template push<Side>(key, {}, weight);
    } else {
      return join_.template push<Side>(key, value, weight);
    }
  }

  // The join both inserts and looks up in one go, so that is left to the probe if the path has one.
  template <int Side>
  void run_side(Turn& turn) {
    if (turn.step.kind == StepKind::Probe) return apply<Side>(turn, true);
    const bool probes = llvm::any_of(
        turn.path.steps, [](const plan::Step& step) { return step.kind == StepKind::Probe; });
    if (store(Side).kind == StoreKind::Facts) {
      facts_[Side].run([&](const Value& key) {
        push_to<Side>(key, unit_of(store(Side)), 1);
        turn.set_row(keyings_[Side].row(key, unit_of(store(Side))));
        turn.go_on({});
      });
    } else if (probes) {
      turn.go_on({});
    }
    if (!probes) apply<Side>(turn, false);
  }

  template <int Side>
  void apply(Turn& turn, bool gives_pairs) {
    const auto pair = [&](const Value& key, const Value& left, const auto& right, int64_t weight) {
      if (!gives_pairs) return;
      const Value values[] = {left, kIsAbsence<1> ? unit_of(store(1)) : as_value(right)};
      turn.set_row(keyings_[Side].row(key, values[Side]));
      turn.go_on(values[1 - Side], weight);
    };
    if (!turn.path.phased) return join_.template run<Side>(pair);
    join_.template hold<Side>(pair);
    if (turn.phase) join_.template release<Side>(*turn.phase, pair);
  }

  // The one value of a side whose rows are all key.
  Value unit_of(const plan::Store& side) const { return value_of(types_, side.value_type, {}); }

  hf::Join<Value, Left, Right> join_{site_};
  hf::Unique<Value> facts_[2];
  const Keying keyings_[2] = {{types_, store(0)}, {types_, store(1)}};
  const bool lasts_ =
      store(0).lifetime == Lifetime::Forever || store(1).lifetime == Lifetime::Forever;
};

class Sieve final : public Structure {
 public:
  using Structure::Structure;

  bool push(StoreId queue, llvm::ArrayRef<Value> row, int64_t weight) override {
    return queue == id_ ? sieve_.push_row(keying_.key(row), keying_.value(row), weight)
                        : sieve_.push_key(keying_of_keys_.key(row), weight);
  }
  void run(Turn& turn) override {
    const auto pass = [&](const Value& row, int64_t weight) { turn.go_on(row, weight); };
    if (turn.step.stores[0] != id_) return sieve_.admit(pass);
    sieve_.sift(pass, /*drops=*/store_.lifetime == Lifetime::Passing);
  }
  bool pending() const override { return sieve_.pending(); }
  void end_tick() override {
    if (store_.lifetime == Lifetime::Tick) sieve_.forget_rows();
    if (keys_.lifetime == Lifetime::Tick) sieve_.forget_keys();
  }
  size_t bytes() const override { return sieve_.bytes(); }

 private:
  const plan::Store& keys_ = context_.flow.stores[StoreId(id_.index + 1)];
  const Keying keying_of_keys_{types_, keys_};
  hf::Sieve<Value, Value, int64_t, int64_t> sieve_{site_};
};

}  // namespace

std::unique_ptr<Structure> make_join(Context& context, StoreId first_side) {
  const plan::Store& right = context.flow.stores[StoreId(first_side.index + 1)];
  if (right.kind == StoreKind::Absent)
    return std::make_unique<Join<AnyRows, hf::Absence>>(context, first_side);
  if (right.ordered) return std::make_unique<Join<OrderedRows, OrderedRows>>(context, first_side);
  return std::make_unique<Join<AnyRows, AnyRows>>(context, first_side);
}

std::unique_ptr<Structure> make_sieve(Context& context, StoreId first_side) {
  return std::make_unique<Sieve>(context, first_side);
}

}  // namespace hfc::plan_interp
