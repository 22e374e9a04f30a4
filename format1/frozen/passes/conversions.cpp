#include "format1/frozen/passes/conversions.h"

#include "format1/frozen/passes/edit.h"

namespace frozen {
namespace {

Delivery arriving(const Program& program, Port port) {
  return program[program.nodes[port.node].inputs[port.index].from].delivery;
}

Node& convert(Program& program, Port port, Op op, Delivery result) {
  Node& node = program.nodes[insert_before(program, port, op)];
  node.outputs[0].delivery = result;
  return node;
}

}  // namespace

void give_items(Program& program, Port port, std::string reason) {
  const Delivery given = arriving(program, port);
  if (given == Delivery::Items) return;
  Node& replay = convert(program, port, Op::Replay, Delivery::Items);
  replay.inputs[0].lifetime = lifetime_for(given);
  replay.reason = std::move(reason);
}

void give_new_items(Program& program, Port port) {
  const Delivery given = arriving(program, port);
  if (given == Delivery::Items) return;
  convert(program, port, given == Delivery::Signed ? Op::Unpersist : Op::Added, Delivery::Items);
}

void give_signed(Program& program, Port port) {
  const Delivery given = arriving(program, port);
  if (given == Delivery::Signed) return;
  convert(program, port, given == Delivery::Items ? Op::Diff : Op::Weigh, Delivery::Signed);
}

Lifetime lifetime_for(Delivery delivery) {
  if (delivery == Delivery::Items) return Lifetime::Tick;
  return delivery == Delivery::Signed ? Lifetime::Live : Lifetime::Static;
}

}  // namespace frozen
