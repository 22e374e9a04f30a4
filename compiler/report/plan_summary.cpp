#include "compiler/report/plan_summary.h"

#include <fmt/core.h>

#include "compiler/analysis/naming.h"
#include "compiler/planner/planner.h"

namespace hfc {
namespace {

using plan::StoreKind;

std::string rows_in_words(const plan::Store& store, std::string_view rows) {
  const std::string which = fmt::format("{}{}", store.distinct ? "distinct " : "", rows);
  if (store.weight.time) return "the history of the " + which;
  if (store.lifetime != plan::Lifetime::Forever) return "this tick's " + which;
  return (store.weight.counted ? "the current " : "all ") + which;
}

std::string groups_in_words(const plan::Store& store) {
  const std::string each = store.key.empty() ? "" : " per key";
  if (store.reducer == plan::Reducer::Latest) return "the latest value of each key";
  if (store.weight.time) return "the history of rows and results" + each;
  if (store.weight.counted) {
    return (store.keeps_rows ? "the current rows" : "accumulators that can undo a row") + each;
  }
  return "one accumulator" + each +
         (store.lifetime == plan::Lifetime::Tick ? ", for this tick" : "");
}

std::string set_in_words(const plan::Store& store) {
  if (store.weight.ranked) return "each current item, with its rank and its support";
  if (store.weight.counted) return "a count for each current item";
  return store.lifetime == plan::Lifetime::Tick ? "this tick's distinct items"
                                                : "every distinct item so far";
}

std::string growth_in_words(const plan::Store& store, plan::Cost cost) {
  const std::string rows = cost == plan::Cost::All ? "all stored rows" : "all rows of its key";
  if (store.kind == StoreKind::Rows) {
    return "a row is tested against " + rows + ", since no index serves the condition";
  }
  if (store.kind == StoreKind::Relation) {
    return "a row tries each entry of the shortest list of candidates, of which few may match";
  }
  if (store.kind == StoreKind::Tuples) {
    return store.weight.counted
               ? "a deletion looks through the rows of its key for another way to derive each item"
               : "a row tries the candidates of each join in a rule, of which few may match";
  }
  if (store.kind == StoreKind::Versions) return "a deletion goes over all contributions to its key";
  if (store.kind == StoreKind::History) {
    return "each question goes over the whole history, since its times have several coordinates";
  }
  if (store.weight.time && !store.keeps_rows) {
    return store.kind == StoreKind::Groups && !store.weight.ranked
               ? "an update that is not after all others of its key goes over that key's history"
               : "an update goes over the history of its key, which only a frontier bounds";
  }
  return store.keeps_rows ? "a change goes over " + rows + " again"
                          : "each tick goes over all stored rows";
}

}  // namespace

std::string describe(const plan::Store& store) {
  const bool for_a_tick = store.lifetime != plan::Lifetime::Forever;
  const std::string how_long = for_a_tick ? ", for this tick" : "";
  const std::string by_key = store.key.empty() ? "" : ", by key";
  switch (store.kind) {
    case StoreKind::Probes:
    case StoreKind::Queue:
    case StoreKind::Waiting:
    case StoreKind::Flag:
    case StoreKind::Transit:
      return "";
    case StoreKind::Rows:
      return rows_in_words(store, "rows") + by_key + (store.ordered ? ", in order" : "");
    case StoreKind::Absent:
      return "a count for each key" + how_long;
    case StoreKind::Relation:
      if (store.lifetime == plan::Lifetime::Passing) return "";
      return rows_in_words(store, "rows") + ", by each variable";
    case StoreKind::Unmatched:
      return store.lifetime == plan::Lifetime::Passing ? ""
                                                       : "the rows without such a key" + how_long;
    case StoreKind::Keys:
      return "the keys that a later join has";
    case StoreKind::Facts:
    case StoreKind::Set:
      return set_in_words(store);
    case StoreKind::Sums:
    case StoreKind::History:
      return store.weight.time || store.time ? "the history of each item's count"
                                             : "a count for each current item";
    case StoreKind::Changes:
      return "the changes not yet passed on";
    case StoreKind::Groups:
      return groups_in_words(store);
    case StoreKind::Versions:
      return "the contributions to each merge, with their ranks";
    case StoreKind::Accumulator:
      return "one accumulator" + how_long;
    case StoreKind::Counter:
      return "a counter" + how_long;
    case StoreKind::Counts:
    case StoreKind::Log:
    case StoreKind::Buffer:
    case StoreKind::Sorter:
      return for_a_tick ? "this tick's items" : "every item of its input";
    case StoreKind::Deferred:
      return "items for the next tick";
    case StoreKind::Expiring:
      return "the items that have not expired, by time";
    case StoreKind::Rolling:
      return "the last rows of each key" + how_long;
    case StoreKind::Hopping:
    case StoreKind::Sessions:
      return "accumulators for each open window and key";
    case StoreKind::Align:
      return "the items of the input that runs ahead";
    case StoreKind::ByTime:
      return rows_in_words(store, "rows") + " of [1], by key and time";
    case StoreKind::Matched:
      return "the current rows of both sides, by key and time";
    case StoreKind::Tuples:
      if (store.rules.empty())
        return rows_in_words(store, "distinct rows") + " of an input to rules";
      return rows_in_words(store, "distinct items") + (store.weight.ranked ? ", with ranks" : "");
    case StoreKind::Region:
      break;
  }
  return store.frontiers == 0 ? "" : "the frontiers";
}

NodeMap<OperatorSummary> summarize_plan(const Program& program) {
  NodeMap<OperatorSummary> all(program.nodes.size());
  if (!program.delivered) return all;
  const plan::Plan plan = make_plan(program);
  const plan::Dataflow& flow = plan.dataflows[0];
  for (const plan::StoreId id : flow.stores.ids()) {
    const plan::Store& store = flow.stores[id];
    const NodeId node(store.origin.index);
    const std::string words = describe(store);
    if (words.empty()) continue;
    std::string& state = all[node].state;
    if (state.find(words) != std::string::npos && store.kind == StoreKind::Tuples) continue;
    if (!state.empty()) state += "; ";
    if (program.nodes[node].join) state += port_label(program.nodes[node], side_of(flow, id)) + " ";
    state += words;
  }
  for (const plan::Path& path : flow.paths) {
    for (const plan::Step& step : path.steps) {
      OperatorSummary& summary = all[NodeId(step.origin.index)];
      if (step.cost <= summary.cost) continue;
      summary.cost = step.cost;
      if (step.cost >= plan::Cost::Group) {
        summary.growth = growth_in_words(flow.stores[step.stores[0]], step.cost);
      }
    }
  }
  return all;
}

}  // namespace hfc
