#include "compiler/interp/declarations.h"

#include "compiler/analysis/signature.h"
#include "compiler/interp/encoding.h"

namespace hfc::interp {

hf::Definition declarations_of(const Program& program) {
  const auto shape = [&](TypeId type) { return shape_of(program.types, type); };
  hf::Definition definition;
  definition.path = program.sources[FileId(0)].path;
  for (size_t i = 0; i < program.inputs.size(); ++i) {
    definition.inputs.push_back({program.inputs[i].name, shape(program.inputs[i].type),
                                 is_batch_input(program, i), false, program.inputs[i].path});
    definition.inputs.back().shape.table = static_cast<hf::Shape::Table>(program.inputs[i].table);
    definition.inputs.back().shape.key = program.inputs[i].key;
    definition.inputs.back().lines = program.inputs[i].lines;
    definition.inputs.back().no_history = program.inputs[i].no_history;
    definition.inputs.back().is_network = program.inputs[i].is_network;
  }
  for (const Node& node : program.nodes) {
    if (reads_input(node.op)) {
      definition.inputs[node.stream].read = true;
    }
  }
  for (const OutputStream& output : program.outputs) {
    definition.outputs.push_back({.name = output.name,
                                  .shape = shape(output.type),
                                  .path = output.path,
                                  .emit = static_cast<hf::Emit>(output.emit),
                                  .lines = output.lines});
  }
  for (const Global& global : program.globals) {
    if (!global.is_param) continue;
    definition.params.push_back({global.name, shape(program.functions[global.value].result)});
  }
  definition.waits_for_end = waits_for_end(program);
  definition.has_volatile_state = uses_builtin(program, Builtin::Restarts);
  definition.has_timeouts = uses_builtin(program, Builtin::WakeAt);
  definition.skips_errors = program.skips_errors;
  return definition;
}

}  // namespace hfc::interp
