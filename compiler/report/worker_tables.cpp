#include "compiler/report/worker_tables.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/naming.h"
#include "compiler/plan/sharing.h"
#include "compiler/planner/planner.h"

namespace hfc {
namespace {

bool goes_by_key(const plan::Store& store) {
  return store.kind == plan::StoreKind::Transit ? !store.key.empty() : store.split;
}

std::string route_of(const plan::Store& store) {
  if (store.kind == plan::StoreKind::Region) return "the frontier, to all";
  if (store.kind == plan::StoreKind::Expiring) return "the clock, to all";
  if (store.copied) return "rows, to all";
  return fmt::format("{}{}, {}{}", store.combines ? "partial results" : "rows",
                     store.time ? " and the watermark" : "",
                     !goes_by_key(store) ? "to the first"
                     : store.key.size() == 1
                         ? fmt::format("by column {}", store.key[0])
                         : fmt::format("by columns {}", fmt::join(store.key, ", ")),
                     store.in_order     ? ", in order"
                     : store.for_strays ? ", if a key is hot"
                     : store.evens_out  ? ", unless hot"
                                        : "");
}

std::string reason_for(const Node& node, const plan::Origin& origin, const plan::Store& store) {
  if (store.kind == plan::StoreKind::Region) return "each worker compacts its own histories";
  if (store.kind == plan::StoreKind::Expiring) return "each worker forgets its own items";
  if (store.copied && node.op == Op::AsOf) return "each worker answers for its own items";
  if (store.copied) return "they lack the key by which the other inputs are shared";
  if (goes_by_key(store)) return "equal keys must meet";
  if (node.op == Op::DestSink) return "one worker writes it, unless its path has {rank}";
  return origin.why_not_shared.empty() ? "its store is not split" : origin.why_not_shared;
}

}  // namespace

std::vector<Table> worker_tables(const Program& program) {
  Table exchanges{
      "exchanges",
      "Exchanges between threads or ranks",
      {{"line", "line"}, {"operator", "into"}, {"route", "moves"}, {"reason", "because"}}};
  Table unshared{"not_shared",
                 "Left to the first thread or rank",
                 {{"line", "line"}, {"operator", "operator"}, {"reason", "because"}}};
  if (!program.delivered) return {exchanges, unshared};
  const plan::Plan plan = make_plan(program);
  const plan::Dataflow& flow = plan.dataflows[0];
  const auto add = [&](Table& table, plan::OriginId id, std::vector<Cell> cells) {
    const Node& node = program.nodes[NodeId(id.index)];
    cells.insert(cells.begin(), {size_t{written_at(node).line}, title_of(program, node)});
    if (std::ranges::count(table.rows, cells) == 0) table.rows.push_back(std::move(cells));
  };
  for (const plan::Endpoint& input : flow.endpoints) {
    if (input.dealt)
      add(exchanges, input.origin, {"stretches of files, to all", "any worker can parse them"});
  }
  for (const plan::Store& store : flow.stores) {
    if (store.scatters)
      add(exchanges, store.origin,
          {"a hot key's rows, by value", "its owner would store them all"});
    if (store.lends)
      add(exchanges, store.origin,
          {"a hot key's pairs, to all", "others would wait for its owner"});
    if (store.kind != plan::StoreKind::Transit && !store.combines && !shares_clock(store)) continue;
    add(exchanges, store.origin,
        {route_of(store),
         reason_for(program.nodes[NodeId(store.origin.index)], flow.origins[store.origin], store)});
  }
  for (const plan::OriginId id : flow.origins.ids()) {
    const std::string& why = flow.origins[id].why_not_shared;
    if (!why.empty()) add(unshared, id, {why});
  }
  for (Table* const table : {&exchanges, &unshared})
    std::ranges::stable_sort(table->rows, {}, [](const auto& cells) { return cells[0]; });
  return {exchanges, unshared};
}

}  // namespace hfc
