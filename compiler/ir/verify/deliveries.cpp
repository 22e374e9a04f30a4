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

// Whether the operator keeps state for as long as its input's delivery requires.
bool follows_lifetime(Op op) {
  return (op >= Op::Join && op <= Op::ReduceKeyed) || op == Op::Replay || op == Op::Unique ||
         op == Op::Seal || op == Op::LatticeMerge || op == Op::LatticeMergeKeyed ||
         op == Op::Aggregate || op == Op::AggregateKeyed || op == Op::Grow || op == Op::GrowKeyed ||
         op == Op::Sieve || op == Op::MultiJoin;
}

struct Contract {
  std::optional<Delivery> takes;
  std::optional<Delivery> gives;
};

Contract contract_of(const Node& node) {
  using enum Delivery;
  switch (node.op) {
    case Op::Added:
      return {Added, Items};
    case Op::Replay:
    case Op::Seal:
      return {std::nullopt, Items};
    case Op::Weigh:
      return {Added, Signed};
    case Op::Enter:
    case Op::Leave:
      return {Signed, Signed};
    case Op::Unpersist:
    case Op::Changes:
      return {Signed, Items};
    case Op::Persist:
    case Op::RepeatIter:
      return {Items, Added};
    case Op::Diff:
    case Op::Integrate:
    case Op::Upsert:
    case Op::PersistUntil:
    case Op::Timeline:
      return {Items, Signed};
    case Op::DestSink:
    case Op::ForEach:
    case Op::Sort:
    case Op::SortByKey:
    case Op::Zip:
      return {Items, Items};
    default:
      if (node.inputs.empty()) return {std::nullopt, Items};
      if (!info(node.op).has(kStateless) || node.outputs.empty()) return {};
      return {form_of(node.outputs[0].delivery), form_of(node.outputs[0].delivery)};
  }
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
    return Fault{node.range,
                 fmt::format("{} cannot {} {}", node_title(node), verb, delivery_name(delivery))};
  };
  for (const Input& input : node.inputs) {
    if (!input.from) continue;
    const Delivery given = program[input.from].delivery;
    if (contract.takes.value_or(form_of(given)) != form_of(given) ||
        (follows_lifetime(node.op) && !suits(input.lifetime, given))) {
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
