#include "compiler/analysis/demand.h"

#include <algorithm>

#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"
#include "compiler/analysis/laws.h"

namespace hfc {
namespace {

constexpr Demand kWholeInOrder = {.order = true, .counts = true, .repeats = true, .values = true};
constexpr Demand kMultiset = {.counts = true, .repeats = true, .values = true, .changes = true};

Demand together(Demand a, Demand b) {
  return {a.order || b.order, a.counts || b.counts, a.repeats || b.repeats, a.values || b.values,
          a.changes || b.changes};
}

bool has_lattice_key(const Program& program, const Node& node) {
  const TypeId row = program[node.inputs[0].from].type;
  return std::ranges::any_of(
      pick(column_types(program.types, row), key_columns(program, node, 0)),
      [&](TypeId column) { return program.types.holds(column, is_lattice_kind); });
}

// A join stores every growth that it is given, which pays only where growth is smaller than the
// whole value.
bool joins_growth(const Program& program, const Node& node, size_t port) {
  return !has_lattice_key(program, node) &&
         program.types.holds(program[node.inputs[port].from].type, [](TypeKind kind) {
           return kind == TypeKind::SetUnion || kind == TypeKind::MapUnion ||
                  kind == TypeKind::UnionFind;
         });
}

// The demand on one port of a pure node, given the demand on its outputs.
Demand port_demand(const Program& program, const Node& node, size_t port, Demand out) {
  Demand in = kMultiset;
  switch (family(node.op)) {
    case Family::Stateless:
    case Family::Chain:
      in = out;
      in.order = out.order && info(node.op).order == OutputOrder::Keeps;
      in.values = out.values || !(node.op == Op::Union || is_morphism(program, node));
      return in;
    case Family::Join:
      if (!is_lookup_join(node)) return kWholeInOrder;
      in.order = negates(node) && port == 0 && out.order;
      in.counts = !node.inputs[port].negated && out.counts;
      in.values = negates(node) || out.values || !joins_growth(program, node, port);
      return in;
    case Family::Reduction:
      if (!is_merge(node.op)) {
        in.order = !node.assumed.commutative && !proved_laws(program, node).commutative;
        return in;
      }
      [[fallthrough]];
    case Family::Grow:
      in.counts = false;
      in.values = has_lattice_key(program, node);
      return in;
    case Family::Running:
      in.order = true;
      in.changes = node.inputs[0].lifetime == Lifetime::Tick;
      return in;
    case Family::Sink:
      return node.op == Op::Null ? Demand{.changes = true} : kWholeInOrder;
    case Family::Delta:
      return {.changes = true};
    case Family::Persist:
      if (node.op != Op::Persist) return kWholeInOrder;
      return {out.order, out.counts, out.counts, out.values, !out.counts};
    case Family::Unique:
      if (node.inputs[0].lifetime == Lifetime::Static) {
        return {.order = out.order, .values = true, .changes = true};
      }
      return {out.order, false, out.repeats, out.values, true};
    case Family::Replay:
      if (node.op != Op::Seal) return kWholeInOrder;
      [[fallthrough]];
    case Family::Defer:
      in.order = out.order;
      return in;
    case Family::Difference:
      return info(node.op).has(kInternal) ? kWholeInOrder : in;
    case Family::AsofJoin:
      in.changes = out.changes;
      return port == 0 ? in : kWholeInOrder;
    case Family::Expire:
      return port == 0 ? Demand{.counts = true, .repeats = true, .values = true}
                       : Demand{.values = true, .changes = true};
    // clang-format off
    case Family::Source: case Family::Sieve: case Family::Sort: case Family::Zip:
    case Family::Integrate: case Family::Upsert: case Family::Window: case Family::Align:
    case Family::Timeline: case Family::AsOf:
      // clang-format on
      break;
  }
  return kWholeInOrder;
}

}  // namespace

Demands::Demands(const Program& program, const Graph& graph, const Purity& purity) : graph_(graph) {
  for (const Node& node : program.nodes) ports_.add(std::vector<Demand>(node.inputs.size()));
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    const Demand out = of(id);
    const bool pure = purity.of(node).pure();
    bool grew = false;
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      Demand& known = ports_[id][port];
      const Demand in = pure ? port_demand(program, node, port, out) : kWholeInOrder;
      const Demand all = together(known, in);
      grew |= std::exchange(known, all) != all;
    }
    return grew;
  });
}

Demand Demands::of(Edge edge) const {
  Demand all;
  for (const Port reader : graph_.readers(edge)) all = together(all, of(reader));
  return all;
}

Demand Demands::of(NodeId node) const {
  Demand all;
  for (const Port reader : graph_.readers_of(node)) all = together(all, of(reader));
  return all;
}

}  // namespace hfc
