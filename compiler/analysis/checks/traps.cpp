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

// The nearest operator at or before `edge` that does more than pass some of its items on.
const Node& maker_of(const Program& program, const Graph& graph, Edge edge) {
  while (true) {
    const Node& node = program.nodes[edge.node];
    const bool passes = node.op == Op::Filter || node.op == Op::Inspect || node.op == Op::Assert ||
                        node.op == Op::Identity || node.op == Op::Tee || node.op == Op::Seal;
    if (!passes || persists(node, 0) || graph.in_cycle(edge.node)) return node;
    edge = node.inputs[0].from;
  }
}

// Whether a tick's items are a map() of one row per key, and still hold that key.
bool has_one_per_key(const Program& program, const Graph& graph, Edge edge) {
  const Node& map = maker_of(program, graph, edge);
  if (map.op != Op::Map || persists(map, 0)) return false;
  const Op source = maker_of(program, graph, map.inputs[0].from).op;
  return (is_keyed_reduction(source) || source == Op::Upsert) &&
         keeps_key(program, program.functions[map.functions[0]]);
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
      const Edge from = node.inputs[port].from;
      if (persists(node, port)) return exclusive[from] != Exclusive::Ever;
      return exclusive[from] == Exclusive::No && !has_one_per_key(program, graph, from);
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

// A 'tick fold repeats only its initial value, which a filter on the way to `reader` may drop.
bool is_filtered_initial_value(const Program& program, const Node& reader, NodeId stored_by) {
  const Node& source = program.nodes[stored_by];
  if (!emits_on_empty(source) || persists(source, 0)) return false;
  bool filtered = false;
  NodeId at = reader.inputs[0].from.node;
  for (; info(program.nodes[at].op).has(kStateless) && program.nodes[at].inputs.size() == 1;
       at = program.nodes[at].inputs[0].from.node) {
    const Op op = program.nodes[at].op;
    filtered |= op == Op::Filter || op == Op::FilterMap || op == Op::FlatMap || op == Op::Flatten ||
                op == Op::Partition;
  }
  return filtered && at == stored_by;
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
      if (input.stored_by && node.op == Op::DeferTick && !allows(node, diag::kNeverRests.name) &&
          !is_filtered_initial_value(program, node, input.stored_by)) {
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

// A step that is written like a fold's gives results, but each starts from the initial value.
void warn_of_scans(const Program& program, Diagnostics& diagnostics) {
  for (const Node& node : program.nodes) {
    if ((node.op != Op::Scan && node.op != Op::ScanKeyed) ||
        allows(node, diag::kScanNeverChanges.name))
      continue;
    const Function& step = program.functions[node.functions[1]];
    bool reads = false;
    bool changes = false;
    walk(step.body, [&](const Expr& expr) {
      const auto is_accumulator = [&](const Expr* local) {
        return local != nullptr && local->kind == ExprKind::Local &&
               local->index == step.params[0].index;
      };
      reads |= is_accumulator(&expr);
      changes |= is_accumulator(assigned_local(expr));
    });
    if (!reads || changes) continue;
    diagnostics
        .report(diag::kScanNeverChanges, written_at(node),
                fmt::format("the step of {} never changes its accumulator", mention(program, node)))
        .help(
            "its result is only the item; change the accumulator in place: `|acc, x| { *acc += x; "
            "*acc }`");
  }
}

}  // namespace

void warn_of_traps(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  warn_of_replays(program, graph, diagnostics);
  warn_of_set_joins(program, graph, diagnostics);
  warn_of_scans(program, diagnostics);
}

}  // namespace hfc
