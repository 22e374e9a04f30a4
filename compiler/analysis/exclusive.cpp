#include "compiler/analysis/exclusive.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "compiler/analysis/fixpoint.h"

namespace hfc {
namespace {

// A function is injective if every part of its parameter is copied into its result.
class CopiedParts {
 public:
  CopiedParts(const Program& program, const Function& function) : types_(program.types) {
    bind(function.params[0], {});
    collect(function.body);
  }

  using Path = std::vector<uint32_t>;  // Field numbers, from the parameter down.

  bool cover(TypeId type, const Path& path) const {
    if (copied_.contains(path)) return true;
    if (!is_record(types_.kind(type))) return false;
    for (uint32_t i = 0; i < types_[type].parts.size(); ++i) {
      if (!cover(types_.part(type, i), extended(path, i))) return false;
    }
    return true;
  }

 private:
  static Path extended(Path path, uint32_t field) {
    path.push_back(field);
    return path;
  }

  void bind(const Pattern& pattern, const Path& path) {
    if (pattern.kind == PatternKind::Bind) locals_[pattern.index] = path;
    if (pattern.kind != PatternKind::Record) return;
    for (uint32_t i = 0; i < pattern.parts.size(); ++i) bind(pattern.parts[i], extended(path, i));
  }

  std::optional<Path> path_of(const Expr& expr) const {
    if (expr.kind == ExprKind::Local && locals_.contains(expr.index)) return locals_.at(expr.index);
    if (expr.kind != ExprKind::Field) return std::nullopt;
    const std::optional<Path> record = path_of(expr.args[0]);
    return record ? std::optional(extended(*record, expr.index)) : std::nullopt;
  }

  void collect(const Expr& expr) {
    if (const std::optional<Path> path = path_of(expr)) copied_.insert(*path);
    if (expr.kind == ExprKind::Record || expr.kind == ExprKind::Variant ||
        (expr.kind == ExprKind::Block && expr.args.size() == 1)) {
      for (const Expr& arg : expr.args) collect(arg);
    }
  }

  const Types& types_;
  std::map<uint32_t, Path> locals_;
  std::set<Path> copied_;
};

bool changes_locals_or_returns(const Function& function) {
  bool found = false;
  walk(function.body, [&](const Expr& expr) {
    found |= changes_first_argument(expr) || expr.kind == ExprKind::Return;
  });
  return found;
}

bool tells_items_apart(const Program& program, const Node& node) {
  if (node.op == Op::Map) return is_injective(program, program.functions[node.functions[0]]);
  return node.op == Op::Project &&
         other_columns(program.types, program[node.inputs[0].from].type, node.columns).empty();
}

// Whether each column of each input is in a join's result, or equal to one that is.
bool gives_every_column(const Program& program, const Node& node) {
  std::set<JoinColumn> given(node.join->result.begin(), node.join->result.end());
  for (const JoinColumns& equal : node.join->equal) {
    if (std::ranges::any_of(equal, [&](JoinColumn column) { return given.contains(column); })) {
      given.insert(equal.begin(), equal.end());
    }
  }
  for (uint32_t input = 0; input < node.inputs.size(); ++input) {
    for (const uint32_t index : all_columns(program.types, program[node.inputs[input].from].type)) {
      if (!given.contains({input, index})) return false;
    }
  }
  return true;
}

Exclusive persisted(Exclusive input) {
  return input == Exclusive::Ever ? Exclusive::InTick : Exclusive::No;
}

Exclusive output_exclusive(const Program& program, const Node& node,
                           const EdgeMap<Exclusive>& facts) {
  const auto in = [&](size_t port) {
    const Input& input = node.inputs[port];
    if (input.distinct) return Exclusive::InTick;
    const bool stores = persists(node, port) && program[input.from].delivery == Delivery::Items;
    return stores ? persisted(facts[input.from]) : facts[input.from];
  };
  if (node.outputs[0].delivery == Delivery::Growth) return Exclusive::No;
  const OpInfo& op = info(node.op);
  if (op.has(kGivesSet)) return Exclusive::InTick;
  if (op.has(kKeepsSet)) return in(0);
  switch (op.family) {
    case Family::Running:
      if (node.op != Op::Enumerate) return Exclusive::No;
      [[fallthrough]];
    case Family::Unique:
      if (remembers(node) && node.outputs[0].delivery == Delivery::Items) return Exclusive::Ever;
      return std::max(in(0), Exclusive::InTick);
    case Family::Join: {
      if (node.join && !gives_every_column(program, node)) return Exclusive::No;
      if (negates(node)) return in(0);
      Exclusive all = Exclusive::InTick;
      for (size_t port = 0; port < node.inputs.size(); ++port) all = std::min(all, in(port));
      return all;
    }
    case Family::Stateless:
      return tells_items_apart(program, node) ? in(0) : Exclusive::No;
    case Family::Persist:
      if (node.op == Op::Persist) return persisted(in(0));
      return in(0) == Exclusive::No ? Exclusive::No : Exclusive::Ever;
    case Family::Replay:
    case Family::Difference:
      return std::min(in(0), Exclusive::InTick);
    // clang-format off
    case Family::Source: case Family::Sink: case Family::Chain: case Family::Sieve:
    case Family::Reduction: case Family::Grow: case Family::Delta: case Family::Sort:
    case Family::Zip: case Family::Defer: case Family::Integrate: case Family::Upsert:
    case Family::Expire: case Family::Window: case Family::Align: case Family::AsofJoin:
    case Family::Timeline: case Family::AsOf:
      // clang-format on
      break;
  }
  return Exclusive::No;
}

}  // namespace

bool is_injective(const Program& program, const Function& function) {
  return !changes_locals_or_returns(function) &&
         CopiedParts(program, function).cover(function.params[0].type, {});
}

bool keeps_key(const Program& program, const Function& function) {
  const TypeId key = program.types.part(function.params[0].type, 0);
  return is_injective(program, function) ||
         (!changes_locals_or_returns(function) && CopiedParts(program, function).cover(key, {0}));
}

EdgeMap<Exclusive> exclusive_edges(const Program& program, const Graph& graph) {
  return solve_forward(program, graph, Exclusive::Ever,
                       [&](NodeId id, const EdgeMap<Exclusive>& facts) {
                         return output_exclusive(program, program.nodes[id], facts);
                       });
}

}  // namespace hfc
