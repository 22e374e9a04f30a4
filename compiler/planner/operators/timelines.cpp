// Where updates with times come in: timeline() and as_of(). The other operators of a region are
// planned as anywhere else, with a time in their weights.
#include <algorithm>

#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

struct Update {
  Variables item, time;
};

// Splits (item, time, difference), and makes the difference the weight.
Update take_update(const OperatorPlanner& p, PathBuilder& path) {
  const auto field = [&](size_t index) {
    return pick(path.row(), field_columns(p.types, p.in().type, index));
  };
  path.add({.kind = StepKind::Weigh, .in = field(2), .weight = plan::kDifference});
  return {field(0), field(1)};
}

}  // namespace

// The region's first timeline() owns what they all share.
void plan_timeline(OperatorPlanner& p) {
  const std::vector<NodeId>& all = p.choices.timelines(p.id);
  const auto side = static_cast<uint32_t>(std::ranges::find(all, p.id) - all.begin());
  const bool has_frontier = static_cast<bool>(p.node.inputs[1].from);
  if (side == 0) {
    p.add({.name = "",
           .kind = StoreKind::Region,
           .time = p.out().time,
           .frontiers = has_frontier ? static_cast<uint32_t>(all.size()) : 0},
          "region");
  }
  const StoreId region = p.draft.stores[all[0]][0];
  const StoreId sums = p.add({.name = "",
                              .kind = StoreKind::Sums,
                              .row = p.out().type,
                              .weight = weight_of(p.out()),
                              .warns = origin_of(p.id),
                              .distinct = p.node.inputs[0].distinct});
  const PathBuilder queued = p.queued("sums", sums, p.pace());
  PathBuilder updates = p.port(0);
  const Update update = take_update(p, updates);
  updates.on(StepKind::Admit, region, update.time, side);
  updates.send(queued.id(), update.item);
  flush_sums(p, sums, queued);
  if (!has_frontier) return;

  // The frontier moves only once all of the tick's updates are in.
  const StoreId moves = p.add(p.rows_of(StoreKind::Buffer, 1), "moves");
  p.port(1).on(StepKind::Append, moves, p.port(1).row());
  PathBuilder advance = p.scheduled("advance");
  advance.on(StepKind::Advance, region, advance.on(StepKind::Scan, moves), side);
  PathBuilder end = p.scheduled("end");
  end.if_ended(1);
  end.on(StepKind::Advance, region, {}, side);
}

void plan_as_of(OperatorPlanner& p) {
  const StoreId history = p.add({.name = "",
                                 .kind = StoreKind::History,
                                 .row = p.types.part(p.in().type, 0),
                                 .weight = plan::kDifference,
                                 .time = p.in(1).type});
  PathBuilder updates = p.port(0);
  const Update update = take_update(p, updates);
  updates.on(StepKind::Append, history, concat(update.item, update.time));
  p.port(1).on(StepKind::Append, history, p.port(1).row(), 1);
  PathBuilder answers = p.scheduled("answers");
  answers.give(answers.on(StepKind::Scan, history));
}

}  // namespace hfc::planner
