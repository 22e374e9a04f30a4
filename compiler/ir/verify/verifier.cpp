// Runs the checks of this folder, and makes those that concern the program as a whole.
#include "compiler/ir/verifier.h"

#include <vector>

#include "compiler/ir/diagnostic_kinds.h"
#include "compiler/ir/verify/findings.h"

namespace hfc {
namespace verifier {
namespace {

void verify_globals(const Program& program) {
  for (size_t at = 0; at < program.globals.size(); ++at) {
    const Function& value = program.functions[program.globals[at].value];
    require(value.params.empty(), value.range, "a constant has parameters");
    walk(value.body, [&](const Expr& e) {
      require(e.kind != ExprKind::Global || e.index < at, e.range, "a constant reads a later one");
    });
  }
}

void verify_streams(const Program& program) {
  std::vector<size_t> sinks(program.outputs.size());
  std::vector<std::optional<Op>> readers(program.inputs.size());
  for (const Node& node : program.nodes) {
    if (node.op == Op::DestSink) ++sinks[node.stream];
    if (!reads_input(node.op)) continue;
    require(readers[node.stream].value_or(node.op) == node.op, node.range,
            "an input is read both as a stream and as a batch");
    readers[node.stream] = node.op;
  }
  for (size_t at = 0; at < sinks.size(); ++at) {
    require(sinks[at] == 1, program.outputs[at].range, "an output needs exactly one dest_sink");
  }
}

// Reports the fault of a check, and gives whether there was none.
bool passes(Diagnostics& diagnostics, const auto& check, const auto&... subject) {
  try {
    check(subject...);
    return true;
  } catch (const Fault& fault) {
    diagnostics.report(diag::kInvalidIr, fault.range, fault.message);
    return false;
  }
}

bool functions_pass(const Program& program, Diagnostics& diagnostics) {
  bool sound = true;
  for (const Function& function : program.functions) {
    sound &= passes(diagnostics, verify_function, program, function);
  }
  return sound && passes(diagnostics, verify_globals, program);
}

}  // namespace
}  // namespace verifier

void verify_functions(const Program& program, Diagnostics& diagnostics) {
  verifier::functions_pass(program, diagnostics);
}

void verify(const Program& program, Diagnostics& diagnostics) {
  using namespace verifier;
  bool sound = functions_pass(program, diagnostics);
  for (const auto check : {verify_ports, verify_types, verify_deliveries}) {
    if (!sound) return;
    for (const Node& node : program.nodes) sound &= passes(diagnostics, check, program, node);
  }
  passes(diagnostics, verify_streams, program);
}

}  // namespace hfc
