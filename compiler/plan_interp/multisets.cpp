// The stores that keep whole rows, once each or with a count.
#include "compiler/plan_interp/structure.h"
#include "hf/state/counts.h"
#include "hf/state/groups.h"
#include "hf/state/unique.h"

namespace hfc::plan_interp {
namespace {

class Unique final : public Structure {
 public:
  using Structure::Structure;

  bool push(StoreId /*queue*/, llvm::ArrayRef<Value> row, int64_t /*weight*/) override {
    return seen_.push(item(row));
  }
  void run(Turn& turn) override {
    seen_.run([&](const Value& fresh) {
      turn.set_row(columns(fresh));
      turn.go_on({});
    });
  }
  bool pending() const override { return seen_.pending(); }
  size_t bytes() const override { return seen_.bytes(); }

 private:
  void clear() override { seen_.clear(); }

  hf::Unique<Value> seen_;
};

// Counts, Changes, and a Set with a weight.
class Counts final : public Structure {
 public:
  using Structure::Structure;

  bool push(StoreId /*queue*/, llvm::ArrayRef<Value> row, int64_t weight) override {
    return counts_.push(item(row), weight);
  }
  void run(Turn& turn) override {
    const auto give = [&](const Value& row, int64_t count) { turn.go_on(row, count); };
    if (turn.step.kind == StepKind::Scan) return counts_.for_each(hf::Phase::Insert, give);
    if (turn.phase) return counts_.release(*turn.phase, give);
    counts_.absorb([&](const Value& row, int64_t before, int64_t after) {
      if (store_.kind != StoreKind::Set || (before > 0) == (after > 0)) return;
      turn.set_row(columns(row));
      turn.go_on({}, after > 0 ? 1 : -1);
    });
  }
  size_t bytes() const override { return counts_.bytes(); }

 private:
  void clear() override { counts_.clear(); }

  hf::Counts<Value> counts_{site_};
};

template <bool Distinct>
class Sums final : public Structure {
 public:
  using Structure::Structure;

  bool push(StoreId /*queue*/, llvm::ArrayRef<Value> row, int64_t weight) override {
    return sums_.push(item(row), {}, weight);
  }
  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Insert) return sums_.absorb();
    sums_.flush([&](const Value& row, int64_t difference) { turn.go_on(row, difference); });
  }
  void finish() override {
    bool warned = !store_.warns;
    sums_.for_each([&](const Value& row, int64_t sum) {
      warned = warned || context_.warn_if_negative(store_, row, sum);
    });
  }
  size_t bytes() const override { return sums_.bytes(); }

 private:
  void clear() override { sums_.clear(); }

  hf::Integral<Value, Distinct> sums_{site_};
};

}  // namespace

std::unique_ptr<Structure> make_multiset(Context& context, StoreId id) {
  const plan::Store& store = context.flow.stores[id];
  if (!store.weight.counted) return std::make_unique<Unique>(context, id);
  if (store.kind != StoreKind::Sums) return std::make_unique<Counts>(context, id);
  if (store.distinct) return std::make_unique<Sums<hf::kSet>>(context, id);
  return std::make_unique<Sums<hf::kMultiset>>(context, id);
}

}  // namespace hfc::plan_interp
