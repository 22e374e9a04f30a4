// Runs a tick: computes every edge's whole contents, one component of the graph after another.
#include "compiler/interp/interp.h"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "compiler/analysis/identity.h"
#include "compiler/analysis/signature.h"
#include "compiler/interp/application.h"
#include "compiler/interp/declarations.h"
#include "compiler/interp/encoding.h"
#include "compiler/interp/schedule.h"
#include "compiler/interp/timeline.h"
#include "hf/state/stores.h"

namespace hfc {
namespace interp {
namespace {

uint64_t bytes_in(const Value& value) {
  uint64_t bytes = sizeof(Value);
  if (value.kind() == Value::Kind::Text) bytes += value.text().size();
  if (value.kind() != Value::Kind::List) return bytes;
  for (const Value& item : value.items()) bytes += bytes_in(item);
  return bytes;
}

uint64_t bytes_in(const Memory& memory) {
  uint64_t bytes = memory.mark ? bytes_in(*memory.mark) : 0;
  for (const Items& port : memory.ports) {
    for (const Value& item : port) bytes += bytes_in(item);
  }
  for (const auto& [key, value] : memory.table) bytes += bytes_in(key) + bytes_in(value);
  return bytes;
}

class Interpreter final : public hf::Flow {
 public:
  Interpreter(const Program& program, std::shared_ptr<const Schedule> schedule,
              std::shared_ptr<const Identities> identities, size_t max_items, hf::Host& host)
      : program_(program),
        schedule_(std::move(schedule)),
        identities_(std::move(identities)),
        max_items_(max_items),
        host_(host),
        evaluator_(program, host),
        states_(program.nodes.size()),
        arrivals_(program.inputs.size()) {
    for (const NodeId id : program.nodes.ids()) {
      const Node& node = program.nodes[id];
      states_[id].memory.ports.resize(node.inputs.size());
      states_[id].outputs.resize(node.outputs.size());
      if (node.op != Op::SourceInterval) continue;
      states_[id].site = place(program.sources, node.range);
      states_[id].timer =
          &host.add_timer(evaluator_.call(node.functions[0]).i64(), states_[id].site.c_str());
    }
  }

  void run_tick() override {
    std::fill(arrivals_.begin(), arrivals_.end(), std::nullopt);
    for (const Component* component : schedule_->order()) {
      const NodeId first = component->nodes[0];
      if (schedule_->ends_region(first)) {
        end_region(first);
      } else if (!reads_timeline(program_, program_.nodes[first])) {
        run(*component);
      }
    }
    // Only a tick that succeeds writes anything.
    for (const NodeId id : program_.nodes.ids()) {
      const Node& node = program_.nodes[id];
      if (node.op == Op::DestSink) write(node.stream, states_[id].outputs[0]);
      if (defers(node.op)) states_[id].memory.ports[0] = contents(node.inputs[0].from);
    }
  }

  bool has_deferred() const override {
    for (const NodeId id : program_.nodes.ids()) {
      if (program_.nodes[id].op == Op::DeferTick && !states_[id].memory.ports[0].empty()) {
        return true;
      }
    }
    return false;
  }

  void finish() override {
    for (const NodeId id : program_.nodes.ids()) {
      const Node& node = program_.nodes[id];
      Memory& memory = states_[id].memory;
      if (node.op == Op::Integrate) warn_if_negative(node, memory.table);
      if (node.op == Op::Timeline) {
        for (const Value& time :
             times_of_interest(program_.types, node.outputs[0].time, {&memory})) {
          if (warn_if_negative(node, counts_at(step_for(id, memory), memory, time))) break;
        }
      }
      const bool is_window = node.aggregation && node.outputs.size() == 2;
      if (is_window && memory.count != 0 && schedule_->graph().readers({id, 1}).empty()) {
        warn(node,
             fmt::format("{} late row{} missed a window that had closed; read them from [late]",
                         memory.count, memory.count == 1 ? "" : "s"));
      }
    }
  }

