// The stages of sema, in order: load, spell out rules, declare, wire, infer, write out the sugar,
// lower.
#include "compiler/sema/sema.h"

#include <algorithm>
#include <array>
#include <utility>

#include "compiler/ir/checks.h"
#include "compiler/sema/graph/draft.h"
#include "compiler/sema/lower/program.h"
#include "compiler/sema/rules/expand.h"
#include "compiler/sema/schemas.h"
#include "compiler/sema/shorthands/shorthands.h"
#include "compiler/support/made_names.h"

namespace hfc::sema {
namespace {

Definitions check_definitions(const std::deque<Module>& modules, Context& context) {
  const Module& main = context.main;
  Definitions checked;
  for (const ast::TypeDecl& decl : main.file.types) context.types.check_declaration({&decl, &main});
  for (const Module& module : modules) {
    for (const ast::Constant& constant : module.file.constants) {
      if (&module == &main || constant.is_param)
        checked.globals.push_back(context.checker.constants().global({&constant, &module}));
    }
    for (const ast::Function& function : module.file.functions) {
      if (function.name.text.starts_with(kMergePrefix))
        checked.merges.push_back(context.checker.functions().standalone({&function, &module}));
    }
  }
  for (const ast::Function& function : main.file.functions) {
    const Routine* const routine = context.checker.functions().standalone({&function, &main});
    if (routine == nullptr) continue;
    checked.functions.push_back(routine);
    context.reporter.mark_used(function.name.range);
  }
  for (const ast::Flow& flow : main.file.flows) {
    std::vector<ast::Name> names;
    for (const ast::Slot& param : flow.params) names.push_back(param.name);
    require_distinct(context.reporter, names);
  }
  return checked;
}

// Pipelines that use each flow and untyped function that the program does not. `panic!()` has any
// type.
std::string trial_uses(const Module& main, const Reporter& reporter) {
  const auto call = [](const ast::Name& name, size_t count) {
    std::string text = "r#" + name.text + "(";
    for (size_t i = 0; i < count; ++i) text += "panic!(), ";
    return text + ")";
  };
  std::string text;
  for (const ast::Flow& flow : main.file.flows) {
    if (reporter.is_used(flow.name.range)) continue;
    const std::string name = fmt::format("trial_use_of_{}", flow.name.text);
    text += fmt::format("{} = {};", name, call(flow.name, flow.params.size()));
    for (size_t i = 0; i < flow.inputs.size(); ++i)
      text += fmt::format("source_iter([]) -> [{}]{};", i, name);
  }
  for (const ast::Function& function : main.file.functions) {
    if (reporter.is_used(function.name.range)) continue;
    text += fmt::format("source_iter([]) -> aggregate(|_| {});",
                        call(function.name, function.params.size()));
  }
  return text;
}

// Gives the trial uses of what the program leaves unused.
std::string check_program(SourceFile main, const SemaOptions& options, Program& program,
                          Diagnostics& diagnostics, bool is_trial) try {
  Reporter reporter(diagnostics, options.index);
  std::deque<Module> modules =
      load_modules(std::move(main), options.stdlib_dir, program.sources, diagnostics, reporter);
  if (!options.keeps_checks) remove_checks(modules.front().file);
  if (!diagnostics.has_errors()) expand_networks(modules.front().file);
  if (!diagnostics.has_errors()) expand_rules(modules, reporter);
  if (!diagnostics.has_errors()) expand_implicit_flows(modules, reporter);
  if (!diagnostics.has_errors()) expand_checks(modules.front().file, reporter);
  if (diagnostics.has_errors()) return "";

  Solver solver(reporter);
  TypeNames types(solver, reporter);
  ExprBuilder exprs(solver, reporter);
  Names names(exprs, types);
  Checker checker(exprs, names);
  Context context{program, reporter, solver,          types,   exprs,
                  names,   checker,  modules.front(), options, is_trial};
  declare_streams(context);
  declare_parts(context);
  const Definitions definitions = check_definitions(modules, context);
  wire_graph(context);
  describe_feeds(context);
  find_timelines(context);
  type_graph(context);
  if (is_trial) {
    // A guess at a type that a real use would give could cause an error of its own.
    solver.settle();
    return "";
  }
  solver.finish();
  if (!reporter.failed()) write_sugar(context);
  if (!reporter.failed()) lower_program(definitions, context);
  mark_networks(context.main.file, program);
  return trial_uses(context.main, reporter);
} catch (const Abandoned&) {
  assert(diagnostics.has_errors());
  return "";
}

// Flows and untyped functions are checked where they are used. For those that are not, the program
// is checked again with trial uses, keeping the errors that no choice of arguments would mend.
void check_unused(const SourceFile& main, const std::string& uses, const SemaOptions& options,
                  Diagnostics& diagnostics) {
  // A trial use gives no closures and no timelines, and may compete with a real one for a stream.
  constexpr std::array kDoubtful = {diag::kMisplacedClosure, diag::kNotOnTimeline,
                                    diag::kPortFedTwice, diag::kMixedSources};
  const auto last_line = static_cast<uint32_t>(std::ranges::count(main.text, '\n') + 1);
  const auto is_added = [&](SourceRange range) {
    return range.file == kMainFile && range.line > last_line;
  };
  Program scratch;
  Diagnostics found;
  check_program(
      {main.path, main.text + "\n" + uses},
      {.stdlib_dir = options.stdlib_dir, .schemas = options.schemas, .keeps_checks = true}, scratch,
      found, true);
  for (Diagnostic each : found.all()) {
    if (is_added(each.range) || each.kind.severity != Severity::Error ||
        std::ranges::count(kDoubtful, each.kind.name, &DiagnosticKind::name) != 0)
      continue;
    std::erase_if(each.notes, [&](const Diagnostic::Note& note) { return is_added(note.range); });
    diagnostics.add(each);
  }
}

// Its warnings have been given, and a stream that only a check reads deserves none.
Program without_checks(const SourceFile& main, const SemaOptions& options,
                       Diagnostics& diagnostics) {
  if (options.index != nullptr) *options.index = {};
  Program program;
  Diagnostics found;
  check_program(main, options, program, found, false);
  for (const Diagnostic& each : found.all()) {
    if (each.kind.severity == Severity::Error) diagnostics.add(each);
  }
  return program;
}

}  // namespace
}  // namespace hfc::sema

namespace hfc {

Program build_program(SourceFile main, SemaOptions options, Diagnostics& diagnostics) {
  sema::Schemas schemas;
  if (options.schemas == nullptr) options.schemas = &schemas;
  Program program;
  Diagnostics found;
  const bool keeps_checks = std::exchange(options.keeps_checks, true);
  const std::string uses = sema::check_program(std::move(main), options, program, found, false);
  if (!uses.empty() && !found.has_errors() && !program.sources[sema::kMainFile].is_translated()) {
    sema::check_unused(program.sources[sema::kMainFile], uses, options, found);
  }
  options.keeps_checks = keeps_checks;
  if (!keeps_checks && !found.has_errors() && check_part(program))
    program = sema::without_checks(program.sources[sema::kMainFile], options, found);
  // They are found stage by stage, but read from the top of the file.
  std::vector<Diagnostic> sorted(found.all().begin(), found.all().end());
  std::stable_sort(sorted.begin(), sorted.end(),
                   [](const Diagnostic& a, const Diagnostic& b) { return a.range < b.range; });
  for (const Diagnostic& each : sorted) diagnostics.add(each);
  return program;
}

}  // namespace hfc
