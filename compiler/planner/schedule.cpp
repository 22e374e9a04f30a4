#include "compiler/planner/schedule.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>

#include "compiler/analysis/signature.h"

namespace hfc::planner {
namespace {

struct Moment {
  enum class Kind : uint8_t {
    Turn,   // Every input of the node's component is complete.
    Built,  // Every port of the node is, but the one that streams.
  };
  Kind kind;
  NodeId node;
};

class Scheduler {
 public:
  explicit Scheduler(const Draft& draft)
      : draft_(draft), program_(draft.program), graph_(draft.graph), choices_(draft.choices) {}

  std::vector<plan::Stratum> run() && {
    std::vector<std::pair<Moment, bool>> stack;  // With whether what it awaits is on the stack.
    for (const Moment::Kind kind : {Moment::Kind::Turn, Moment::Kind::Built}) {
      for (size_t i = program_.nodes.size(); i-- > 0;) {
        if (kind == Moment::Kind::Turn || choices_.streaming_port(NodeId(i))) {
          stack.push_back({{kind, NodeId(i)}, false});
        }
      }
    }
    std::set<std::pair<Moment::Kind, size_t>> visited;
    while (!stack.empty()) {
      const auto [moment, expanded] = stack.back();
      stack.pop_back();
      const bool is_turn = moment.kind == Moment::Kind::Turn;
      const size_t index = is_turn ? graph_.component_index(moment.node) : moment.node.index;
      if (expanded) {
        add(moment);
      } else if (visited.emplace(moment.kind, index).second) {
        stack.emplace_back(moment, true);
        const std::vector<Moment> before =
            is_turn ? before_turn(moment.node) : before_built(moment.node);
        for (const Moment earlier : llvm::reverse(before)) stack.emplace_back(earlier, false);
      }
    }
    return std::move(schedule_);
  }

 private:
  const Component& component(NodeId id) const {
    return graph_.components()[graph_.component_index(id)];
  }
  Moment turn_of_feeder(NodeId id, size_t port) const {
    return {Moment::Kind::Turn, program_.nodes[id].inputs[port].from.node};
  }

  std::vector<Moment> before_built(NodeId id) const {
    std::vector<Moment> before;
    for (uint32_t port = 0; port < program_.nodes[id].inputs.size(); ++port) {
      if (port != choices_.streaming_port(id)) before.push_back(turn_of_feeder(id, port));
    }
    return before;
  }

  std::vector<Moment> before_turn(NodeId member) const {
    std::vector<Moment> before;
    for (const NodeId id : component(member).nodes) {
      const Node& node = program_.nodes[id];
      if (choices_.streaming_port(id)) before.push_back({Moment::Kind::Built, id});
      // Which changes are complete depends on every frontier of the region.
      for (const NodeId timeline : choices_.timelines(id)) {
        if (node.op == Op::Changes &&
            !std::ranges::binary_search(upstream(program_, {timeline, 0}), id)) {
          before.push_back({Moment::Kind::Turn, timeline});
        }
      }
      for (uint32_t port = 0; port < node.inputs.size() && !defers(node.op); ++port) {
        if (!node.inputs[port].from) continue;
        before.push_back(turn_of_feeder(id, port));
        if (!waits_for_end(node) || (node.op == Op::Timeline && port == 0)) continue;
        // Whether a defer_tick() holds items is known only once its own input is complete.
        for (const NodeId decider : choices_.deciders_of_end({id, port})) {
          before.push_back(defers(program_.nodes[decider].op)
                               ? turn_of_feeder(decider, 0)
                               : Moment{Moment::Kind::Turn, decider});
        }
      }
    }
    return before;
  }

  void add(Moment moment) {
    const Turn& turn = draft_.turns[moment.node];
    if (moment.kind == Moment::Kind::Built) return add_plain(turn.builds, turn.opens);
    if (program_.nodes[moment.node].in_rule)
      return add_plain(draft_.turns[component(moment.node).nodes[0]].runs, {});
    if (graph_.in_cycle(moment.node)) return add_cycle(component(moment.node));
    add_plain(turn.runs, {});
    // What enters a cycle is released there.
    if (!turn.releases.empty() && program_.nodes[moment.node].op != Op::Enter) {
      schedule_.push_back({.phased = true, .releases = turn.releases});
    }
  }

  void add_plain(const std::vector<plan::PathId>& runs, const std::vector<plan::PathId>& opens) {
    if (runs.empty() && opens.empty()) return;
    const auto can_go_on = [](const plan::Stratum& last) {
      return !last.is_cycle && !last.phased && last.opens.empty();
    };
    if (schedule_.empty() || !can_go_on(schedule_.back())) schedule_.emplace_back();
    llvm::append_range(schedule_.back().runs, runs);
    schedule_.back().opens = opens;
  }

  // Semi-naive: in each round, every operator takes only what has reached it since its last.
  void add_cycle(const Component& cycle) {
    const Output& edge = program_.nodes[cycle.nodes[0]].outputs[0];
    plan::Stratum stratum = {.origin = origin_of(cycle.nodes[0]),
                             .is_cycle = true,
                             .phased = edge.ranked && !edge.time,
                             .timed = static_cast<bool>(edge.time)};
    std::set<NodeId> entries;
    for (const NodeId id : cycle.nodes) {
      for (const Input& input : program_.nodes[id].inputs) {
        if (program_.nodes[input.from.node].op != Op::Enter) continue;
        if (!entries.insert(input.from.node).second) continue;
        llvm::append_range(stratum.releases, draft_.turns[input.from.node].releases);
      }
    }
    for (const NodeId id : cycle.nodes) {
      llvm::append_range(stratum.releases, draft_.turns[id].releases);
      llvm::append_range(stratum.runs, draft_.turns[id].runs);
    }
    schedule_.push_back(std::move(stratum));
  }

  const Draft& draft_;
  const Program& program_;
  const Graph& graph_;
  const Choices& choices_;
  std::vector<plan::Stratum> schedule_;
};

}  // namespace

std::vector<plan::Stratum> make_schedule(const Draft& draft) { return Scheduler(draft).run(); }

}  // namespace hfc::planner
