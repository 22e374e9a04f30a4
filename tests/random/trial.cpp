#include "tests/random/trial.h"

#include <fmt/format.h>

#include <stdexcept>

#include "compiler/codegen/codegen.h"
#include "compiler/ir/verifier.h"
#include "compiler/parts/split.h"
#include "compiler/passes/pipeline.h"
#include "compiler/plan/text.h"
#include "compiler/plan/verifier.h"
#include "compiler/plan_interp/plan_interp.h"
#include "tests/random/isolate.h"

namespace hfc::random {
namespace {

std::string name_of(size_t index) { return fmt::format("case{}", index); }

void verify_after(std::string_view pass, const Program& program) {
  Diagnostics faults;
  verify(program, faults);
  if (faults.all().empty()) return;
  throw std::logic_error(fmt::format("after {}: {}", pass, faults.all()[0].message));
}

// What is compiled has been through its text, as a checkpoint's plan has.
plan::Plan as_stored(const plan::Plan& made) {
  const std::string text = print_plan(made);
  plan::Plan read = plan::parse_plan(text);
  verify_plan(read);
  if (print_plan(read) != text) throw std::logic_error("the plan's text does not read back");
  return read;
}

plan::Plan planned(Program program, const TrialOptions& options) {
  verify_after("sema", program);
  for (const Pass& pass : pipeline(options.optimize)) {
    pass.run(program);
    verify_after(pass.name, program);
  }
  return as_stored(make_plan(program));
}

std::string compile_to_cpp(Program program, const TrialOptions& options, const std::string& name) {
  program.for_ranks = options.for_ranks;
  const plan::Plan plan = planned(program, options);
  std::optional<Split> split;
  if (options.parts != Parts::None)
    split = split_program(placed_at_random(program),
                          {options.optimize, options.parts == Parts::Uncoordinated});
  const std::optional<plan::Plan> cluster =
      split ? std::optional(as_stored(plan_for_cluster(*split))) : std::nullopt;
  return emit_cpp(
      plan, {.name_space = name, .with_main = false, .cluster = cluster ? &*cluster : nullptr});
}

}  // namespace

Trial::Trial(std::vector<Case> cases, const TrialOptions& options)
    : options_(options), early_(cases.size()) {
  std::map<std::string, std::string> programs;
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string name = name_of(i);
    const Subject& subject =
        subjects_.emplace_back(interpret_case(std::move(cases[i]), name + ".hf"));
    if (!subject.rejection.empty()) {
      early_[i] = {Fault::Rejected, subject.rejection};
      continue;
    }
    Outcome cpp = isolated([&] { return compile_to_cpp(subject.program, options, name); });
    if (cpp.returned) {
      programs[name] = std::move(cpp.text);
    } else {
      early_[i] = {Fault::Compiler, cpp.text};
    }
  }
  if (options.workshop == nullptr) return;
  library_ = std::make_shared<Library>(std::move(programs), *options.workshop);
  for (size_t i = 0; i < cases.size(); ++i) {
    const std::string error = library_->error(name_of(i));
    if (!error.empty()) early_[i] = {Fault::Cpp, error};
  }
}

Finding Trial::judge(size_t index, const Subject& subject) const {
  if (early_[index].fault != Fault::None) return early_[index];
  const Outcome run = isolated([&] {
    if (const plan::Plan plan = planned(subject.program, options_); can_interpret(plan)) {
      const std::string difference = compare_run(subject, interpret(plan));
      if (!difference.empty()) return "with its plan interpreted: " + difference;
    }
    if (!library_) return std::string();
    const hf::Definition compiled = library_->definition(name_of(index));
    return options_.parts == Parts::None ? compare_runs(subject, compiled)
                                         : compare_on_network(subject, compiled, options_.parts);
  });
  return {run.returned && run.text.empty() ? Fault::None : Fault::Run, run.text};
}

}  // namespace hfc::random
