#include "compiler/interp/schedule.h"

#include <algorithm>
#include <set>

#include "compiler/analysis/signature.h"

namespace hfc::interp {

bool reads_timeline(const Program& program, const Node& node) {
  return std::any_of(node.inputs.begin(), node.inputs.end(),
                     [&](const Input& input) { return input.from && program[input.from].time; });
}

Schedule::Schedule(const Program& program)
    : program_(program),
      graph_(program),
      origins_(program.nodes.size()),
      regions_(program.nodes.size()),
      states_(graph_.components().size(), State::Waiting) {
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (waits_for_end(node)) find_origins(id);
    const bool is_read = !graph_.readers_of(id).empty();
    if (reads_timeline(program, node) && (node.op == Op::Changes || !is_read)) find_region(id);
  }
  for (size_t component = 0; component < states_.size(); ++component) place(component);
}

void Schedule::find_origins(NodeId id) {
  for (const Input& input : program_.nodes[id].inputs) {
    std::vector<NodeId> found = input.from ? upstream(program_, input.from) : std::vector<NodeId>();
    std::erase_if(found, [&](NodeId node) {
      return !program_.nodes[node].inputs.empty() && program_.nodes[node].op != Op::DeferTick;
    });
    origins_[id].push_back(std::move(found));
  }
}

void Schedule::find_region(NodeId end) {
  const auto search = [&](bool both_ways) {
    std::set<NodeId> seen = {end};
    for (std::vector<NodeId> pending = {end}; !pending.empty();) {
      const NodeId id = pending.back();
      pending.pop_back();
      const Node& node = program_.nodes[id];
      const auto visit = [&](NodeId next) {
        if (seen.insert(next).second) pending.push_back(next);
      };
      for (const Input& input : node.inputs) {
        if (input.from && program_[input.from].time) visit(input.from.node);
      }
      for (uint32_t port = 0; both_ways && port < node.outputs.size(); ++port) {
        if (!node.outputs[port].time) continue;
        for (const Port reader : graph_.readers({id, port})) visit(reader.node);
      }
    }
    return seen;
  };
  Region& region = regions_[end];
  std::set<size_t> components;
  for (const NodeId id : search(false)) {
    if (program_.nodes[id].op == Op::Timeline) {
      region.feeders.push_back(id);
    } else if (program_.nodes[id].op != Op::Changes) {
      components.insert(graph_.component_index(id));
    }
  }
  for (const size_t index : components) region.components.push_back(&graph_.components()[index]);
  for (const NodeId id : search(true)) {
    if (program_.nodes[id].op == Op::Timeline) region.timelines.push_back(id);
  }
}

void Schedule::place(size_t component) {
  if (states_[component] != State::Waiting) return;
  states_[component] = State::BeingPlaced;
  for (const NodeId id : graph_.components()[component].nodes) {
    const Node& node = program_.nodes[id];
    if (waits_for_end(node)) {
      for (const Input& input : node.inputs) {
        if (input.from) place_upstream(input.from.node);
      }
    }
    for (const NodeId timeline : regions_[id].timelines) {
      if (waits_for_end(program_.nodes[timeline])) place_upstream(timeline);
    }
  }
  states_[component] = State::Placed;
  order_.push_back(&graph_.components()[component]);
}

// Does nothing for a timeline() that is fed by the changes() of its own region; that changes() then
// goes by the previous tick's frontier.
void Schedule::place_upstream(NodeId node) {
  std::set<size_t> components;
  for (const NodeId id : upstream(program_, {node})) components.insert(graph_.component_index(id));
  const auto in_progress = [&](size_t index) { return states_[index] == State::BeingPlaced; };
  if (std::any_of(components.begin(), components.end(), in_progress)) return;
  for (const size_t component : components) place(component);
}

}  // namespace hfc::interp
