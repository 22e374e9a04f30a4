#include "compiler/simulate/observer.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "compiler/analysis/families.h"
#include "compiler/analysis/replaying.h"
#include "compiler/interp/interp.h"
#include "compiler/interp/lattice.h"

namespace hfc::simulation {
namespace {

using interp::Items;
using interp::Value;

constexpr size_t kMaxSamples = 200;
// A run that never rests has said all that it will once this many ticks are alike.
constexpr size_t kQuietTicks = 8;

Value without_lattices(const Types& types, TypeId type, const Value& item) {
  if (types.is_lattice(type)) return {};
  if (!is_record(types.kind(type))) return item;
  Items fields;
  for (size_t i = 0; i < item.size(); ++i)
    fields.push_back(without_lattices(types, types.part(type, i), item[i]));
  return Value::list(std::move(fields));
}

Items sum_of_changes(const Items& changes) {
  std::map<Value, interp::Wide> sums;
  for (Value change : changes) {
    const interp::Wide difference = change.items().back().integer();
    change.edit().pop_back();
    sums[change] += difference;
  }
  Items items;
  for (const auto& [item, sum] : sums) {
    if (sum != 0) items.emplace_back(item).edit().push_back(Value::integer(sum));
  }
  return items;
}

bool ends_quietly(const interp::Trace& trace, size_t probe) {
  const Items last = interp::sorted(trace.ticks.back()[probe]);
  const auto quiet = static_cast<ptrdiff_t>(std::min(kQuietTicks, trace.ticks.size()));
  return std::all_of(trace.ticks.end() - quiet, trace.ticks.end(), [&](const interp::Tick& tick) {
    return Value::set(tick[probe]) == Value::set(last);
  });
}

}  // namespace

Value Rounding::operator()(const Value& value) {
  if (value.kind() == Value::Kind::List) {
    Items items;
    for (const Value& item : value.items()) items.push_back((*this)(item));
    return Value::list(std::move(items));
  }
  if (value.kind() != Value::Kind::Real || !std::isfinite(value.real())) return value;
  const double slack = std::max(std::abs(value.real()) * 1e-9, 1e-12);
  const auto near = seen_.lower_bound(value.real() - slack);
  if (near != seen_.end() && *near <= value.real() + slack) return Value::real(*near);
  seen_.insert(value.real());
  return value;
}

void merge_lattices(interp::Evaluator& evaluator, TypeId type, Value& item, const Value& more) {
  const Types& types = evaluator.program().types;
  if (types.is_lattice(type)) return interp::merge_into(evaluator, type, item, more);
  if (!is_record(types.kind(type))) return;
  for (size_t i = 0; i < more.size(); ++i)
    merge_lattices(evaluator, types.part(type, i), item.edit()[i], more[i]);
}

Observer::Observer(const Properties& properties, Limits limits, interp::Params params)
    : probed_(properties.program()), limits_(limits), params_(std::move(params)) {
  const Program& program = properties.program();
  const EdgeMap<Replaying> replaying = replaying_edges(program, properties.graph());
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    const Laws assumed = node.assumed;
    const bool assumes =
        assumed.commutative || assumed.associative || assumed.idempotent || assumed.monotone;
    const auto is_own = [](TypeKind kind) { return kind == TypeKind::Merged; };
    if (!node.inputs.empty() && !program[node.inputs[0].from].time &&
        (assumes ||
         (is_merge(node.op) && program.types.holds(program[node.inputs[0].from].type, is_own))))
      sample_probes_[id] = add_probe({node.inputs[0].from});
    if (node.op == Op::DeferTick) deferred_probes_.push_back(add_probe({node.inputs[0].from}));
    if (!is_judged(node.op)) continue;
    const Input input = node.inputs[0];
    Sink sink{id, properties.verdict(id), program[input.from].type};
    sink.probe = node.op == Op::DestSink ? node.stream : add_probe(input);
    find_state(properties, sink, persists(node, 0) || replaying[input.from].stored_by);
    sinks_.push_back(std::move(sink));
  }
  std::ranges::stable_sort(sinks_, {}, &Sink::probe);
  for (const TypeId type : program.types.ids())
    has_floats_ |= program.types.kind(type) == TypeKind::F64;
  definition_ = interpret(probed_, limits.items);
}

interp::Evaluator& Observer::evaluator() const {
  if (!evaluator_) {
    idle_host_ = interp::idle_host(probed_, params_);
    evaluator_ = std::make_unique<interp::Evaluator>(probed_, *idle_host_);
  }
  return *evaluator_;
}

size_t Observer::add_probe(Input input) {
  const bool shared = input.lifetime == Lifetime::Tick;
  if (shared && probes_.contains(input.from)) return probes_[input.from];
  const auto index = static_cast<uint32_t>(probed_.outputs.size());
  probed_.outputs.push_back({"probe", probed_[input.from].type});
  probed_.nodes.add({.op = Op::DestSink,
                     .range = probed_.nodes[input.from.node].range,
                     .inputs = {input},
                     .stream = index});
  if (shared) probes_[input.from] = index;
  return index;
}

