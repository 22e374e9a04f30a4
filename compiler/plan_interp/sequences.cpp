// The stores in which rows wait their turn.
#include <algorithm>

#include "compiler/plan_interp/structure.h"
#include "hf/state/deferred.h"
#include "hf/state/expiring.h"

namespace hfc::plan_interp {
namespace {

// A Log, a Buffer or a Sorter.
class List final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Append) {
      const Row row = turn.columns();
      rows_.push_back(sorts() ? Value::pair(keying_.key(row), keying_.value(row)) : item(row));
      return turn.go_on({});
    }
    if (sorts()) std::ranges::stable_sort(rows_, {}, [](const Value& row) { return row[0]; });
    if (store_.kind != StoreKind::Log) played_ = 0;
    // What comes round a cycle meanwhile waits for the next round.
    for (const size_t end = rows_.size(); played_ < end;) {
      const Value row = rows_[played_++];
      sorts() ? turn.go_on(row.items()) : turn.go_on(row);
    }
  }
  bool pending() const override { return store_.kind == StoreKind::Log && played_ < rows_.size(); }
  llvm::ArrayRef<Value> rows() const override { return rows_; }
  void start_tick() override { played_ = 0; }
  size_t bytes() const override { return rows_.size() * sizeof(Value); }

 private:
  bool sorts() const { return store_.kind == StoreKind::Sorter; }
  void clear() override { rows_.clear(); }

  Items rows_;
  size_t played_ = 0;
};

// `Rows` is hf::Deferred or hf::DeferredChanges.
template <class Rows>
class Deferred final : public Structure {
 public:
  Deferred(Context& context, StoreId id, const auto&... site)
      : Structure(context, id), rows_(site...) {}

  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Flush)
      return rows_.release([&](const Value& row, auto... weight) { turn.go_on(row, weight...); });
    if constexpr (std::is_same_v<Rows, hf::DeferredChanges<Value>>) {
      rows_.push(turn.taken(0), turn.weight);
    } else {
      rows_.push(turn.taken(0));
    }
    turn.go_on({}, turn.weight);
  }
  bool holds() const override { return rows_.holds(); }
  void start_tick() override { rows_.start_tick(); }
  size_t bytes() const override { return rows_.bytes(); }

 private:
  Rows rows_;
};

class Expiring final : public Structure {
 public:
  using Structure::Structure;

  void run(Turn& turn) override {
    if (turn.step.kind == StepKind::Flush)
      return rows_.run([&](const Value& row, int64_t weight) { turn.go_on(row, weight); });
    turn.step.kind == StepKind::Advance
        ? rows_.advance(turn.taken(0))
        : rows_.push(keying_.key(turn.columns()), keying_.value(turn.columns()));
    turn.go_on({});
  }
  size_t bytes() const override { return rows_.bytes(); }

 private:
  hf::Expiring<Value, Value> rows_;
};

}  // namespace

std::unique_ptr<Structure> make_sequence(Context& context, StoreId id) {
  const plan::Store& store = context.flow.stores[id];
  if (store.kind == StoreKind::Expiring) return std::make_unique<Expiring>(context, id);
  if (store.kind != StoreKind::Deferred) return std::make_unique<List>(context, id);
  if (store.weight.counted) {
    return std::make_unique<Deferred<hf::DeferredChanges<Value>>>(context, id,
                                                                  context.site(store.origin));
  }
  if (store.stays) return std::make_unique<Deferred<hf::Deferred<Value, true>>>(context, id);
  return std::make_unique<Deferred<hf::Deferred<Value, false>>>(context, id);
}

}  // namespace hfc::plan_interp
