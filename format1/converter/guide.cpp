#include "format1/converter/guide.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <map>
#include <stdexcept>

#include "format1/frozen/state/layouts.h"

namespace hfc::format1 {
namespace {

using Names = std::vector<std::string>;

// The release had its timers and timelines in the order of their nodes.
std::vector<size_t> ranks(const std::vector<plan::OriginId>& origins) {
  std::vector<size_t> earlier;
  for (const plan::OriginId origin : origins) {
    earlier.push_back(
        std::ranges::count_if(origins, [&](plan::OriginId other) { return other < origin; }));
  }
  return earlier;
}

std::string guide_to_timers(const std::vector<plan::OriginId>& timers) {
  return fmt::format("flow\ntimers {}\n", fmt::join(ranks(timers), " "));
}

// Deals out the stores that a plan saves to the members that the release saved.
class StoreDealer {
 public:
  explicit StoreDealer(const plan::Dataflow& flow) : flow_(flow) {
    for (const plan::StoreId id : flow.stores.ids()) {
      const plan::Store& store = flow.stores[id];
      const bool lasts = std::ranges::any_of(sides_of(flow, id),
                                             [&](plan::StoreId side) { return is_saved(side); });
      if (store.beside || store.kind == plan::StoreKind::Region) continue;
      if (lasts || store.kind == plan::StoreKind::Unmatched) left_[store.origin].push_back(id);
    }
  }

  Names stores_for(const frozen::SavedMember& member) {
    std::deque<plan::StoreId>& left = left_[plan::OriginId(member.node.index)];
    if (left.empty()) return {"-"};
    if (member.layout.starts_with("Region<"))
      return region_and_frontiers(flow_.stores[left[0]].region);
    Names names;
    for (const plan::StoreId side : sides_of(flow_, left[0]))
      names.push_back(is_saved(side) ? flow_.stores[side].name : "-");
    left.pop_front();
    return names;
  }

  void expect_none_left() const {
    for (const auto& [origin, left] : left_) {
      if (!left.empty())
        throw std::logic_error("the release had nothing for the store " +
                               flow_.stores[left[0]].name);
    }
  }

 private:
  bool is_saved(plan::StoreId id) const {
    return flow_.stores[id].lifetime == plan::Lifetime::Forever;
  }

  Names region_and_frontiers(plan::StoreId id) const {
    const plan::Store& region = flow_.stores[id];
    std::vector<plan::OriginId> timelines(region.frontiers);
    for (const plan::Path& path : flow_.paths) {
      for (const plan::Step& step : path.steps) {
        if (step.kind == plan::StepKind::Admit && step.stores[0] == id && region.frontiers != 0)
          timelines.at(step.side) = step.origin;
      }
    }
    Names names(1 + timelines.size(), region.name);
    const std::vector<size_t> places = ranks(timelines);
    for (size_t side = 0; side < places.size(); ++side)
      names[1 + places[side]] += fmt::format("_{}", side);
    return names;
  }

  const plan::Dataflow& flow_;
  std::map<plan::OriginId, std::deque<plan::StoreId>> left_;  // Of a join, just the first side.
};

}  // namespace

std::string guide_to_members(const frozen::Program& old, const plan::Dataflow& flow) {
  std::vector<plan::OriginId> timers;
  for (const plan::Endpoint& endpoint : flow.endpoints) {
    if (endpoint.kind == plan::EndpointKind::Timer) timers.push_back(endpoint.origin);
  }
  std::string text = guide_to_timers(timers);
  StoreDealer dealer(flow);
  for (const frozen::SavedMember& member : frozen::saved_members(old)) {
    text += fmt::format("member {} {}\n", member.layout, fmt::join(dealer.stores_for(member), " "));
  }
  dealer.expect_none_left();
  return text;
}

std::string guide_to_memories(const InterpretedPlan& plan) {
  const Program& program = plan.program;
  std::vector<plan::OriginId> timers;
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op == Op::SourceInterval) timers.emplace_back(id.index);
  }
  std::vector<NodeIdentity> nodes = plan.identities.nodes;
  std::ranges::sort(nodes, {}, &NodeIdentity::node);
  std::string text = guide_to_timers(timers);
  for (const NodeIdentity& each : nodes) text += fmt::format("memory {}\n", each.identity);
  return text;
}

}  // namespace hfc::format1
