#include "compiler/analysis/checks/replays.h"

#include <fmt/format.h>

#include <algorithm>

#include "compiler/analysis/checks/edit_wording.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/naming.h"
#include "compiler/support/source_text.h"

namespace hfc {
namespace {

bool stores(const Node& node, size_t port) {
  return persists(node, port) || node.op == Op::Persist;
}

// "'static on [0]join()".
std::string what_stores(const Program& program, Port port) {
  const Node& node = program.nodes[port.node];
  if (is_in_library(node) || is_flow_input(program, node))
    return text_at(program.sources, node.flow_use) + "()";
  const std::string name = port_label(node, port.index) + mention(program, node);
  return node.op == Op::Persist ? name : "'static on " + name;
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

}  // namespace

Replays::Replays(const Properties& properties, const Counting& counting)
    : properties_(properties),
      program_(properties.program()),
      counting_(counting),
      edges_(replaying_edges(program_, properties.graph())),
      has_many_ticks_(
          std::any_of(program_.nodes.begin(), program_.nodes.end(), [](const Node& node) {
            return node.op == Op::SourceStream || node.op == Op::SourceInterval ||
                   node.op == Op::DeferTick;
          })) {}

void Replays::warn(Diagnostics& diagnostics) const {
  for (const NodeId id : program_.nodes.ids()) {
    const Node& node = program_.nodes[id];
    if (node.op == Op::DeferTick) warn_of_endless_ticks(node, diagnostics);
    for (uint32_t port = 0; port < node.inputs.size(); ++port) {
      if (stores(node, port) && edges_[node.inputs[port].from].revoked_by)
        warn_of_revoked_rows({id, port}, diagnostics);
    }
  }
  for (const Port port : counted_again()) warn_of_counting_again(port, diagnostics);
}

bool Replays::piles_up(NodeId node) const {
  for (uint32_t port = 0; port < program_.nodes[node].inputs.size(); ++port) {
    if (piles_up(Port{node, port})) return true;
  }
  return false;
}

bool Replays::piles_up(Port port) const {
  const Node& node = program_.nodes[port.node];
  if (!has_many_ticks_ || !stores(node, port.index)) return false;
  const Edge from = node.inputs[port.index].from;
  // A fold that starts afresh in each tick always answers, but not with the same rows again.
  const NodeId source = edges_[from].stored_by;
  return source && (!emits_on_empty(program_.nodes[source]) || is_whole_state(from));
}

bool Replays::is_whole_state(Edge edge) const {
  return has(properties_[edge].last, kMerge) || has(properties_[edge].grows, kCover);
}

std::vector<Port> Replays::counted_again() const {
  const NodeMap<bool> wary = feeds_wary_sink(program_, properties_.graph());
  std::vector<Port> ports;
  for (const NodeId id : program_.nodes.ids()) {
    const Node& node = program_.nodes[id];
    for (uint32_t index = 0; index < node.inputs.size(); ++index) {
      const Port port = {id, index};
      if (!piles_up(port) || edges_[node.inputs[index].from].revoked_by) continue;
      // A set join hides the copies, but it merges rows that really are equal along with them.
      const bool hides = is_set_join(node.op);
      const NodeId counter = hides ? counting_.after(id) : counting_.after(port);
      if (!counter || (!hides && !wary[counter])) continue;
      const auto excuses = [&](NodeId where) {
        const Node& excused = program_.nodes[where];
        return allows(excused, diag::kReplayIntoStatic.name) ||
               allows(excused, (hides ? diag::kSetJoinMergesRows : diag::kInconsistent).name);
      };
      if (!excuses(id) && !excuses(counter)) ports.push_back(port);
    }
  }
  return ports;
}

std::string Replays::how_not_to_store(Port port) const {
  const Node& node = program_.nodes[port.node];
  std::vector<Lifetime> lifetimes;
  if (is_flow_input(program_, node)) {
    for (const NodeId input : flow_inputs(program_, node)) {
      const bool stays = program_.nodes[input].op == Op::Persist && !piles_up(input);
      lifetimes.push_back(stays && input != port.node ? Lifetime::Static : Lifetime::Tick);
    }
  } else if (is_in_library(node)) {
    return fmt::format("{} remembers its input, so give it each row once, as it comes",
                       where(program_, node));
  } else if (node.op == Op::Persist) {
    return "remove " + where(program_, node);
  } else if (info(node.op).has(kManyInputs)) {
    return fmt::format("make {} 'tick, and put persist() before those inputs that need it",
                       where(program_, node));
  } else {
    for (uint32_t index = 0; index < node.inputs.size(); ++index) {
      const bool drops = index == port.index || (piles_up(Port{port.node, index}) &&
                                                 is_whole_state(node.inputs[index].from));
      lifetimes.push_back(drops ? Lifetime::Tick : node.inputs[index].lifetime);
    }
  }
  return write_lifetimes(program_, node, lifetimes);
}

void Replays::warn_of_revoked_rows(Port port, Diagnostics& diagnostics) const {
  const Node& node = program_.nodes[port.node];
  if (allows(node, diag::kStaticBehindIntegrate.name)) return;
  const Node& source = program_.nodes[edges_[node.inputs[port.index].from].revoked_by];
  diagnostics
      .report(diag::kStaticBehindIntegrate, written_at(node),
              fmt::format("{} keeps every row that it has ever seen, so a revoked row stays",
                          what_stores(program_, port)))
      .note(written_at(source), fmt::format("this {} already gives all current rows in every tick",
                                            mention(program_, source)))
      .help(how_not_to_store(port));
}

void Replays::warn_of_counting_again(Port port, Diagnostics& diagnostics) const {
  const Node& node = program_.nodes[port.node];
  const Edge from = node.inputs[port.index].from;
  const Node& source = program_.nodes[edges_[from].stored_by];
  const bool hides = is_set_join(node.op);
  const Node& sum = program_.nodes[hides ? counting_.after(port.node) : counting_.after(port)];
  Diagnostic& warning = diagnostics.report(
      diag::kReplayIntoStatic, written_at(node),
      fmt::format("{} is fed a replay, so it {}", what_stores(program_, port),
                  hides ? "cannot tell rows that are equal from rows that come again"
                        : "stores another copy of each row in every tick"));
  warning.note(written_at(source), fmt::format("this {} already gives all its rows in every tick",
                                               mention(program_, source)));
  if (&sum != &node)
    warning.note(written_at(sum), fmt::format("this {} adds them up", mention(program_, sum)));
  warning.help(is_whole_state(from)
                   ? how_not_to_store(port)
                   : "put unpersist() after the replay, before other items are mixed with it");
}

void Replays::warn_of_endless_ticks(const Node& defer, Diagnostics& diagnostics) const {
  const NodeId stored_by = edges_[defer.inputs[0].from].stored_by;
  if (!stored_by || allows(defer, diag::kNeverRests.name) ||
      is_filtered_initial_value(program_, defer, stored_by))
    return;
  const Node& source = program_.nodes[stored_by];
  diagnostics
      .report(diag::kNeverRests, written_at(defer),
              "defer_tick() gets items in idle ticks too, so it always starts another and "
              "the program never rests")
      .note(written_at(source),
            fmt::format("this {} gives its items again in every tick", mention(program_, source)))
      .help(fmt::format("replace {0} by defer_tick_lazy(), to carry all items over; or add "
                        "unpersist() before {0}, to defer only what is new",
                        where(program_, defer)));
}

NodeMap<bool> feeds_wary_sink(const Program& program, const Graph& graph) {
  NodeMap<bool> wary(program.nodes.size());
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    if (wary[id]) return false;
    const bool excused =
        allows(node, diag::kInconsistent.name) ||
        (node.op == Op::DestSink && program.outputs[node.stream].allow_inconsistent);
    wary[id] =
        (is_judged(node.op) && !excused) ||
        std::ranges::any_of(graph.readers_of(id), [&](Port reader) { return wary[reader.node]; });
    return static_cast<bool>(wary[id]);
  });
  return wary;
}

}  // namespace hfc
