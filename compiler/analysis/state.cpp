#include "compiler/analysis/state.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/analysis/families.h"

namespace hfc {
namespace {

std::string rows_of_port(const Program& program, const Node& node, size_t port) {
  const Input& input = node.inputs[port];
  const std::string name =
      node.op == Op::MultiJoin ? std::to_string(port) : std::string(info(node.op).input(port).name);
  const std::string rows = fmt::format("{}rows of [{}]", input.distinct ? "distinct " : "", name);
  if (program[input.from].time) return "the history of the " + rows;
  if (input.lifetime == Lifetime::Tick) return "this tick's " + rows;
  return (input.lifetime == Lifetime::Static ? "all " : "the current ") + rows;
}

std::string state_of_join(const Program& program, const Node& node) {
  std::string kept;
  for (size_t port = 0; port < 2; ++port) {
    const bool only_probes =
        node.inputs[port].lifetime == Lifetime::Tick &&
        (node.inputs[1 - port].lifetime != Lifetime::Tick || (is_negation(node.op) && port == 0));
    if (only_probes) continue;
    kept += (kept.empty() ? "" : " and ") + rows_of_port(program, node, port);
  }
  return kept + (is_cross_join(node.op) ? "" : ", by key");
}

std::string state_of_multi_join(const Program& program, const Node& node) {
  std::string kept;
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    if (port != first_tick_port(node)) kept += rows_of_port(program, node, port) + ", ";
  }
  return kept + "by each variable";
}

std::string state_of_reduction(const Program& program, const Node& node) {
  const Input& input = node.inputs[0];
  const std::string each = is_keyed_reduction(node.op) ? " per key" : "";
  if (program[input.from].time) return "the history of rows and results" + each;
  if (input.lifetime == Lifetime::Live) {
    return (can_retract(node) ? "accumulators that can undo a row" : "the current rows") + each;
  }
  return "one accumulator" + each + (input.lifetime == Lifetime::Tick ? ", for this tick" : "");
}

std::string state_of_unique(const Node& node) {
  if (node.outputs[0].time) return "the history of each item's count";
  if (node.outputs[0].ranked) return "each current item, with its rank and its support";
  switch (node.inputs[0].lifetime) {
    case Lifetime::Tick:
      return "this tick's distinct items";
    case Lifetime::Static:
      return "every distinct item so far";
    case Lifetime::Live:
      return "a count for each current item";
  }
  return "";
}

}  // namespace

bool can_retract(const Node& reduction) {
  return reduction.aggregation &&
         std::ranges::none_of(reduction.aggregation->calls, [](const AggregateCall& call) {
           return call.kind == AggregateKind::First || call.kind == AggregateKind::Last ||
                  call.kind == AggregateKind::Collect;
         });
}

std::optional<uint32_t> first_tick_port(const Node& node) {
  const auto found = std::ranges::find(node.inputs, Lifetime::Tick, &Input::lifetime);
  if (found == node.inputs.end()) return std::nullopt;
  return found - node.inputs.begin();
}

std::string state_kept(const Program& program, const Node& node) {
  if (is_join(node.op) || is_negation(node.op)) return state_of_join(program, node);
  if (is_reduction(node.op)) return state_of_reduction(program, node);
  if (node.inputs.empty()) return "";
  const Lifetime lifetime = node.inputs[0].lifetime;
  const std::string how_long = lifetime == Lifetime::Tick ? ", for this tick" : "";
  switch (node.op) {
    case Op::Unique:
      return state_of_unique(node);
    case Op::MultiJoin:
      return state_of_multi_join(program, node);
    case Op::Sieve:
      return lifetime == Lifetime::Tick ? "the keys that a later join has"
                                        : "the keys that a later join has, and rows without one";
    case Op::Replay:
    case Op::Seal:
      return lifetime == Lifetime::Tick ? "this tick's items" : "every item of its input";
    case Op::Sort:
    case Op::SortByKey:
    case Op::Zip:
      return "this tick's items";
    case Op::Unpersist:
    case Op::Changes:
    case Op::Enter:
      return "the changes not yet passed on";
    case Op::Diff:
      return "the previous tick's items";
    case Op::DeferTick:
    case Op::DeferTickLazy:
      return "what the next tick gets";
    case Op::Enumerate:
    case Op::Scan:
      return "one accumulator" + how_long;
    case Op::ScanKeyed:
      return "one accumulator per key" + how_long;
    case Op::Rolling:
      return "the last rows of each key" + how_long;
    case Op::Integrate:
      return lifetime == Lifetime::Live ? "a count for each current item" : "";
    case Op::Upsert:
      return "the latest value of each key";
    case Op::PersistUntil:
      return "the items that have not expired, by time";
    case Op::Delta:
      return "the merge so far";
    case Op::Grow:
    case Op::GrowKeyed:
      return lifetime == Lifetime::Live ? "the contributions to each merge, with their ranks"
                                        : "each merge so far" + how_long;
    case Op::Hopping:
    case Op::Sessions:
      return "accumulators for each open window and key";
    case Op::Align:
      return "the items of the input that runs ahead";
    case Op::AsofJoin:
      return rows_of_port(program, node, 1) + ", by key and time";
    case Op::Timeline:
    case Op::AsOf:
      return "the history of each item's count";
    default:
      return "";
  }
}

}  // namespace hfc
