#include "compiler/planner/draft.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include "compiler/planner/identity.h"
#include "compiler/planner/path_builder.h"

namespace hfc::planner {
namespace {

// Its ASCII letters and digits, with an underscore after each word.
std::string words_of(std::string_view name) {
  std::string kept;
  for (const char c : std::string(name) + " ") {
    if (llvm::isAlpha(c) || (llvm::isDigit(c) && !kept.empty())) {
      kept += c;
    } else if (!kept.empty() && kept.back() != '_') {
      kept += '_';
    }
  }
  return kept;
}

std::string name_of_origin(const Program& program, const Node& node) {
  if (reads_input(node.op)) return words_of(program.inputs[node.stream].name) + "input";
  if (node.op == Op::DestSink) return words_of(program.outputs[node.stream].name) + "output";
  return words_of(node.name) + std::string(name_of(node));
}

}  // namespace

std::string Names::take(const std::string& wanted) {
  // Numbers are tried from where a search by doubling ends, since thousands may share a name.
  const auto numbered = [&](size_t n) { return n == 1 ? wanted : wanted + std::to_string(n); };
  size_t used = 0;
  for (size_t stride = size_t{1} << 20; stride > 0; stride /= 2) {
    if (taken_.contains(numbered(used + stride))) used += stride;
  }
  while (!taken_.insert(numbered(++used)).second) continue;
  return numbered(used);
}

Draft::Draft(const Program& program, plan::Plan& plan, NodeMap<uint64_t> given_identities)
    : program(program),
      plan(plan),
      graph(program),
      identities(given_identities.size() > 0 ? std::move(given_identities)
                                             : node_identities(program)),
      choices(program, graph, identities),
      edge_paths(program),
      port_paths(program.nodes.size()),
      stores(program.nodes.size()),
      endpoints(program.nodes.size()),
      turns(program.nodes.size()) {
  Names origin_names;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    flow.origins.add({origin_names.take(name_of_origin(program, node)), std::string(name_of(node)),
                      node.range, node.reason});
    for (size_t port = 0; port < node.inputs.size(); ++port) {
      const Edge from = node.inputs[port].from;
      const std::string role = node.inputs.size() == 1 ? "in" : fmt::format("in{}", port);
      port_paths[id].push_back(
          from ? add_path(id, role, program[from].type, weight_of(program[from])) : plan::PathId());
    }
    for (uint32_t port = 0; port < node.outputs.size(); ++port) {
      const Output& edge = node.outputs[port];
      edge_paths[{id, port}] =
          add_path(id, node.outputs.size() == 1 ? "out" : fmt::format("out{}", port), edge.type,
                   weight_of(edge));
    }
  }
  for (const NodeId id : program.nodes.ids()) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      PathBuilder edge(*this, id, edge_paths[{id, port}]);
      // Rules count their own items.
      if (!program.nodes[id].in_rule) edge.add({plan::StepKind::Count});
      for (const Port reader : graph.readers({id, port})) {
        if (reads_relations(program.nodes[reader.node])) continue;
        PathBuilder(*this, reader.node, edge.id())
            .send(port_paths[reader.node][reader.index], edge.row());
      }
    }
  }
}

std::string Draft::name_for(NodeId owner, std::string_view role) const {
  const std::string& name = flow.origins[origin_of(owner)].name;
  return role.empty() ? name : fmt::format("{}_{}", name, role);
}

plan::PathId Draft::add_path(NodeId owner, std::string_view role, TypeId row, plan::Weight weight) {
  plan::Path path = {path_names.take(name_for(owner, role)), origin_of(owner), row, weight};
  if (row) {
    for (const TypeId column : column_types(plan.declarations.types, row))
      path.variables.add(column);
  }
  return flow.paths.add(std::move(path));
}

}  // namespace hfc::planner