  std::vector<hf::OperatorStats> stats() const override {
    std::vector<NodeId> ids;
    for (const NodeId id : program_.nodes.ids()) ids.push_back(id);
    std::stable_sort(ids.begin(), ids.end(), [&](NodeId a, NodeId b) {
      return program_.nodes[a].range < program_.nodes[b].range;
    });
    std::vector<hf::OperatorStats> lines;
    for (const NodeId id : ids) {
      const Node& node = program_.nodes[id];
      lines.push_back({place(program_.sources, node.range), std::string(info(node.op).name),
                       states_[id].items, bytes_in(states_[id].memory), states_[id].nanos,
                       id.index});
    }
    return lines;
  }

  void checkpoint(hf::Stores& stores) override {
    Types types = program_.types;
    for (const NodeIdentity& each : identities_->nodes) {
      const Node& node = program_.nodes[each.node];
      const std::string name = fmt::format("{}_line_{}", info(node.op).name, node.range.line);
      stores.select(name.c_str(), each.identity.c_str());
      checkpoint_memory(stores, program_, types, node, states_[each.node].memory);
    }
  }

 private:
  struct State {
    Memory memory;
    std::vector<Items> outputs;  // In this tick.
    hf::Timer* timer = nullptr;
    std::string site;  // Of the timer.
    uint64_t items = 0;
    uint64_t nanos = 0;
  };

  const Items& contents(Edge edge) const { return states_[edge.node].outputs[edge.port]; }

  void run(const Component& component) {
    if (component.is_cycle) settle(component);
    for (const NodeId id : component.nodes) {
      measured(id, [&] { states_[id].outputs = outputs_of(id); });
    }
  }

  // Recomputes a cycle's edges, from empty, until none changes. Nothing is remembered, inspected
  // or asserted here: run() then goes round once more, with the settled contents.
  void settle(const Component& cycle) {
    for (const NodeId id : cycle.nodes) {
      for (Items& items : states_[id].outputs) items.clear();
    }
    for (uint64_t round = 0;; ++round) {
      bool changed = false;
      for (const NodeId id : cycle.nodes) {
        Memory scratch = states_[id].memory;
        Application step = step_for(id, scratch);
        const bool observes = step.node.op == Op::Inspect || step.node.op == Op::Assert;
        std::vector<Items> outputs = observes ? pass_through(step) : apply(step);
        for (Items& items : outputs) std::sort(items.begin(), items.end());
        changed |= outputs != states_[id].outputs;
        states_[id].outputs = std::move(outputs);
      }
      if (!changed) return;
      if (round >= host_.max_rounds()) {
        evaluator_.fail(program_.nodes[cycle.nodes[0]].range,
                        fmt::format("this cycle has not settled after {} rounds (--max-rounds)",
                                    host_.max_rounds()));
      }
    }
  }

  std::vector<Items> outputs_of(NodeId id) {
    const Node& node = program_.nodes[id];
    Memory& memory = states_[id].memory;
    if (node.inputs.empty()) return {produce(id)};
    if (defers(node.op)) return {memory.ports[0]};
    Application step = step_for(id, memory);
    if (node.op != Op::Timeline) return apply(step);
    collect_updates(step);
    return {Items()};
  }

  Application step_for(NodeId id, Memory& memory) {
    const Node& node = program_.nodes[id];
    Application step{evaluator_, node, memory, {}, {}, max_items_};
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const Edge from = node.inputs[port].from;
      step.inputs.push_back(from ? contents(from) : Items());
      if (!waits_for_end(node)) continue;
      const std::vector<NodeId>& origins = schedule_->origins(id, port);
      step.ended.push_back(
          std::all_of(origins.begin(), origins.end(), [&](NodeId o) { return has_ended(o); }));
    }
    return step;
  }

  bool has_ended(NodeId origin) const {
    const Node& node = program_.nodes[origin];
    if (node.op == Op::DeferTick) return contents(node.inputs[0].from).empty();
    if (node.op == Op::SourceInterval) return states_[origin].timer->ended();
    return node.op != Op::SourceStream || host_.input(node.stream).ended();
  }

  Items produce(NodeId id) {
    const Node& node = program_.nodes[id];
    if (reads_input(node.op)) return arrivals(node.stream);
    Items items;
    if (node.op == Op::SourceInterval) {
      while (const std::optional<int64_t> time = states_[id].timer->take()) {
        items.push_back(Value::integer(*time));
      }
    } else if (node.op == Op::RepeatIter || host_.tick() == 0) {
      items = evaluator_.call(node.functions[0]).items();
    }
    return items;
  }

