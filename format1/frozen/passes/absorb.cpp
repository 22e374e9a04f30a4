#include "format1/frozen/passes/absorb.h"

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/state.h"
#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

// Calls `rule(reader, port, feeder)` for each port that is the only reader of a node.
template <class Rule>
void for_each_sole_reader(Program& program, Rule rule) {
  const Graph graph(program);
  for (Node& reader : program.nodes) {
    for (size_t port = 0; port < reader.inputs.size(); ++port) {
      const Edge from = reader.inputs[port].from;
      if (from && graph.readers(from).size() == 1) rule(reader, port, program.nodes[from.node]);
    }
  }
  tidy(program);
}

// Whether a join keeps this port's rows as they are: not just probing with them, nor ranking them.
bool stores_plain_rows(const Program& program, const Node& node, size_t port) {
  if (!is_join(node.op) && !is_negation(node.op)) return false;
  const Input& input = node.inputs[port];
  if (program[input.from].ranked || program[input.from].time) return false;
  if (is_negation(node.op) && port == 1) return true;
  return input.lifetime != Lifetime::Tick ||
         (is_join(node.op) && node.inputs[1 - port].lifetime == Lifetime::Tick);
}

bool keeps_rows_as_set(const Program& program, const Node& node, size_t port) {
  if (node.op == Op::MultiJoin) return first_tick_port(node) != port;
  return stores_plain_rows(program, node, port);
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
    const bool absorbs = is_join(reader.op) || is_negation(reader.op) || is_reduction(reader.op) ||
                         reader.op == Op::Added;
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

void name_set_joins(Program& program) {
  for (Node& node : program.nodes) {
    if (!is_join(node.op) || !node.inputs[0].distinct || !node.inputs[1].distinct) continue;
    node.op = is_cross_join(node.op) ? Op::CrossJoin : Op::Join;
    for (Input& input : node.inputs) input.distinct = false;
  }
}

}  // namespace

void absorb(Program& program) {
  absorb_uniques(program);
  absorb_integrates(program);
  absorb_persists(program);
  name_set_joins(program);
}

}  // namespace frozen
