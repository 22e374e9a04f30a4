#include "format1/frozen/analysis/graph.h"

#include <algorithm>

namespace frozen {
namespace {

// Tarjan's algorithm over the edges into each node, with its own stack, since a pipeline may be
// thousands of operators long. Following inputs yields components with their feeders first.
class ComponentFinder {
 public:
  ComponentFinder(const Program& program, const NodeMap<bool>& cut)
      : program_(program), cut_(cut), marks_(program.nodes.size()) {}

  std::vector<Component> run() && {
    for (const NodeId node : program_.nodes.ids()) {
      if (marks_[node].number == 0) search(node);
    }
    return std::move(found_);
  }

 private:
  struct Mark {
    size_t number = 0, lowest = 0, next_input = 0;
    bool placed = false, reads_itself = false;
  };

  void search(NodeId root) {
    std::vector<NodeId> path = {root};
    while (!path.empty()) {
      const NodeId id = path.back();
      const Node& node = program_.nodes[id];
      Mark& mark = marks_[id];
      if (mark.number == 0) mark.number = mark.lowest = ++visited_;
      if (cut_[id] || mark.next_input == node.inputs.size()) {
        path.pop_back();
        finish(id);
        continue;
      }
      const NodeId from = node.inputs[mark.next_input].from.node;
      if (from && marks_[from].number == 0) {
        path.push_back(from);
        continue;
      }
      if (from && !marks_[from].placed) mark.lowest = std::min(mark.lowest, marks_[from].lowest);
      mark.reads_itself |= from == id;
      ++mark.next_input;
    }
  }

  void finish(NodeId id) {
    finished_.push_back(id);
    const Mark& mark = marks_[id];
    if (mark.lowest != mark.number) return;
    auto first = finished_.end();
    for (; first != finished_.begin() && marks_[first[-1]].number >= mark.number; --first) {
      marks_[first[-1]].placed = true;
    }
    std::vector<NodeId> nodes(first, finished_.end());
    finished_.erase(first, finished_.end());
    const bool is_cycle = nodes.size() > 1 || mark.reads_itself;
    found_.push_back({std::move(nodes), is_cycle});
  }

  const Program& program_;
  const NodeMap<bool>& cut_;
  NodeMap<Mark> marks_;
  size_t visited_ = 0;
  std::vector<NodeId> finished_;
  std::vector<Component> found_;
};

NodeMap<bool> deferring_nodes(const Program& program) {
  NodeMap<bool> marks;
  for (const Node& node : program.nodes) marks.add(defers(node.op));
  return marks;
}

}  // namespace

Graph::Graph(const Program& program) : Graph(program, deferring_nodes(program)) {}

Graph::Graph(const Program& program, const NodeMap<bool>& cut)
    : readers_(program),
      node_readers_(program.nodes.size()),
      components_(ComponentFinder(program, cut).run()),
      component_of_(program.nodes.size()) {
  for (const NodeId id : program.nodes.ids()) {
    const std::vector<Input>& inputs = program.nodes[id].inputs;
    for (uint32_t i = 0; i < inputs.size(); ++i) {
      if (!inputs[i].from) continue;
      readers_[inputs[i].from].push_back({id, i});
      node_readers_[inputs[i].from.node].push_back({id, i});
    }
  }
  for (size_t i = 0; i < components_.size(); ++i) {
    for (const NodeId id : components_[i].nodes) component_of_[id] = i;
  }
}

std::vector<NodeId> upstream(const Program& program, Edge edge) {
  NodeMap<bool> seen(program.nodes.size());
  std::vector<NodeId> found = {edge.node};
  seen[edge.node] = true;
  for (size_t i = 0; i < found.size(); ++i) {
    for (const Input& input : program.nodes[found[i]].inputs) {
      if (!input.from || seen[input.from.node]) continue;
      seen[input.from.node] = true;
      found.push_back(input.from.node);
    }
  }
  std::ranges::sort(found);
  return found;
}

}  // namespace frozen
