#include "format1/frozen/ir/program.h"

#include <algorithm>

namespace frozen {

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
  if (!node.aggregation) return all;
  for (const AggregateCall& call : node.aggregation->calls) {
    if (call.argument) all.push_back(call.argument);
    if (call.limit) all.push_back(call.limit);
  }
  all.push_back(node.aggregation->finish);
  return all;
}

}  // namespace frozen
