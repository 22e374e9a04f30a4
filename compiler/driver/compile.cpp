#include "compiler/driver/compile.h"

#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <utility>

#include "compiler/analysis/checks/check.h"
#include "compiler/codegen/codegen.h"
#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "compiler/passes/exact_sums.h"
#include "compiler/report/outline.h"
#include "compiler/syntax/digest.h"
#include "hf/checkpoint/stored_plan.h"

namespace hfc {

void report(const Diagnostics& diagnostics, const Sources& sources) {
  const bool colour = isatty(STDERR_FILENO) != 0 && environment("NO_COLOR").empty() &&
                      environment("TERM") != "dumb";
  fmt::print(stderr, "{}", render(diagnostics, sources, colour));
  if (diagnostics.has_errors()) throw CommandError("");
}

Program load_program(SourceFile source, sema::Schemas* schemas, SourceIndex* index) {
  Diagnostics diagnostics;
  Program program = build_program(std::move(source),
                                  {find_installation().stdlib_dir, index, schemas}, diagnostics);
  if (!diagnostics.has_errors()) check_graph(program, diagnostics);
  if (!diagnostics.has_errors()) make_sums_exact(program);
  report(diagnostics, program.sources);
  return program;
}

Pass find_pass(std::string_view name, bool optimize) {
  std::string names;
  for (const Pass& pass : pipeline(optimize)) {
    if (pass.name == name) return pass;
    names += fmt::format("{}{}", names.empty() ? "" : ", ", pass.name);
  }
  throw CommandError(fmt::format("no pass '{}'; the passes are {}", name, names), kBadUsage);
}

void run_passes(Program& program, bool optimize, std::string_view last) {
  for (const Pass& pass : pipeline(optimize)) {
    pass.run(program);
    if (pass.name == last) return;
  }
}

SplitOptions split_options(const Arguments& arguments) {
  return {optimizes(arguments), arguments.has("--uncoordinated")};
}

std::optional<Split> split_if_parted(const Program& program, const SplitOptions& options) {
  if (!has_parts(program)) return std::nullopt;
  return split_program(program, options);
}

std::string program_digest(const Program& program, const SplitOptions& options) {
  return source_digest(program.sources) +
         (options.uncoordinated && has_parts(program) ? " uncoordinated" : "") +
         std::string(program.skips_errors ? hf::checkpoint::kSkippingSuffix : "");
}

Plans make_plans(const Program& program, const SplitOptions& options, bool for_cluster) {
  const std::optional<Split> split = for_cluster ? split_if_parted(program, options) : std::nullopt;
  Program compiled = program;
  run_passes(compiled, options.optimize);
  Plans plans = {make_plan(compiled),
                 split ? std::optional(plan_for_cluster(*split)) : std::nullopt,
                 program_digest(program, options)};
  plans.outline = outline_of_plan(program, compiled, plans.process);
  if (split && plans.cluster && !options.uncoordinated)
    plans.cluster_outline = outline_of_cluster(program, *split, *plans.cluster);
  return plans;
}

std::string emit_program(const Plans& plans, Product product) {
  return emit_cpp(plans.process, {.cluster = plans.cluster ? &*plans.cluster : nullptr,
                                  .source_digest = plans.source_digest,
                                  .format1_guide = plans.format1_guide,
                                  .outline = plans.outline,
                                  .cluster_outline = plans.cluster_outline,
                                  .is_shared = product == Product::SharedLibrary});
}

void refuse_to_overwrite(const Program& program, const std::string& path) {
  for (const SourceFile& source : program.sources) {
    if (llvm::sys::fs::equivalent(source.path, path)) {
      throw CommandError(fmt::format("the output '{}' is a source of the program", path),
                         kBadUsage);
    }
  }
}

}  // namespace hfc
