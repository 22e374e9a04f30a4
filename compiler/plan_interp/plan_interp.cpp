// Makes the structures of a plan, and follows its schedule.
#include "compiler/plan_interp/plan_interp.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/interp/declarations.h"
#include "compiler/plan_interp/paths.h"

namespace hfc {
namespace plan_interp {

bool Context::warn_if_negative(const plan::Store& store, const Value& row, int64_t sum) const {
  if (sum >= 0) return false;
  hf::warn_negative(host, site(store.warns), interp::shape_of(program.types, store.row),
                    interp::encode(program.types, store.row, row), sum);
  return true;
}

namespace {

std::unique_ptr<Structure> make_structure(Context& context, StoreId id) {
  using enum StoreKind;
  switch (context.flow.stores[id].kind) {
    case Rows:
    case Probes:
    case Absent:
    case Facts:
      return make_join(context, id);
    case Relation:
      return make_intersection(context, id);
    case Unmatched:
    case Keys:
      return make_sieve(context, id);
    case Set:
    case Counts:
    case Sums:
    case Changes:
      return make_multiset(context, id);
    case Groups:
    case Accumulator:
    case Counter:
    case Flag:
      return make_reduction(context, id);
    case Log:
    case Buffer:
    case Sorter:
    case Deferred:
    case Expiring:
      return make_sequence(context, id);
    case Rolling:
    case Hopping:
    case Sessions:
    case Align:
    case ByTime:
    case Matched:
      return make_event_time(context, id);
    case Tuples:
      return make_rules(context, id);
    case Queue:  // Their paths hold the rows.
    case Waiting:
    case Transit:   // One worker needs none.
    case Versions:  // See can_interpret().
    case Region:
    case History:
      break;
  }
  return nullptr;
}

class Flow final : public hf::Flow {
 public:
  Flow(const plan::Plan& plan, hf::Host& host, uint64_t most_steps)
      : flow_(plan.dataflows[0]),
        context_{plan.declarations, flow_, host, most_steps},
        profile_(host, flow_.origins.size()),
        paths_(plan, context_, by_store_, endpoints_, profile_) {
    for (const plan::Origin& origin : flow_.origins)
      context_.sites.push_back(place(plan.declarations.sources, origin.range));
    context_.items.resize(flow_.origins.size());
    for (const plan::Endpoint& endpoint : flow_.endpoints) endpoints_.add({context_, endpoint});
    StoreId first_tuples;
    for (const StoreId id : flow_.stores.ids()) {
      const bool is_tuples = flow_.stores[id].kind == StoreKind::Tuples;
      if (is_tuples && !first_tuples) first_tuples = id;
      const StoreId first = is_tuples ? first_tuples : first_side(flow_, id);
      std::unique_ptr<Structure> made = first == id ? make_structure(context_, id) : nullptr;
      by_store_.add(first == id ? made.get() : by_store_[first]);
      if (made) structures_.emplace_back(id, std::move(made));
    }
  }

  void run_tick() override {
    for (const auto& [id, structure] : structures_) structure->start_tick();
    for (const plan::Stratum& stratum : flow_.schedule) run(stratum);
    for (const auto& [id, structure] : structures_) structure->end_tick();
    paths_.end_tick();
    for (Endpoint& endpoint : endpoints_) endpoint.end_tick();
    context_.steps_left = UINT64_MAX;
  }

  bool has_deferred() const override {
    return llvm::any_of(structures_, [&](const auto& each) {
      return flow_.stores[each.first].wakes && each.second->holds();
    });
  }

  void finish() override {
    for (const auto& [id, structure] : structures_) structure->finish();
  }

  std::vector<hf::OperatorStats> stats() const override {
    std::vector<hf::Profile::Operator> operators;
    for (const plan::OriginId id : flow_.origins.ids())
      operators.push_back({context_.site(id), flow_.origins[id].op.c_str()});
    std::vector<uint64_t> bytes(operators.size());
    for (const auto& [id, structure] : structures_)
      bytes[flow_.stores[id].origin.index] += structure->bytes();
    return profile_.report(operators.data(), context_.items.data(), bytes.data());
  }

 private:
  void run(const plan::Stratum& stratum) {
    if (stratum.phased) {
      for (const hf::Phase phase : hf::kPhases) {
        for (const plan::PathId id : stratum.releases) paths_.run(id, phase);
        run_rounds(stratum);
      }
    } else {
      run_rounds(stratum);
    }
    for (const plan::PathId id : stratum.opens) paths_.open(id);
  }

  void run_rounds(const plan::Stratum& stratum) {
    const auto is_pending = [&](plan::PathId id) { return paths_.pending(id); };
    hf::Rounds rounds(context_.host, stratum.is_cycle ? context_.site(stratum.origin) : "");
    do {
      for (const plan::PathId id : stratum.runs) paths_.run(id);
    } while (stratum.is_cycle && rounds.again(llvm::any_of(stratum.runs, is_pending)));
  }

  const plan::Dataflow& flow_;
  Context context_;
  hf::Profile profile_;
  plan::List<Endpoint, plan::Endpoint> endpoints_;
  std::vector<std::pair<StoreId, std::unique_ptr<Structure>>> structures_;
  plan::List<Structure*, plan::Store> by_store_;
  Paths paths_;
};

}  // namespace
}  // namespace plan_interp

bool can_interpret(const plan::Plan& plan) {
  const auto needs_build = [](const plan::Store& store) {
    return store.weight.ranked || store.weight.time || store.kind == plan::StoreKind::Region;
  };
  return llvm::none_of(plan.dataflows[0].stores, needs_build) && !calls_cpp(plan.declarations);
}

hf::Definition interpret(const plan::Plan& plan, uint64_t most_steps_in_first_tick) {
  hf::Definition definition = interp::declarations_of(plan.declarations);
  for (const plan::Endpoint& endpoint : plan.dataflows[0].endpoints) {
    if (endpoint.kind != plan::EndpointKind::Input) continue;
    definition.inputs[endpoint.index].read = true;
    definition.inputs[endpoint.index].batch = plan.batch_inputs[endpoint.index];
  }
  definition.waits_for_end = plan.waits_for_end;
  definition.make = [&plan, most_steps_in_first_tick](hf::Host& host) {
    return std::make_unique<plan_interp::Flow>(plan, host, most_steps_in_first_tick);
  };
  return definition;
}

}  // namespace hfc
