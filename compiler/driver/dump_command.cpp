// hfc dump: shows the IR after any pass.
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/ir/printer.h"
#include "compiler/report/drawing.h"
#include "compiler/report/ir_json.h"

namespace hfc {
namespace {

int run_dump(const Arguments& arguments) {
  const bool optimize = optimizes(arguments);
  const std::string after = arguments.get("--after");
  const bool unchanged = after == "sema";
  if (arguments.has("--after") && !unchanged) find_pass(after, optimize);

  const Program written = load_program(arguments.get("FILE"));
  Program program = written;
  if (!unchanged) run_passes(program, optimize, after);
  const std::string format = arguments.get("--format", "text");
  if (format == "text") write_stdout(print_ir(program));
  if (format == "json") write_stdout(ir_to_json(program));
  if (format == "dot") write_stdout(draw_dot(program, written));
  if (format == "mermaid") write_stdout(draw_mermaid(program, written));
  return kSuccess;
}

}  // namespace

Command dump_command() {
  return {"dump",
          "Show a program's IR",
          {file_operand(),
           {"--after", "PASS", "Stop after this pass; 'sema' is before any ('hfc opt --list')"},
           {"--format",
            "FORMAT",
            "How to show it (default: text)",
            Parameter::Optional,
            {"text", "json", "dot", "mermaid"}},
           optimize_option()},
          run_dump};
}

}  // namespace hfc
