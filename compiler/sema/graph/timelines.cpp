// A timeline region is everything between timeline() and changes(). All its edges share one type of
// time, and only operators that apply to each time on its own may stand in it.
#include <algorithm>

#include "compiler/sema/graph/draft.h"

namespace hfc::sema {
namespace {

class Regions {
 public:
  explicit Regions(Context& context)
      : context_(context),
        nodes_(context.program.nodes),
        readers_(find_readers(context.program)),
        inside_(nodes_.size()),
        seen_(nodes_.size()) {}

  void find() {
    std::vector<NodeId> timelines;
    for (const NodeId id : nodes_.ids()) {
      if (nodes_[id].op == Op::Timeline) timelines.push_back(id);
    }
    for (std::vector<NodeId> todo = timelines; !todo.empty();) {
      const NodeId id = todo.back();
      todo.pop_back();
      for (const NodeId reader : readers_[id]) {
        if (inside_[reader]) continue;
        inside_[reader] = true;
        if (check(reader) && nodes_[reader].op != Op::Changes) todo.push_back(reader);
      }
    }
    for (const NodeId id : nodes_.ids()) {
      if (inside_[id] && gives_timeline(id)) check_inputs(id);
    }
    for (const NodeId id : timelines) {
      if (!seen_[id]) share_time(id);
    }
  }

 private:
  bool gives_timeline(NodeId id) const {
    const Op op = nodes_[id].op;
    return op == Op::Timeline ||
           (inside_[id] && op != Op::Changes && context_.draft.nodes[id].sugar == nullptr &&
            info(op).has(kOnTimeline));
  }

  Diagnostic& refuse(NodeId id, SourceRange at, std::string message) {
    const auto site = context_.reporter.within(context_.draft.nodes[id].site);
    return context_.reporter.report(diag::kNotOnTimeline, at, std::move(message));
  }

  bool check(NodeId id) {
    const Node& node = nodes_[id];
    const DraftNode& draft = context_.draft.nodes[id];
    if (draft.sugar != nullptr) {
      refuse(id, node.range, fmt::format("{} cannot take a timeline", draft.label))
          .help("end the timeline with `changes()` before it");
      return false;
    }
    if (draft.wrote_static && node.op != Op::Changes) {
      refuse(id, node.range, "'static has no meaning on a timeline")
          .help("a timeline already holds all updates so far: leave the lifetime out");
    } else if (!info(node.op).has(kOnTimeline)) {
      refuse(id, node.range, fmt::format("{} cannot take a timeline", draft.label))
          .help(node.op == Op::Persist ? "a timeline already holds all updates so far"
                                       : "end the timeline with `changes()` before it");
    }
    return info(node.op).has(kOnTimeline);
  }

  void check_inputs(NodeId id) {
    const DraftNode& draft = context_.draft.nodes[id];
    for (size_t i = 0; i < draft.inputs.size() && nodes_[id].op != Op::Timeline; ++i) {
      const Edge from = nodes_[id].inputs[i].from;
      const bool refused = from && inside_[from.node] && nodes_[from.node].op != Op::Changes;
      if (!from || gives_timeline(from.node) || refused) continue;
      refuse(id, draft.inputs[i].range,
             fmt::format("a plain stream feeds {}, whose other input is a timeline", draft.label))
          .help("lift it: `-> map(|x| (x, time, 1)) -> timeline()`");
    }
  }

  void share_time(NodeId first) {
    Ty time = context_.solver.unknown();
    seen_[first] = true;
    const auto has_frontier = [&](NodeId id) {
      return static_cast<bool>(nodes_[id].inputs[1].from);
    };
    for (std::vector<NodeId> todo = {first}; !todo.empty();) {
      const NodeId id = todo.back();
      todo.pop_back();
      context_.draft.nodes[id].time = time;
      const Node& node = nodes_[id];
      if (node.op == Op::Timeline && has_frontier(id) != has_frontier(first)) {
        refuse(id, node.range, "of two timelines that meet, only one has a [frontier]")
            .note(nodes_[first].range, "the other one is here")
            .help("connect [frontier] on all timelines of a region, or on none");
      }
      std::vector<NodeId> neighbours = readers_[id];
      for (const Input& input : node.inputs) {
        if (input.from && node.op != Op::Timeline) neighbours.push_back(input.from.node);
      }
      for (const NodeId next : neighbours) {
        if (!seen_[next] && gives_timeline(next)) {
          seen_[next] = true;
          todo.push_back(next);
        }
      }
    }
  }

  Context& context_;
  const Store<Node>& nodes_;
  Store<std::vector<NodeId>, Node> readers_;
  Store<bool, Node> inside_;  // Whether a timeline reaches one of its inputs.
  Store<bool, Node> seen_;
};

}  // namespace

void find_timelines(Context& context) { Regions(context).find(); }

}  // namespace hfc::sema
