#include "compiler/passes/absorb.h"

#include <algorithm>

#include "compiler/analysis/families.h"
#include "compiler/analysis/purity.h"
#include "compiler/passes/edit.h"

namespace hfc {
namespace {

// Calls `rule(reader, port, feeder)` for each port that is the only reader of a node.
template <class Rule>
void for_each_sole_reader(Program& program, Rule rule) {
  const Graph graph(program);
  for (Node& reader : program.nodes) {
    for (size_t port = 0; port < reader.inputs.size(); ++port) {
      const Edge from = reader.inputs[port].from;
      if (!from || reader.in_rule || program.nodes[from.node].in_rule) continue;
      if (graph.readers(from).size() == 1) rule(reader, port, program.nodes[from.node]);
    }
  }
  tidy(program);
}

bool has_ranks_or_times(const Output& edge) { return edge.ranked || edge.time; }

// Whether a join keeps this port's rows as they are: not just probing with them, nor ranking them.
bool stores_plain_rows(const Program& program, const Node& node, size_t port) {
  if (!is_lookup_join(node)) return false;
  const Input& input = node.inputs[port];
  if (has_ranks_or_times(program[input.from])) return false;
  if (input.negated) return true;
  return input.lifetime != Lifetime::Tick ||
         (!negates(node) && node.inputs[1 - port].lifetime == Lifetime::Tick);
}

bool keeps_rows_as_set(const Program& program, const Node& node, size_t port) {
  if (!node.join || is_lookup_join(node)) return stores_plain_rows(program, node, port);
  if (has_ranks_or_times(program[node.inputs[port].from])) return false;
  // Of an intersection's 'tick ports, the first may only look up the others.
  return std::ranges::find(node.inputs, Lifetime::Tick, &Input::lifetime) !=
         node.inputs.begin() + static_cast<ptrdiff_t>(port);
}

void absorb_uniques(Program& program) {
  for_each_sole_reader(program, [&](Node& reader, size_t port, Node& feeder) {
    if (feeder.op != Op::Unique || feeder.inputs[0].lifetime != reader.inputs[port].lifetime ||
        !keeps_rows_as_set(program, reader, port)) {
      return;
    }
    reader.inputs[port].distinct = true;
    bypass(feeder);
  });
  for_each_sole_reader(program, [&](Node& reader, size_t, Node& feeder) {
    if (reader.op != Op::Unique || (feeder.op != Op::Integrate && feeder.op != Op::Timeline))
      return;
    feeder.inputs[0].distinct = true;
    bypass(reader);
  });
}

// The integrate() stays, to name the line in warnings, but keeps nothing.
void absorb_integrates(Program& program) {
  for_each_sole_reader(program, [&](Node& reader, size_t port, Node& feeder) {
    if (feeder.op != Op::Integrate || !stores_plain_rows(program, reader, port)) return;
    reader.inputs[port].integrates = true;
    reader.inputs[port].distinct |= std::exchange(feeder.inputs[0].distinct, false);
    feeder.inputs[0].lifetime = Lifetime::Tick;
  });
}

void absorb_persists(Program& program) {
  NodeMap<bool> still_read(program.nodes.size());
  for (Node& reader : program.nodes) {
    const bool absorbs = !reader.in_rule && (is_lookup_join(reader) || is_reduction(reader.op) ||
                                             reader.op == Op::Added);
    bool absorbed = false;
    for (Input& input : reader.inputs) {
      if (!input.from) continue;
      const Node& feeder = program.nodes[input.from.node];
      if (absorbs && feeder.op == Op::Persist) {
        input.from = feeder.inputs[0].from;
        absorbed = true;
      }
      still_read[input.from.node] = true;
    }
    if (absorbed && reader.op == Op::Added) bypass(reader);
  }
  for (const NodeId id : program.nodes.ids()) {
    if (program.nodes[id].op == Op::Persist && !still_read[id]) bypass(program.nodes[id]);
  }
  tidy(program);
}

void absorb_into_joins(Program& program) {
  const Graph graph(program);
  const Purity purity(program);
  for (const NodeId id : program.nodes.ids()) {
    Node& join = program.nodes[id];
    for (NodeId last = id; join.join && graph.readers({last, 0}).size() == 1;) {
      last = graph.readers({last, 0})[0].node;
      Node& reader = program.nodes[last];
      if (reader.part != join.part || reader.in_rule) break;
      if (reader.op == Op::Project) {
        join.join->result = pick(join.join->result, reader.columns);
      } else if (reader.op == Op::Filter && purity.of(reader).pure()) {
        join.join->conditions.push_back({reader.functions[0], join.join->result});
      } else {
        break;
      }
      join.outputs = reader.outputs;
      bypass(reader);
    }
  }
  tidy(program);
}

}  // namespace

void absorb(Program& program) {
  absorb_uniques(program);
  absorb_integrates(program);
  absorb_persists(program);
  absorb_into_joins(program);
}

}  // namespace hfc
