// The table of commands, in the order of `hfc --help`.
#include "compiler/driver/command.h"
#include "compiler/driver/source.h"

namespace hfc {

std::vector<Command> all_commands() {
  // clang-format off
  return {
      with_souffle_options(run_command()),
      query_command(),
      repl_command(),
      with_souffle_options(build_command()),
      with_souffle_options(check_command()),
      with_souffle_options(explain_command()),
      with_souffle_options(simulate_command()),
      state_command(),
      status_command(),
      with_souffle_options(emit_command()),
      with_souffle_options(dump_command()),
      with_souffle_options(translate_command()),
      infer_command(),
      opt_command(),
      fmt_command(),
      lsp_command(),
      manual_command(),
  };
  // clang-format on
}

Parameter file_operand() {
  return {"FILE", "", "The .hf program, or one of Soufflé's .dl", Parameter::Required};
}

Parameter optimize_option() {
  return {"-O", "LEVEL", "-O0 turns the rewrites off", Parameter::Optional, {"0", "1", "2", "3"}};
}

Parameter uncoordinated_option() {
  return {"--uncoordinated", "", "Drop the seals between parts that no verdict needs"};
}

Parameter for_ranks_option() {
  return {"--for-ranks", "", "Compile recursion and rules so that ranks of MPI can share them"};
}

bool optimizes(const Arguments& arguments) { return arguments.get("-O") != "0"; }

}  // namespace hfc
