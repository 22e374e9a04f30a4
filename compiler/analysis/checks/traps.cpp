#include "compiler/analysis/checks/traps.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/closures/accumulation.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/exclusive.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

bool has_sum(const Accumulation& part) {
  return part.combiner == Combiner::Sum || std::ranges::any_of(part.fields, has_sum);
}

bool sums_or_counts(const Program& program, const Node& node) {
  if (node.aggregation) {
    return std::ranges::any_of(node.aggregation->calls, [](const AggregateCall& call) {
      return call.kind == AggregateKind::Count || call.kind == AggregateKind::Sum ||
             call.kind == AggregateKind::Mean;
    });
  }
  if (!is_reduction(node.op) || is_merge(node.op)) return false;
  Terms terms(program);
  const std::optional<Accumulation> found = find_accumulation(terms, node);
  return found && has_sum(*found);
}

bool keeps_duplicates(const Node& node, uint32_t port) {
  const Op op = node.op;
  return info(op).has(kStateless) || (is_join(op) && !is_set_join(op)) ||
         (is_negation(op) && port == 0) || defers(op) || op == Op::Persist || op == Op::Unpersist ||
         op == Op::Seal || op == Op::Sort || op == Op::SortByKey;
}

// For each node, a sum or count that its duplicates would reach.
NodeMap<NodeId> counted_by(const Program& program, const Graph& graph) {
  NodeMap<bool> counts(program.nodes.size());
  for (const NodeId id : program.nodes.ids())
    counts[id] = sums_or_counts(program, program.nodes[id]);
  NodeMap<NodeId> counter(program.nodes.size());
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    if (counter[id]) return false;
    for (const Port reader : graph.readers_of(id)) {
      if (counts[reader.node])
        counter[id] = reader.node;
      else if (keeps_duplicates(program.nodes[reader.node], reader.index))
        counter[id] = counter[reader.node];
      if (counter[id]) return true;
    }
    return false;
  });
  return counter;
}

void warn_of_set_joins(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  const auto suspect = [](const Node& node) {
    return is_set_join(node.op) && !allows(node, diag::kSetJoinMergesRows.name);
  };
  if (std::none_of(program.nodes.begin(), program.nodes.end(), suspect)) return;
  const NodeMap<NodeId> counter = counted_by(program, graph);
  const EdgeMap<Exclusive> exclusive = exclusive_edges(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (!suspect(node) || !counter[id]) continue;
    const auto repeats = [&](size_t port) {
      return exclusive[node.inputs[port].from] <
             (persists(node, port) ? Exclusive::Ever : Exclusive::InTick);
    };
    const Node& sum = program.nodes[counter[id]];
    if ((!repeats(0) && !repeats(1)) || allows(sum, diag::kSetJoinMergesRows.name)) continue;
    diagnostics
        .report(diag::kSetJoinMergesRows, written_at(node),
                fmt::format("{} takes each side as a set, so equal rows on {} count only once",
                            mention(program, node),
                            repeats(0) && repeats(1) ? "either side"
                                                     : port_label(node, repeats(0) ? 0 : 1)))
        .note(written_at(sum), fmt::format("this {} adds them up", mention(program, sum)))
        .help(fmt::format(
            "use {}_multiset() to keep equal rows; if they should merge, say #[allow({})]",
            info(node.op).name, diag::kSetJoinMergesRows.name));
  }
}

void warn_of_replays(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  const EdgeMap<Replaying> edges = replaying_edges(program, graph);
  for (const Node& node : program.nodes) {
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      if (!node.inputs[port].from) continue;
      const Replaying input = edges[node.inputs[port].from];
      if (input.revoked_by && (persists(node, port) || node.op == Op::Persist) &&
          !allows(node, diag::kStaticBehindIntegrate.name)) {
        const Node& source = program.nodes[input.revoked_by];
        const std::string name = port_label(node, port) + mention(program, node);
        diagnostics
            .report(diag::kStaticBehindIntegrate, written_at(node),
                    fmt::format("{} keeps every row that it has ever seen, so a revoked row stays",
                                node.op == Op::Persist ? name : "'static on " + name))
            .note(written_at(source),
                  fmt::format("this {} already gives all current rows in every tick",
                              mention(program, source)))
            .help(node.op == Op::Persist ? "remove the persist()" : "make the port 'tick");
      }
      if (input.stored_by && node.op == Op::DeferTick && !allows(node, diag::kNeverRests.name)) {
        const Node& source = program.nodes[input.stored_by];
        diagnostics
            .report(diag::kNeverRests, written_at(node),
                    "defer_tick() gets items in idle ticks too, so it always starts another and "
                    "the program never rests")
            .note(written_at(source), fmt::format("this {} gives its items again in every tick",
                                                  mention(program, source)))
            .help("use defer_tick_lazy(), or put unpersist() before it to defer only what is new");
      }
    }
  }
}

}  // namespace

void warn_of_traps(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  warn_of_replays(program, graph, diagnostics);
  warn_of_set_joins(program, graph, diagnostics);
}

}  // namespace hfc
