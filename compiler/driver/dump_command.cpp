// hfc dump: shows the IR after any pass, or the plan.
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/specialize.h"
#include "compiler/ir/printer.h"
#include "compiler/plan/text.h"
#include "compiler/plan/verifier.h"
#include "compiler/report/drawing.h"
#include "compiler/report/ir_json.h"
#include "compiler/report/plan_formats.h"

namespace hfc {
namespace {

int dump_plan(const Arguments& arguments) {
  const std::string format = arguments.get("--format", "text");
  if (arguments.has("--after"))
    throw CommandError("--plan comes after all passes, so it excludes --after", kBadUsage);
  if (format == "mermaid")
    throw CommandError("--plan has the formats text, json and dot", kBadUsage);
  const bool on_cluster = arguments.has("--on-cluster");
  const Plans plans = make_plans(load_with_emit(arguments), split_options(arguments), on_cluster);
  const plan::Plan& plan = plans.cluster ? *plans.cluster : plans.process;
  plan::verify_plan(plan);
  write_stdout(format == "json"  ? plan_to_json(plan)
               : format == "dot" ? plan_to_dot(plan)
                                 : print_plan(plan, plan::Detail::Readable));
  return kSuccess;
}

int run_dump(const Arguments& arguments) {
  if (arguments.has("--plan")) return dump_plan(arguments);
  if (arguments.has("--on-cluster")) throw CommandError("--on-cluster needs --plan", kBadUsage);
  const bool optimize = optimizes(arguments);
  const std::string after = arguments.get("--after");
  const bool unchanged = after == "sema";
  if (arguments.has("--after") && !unchanged) find_pass(after, optimize);

  const Program written = load_with_emit(arguments);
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
          "Show a program's IR, or its plan",
          {file_operand(),
           {"--after", "PASS", "Stop after this pass; 'sema' is before any ('hfc opt --list')"},
           {"--plan", "", "Show the plan: the stores, paths and schedule that the C++ spells out"},
           emit_option(),
           {"--on-cluster", "", "With --plan: that of a program's parts, as a cluster runs them"},
           {"--format",
            "FORMAT",
            "How to show it (default: text)",
            Parameter::Optional,
            {"text", "json", "dot", "mermaid"}},
           uncoordinated_option(),
           for_ranks_option(),
           optimize_option()},
          run_dump};
}

}  // namespace hfc
