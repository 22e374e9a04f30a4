#include "compiler/analysis/live_columns.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/columns.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/fixpoint.h"

namespace hfc {
namespace {

using Live = std::set<uint32_t>;

// The columns of a parameter on which anything that the function does depends.
Live read_by(const Program& program, FunctionId function, size_t parameter = 0) {
  ColumnUse use = column_use(program, function, parameter);
  use.examined.insert(use.result.begin(), use.result.end());
  use.examined.erase(ColumnUse::kComputed);
  return use.examined;
}

Live live_in_join(const Program& program, const JoinShape& join, uint32_t port, const Live& out) {
  JoinColumns used = pick(join.result, {out.begin(), out.end()});
  for (const JoinColumns& equal : join.equal) llvm::append_range(used, equal);
  for (const JoinCondition& condition : join.conditions) {
    const bool takes_row = program.functions[condition.test].params.size() == 1;
    const Live read = takes_row ? read_by(program, condition.test) : Live();
    llvm::append_range(
        used, takes_row ? pick(condition.columns, {read.begin(), read.end()}) : condition.columns);
  }
  Live live;
  for (const JoinColumn column : used) {
    if (column.input == port) live.insert(column.index);
  }
  return live;
}

// Of an aggregate or a fold.
Live live_in_reduction(const Program& program, const Node& node) {
  Live of_value = node.aggregation ? Live() : read_by(program, node.functions[1], 1);
  if (node.aggregation) {
    for (const AggregateCall& call : node.aggregation->calls) {
      if (call.argument) of_value.merge(read_by(program, call.argument));
    }
  }
  const Columns key = key_columns(program, node, 0);
  Live live(key.begin(), key.end());
  for (const uint32_t column : of_value) live.insert(key.size() + column);
  return live;
}

// None if every column is live.
std::optional<Live> live_at(const Program& program, const Node& node, uint32_t port, Live out) {
  const Input& input = node.inputs[port];
  if (input.distinct || input.integrates) return std::nullopt;
  if (node.join && node.join->computed.empty()) return live_in_join(program, *node.join, port, out);
  if (is_aggregate(node.op) || node.op == Op::Fold || node.op == Op::FoldKeyed) {
    return live_in_reduction(program, node);
  }
  if (node.op == Op::Project || node.op == Op::Map) {
    ColumnUse use =
        node.op == Op::Map ? column_use(program, node.functions[0]) : ColumnUse{node.columns, {}};
    for (const uint32_t column : out) use.examined.insert(use.result[column]);
    use.examined.erase(ColumnUse::kComputed);
    return use.examined;
  }
  if (node.op == Op::FilterMap || node.op == Op::FlatMap)
    return read_by(program, node.functions[0]);
  if (node.op == Op::Sieve && port == 1) out.clear();
  constexpr std::array kPassOn = {Op::Filter, Op::Assert, Op::Inspect, Op::Partition, Op::SortByKey,
                                  Op::Sieve,  Op::Union,  Op::Chain,   Op::Persist,   Op::Added,
                                  Op::Weigh,  Op::Leave,  Op::Replay,  Op::Seal};
  if (!llvm::is_contained(kPassOn, node.op)) return std::nullopt;
  if (!node.functions.empty()) out.merge(read_by(program, node.functions[port]));
  return out;
}

}  // namespace

LiveColumns::LiveColumns(const Program& program) {
  const Graph graph(program);
  for (const Node& node : program.nodes) ports_.add(std::vector<Live>(node.inputs.size()));
  iterate(program, graph, Direction::Backward, [&](NodeId id) {
    const Node& node = program.nodes[id];
    Live out;
    for (const Port reader : graph.readers_of(id)) out.insert(of(reader).begin(), of(reader).end());
    bool grew = false;
    for (uint32_t port = 0; port < node.inputs.size(); ++port) {
      if (!node.inputs[port].from) continue;
      const std::optional<Live> live = live_at(program, node, port, out);
      for (const uint32_t column :
           all_columns(program.types, program[node.inputs[port].from].type)) {
        if (!live || live->contains(column)) grew |= ports_[id][port].insert(column).second;
      }
    }
    return grew;
  });
}

}  // namespace hfc
