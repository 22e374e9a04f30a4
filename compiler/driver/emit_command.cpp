// hfc emit: writes a program's C++.
#include "compiler/codegen/codegen.h"
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"

namespace hfc {
namespace {

int run_emit(const Arguments& arguments) {
  Program program = load_program(arguments.get("FILE"));
  const std::string output = arguments.get("--output", "-");
  refuse_to_overwrite(program, output);
  run_passes(program, optimizes(arguments));
  write_file(output, emit_cpp(program, {}));
  return kSuccess;
}

}  // namespace

Command emit_command() {
  return {"emit",
          "Write a program as C++",
          {file_operand(),
           {"--output", "PATH", "Where to write (default: stdout)", Parameter::Optional, {}, "-o"},
           optimize_option()},
          run_emit};
}

}  // namespace hfc
