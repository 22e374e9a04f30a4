// The table of commands, in the order of `hfc --help`.
#include "compiler/driver/command.h"

namespace hfc {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      run_command(),
      query_command(),
      repl_command(),
      build_command(),
      check_command(),
      explain_command(),
      simulate_command(),
      status_command(),
      emit_command(),
      dump_command(),
      infer_command(),
      opt_command(),
      fmt_command(),
      lsp_command(),
      manual_command(),
  };
  // clang-format on
}

Parameter file_operand() { return {"FILE", "", "The .hf program", Parameter::Required}; }

Parameter optimize_option() {
  return {"-O", "LEVEL", "-O0 turns the rewrites off", Parameter::Optional, {"0", "1", "2", "3"}};
}

Parameter uncoordinated_option() {
  return {"--uncoordinated", "", "Drop the seals between parts that no verdict needs"};
}

bool optimizes(const Arguments& arguments) { return arguments.get("-O") != "0"; }

}  // namespace hfc
