#include "compiler/driver/stored_plans.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/analysis/checks/check.h"
#include "compiler/driver/format1.h"
#include "compiler/ir/parser.h"
#include "compiler/ir/verifier.h"
#include "compiler/plan/stored.h"
#include "hf/formats/text/unicode.h"
#include "hf/program/cluster_library.h"

namespace hfc {
namespace {

CommandError as_command_error(const hf::Error& error) {
  llvm::StringRef message = error.what();
  message.consume_front("error: ");
  return CommandError(message.str());
}

[[noreturn]] void refuse(const SavedState& state, std::string_view cause) {
  throw CommandError(fmt::format("the plan stored with the state {} cannot be used: {}",
                                 state.where, hf::io::printable(cause)));
}

[[noreturn]] void disown(const SavedState& state) {
  throw CommandError(fmt::format(
      "the state {} belongs to another program, or to this one before a change", state.where));
}

void announce(const SavedState& state) {
  fmt::print(stderr,
             "note: using the plan stored with the state {}, since this program would now be "
             "planned differently\n",
             state.where);
}

std::optional<SavedState> state_in(const std::string& folder, bool of_cluster) {
  auto plan = of_cluster ? hf::checkpoint::plan_of_job(folder)
                         : hf::checkpoint::plan_of_checkpoints(folder);
  if (!plan) return std::nullopt;
  return SavedState{std::move(*plan), "in " + folder, of_cluster};
}

std::optional<SavedState> state_of_job(const hf::host::ClusterOptions& cluster) {
  try {
    auto plan = hf::host::load_cluster_library().stored_plan(cluster);
    if (!plan) return std::nullopt;
    return SavedState{std::move(*plan), "of the job " + cluster.job, true};
  } catch (const hf::host::UsageError& error) {
    throw CommandError(error.what(), kBadUsage);
  } catch (const hf::Error& error) {
    throw as_command_error(error);
  }
}

SavedState state_named(const std::string& name, const std::string& etcd_url) {
  std::optional<SavedState> state;
  if (!etcd_url.empty()) {
    hf::host::ClusterOptions cluster;
    cluster.job = name;
    cluster.etcd = etcd_url;
    state = state_of_job(cluster);
    if (!state) throw CommandError(fmt::format("this etcd has no plan for a job {}", name));
    return *state;
  }
  try {
    state = state_in(name, /*of_cluster=*/false);
    if (!state) state = state_in(name, /*of_cluster=*/true);
  } catch (const hf::Error& error) {
    throw as_command_error(error);
  }
  if (!state) throw CommandError(fmt::format("there is no whole checkpoint in '{}'", name));
  return *state;
}

// Throws PlanError.
Plans read_plans(const SavedState& state, const Program& written, const Plans& current) {
  plan::StoredPlans stored = plan::read_stored_plans(state.plan.text, written);
  Plans plans = {std::move(stored.process), std::move(stored.cluster), current.source_digest};
  if (!fits(state, plans)) throw plan::PlanError("it is not the plan that wrote the state");
  if (state.of_cluster) return plans;
  // No cluster has state yet, so one may as well have the best plan.
  const bool can_pair = current.cluster && plan::same_interface(plans.process, *current.cluster);
  plans.cluster = can_pair ? current.cluster : std::nullopt;
  return plans;
}

// A job does not show its identity, so there the nodes decide whether it is this program's.
Plans plans_for_format1(const SavedState& state, const Program& written, const Plans& current,
                        SplitOptions options) {
  std::optional<ReleasedPlans> released = plans_as_released(written, options);
  if (!released && state.of_cluster) return current;
  const auto is_other = [&] {
    return !state.of_cluster && (!released || released->identity != state.plan.identity);
  };
  if (is_other()) {
    options.optimize = !options.optimize;
    released = plans_as_released(written, options);
  }
  if (is_other()) disown(state);

  // A job may have stored its plan, and not yet any state.
  plan::StoredPlans stored =
      plan::read_stored_plans(state.plan.text.empty() ? released->text : state.plan.text, written);
  if (!current.cluster) stored.cluster.reset();
  fmt::print(stderr,
             "note: the state {} has format 1; it keeps its plan, and is next saved in format 2\n",
             state.where);
  return {std::move(stored.process), std::move(stored.cluster), current.source_digest,
          std::move(released->guide)};
}

}  // namespace

std::optional<SavedState> state_for_run(const hf::host::Options& options) {
  if (!options.cluster.job.empty()) return state_of_job(options.cluster);
  if (options.state.empty()) return std::nullopt;
  try {
    return state_in(options.state, options.cluster.wanted());
  } catch (const hf::Error&) {
    return std::nullopt;
  }
}

Parameter plan_from_option() {
  return {"--plan-from", "DIR", "Use the plan of the state there, so as to go on from it"};
}

Parameter etcd_of_plan_option() {
  return {"--etcd", "URL", "With it, --plan-from names a job of the cluster at that etcd"};
}

std::optional<SavedState> state_to_plan_from(const Arguments& arguments, const Plans& plans) {
  if (!arguments.has("--plan-from")) {
    if (arguments.has("--etcd")) throw CommandError("--etcd needs --plan-from JOB", kBadUsage);
    return std::nullopt;
  }
  SavedState state = state_named(arguments.get("--plan-from"), arguments.get("--etcd"));
  if (fits(state, plans)) return std::nullopt;
  if (has_plan_for(state, plans)) return state;
  if (!hf::checkpoint::is_interpreted(state.plan.identity)) disown(state);
  throw CommandError(
      fmt::format("the state {} was saved by the interpreter, so no executable can go on from it",
                  state.where));
}

bool fits(const SavedState& state, const Plans& plans) {
  return !state.plan.format1 &&
         state.plan.identity ==
             plans.process.digest +
                 (state.of_cluster && plans.cluster ? plans.cluster->digest : "");
}

bool has_plan_for(const SavedState& state, const Plans& plans) {
  return (state.plan.source_digest == plans.source_digest ||
          (state.plan.format1 && state.plan.text.empty())) &&
         !hf::checkpoint::is_interpreted(state.plan.identity);
}

Plans stored_plans(const SavedState& state, const Program& written, const Plans& current,
                   const SplitOptions& options) {
  try {
    if (state.plan.format1) return plans_for_format1(state, written, current, options);
    Plans plans = read_plans(state, written, current);
    announce(state);
    return plans;
  } catch (const plan::PlanError& fault) {
    refuse(state, fault.what());
  }
}

Executable build_stored_plan(const SavedState& state, const Program& written, const Plans& current,
                             const SplitOptions& options) {
  const Plans plans = stored_plans(state, written, current, options);
  try {
    return build_executable(plans, options.optimize);
  } catch (const CommandError&) {
    // This fails too, if the machine or an extern is at fault.
    build_executable(current, options.optimize);
    refuse(state, "its parts do not fit together");
  }
}

InterpretedPlan stored_interpreted_plan(const SavedState& state) {
  if (state.plan.text.size() > plan::kMostStoredBytes) refuse(state, "it is too long");
  Diagnostics faults;
  InterpretedPlan plan = {parse_ir({"the plan " + state.where, state.plan.text}, faults), {}};
  if (!faults.has_errors()) verify(plan.program, faults);
  if (plan.program.delivered) refuse(state, "it is not a program as written");
  if (!faults.has_errors()) check_graph(plan.program, faults);
  for (const Diagnostic& fault : faults.all()) {
    if (fault.kind.severity == Severity::Error) refuse(state, fault.message);
  }

  plan.identities.whole = state.plan.identity.substr(hf::kInterpretedPrefix.size());
  std::vector<bool> named(plan.program.nodes.size());
  for (llvm::StringRef rest = state.plan.text; !(rest = rest.split(kStoreLine).second).empty();) {
    const auto [number, identity] = rest.split('\n').first.split(' ');
    size_t node = 0;
    if (number.getAsInteger(10, node) || node >= named.size() || named[node])
      refuse(state, "a store belongs to no operator of its own");
    named[node] = true;
    plan.identities.nodes.push_back({NodeId(node), identity.str()});
  }
  if (plan.identities.nodes.size() != named.size()) refuse(state, "an operator has no store");
  announce(state);
  return plan;
}

}  // namespace hfc
