#include "format1/frozen/analysis/exclusive.h"

#include <algorithm>
#include <map>
#include <optional>
#include <set>

#include "format1/frozen/analysis/fixpoint.h"

namespace frozen {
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
  const auto in_tick = [&](size_t port) { return std::min(in(port), Exclusive::InTick); };
  if (node.outputs[0].delivery == Delivery::Growth) return Exclusive::No;
  switch (node.op) {
    case Op::Unique:
    case Op::Enumerate:

      if (remembers(node) && node.outputs[0].delivery == Delivery::Items) return Exclusive::Ever;
      return std::max(in(0), Exclusive::InTick);
    case Op::Join:
    case Op::CrossJoin:
    case Op::Fold:
    case Op::Reduce:
    case Op::FoldKeyed:
    case Op::ReduceKeyed:
    case Op::Aggregate:
    case Op::AggregateKeyed:
    case Op::LatticeMerge:
    case Op::LatticeMergeKeyed:
    case Op::Delta:
    case Op::Upsert:
    case Op::Changes:
      return Exclusive::InTick;
    case Op::JoinMultiset:
    case Op::CrossJoinMultiset:
      return std::min(in_tick(0), in_tick(1));
    case Op::Map:
      return is_injective(program, program.functions[node.functions[0]]) ? in(0) : Exclusive::No;
    case Op::Persist:
      return persisted(in(0));
    case Op::Added:
      return in(0) == Exclusive::No ? Exclusive::No : Exclusive::Ever;
    case Op::Seal:
    case Op::Replay:
    case Op::Unpersist:
    case Op::Diff:
      return in_tick(0);
    case Op::Filter:
    case Op::Inspect:
    case Op::Assert:
    case Op::Identity:
    case Op::Tee:
    case Op::Partition:
    case Op::Demux:
    case Op::Difference:
    case Op::AntiJoin:
    case Op::Sort:
    case Op::SortByKey:
    case Op::DeferTick:
    case Op::DeferTickLazy:
    case Op::Weigh:
    case Op::Enter:
    case Op::Leave:
      return in(0);
    default:
      return Exclusive::No;
  }
}

}  // namespace

bool is_injective(const Program& program, const Function& function) {
  return !changes_locals_or_returns(function) &&
         CopiedParts(program, function).cover(function.params[0].type, {});
}

EdgeMap<Exclusive> exclusive_edges(const Program& program, const Graph& graph) {
  return solve_forward(program, graph, Exclusive::Ever,
                       [&](NodeId id, const EdgeMap<Exclusive>& facts) {
                         return output_exclusive(program, program.nodes[id], facts);
                       });
}

}  // namespace frozen