  const Items& arrivals(size_t input) {
    if (arrivals_[input]) return *arrivals_[input];
    Items& items = arrivals_[input].emplace();
    hf::Source& source = host_.input(input);
    for (hf::Source::Chunk chunk = source.next(); chunk.count != 0; chunk = source.next()) {
      for (size_t i = 0; i < chunk.count; ++i) {
        items.push_back(decode(program_.types, program_.inputs[input].type, chunk.bytes));
      }
    }
    return items;
  }

  void write(size_t output, const Items& items) {
    const TypeId type = program_.outputs[output].type;
    std::string bytes;
    for (const Value& item : items) bytes += encode(program_.types, type, item);
    if (!items.empty()) host_.output(output).write(bytes, items.size());
  }

  void end_region(NodeId end) {
    const Schedule::Region& region = schedule_->region(end);
    const auto memories = [&](const std::vector<NodeId>& timelines) {
      std::vector<const Memory*> found;
      for (const NodeId id : timelines) found.push_back(&states_[id].memory);
      return found;
    };
    const Node& node = program_.nodes[end];
    const auto contents_at = [&](const Value& time) {
      for (const NodeId id : region.feeders) {
        Memory& memory = states_[id].memory;
        const Application step{evaluator_, program_.nodes[id], memory, {}, {}, max_items_};
        states_[id].outputs[0] = step.expand(counts_at(step, memory, time));
      }
      for (const Component* component : region.components) run(*component);
      return contents(node.inputs[0].from);
    };
    const Items times = times_of_interest(program_.types, program_[node.inputs[0].from].time,
                                          memories(region.feeders));
    if (node.op != Op::Changes) {
      for (const Value& time : times) contents_at(time);
      return;
    }
    measured(end, [&] {
      states_[end].outputs[0] = timeline_changes(step_for(end, states_[end].memory), times,
                                                 contents_at, memories(region.timelines));
    });
  }

  void measured(NodeId id, const std::function<void()>& work) {
    if (!host_.wants_stats()) return work();
    const auto start = std::chrono::steady_clock::now();
    work();
    State& state = states_[id];
    state.nanos += std::chrono::nanoseconds(std::chrono::steady_clock::now() - start).count();
    for (const Items& items : state.outputs) state.items += items.size();
    const Node& node = program_.nodes[id];
    if (state.outputs.empty()) state.items += contents(node.inputs[0].from).size();
  }

  bool warn_if_negative(const Node& node, const Table& counts) const {
    for (const auto& [item, count] : counts) {
      if (count.i64() > 0) continue;
      warn(node, fmt::format("more was deleted than inserted: {} has the negative count {}",
                             to_json(program_.types, node.outputs[0].type, item), count.i64()));
      return true;
    }
    return false;
  }

  void warn(const Node& node, std::string_view message) const {
    host_.warn(place(program_.sources, node.range).c_str(), message);
  }

  const Program& program_;
  std::shared_ptr<const Schedule> schedule_;
  std::shared_ptr<const Identities> identities_;
  size_t max_items_;
  hf::Host& host_;
  Evaluator evaluator_;
  NodeMap<State> states_;
  std::vector<std::optional<Items>> arrivals_;  // This tick's, for each input that has been read.
};

}  // namespace
}  // namespace interp

hf::Definition interpret(const Program& program, size_t max_items) {
  return interpret(program, identify(program), max_items);
}

hf::Definition interpret(const Program& program, Identities names, size_t max_items) {
  hf::Definition definition = interp::declarations_of(program);
  const auto identities = std::make_shared<const Identities>(std::move(names));
  definition.identity = std::string(hf::kInterpretedPrefix) + identities->whole;
  definition.make = [&program, max_items, identities,
                     schedule = std::make_shared<interp::Schedule>(program)](hf::Host& host) {
    return std::make_unique<interp::Interpreter>(program, schedule, identities, max_items, host);
  };
  return definition;
}

}  // namespace hfc
