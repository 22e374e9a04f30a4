#include "compiler/analysis/checks/cycles.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "compiler/analysis/closures/trend.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/purity.h"
#include "compiler/analysis/signature.h"

namespace hfc {
namespace {

// A shortest way from a port's operator round to the port, as the ports that it enters.
std::vector<Port> way_round(const Program& program, const Graph& graph, Port port) {
  std::map<NodeId, Port> leads_to;
  std::vector<NodeId> queue;
  const auto follow = [&](Port entered) {
    const Edge from = program.nodes[entered.node].inputs[entered.index].from;
    if (from && graph.same_cycle(from.node, port.node) &&
        leads_to.emplace(from.node, entered).second) {
      queue.push_back(from.node);
    }
  };
  follow(port);
  for (size_t i = 0; !leads_to.contains(port.node); ++i) {
    for (uint32_t index = 0; index < program.nodes[queue[i]].inputs.size(); ++index)
      follow({queue[i], index});
  }
  std::vector<Port> way = {leads_to[port.node]};
  while (way.back().node != port.node) way.push_back(leads_to[way.back().node]);
  return way;
}

void show_cycle(const Program& program, const Graph& graph, Port port, Diagnostic& diagnostic) {
  const Node& start = program.nodes[port.node];
  std::string text = mention(program, start);
  for (const Port step : way_round(program, graph, port)) {
    const Node& node = program.nodes[step.node];
    text += fmt::format(" -> {}{}", port_label(node, step.index), mention(program, node));
    if (step.node != port.node) text += fmt::format(" at line {}", written_at(node).line);
  }
  diagnostic.note({}, "the cycle: " + text);
}

// The first port in a cycle, fed from that cycle, that `picks`.
template <class Picks>
std::optional<Port> find_port(const Program& program, const Graph& graph, const Component& cycle,
                              Picks picks) {
  for (const NodeId id : cycle.nodes) {
    const Node& node = program.nodes[id];
    for (uint32_t i = 0; i < node.inputs.size(); ++i) {
      const Edge from = node.inputs[i].from;
      if (from && graph.same_cycle(from.node, id) && picks(node, i)) return Port{id, i};
    }
  }
  return std::nullopt;
}

bool check_ports(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  bool legal = true;
  for (const Component& component : graph.components()) {
    const std::optional<Port> port =
        find_port(program, graph, component,
                  [](const Node& node, uint32_t i) { return !info(node.op).input(i).monotone; });
    if (!port) continue;
    legal = false;
    const Node& node = program.nodes[port->node];
    const std::string name = port_label(node, port->index) + mention(program, node);
    Diagnostic& error =
        diagnostics.report(diag::kIllegalCycle, written_at(node),
                           fmt::format("{} needs all of a tick's input before it answers, but that "
                                       "input depends on its answer",
                                       name));
    show_cycle(program, graph, *port, error);
    error.help(is_reduction(node.op)
                   ? "put defer_tick() in the cycle, so that each round is a tick; or use a "
                     "lattice merge, which a cycle may pass"
                   : "put defer_tick() in the cycle, so that each round is a tick");
  }
  return legal;
}

// Within a tick, what comes from outside a cycle is fixed, and only the cycle's merges grow.
void check_monotone(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  EdgeMap<Trend> trends(program);
  NodeMap<bool> reported(program.nodes.size());
  iterate(program, graph, Direction::Forward, [&](NodeId id) {
    if (!graph.in_cycle(id) || reported[id]) return false;
    const Node& node = program.nodes[id];
    std::vector<Trend> inputs;
    for (const Input& input : node.inputs) {
      inputs.push_back(graph.same_cycle(input.from.node, id) ? trends[input.from] : Trend());
    }
    bool changed = false;
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      const TrendStep step = carry_trend(program, node, inputs, port);
      if (step.fault.empty()) {
        const Trend trend = weakest(trends[{id, port}], step.output);
        changed |= std::exchange(trends[{id, port}], trend) != trend;
        continue;
      }
      reported[id] = true;
      Diagnostic& error = diagnostics.report(
          diag::kCycleNotMonotone, written_at(node),
          fmt::format("a cycle through a lattice merge must be monotone, but {} {}",
                      mention(program, node), step.fault));
      if (step.culprit.file)
        error.note(step.culprit, "this may change in any way as the lattice value grows");
      error.help(node.functions.empty() || node.op == Op::Partition
                     ? "decide by a plain value or by a threshold in a filter(), or put "
                       "defer_tick() in the cycle"
                     : "use merge, `+`, size() and the thresholds, not reveal(); or put "
                       "defer_tick() in the cycle; "
                       "or, if the closure is monotone, say #[assume(monotone)]");
      break;
    }
    return changed;
  });
}

void check_purity(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  const Purity purity(program);
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (!graph.in_cycle(id) || node.op == Op::Inspect || purity.of(node).pure()) continue;
    diagnostics
        .report(diag::kImpureInCycle, written_at(node),
                fmt::format("the closure of {} is impure, but a cycle calls it any number of times",
                            mention(program, node)))
        .help(purity.of(node).varies()
                  ? "move the call out of the cycle, or put defer_tick() in the cycle"
                  : "print from an inspect(), which sees the cycle's settled items once");
  }
}

void check_waiting(const Program& program, Diagnostics& diagnostics) {
  if (!waits_for_end(program)) return;
  const Graph graph = graph_across_ticks(program);
  for (const Component& component : graph.components()) {
    const std::optional<Port> port =
        find_port(program, graph, component, [](const Node& node, uint32_t i) {
          return waits_for_end(node) && (node.op != Op::Timeline || i == 1);
        });
    if (!port) continue;
    const Node& node = program.nodes[port->node];
    Diagnostic& error = diagnostics.report(
        diag::kWaitsForItself, written_at(node),
        fmt::format("{} waits for the end of its input, but feeds that input through defer_tick()",
                    mention(program, node)));
    show_cycle(program, graph, *port, error);
    error.help("move it out of the cycle");
  }
}

}  // namespace

void check_cycles(const Program& program, const Graph& graph, Diagnostics& diagnostics) {
  if (!check_ports(program, graph, diagnostics)) return;
  check_monotone(program, graph, diagnostics);
  check_purity(program, graph, diagnostics);
  check_waiting(program, diagnostics);
}

}  // namespace hfc
