#include "format1/frozen/analysis/demand.h"

#include <algorithm>

#include "format1/frozen/analysis/families.h"
#include "format1/frozen/analysis/fixpoint.h"
#include "format1/frozen/analysis/laws.h"

namespace frozen {
namespace {

constexpr Demand kWholeInOrder = {.order = true, .counts = true, .repeats = true, .values = true};
constexpr Demand kMultiset = {.counts = true, .repeats = true, .values = true, .changes = true};

Demand together(Demand a, Demand b) {
  return {a.order || b.order, a.counts || b.counts, a.repeats || b.repeats, a.values || b.values,
          a.changes || b.changes};
}

template <class Test>
bool holds_kind(const Types& types, TypeId type, const Test& test) {
  return test(types.kind(type)) || std::ranges::any_of(types[type].parts, [&](TypeId part) {
           return holds_kind(types, part, test);
         });
}

bool has_lattice_key(const Program& program, const Node& node) {
  if (!is_keyed(node.op)) return false;
  const TypeId key = program.types.part(program[node.inputs[0].from].type, 0);
  return holds_kind(program.types, key, is_lattice_kind);
}

// A join stores every growth that it is given, which pays only where growth is smaller than the
// whole value.
bool joins_growth(const Program& program, const Node& node, size_t port) {
  return !has_lattice_key(program, node) &&
         holds_kind(program.types, program[node.inputs[port].from].type, [](TypeKind kind) {
           return kind == TypeKind::SetUnion || kind == TypeKind::MapUnion ||
                  kind == TypeKind::UnionFind;
         });
}

// The demand on one port of a pure node, given the demand on its outputs.
Demand port_demand(const Program& program, const Node& node, size_t port, Demand out) {
  Demand in = kMultiset;
  if (info(node.op).has(kStateless)) {
    in = out;
    in.order = out.order && node.op != Op::Union;
    in.values = out.values || !(node.op == Op::Union || is_morphism(program, node));
  } else if (is_join(node.op)) {
    in.counts = out.counts;
    in.values = out.values || !joins_growth(program, node, port);
  } else if (is_negation(node.op)) {
    in.order = port == 0 && out.order;
    in.counts = port == 0 && out.counts;
  } else if (is_merge(node.op) || is_grow(node.op)) {
    in.counts = false;
    in.values = has_lattice_key(program, node);
  } else if (is_reduction(node.op)) {
    in.order = !node.assumed.commutative && !proved_laws(program, node).commutative;
  } else if (is_running(node.op)) {
    in.order = true;
    in.changes = node.inputs[0].lifetime == Lifetime::Tick;
  } else {
    switch (node.op) {
      case Op::Null:
      case Op::Delta:
        return {.changes = true};
      case Op::Persist:
        return {out.order, out.counts, out.counts, out.values, !out.counts};
      case Op::Unique:
        if (node.inputs[0].lifetime == Lifetime::Static) {
          return {.order = out.order, .values = true, .changes = true};
        }
        return {out.order, false, out.repeats, out.values, true};
      case Op::DeferTick:
      case Op::DeferTickLazy:
      case Op::Seal:
        in.order = out.order;
        break;
      case Op::Unpersist:
      case Op::Changes:
        break;
      case Op::PersistUntil:
        return port == 0 ? Demand{.counts = true, .repeats = true, .values = true}
                         : Demand{.values = true, .changes = true};
      default:
        return kWholeInOrder;
    }
  }
  return in;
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

}  // namespace frozen
