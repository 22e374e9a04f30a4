#include "compiler/report/ir_json.h"

#include <nlohmann/json.hpp>

#include "compiler/ir/printer.h"
#include "compiler/ir/text/expr_printer.h"
#include "compiler/report/plan_summary.h"
#include "compiler/report/strata.h"

namespace hfc {
namespace {

using IrJson = nlohmann::ordered_json;

void set_unless_empty(IrJson& object, const char* key, const std::string& text) {
  if (!text.empty()) object[key] = text;
}

template <class Streams>
IrJson streams_json(const Types& types, const Streams& streams) {
  IrJson list = IrJson::array();
  for (const auto& stream : streams) {
    list.push_back({{"name", stream.name}, {"type", types.spell(stream.type)}});
  }
  return list;
}

IrJson input_json(const Input& input) {
  if (!input.from) return nullptr;
  return {{"node", input.from.node.index},
          {"port", input.from.port},
          {"lifetime", lifetime_name(input.lifetime).substr(1)}};
}

IrJson output_json(const Types& types, const Output& output) {
  IrJson json = {{"type", types.spell(output.type)}, {"delivery", delivery_name(output.delivery)}};
  if (output.time) json["time"] = types.spell(output.time);
  return json;
}

void describe_node(const Program& program, const Node& node, const std::string& state,
                   IrJson& json) {
  json["op"] = info(node.op).name;
  if (node.written) json["written"] = name_of(node);
  set_unless_empty(json, "name", node.name);
  if (node.op == Op::DestSink) json["stream"] = program.outputs[node.stream].name;
  if (reads_input(node.op)) {
    json["stream"] = program.inputs[node.stream].name;
  }
  if (node.range.file) {
    json["file"] = program.sources[node.range.file].path;
    json["line"] = node.range.line;
  }
  if (node.part) json["part"] = program.parts[node.part].name;
  if (node.in_rule) json["in_rule"] = true;
  set_unless_empty(json, "state", state);
  set_unless_empty(json, "replay", node.reason);
  json["functions"] = json["inputs"] = json["outputs"] = IrJson::array();
  for (const FunctionId function : node.functions) json["functions"].push_back(function.index);
  for (const Input& input : node.inputs) json["inputs"].push_back(input_json(input));
  for (const Output& out : node.outputs) json["outputs"].push_back(output_json(program.types, out));
}

}  // namespace

std::string ir_to_json(const Program& program) {
  IrJson json = {{"delivered", program.delivered},
                 {"inputs", streams_json(program.types, program.inputs)},
                 {"outputs", streams_json(program.types, program.outputs)},
                 {"nodes", IrJson::array()},
                 {"functions", IrJson::array()}};
  const NodeMap<OperatorSummary> summaries = summarize_plan(program);
  const Graph graph(program);
  const NodeMap<size_t> strata = number_strata(program, graph);
  for (const NodeId id : program.nodes.ids()) {
    IrJson node = {{"id", id.index}, {"stratum", strata[id]}, {"in_cycle", graph.in_cycle(id)}};
    describe_node(program, program.nodes[id], summaries[id].state, node);
    json["nodes"].push_back(std::move(node));
  }
  const ir_text::Labels labels(program);
  Types types = program.types;
  for (const FunctionId id : program.functions.ids()) {
    json["functions"].push_back(ir_text::print_function(program, id, labels, types));
  }
  return json.dump(2, ' ', false, IrJson::error_handler_t::replace) + "\n";
}

}  // namespace hfc
