#include "compiler/passes/desugar.h"

#include "compiler/analysis/columns.h"
#include "compiler/analysis/families.h"
#include "compiler/passes/edit.h"

namespace hfc {
namespace {

void spell_out_lifetimes(Program& program, NodeId id) {
  const StaticMeans means = info(program.nodes[id].op).static_means;
  if (means == StaticMeans::Remember) return;
  for (uint32_t port = 0; port < program.nodes[id].inputs.size(); ++port) {
    const Lifetime written = std::exchange(program.nodes[id].inputs[port].lifetime, Lifetime::Tick);
    if (written == Lifetime::Static && means == StaticMeans::Persist) {
      insert_before(program, {id, port}, Op::Persist);
    }
  }
}

void respell(Node& node, Op op) { node.written = std::exchange(node.op, op); }

void desugar_join(Program& program, NodeId id) {
  spell_join(program, id);
  for (const uint32_t port : {0, 1}) {
    Node& join = program.nodes[id];
    Input& input = join.inputs[port];
    if (std::exchange(input.distinct, false) || (input.negated && join.outputs[0].time)) {
      insert_before(program, {id, port}, Op::Unique);
    }
  }
}

void move_inspect_aside(Program& program, NodeId id) {
  Node observer = program.nodes[id];
  observer.op = Op::ForEach;
  observer.outputs.clear();
  bypass(program.nodes[id]);
  program.nodes.add(std::move(observer));
}

void share_source(Program& program, NodeId id, std::vector<NodeId>& sources) {
  Node& node = program.nodes[id];
  NodeId& first = sources[node.stream];
  if (!first) {
    first = id;
    return;
  }
  node.inputs = {{{first, 0}}};
  bypass(node);
}

}  // namespace

void spell_join(Program& program, NodeId id) {
  Node& node = program.nodes[id];
  const auto width = [&](size_t port) {
    return column_count(program.types, program[node.inputs[port].from].type);
  };
  const bool negation = is_negation(node.op);
  const size_t key_width = negation ? width(1) : key_columns(program, node, 0).size();
  JoinShape shape;
  for (uint32_t i = 0; i < key_width; ++i) shape.equal.push_back({{0, i}, {1, i}});
  for (uint32_t i = 0; i < width(0); ++i) shape.result.push_back({0, i});
  for (uint32_t i = key_width; i < width(1); ++i) shape.result.push_back({1, i});
  for (Input& input : node.inputs) input.distinct |= is_set_join(node.op);
  node.inputs[1].negated = negation;
  node.join = std::move(shape);
  respell(node, Op::Equijoin);
}

bool spell_projection(Program& program, NodeId id) {
  Node& node = program.nodes[id];
  std::optional<Columns> columns = projection_of(program, node.functions[0]);
  if (!columns) return false;
  node.columns = std::move(*columns);
  node.functions.clear();
  respell(node, Op::Project);
  return true;
}

void spell_unzip(Program& program, NodeId id) {
  Node& first = program.nodes[id];
  const TypeId pair = program[first.inputs[0].from].type;
  respell(first, Op::Project);
  Node second = first;
  first.columns = field_columns(program.types, pair, 0);
  second.columns = field_columns(program.types, pair, 1);
  first.outputs.pop_back();
  second.outputs.erase(second.outputs.begin());
  const Edge second_halves = {program.nodes.add(std::move(second)), 0};
  for (Node& reader : program.nodes) {
    for (Input& input : reader.inputs) {
      if (input.from == Edge{id, 1}) input.from = second_halves;
    }
  }
}

void desugar(Program& program) {
  const Graph graph(program);
  std::vector<NodeId> sources(program.inputs.size());
  for (const NodeId id : program.nodes.ids()) {
    spell_out_lifetimes(program, id);
    Node& node = program.nodes[id];
    if (is_join(node.op) || is_negation(node.op)) {
      desugar_join(program, id);
    } else if (node.op == Op::Map) {
      spell_projection(program, id);
    } else if (node.op == Op::Unzip) {
      spell_unzip(program, id);
    } else if (node.op == Op::Tumbling) {
      respell(node, Op::Hopping);
      const FunctionId width = node.functions[0];
      node.functions.insert(node.functions.begin(), width);
    } else if (node.op == Op::DeltaToAtoms) {
      node.op = Op::Atoms;
      insert_before(program, {id, 0}, Op::Delta);
    } else if (node.op == Op::Inspect && graph.in_cycle(id) && !node.outputs[0].time) {
      move_inspect_aside(program, id);
    } else if (reads_input(node.op)) {
      share_source(program, id, sources);
    } else if (node.op == Op::Tee || (node.op == Op::Union && node.inputs.size() == 1)) {
      bypass(node);
    }
  }
  tidy(program);
}

}  // namespace hfc
