#include "compiler/ir/program.h"

#include <algorithm>

namespace hfc {

bool depends_on_arrival(const Aggregation& aggregation) {
  return std::ranges::any_of(aggregation.calls, [](const AggregateCall& call) {
    return call.kind == AggregateKind::First || call.kind == AggregateKind::Last ||
           call.kind == AggregateKind::Collect;
  });
}

bool persists(const Node& node, size_t port) {
  return info(node.op).static_means == StaticMeans::Persist &&
         node.inputs[port].lifetime == Lifetime::Static;
}

bool remembers(const Node& node) {
  return info(node.op).static_means == StaticMeans::Remember &&
         node.inputs[0].lifetime == Lifetime::Static;
}

bool allows(const Node& node, std::string_view warning) {
  return std::ranges::count(node.allowed, warning) != 0;
}

std::vector<FunctionId> functions_of(const Node& node) {
  std::vector<FunctionId> all = node.functions;
  if (node.join) {
    for (const JoinCondition& condition : node.join->conditions) all.push_back(condition.test);
    all.insert(all.end(), node.join->computed.begin(), node.join->computed.end());
  }
  if (!node.aggregation) return all;
  for (const AggregateCall& call : node.aggregation->calls) {
    if (call.argument) all.push_back(call.argument);
    if (call.limit) all.push_back(call.limit);
  }
  all.push_back(node.aggregation->finish);
  return all;
}

bool calls_cpp(const Program& program) {
  return std::any_of(program.functions.begin(), program.functions.end(),
                     [](const Function& function) { return !function.header.empty(); });
}

bool uses_builtin(const Program& program, Builtin builtin) {
  bool found = false;
  for (const Function& function : program.functions)
    walk(function.body, [&](const Expr& expr) { found |= expr.is(builtin); });
  return found;
}

std::vector<TypeId> join_column_types(const Program& program, const Node& join, size_t input) {
  std::vector<TypeId> columns = column_types(program.types, program[join.inputs[input].from].type);
  if (join.join->computed.empty()) return columns;
  const TypeId computed = program.functions[join.join->computed[input]].result;
  for (const TypeId type : column_types(program.types, computed)) columns.push_back(type);
  return columns;
}

Columns key_columns(const Program& program, const Node& node, size_t port) {
  Columns key;
  if (node.join) {
    for (const JoinColumns& equal : node.join->equal) key.push_back(equal[port].index);
  } else if (takes_pairs(node.op, port)) {
    key = field_columns(program.types, program[node.inputs[port].from].type, 0);
  }
  return key;
}

std::optional<Emit> find_emit(std::string_view name) {
  for (const Emit mode : {Emit::Final, Emit::Changes, Emit::Full}) {
    if (kEmitNames.at(static_cast<size_t>(mode)) == name) return mode;
  }
  return std::nullopt;
}

}  // namespace hfc
