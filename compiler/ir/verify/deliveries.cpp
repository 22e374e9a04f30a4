// Verifies that what travels along each edge is what its reader can take.
#include <fmt/core.h>

#include <optional>

#include "compiler/ir/printer.h"
#include "compiler/ir/verify/findings.h"

namespace hfc::verifier {
namespace {

// Δ⊔ travels as Δ+ does; it differs only in what it means.
Delivery form_of(Delivery delivery) {
  return delivery == Delivery::Growth ? Delivery::Added : delivery;
}

struct Contract {
  std::optional<Delivery> takes;
  std::optional<Delivery> gives;
};

Contract contract_of(const Node& node) {
  const OpInfo& op = info(node.op);
  const auto marked = [&](OpTrait items, OpTrait added, OpTrait both) -> std::optional<Delivery> {
    if (op.has(items)) return Delivery::Items;
    if (op.has(added)) return Delivery::Added;
    if (op.has(both)) return Delivery::Signed;
    if (op.has(kStateless) && !node.outputs.empty()) return form_of(node.outputs[0].delivery);
    return std::nullopt;
  };
  return {marked(kTakesItems, kTakesAdded, kTakesSigned),
          marked(kGivesItems, kGivesAdded, kGivesSigned)};
}

// A 'static port may also take items, having absorbed a persist().
bool suits(Lifetime lifetime, Delivery delivery) {
  if (lifetime == Lifetime::Tick) return delivery == Delivery::Items;
  return (lifetime == Lifetime::Live) == (delivery == Delivery::Signed);
}

void verify_undelivered(const Node& node) {
  bool plain = true;
  for (const Input& input : node.inputs) plain = plain && input.lifetime != Lifetime::Live;
  for (const Output& output : node.outputs) {
    plain = plain && output.delivery == Delivery::Items && !output.ranked;
  }
  require(plain, node.range, "this needs a program whose deliveries are chosen");
}

}  // namespace

void verify_deliveries(const Program& program, const Node& node) {
  if (!program.delivered) return verify_undelivered(node);
  const Contract contract = contract_of(node);
  const auto fault = [&](std::string_view verb, Delivery delivery) {
    return Fault{node.range, fmt::format("{} cannot {} {}", node_title(node, name_of(node)), verb,
                                         delivery_name(delivery))};
  };
  for (const Input& input : node.inputs) {
    if (!input.from) continue;
    const Delivery given = program[input.from].delivery;
    if (contract.takes.value_or(form_of(given)) != form_of(given) ||
        (info(node.op).has(kLastsAsInput) && !suits(input.lifetime, given))) {
      throw fault("take", given);
    }
  }
  for (const Output& output : node.outputs) {
    const Delivery form = form_of(output.delivery);
    if (contract.gives.value_or(form) != form ||
        ((output.ranked || output.time) && form != Delivery::Signed)) {
      throw fault("give", output.delivery);
    }
  }
}

}  // namespace hfc::verifier