// Looks upstream, past operators that only pass items on, for what the items are news of.
void Observer::find_state(const Properties& properties, Sink& sink, bool replays) {
  const Program& program = properties.program();
  const EdgeFacts facts = properties.seen_by(sink.node)[0];
  std::vector<Edge> before_unpersist;
  bool of_changes = false;
  bool keeps_sums = true;
  std::set<NodeId> seen;
  for (std::vector<NodeId> work = {sink.node}; !work.empty();) {
    const NodeId id = work.back();
    work.pop_back();
    const Node& node = program.nodes[id];
    if (!seen.insert(id).second) continue;
    if (node.op == Op::Unpersist) before_unpersist.push_back(node.inputs[0].from);
    of_changes |= node.op == Op::Changes;
    const bool passes = info(node.op).has(kStateless) || node.op == Op::Sort ||
                        node.op == Op::SortByKey || node.op == Op::DeferTick;
    if (id != sink.node && !passes) continue;
    keeps_sums = keeps_sums && (id == sink.node || keeps_differences(program, node));
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Edge from = node.inputs[i].from;
      if (!persists(node, i) && properties.verdict(from) < Verdict::Consistent)
        work.push_back(from.node);
    }
  }
  const bool promised = sink.verdict == Verdict::Convergent;
  if (promised ? has(facts.last, kMerge) : replays) {
    sink.state = State::LastTick;
    sink.state_probes = {sink.probe};
  } else if (promised ? facts.net : of_changes && keeps_sums) {
    sink.state = State::SumOfChanges;
  } else if (!before_unpersist.empty() && (promised || !of_changes)) {
    sink.state = State::BeforeUnpersist;
    for (const Edge edge : before_unpersist) sink.state_probes.push_back(add_probe({edge}));
  }
}

Items Observer::merged(size_t probe, const Items& items) const {
  const TypeId type = probe_type(probe);
  std::map<Value, Value> by_key;
  for (const Value& item : items) {
    const auto [entry, added] =
        by_key.try_emplace(without_lattices(probed_.types, type, item), item);
    if (!added) merge_lattices(evaluator(), type, entry->second, item);
  }
  Items all;
  for (const auto& entry : by_key) all.push_back(entry.second);
  return all;
}

Observation Observer::observe(const Sink& sink, const interp::Trace& trace) const {
  Observation seen;
  Items all;
  for (const interp::Tick& tick : trace.ticks) {
    seen.ticks.push_back(interp::sorted(tick[sink.probe]));
    all.insert(all.end(), tick[sink.probe].begin(), tick[sink.probe].end());
  }
  seen.everything = merged(sink.probe, all);
  seen.complete = trace.rested || ends_quietly(trace, sink.probe);
  if (sink.state == State::SumOfChanges) {
    seen.state = {sum_of_changes(all)};
    seen.complete &= trace.rested || seen.ticks.back().empty();
  }
  for (const size_t probe : sink.state_probes) {
    seen.state.push_back(merged(probe, trace.ticks.back()[probe]));
    seen.complete &= trace.rested || ends_quietly(trace, probe);
  }
  return seen;
}

Observer::Run Observer::run(interp::Script script) {
  script.max_ticks = script.ticks.size() + limits_.extra_ticks;
  script.max_rounds = limits_.rounds;
  script.params = params_;
  interp::Trace trace = interp::run_script(probed_, definition_, script);
  for (const auto& [node, probe] : sample_probes_) {
    for (const interp::Tick& tick : trace.ticks) {
      for (const Value& item : tick[probe]) {
        if (samples_[probe].size() < kMaxSamples) samples_[probe].insert(item);
      }
    }
  }
  if (trace.error) return {{}, trace.error};
  if (has_floats_) {
    for (interp::Tick& tick : trace.ticks) {
      for (Items& items : tick) std::ranges::transform(items, items.begin(), std::ref(rounding_));
    }
  }
  Run run;
  run.cut_off = !trace.rested && !std::ranges::all_of(deferred_probes_, [&](size_t probe) {
    return ends_quietly(trace, probe);
  });
  for (const Sink& sink : sinks_) {
    run.sinks.push_back(observe(sink, trace));
    // Items that are still on their way must not pass for a broken promise.
    if (run.cut_off && sink.verdict != Verdict::Inconsistent) run.sinks.back().complete = false;
  }
  return run;
}

Items Observer::samples(NodeId node) const {
  const auto probe = sample_probes_.find(node);
  const auto found = probe == sample_probes_.end() ? samples_.end() : samples_.find(probe->second);
  return found == samples_.end() ? Items() : Items(found->second.begin(), found->second.end());
}

Breach compare(const Observer::Sink& sink, const Observation& a, const Observation& b) {
  if (sink.verdict == Verdict::Deterministic) {
    const auto both = static_cast<ptrdiff_t>(std::min(a.ticks.size(), b.ticks.size()));
    if (!std::equal(a.ticks.begin(), a.ticks.begin() + both, b.ticks.begin())) return Breach::Ticks;
  }
  if (!a.complete || !b.complete) return Breach::None;
  const Breach of_items = a.everything == b.everything ? Breach::None : Breach::Everything;
  if (sink.verdict >= Verdict::Consistent) return of_items;
  if (sink.verdict == Verdict::Inconsistent &&
      (of_items == Breach::None || sink.state == State::None))
    return of_items;
  return a.state == b.state ? Breach::None : Breach::State;
}

}  // namespace hfc::simulation
