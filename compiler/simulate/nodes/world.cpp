#include "compiler/simulate/nodes/world.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/ir/checks.h"
#include "hf/formats/schema.h"
#include "hf/io/json.h"
#include "hf/program/nodes.h"
#include "hf/values/error.h"

namespace hfc::simulation {
namespace {

constexpr int64_t kStartOfClock = int64_t{1'704'067'200} * 1'000'000'000;
constexpr uint64_t kMostRounds = 10'000;

std::vector<std::optional<std::string>> params_of(const Setting& setting, size_t node) {
  std::vector<std::optional<std::string>> params = setting.params;
  hf::host::set_node_params(setting.node, setting.names[node], setting.names, params);
  return params;
}

}  // namespace

World::World(const Setting& setting)
    : setting_(setting),
      checks_(setting.checks, params_of(setting, 0)),
      links_(setting.names.size() * setting.names.size()),
      is_met_(setting.checks.outputs.size()) {
  for (size_t i = 0; i < setting.names.size(); ++i)
    nodes_.emplace_back(setting.node, params_of(setting, i));
  const std::vector<hf::Definition::Stream>& inputs = setting.node.inputs;
  for (const hf::Definition::Stream& output : setting.node.outputs) {
    const auto input = std::ranges::find(inputs, output.name, &hf::Definition::Stream::name);
    network_of_.push_back(input != inputs.end() && input->is_network
                              ? std::optional<uint32_t>(input - inputs.begin())
                              : std::nullopt);
  }
}

std::optional<int64_t> World::due(size_t node) const {
  const Node& at = nodes_[node];
  if (!at.is_up) return std::nullopt;
  if (at.has_news) return now_;
  const std::optional<int64_t> time = at.host.clock.next_due();
  return time ? std::optional(std::max(*time - kStartOfClock, now_)) : std::nullopt;
}

bool World::take_from_link(uint32_t to, const Received& message) {
  std::deque<Received>& waiting = link(message.from, to);
  std::vector<Received>& received = nodes_[to].received;
  const auto found = std::ranges::find(waiting, message);
  if (found == waiting.end() || (found != waiting.begin() && !setting_.faults.loses_messages()))
    return std::ranges::count(received, message) != 0;
  waiting.erase(found);
  if (setting_.faults.repeat) received.push_back(message);
  return true;
}

bool World::apply(Event& event) {
  using enum Event::Kind;
  Node& node = nodes_[event.node];
  if (event.kind != Calm && node.is_up == (event.kind == Restart)) return false;
  event.time = now_ = std::max(now_, event.time);
  if (event.kind == Calm) return calm(), true;
  if (event.kind == Crash) return crash(event), true;
  if (event.kind == Restart) node.host.clock.note_restart();
  node.is_up = true;
  std::erase_if(event.arrivals, [&](const Received& arrival) {
    return arrival.from != Received::kOutside && !take_from_link(event.node, arrival);
  });
  tick(event);
  return true;
}

// Its ticks are on disk, but what the last of them sent may not have left.
void World::crash(const Event& event) {
  nodes_[event.node].is_up = false;
  for (size_t other = 0; other < size(); ++other) {
    link(other, event.node).clear();
    if (event.seed % 2 == 0) link(event.node, other).clear();
  }
}

void World::calm() {
  is_calm_ = true;
  if (setting_.faults.loses_messages()) std::ranges::fill(links_, std::deque<Received>());
  for (Node& node : nodes_) {
    node.has_news |= setting_.node.waits_for_end;
    for (size_t i = 0; i < node.host.inputs.size(); ++i)
      node.host.inputs[i].has_ended |= !setting_.node.inputs[i].is_network;
  }
  check(nullptr);
}

bool World::run(hf::host::HeldHost& host, const std::string& who) try {
  host.most_rounds = kMostRounds;
  host.clock.set(kStartOfClock + now_);
  host.flow();
  host.clock.begin_tick();
  host.run_tick();
  return true;
} catch (const hf::Error& error) {
  const std::string_view message = error.what();
  violation_ = {std::string(message.substr(0, message.find(": error: "))),
                fmt::format("{} fails: {}", who, message)};
  return false;
}

void World::tick(const Event& event) {
  Node& node = nodes_[event.node];
  for (const Received& arrival : event.arrivals) {
    hf::host::HeldItems& input = node.host.inputs[arrival.input];
    if (arrival.from != Received::kOutside)
      hf::io::put_text(input.bytes, setting_.names[arrival.from]);
    input.add(arrival.bytes, 1);
  }
  node.host.clock.set_seed(event.seed);
  if (!run(node.host, setting_.names[event.node])) return;
  node.has_news = node.host.flow().has_deferred();
  for (size_t output = 0; output < setting_.first_probe; ++output) {
    if (network_of_[output] || on_output) send(event.node, output);
  }
  check(&node);
}

void World::send(uint32_t from, size_t output) {
  const hf::host::HeldItems& items = nodes_[from].host.outputs[output];
  const std::optional<uint32_t> network = network_of_[output];
  hf::Reader in(items.bytes);
  for (size_t i = 0; i < items.count; ++i) {
    hf::io::ByteReader item(hf::io::take_value(setting_.node.outputs[output].shape, in));
    if (!network) {
      on_output(output, item.rest());
      continue;
    }
    const size_t to = std::ranges::find(setting_.names, item.text()) - setting_.names.begin();
    if (to < size() && is_up(to))
      link(from, to).push_back({from, *network, std::string(item.rest())});
  }
}

// A state is seen as every node last had it, and events only in the tick that had them.
void World::check(const Node* ticked) {
  if (setting_.checks.outputs.empty()) return;
  for (size_t i = 0; i < checks_.inputs.size(); ++i) {
    for (const Node& node : nodes_) {
      const hf::host::HeldItems& items = node.host.outputs[setting_.first_probe + i];
      if (setting_.probe_is_state[i] ? node.is_up : &node == ticked)
        checks_.inputs[i].add(items.bytes, items.count);
    }
  }
  if (!run(checks_, "a check")) return;
  for (size_t i = 0; i < is_met_.size(); ++i) {
    const hf::Definition::Stream& claim = setting_.checks.outputs[i];
    if (checks_.outputs[i].count == 0) continue;
    is_met_[i] = is_met_[i] || is_calm_ || !setting_.claim_is_state[i];
    if (claim.name.starts_with(kNeverPrefix))
      violation_ = {claim.name, fmt::format("{} fails: it holds {}", claim.name,
                                            hf::to_json(claim.shape, checks_.outputs[i].bytes))};
  }
}

bool World::has_met_all() const {
  for (size_t i = 0; i < is_met_.size(); ++i) {
    if (!is_met_[i] && setting_.checks.outputs[i].name.starts_with(kEventuallyPrefix)) return false;
  }
  return true;
}

void World::give_up() {
  for (size_t i = 0; i < is_met_.size() && !violation_; ++i) {
    const std::string& name = setting_.checks.outputs[i].name;
    if (!is_met_[i] && name.starts_with(kEventuallyPrefix))
      violation_ = {name, name + " fails: the faults have stopped, and it gets no item",
                    /*is_of_eventually=*/true};
  }
}

}  // namespace hfc::simulation
