// A join of any number of inputs, as hf/multiway/multi_join.h, around the same search.
#include <llvm/ADT/STLExtras.h>

#include <deque>

#include "compiler/plan_interp/any_rows.h"
#include "compiler/plan_interp/structure.h"
#include "hf/multiway/matcher.h"
#include "hf/state/counts.h"

namespace hfc::plan_interp {
namespace {

using hf::Matcher;

Matcher::Variables bits_of(const Columns& variables) {
  Matcher::Variables bits = 0;
  for (const uint32_t variable : variables) bits |= 1U << variable;
  return bits;
}

class Intersection final : public Structure, Matcher::Visitor {
 public:
  Intersection(Context& context, StoreId id)
      : Structure(context, id), matcher_(relation_variables(), test_variables()) {
    for (const StoreId side : sides_of(context.flow, id)) {
      const plan::Store& store = context.flow.stores[side];
      ports_.emplace_back(store, site_).rows.keep_as(store);
      is_probed_ |= store.lifetime == plan::Lifetime::Passing;
    }
  }

  bool push(StoreId queue, llvm::ArrayRef<Value> row, int64_t weight) override {
    Port& port = ports_[side_of(context_.flow, queue)];
    port.changes.push(value_of(types_, port.store.row, row), weight);
    return ++port.pushed >= hf::kBlock;
  }

  void run(Turn& turn) override {
    const StoreId own = turn.step.stores[0];
    if (turn.step.kind == StepKind::Append) {
      push(own, turn.columns(), turn.weight);
      return turn.go_on({}, turn.weight);
    }
    turn_ = &turn;
    if (turn.path.queue) return take(side_of(context_.flow, own), hf::Phase::Insert);
    std::vector<uint32_t> stored;
    for (uint32_t side = 0; side < ports_.size(); ++side) {
      if (ports_[side].store.lifetime != plan::Lifetime::Passing) stored.push_back(side);
    }
    // In a first load only the last searches.
    std::ranges::stable_sort(stored, std::greater(), [&](uint32_t p) { return ports_[p].pushed; });
    for (const hf::Phase phase : hf::kPhases) {
      for (const uint32_t side : stored) take(side, phase);
    }
  }
  bool pending() const override {
    return llvm::any_of(ports_, [](const Port& port) { return port.pushed != 0; });
  }

  // Values keep their numbers, and tuples stay in the matcher even without rows.
  void end_tick() override {
    for (Port& port : ports_) {
      if (port.store.lifetime != plan::Lifetime::Tick) continue;
      for (hf::List& head : port.heads) port.rows.release(head);
    }
  }
  size_t bytes() const override {
    size_t total = matcher_.bytes();
    for (const Port& port : ports_) total += port.rows.bytes();
    return total;
  }

 private:
  struct Port {
    Port(const plan::Store& store, hf::Site site) : store(store), changes(site) {}

    const plan::Store& store;
    AnyRows rows;
    hf::Array<hf::List> heads;  // By tuple.
    hf::Counts<Value> changes;
    size_t pushed = 0;
  };

  const std::vector<TypeId>& variable_types() const { return types_[store_.result].parts; }

  std::vector<Matcher::Variables> relation_variables() const {
    std::vector<Matcher::Variables> all;
    for (const StoreId side : sides_of(context_.flow, id_))
      all.push_back(bits_of(context_.flow.stores[side].variables));
    return all;
  }
  std::vector<Matcher::Variables> test_variables() const {
    std::vector<Matcher::Variables> all;
    for (const plan::Test& test : store_.tests)
      all.push_back(bits_of(variables_of(types_, store_, test)));
    return all;
  }

  void number(const plan::Store& relation, const Value& row, Matcher::Values& numbers) {
    Row all = columns_of(types_, relation.row, row);
    for (const FunctionId computed : relation.functions) {
      all.append(columns_of(types_, context_.program.functions[computed].result,
                            context_.evaluator.call(computed, {row})));
    }
    auto column = relation.key.begin();
    for (const uint32_t variable : relation.variables) {
      const auto next = [&] { return all[*column++]; };
      numbers[variable] =
          domains_[variable].add(assemble(types_, variable_types()[variable], next)).id;
    }
  }

  void take(uint32_t side, hf::Phase phase) {
    Port& port = ports_[side];
    const bool probes = port.store.lifetime == plan::Lifetime::Passing;
    port.changes.release(phase, [&](const Value& row, int64_t difference) {
      Matcher::Values numbers = {};
      number(port.store, row, numbers);
      const auto search = [&](int64_t weight) {
        start_ = {side, &row, weight};
        if (probes || !is_probed_) matcher_.search(side, numbers, *this);
      };
      if (probes) return search(difference);
      hf::Found tuple{};
      matcher_.add_all(side, {&numbers, 1}, &tuple);
      if (tuple.id == port.heads.size()) port.heads.push();
      port.rows.apply(port.heads[tuple.id], row, difference, site_, search);
    });
    if (phase == hf::Phase::Insert) port.pushed = 0;
  }

  bool passes(uint32_t index) override {
    context_.spend(1);
    const plan::Test& test = store_.tests[index];
    Row all(column_count(types_, store_.result));
    for (const uint32_t variable : variables_of(types_, store_, test)) {
      const Value& value = domains_[variable].key(matcher_.value(variable));
      llvm::copy(columns_of(types_, variable_types()[variable], value),
                 all.begin() + field_columns(types_, store_.result, variable)[0]);
    }
    Items arguments;
    auto column = test.columns.begin();
    for (const Pattern& param : context_.program.functions[test.function].params)
      arguments.push_back(assemble(types_, param.type, [&] { return all[*column++]; }));
    return context_.evaluator.call(test.function, std::move(arguments)).truth();
  }

  void matched() override {
    Items chosen(ports_.size());
    chosen[start_.side] = *start_.row;
    combine(0, start_.weight, chosen);
  }

  // Goes on with each choice of rows from the matched tuples of this port and the later ones.
  void combine(uint32_t side, int64_t weight, Items& chosen) {
    if (side == ports_.size()) return turn_->go_on(chosen, weight);
    if (side == start_.side) return combine(side + 1, weight, chosen);
    const Port& port = ports_[side];
    port.rows.for_each(port.heads[matcher_.tuple(side)], [&](const Value& row, int64_t count) {
      chosen[side] = row;
      combine(side + 1, hf::times(weight, count, site_), chosen);
    });
  }

  Matcher matcher_;
  hf::Table<Value, hf::Unit> domains_[Matcher::kLimit];
  std::deque<Port> ports_;
  bool is_probed_ = false;

  // Of the search under way.
  Turn* turn_ = nullptr;
  struct {
    uint32_t side;
    const Value* row;
    int64_t weight;
  } start_ = {};
};

}  // namespace

std::unique_ptr<Structure> make_intersection(Context& context, StoreId first_side) {
  return std::make_unique<Intersection>(context, first_side);
}

}  // namespace hfc::plan_interp
