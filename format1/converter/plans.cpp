#include "format1/converter/plans.h"

#include <fmt/core.h>

#include "compiler/planner/planner.h"
#include "format1/converter/guide.h"
#include "format1/converter/translate.h"
#include "format1/frozen/analysis/naming.h"
#include "format1/frozen/passes/pipeline.h"
#include "format1/frozen/state/identity.h"

namespace hfc::format1 {
namespace {

std::string mention_with_line(const frozen::Program& old, frozen::NodeId id) {
  return fmt::format("{}, line {}", mention(old, old.nodes[id]), written_at(old.nodes[id]).line);
}

std::vector<plan::Channel> channels_of(const frozen::Split& split) {
  std::vector<plan::Channel> channels;
  for (const frozen::Split::Channel& channel : split.channels) {
    const frozen::Crossing& crossing = channel.crossing;
    channels.push_back({static_cast<uint32_t>(channel.from), static_cast<uint32_t>(channel.to),
                        static_cast<plan::Route>(crossing.route),
                        static_cast<plan::Metadata>(crossing.metadata), crossing.sealed,
                        mention_with_line(split.program, channel.edge.node),
                        mention_with_line(split.program, channel.reader.node)});
  }
  return channels;
}

void add_cluster(const frozen::Split& split, GuidedPlans& plans) {
  frozen::Program piece = split.program;
  std::vector<Fragment> fragments;
  for (const frozen::Split::Fragment& fragment : split.fragments) {
    piece.nodes = fragment.nodes;
    fragments.push_back(
        {translate(piece).nodes, Id<Part>(fragment.home.part.index), fragment.home.sharded});
  }
  plans.cluster = make_cluster_plan(translate(split.program), fragments, channels_of(split));

  plans.guide += fmt::format("wiring {}\n", wiring_identity(split));
  for (size_t i = 0; i < fragments.size(); ++i) {
    piece.nodes = split.fragments[i].nodes;
    plans.guide += guide_to_members(piece, plans.cluster->dataflows[i]);
  }
}

}  // namespace

GuidedPlans plan_as_released(frozen::Program old, const frozen::SplitOptions& options) {
  const std::optional<frozen::Split> split =
      has_parts(old) ? std::optional(split_program(old, options)) : std::nullopt;
  for (const frozen::Pass& pass : frozen::pipeline(options.optimize)) pass.run(old);
  const std::string identity = state_identity(old);
  GuidedPlans plans = {identity, fmt::format("identity {}\n", identity), make_plan(translate(old))};
  plans.guide += guide_to_members(old, plans.process.dataflows[0]);
  if (split) add_cluster(*split, plans);
  return plans;
}

}  // namespace hfc::format1
