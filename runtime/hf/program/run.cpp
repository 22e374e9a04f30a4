// hf::run: turns the outcome of a run into a message and an exit status.
#include <sys/resource.h>

#include <algorithm>
#include <cstdio>
#include <new>
#include <string>

#include "hf/host/flow.h"
#include "hf/program/cluster_library.h"
#include "hf/program/follower.h"
#include "hf/program/local_nodes.h"
#include "hf/program/options.h"
#include "hf/program/ranks.h"
#include "hf/program/runner.h"
#include "hf/program/upgrade_plan.h"
#include "hf/program/views.h"

namespace hf {
namespace {

// `ranks` is set on rank 0 under MPI.
// Unoptimised, each operator of a chain takes some stack, and a program may have 100,000.
void allow_deep_stack() {
  constexpr rlim_t kWanted = 64 << 20;
  rlimit limit{};
  if (getrlimit(RLIMIT_STACK, &limit) != 0 || limit.rlim_cur >= kWanted) return;
  limit.rlim_cur = std::min(kWanted, limit.rlim_max);
  setrlimit(RLIMIT_STACK, &limit);
}

int run_as_first(const Definition& program, int argc, const char* const* argv, Ranks* ranks) {
  const std::string command = argc > 0 ? argv[0] : "program";
  Definition definition = program;
  try {
    host::Options options = host::parse_options(definition, argc, argv);
    if (!options.help) host::choose_emits(definition, options);
    for (const std::string& warning : options.warnings) io::write_to_stderr(warning + "\n");
    if (options.help) {
      std::fputs(host::help_text(definition, command).c_str(), stdout);
    } else if (options.skips_errors.value_or(definition.skips_errors) != definition.skips_errors) {
      throw host::UsageError(
          "--on-error is fixed when a program is built; give it to `hfc build` or `hfc run`");
    } else if (options.local_nodes > 0) {
      return host::run_local_nodes(program, options, {argv, argv + argc});
    } else if (options.dry_run && !options.cluster.wanted()) {
      host::print_upgrade_plan(definition, options);
    } else if (ranks != nullptr) {
      host::lead_ranks(definition, options, *ranks);
    } else if (options.ranks > 0) {
      host::start_ranks(definition, options, {argv, argv + argc});
    } else if (options.cluster.nodes > 0) {
      return host::load_launcher().run(definition, options);
    } else if (options.cluster.wanted()) {
      return host::load_cluster_library().run(definition, options);
    } else {
      host::RunHooks none;
      host::Runner runner(definition, options, none);
      runner.run();
      if (definition.is_whole_process) runner.leave_state_to_exit();
    }
    return 0;
  } catch (const host::UsageError& error) {
    std::fprintf(stderr, "error: %s\nSee `%s --help`.\n", error.what(), command.c_str());
    return 2;
  } catch (const host::Interrupted& interrupted) {
    std::fputs("error: interrupted; defer_tick() still held items\n", stderr);
    return 128 + interrupted.signal;
  } catch (const Error& error) {
    io::write_to_stderr(std::string(error.what()) + "\n");
  } catch (const std::bad_alloc&) {
    std::fprintf(stderr, "%s: error: out of memory\n", definition.path.c_str());
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: error: %s\n", definition.path.c_str(), error.what());
  }
  return 1;
}

}  // namespace

int run(const Definition& program, int argc, const char* const* argv) {
  if (program.is_whole_process) allow_deep_stack();
  std::unique_ptr<RankTransport> transport;
  try {
    transport = host::join_ranks(argc, argv);
  } catch (const Error& error) {
    io::write_to_stderr(std::string(error.what()) + "\n");
    return 1;
  }
  if (!transport) return run_as_first(program, argc, argv, nullptr);
  if (transport->rank() != 0) return host::follow_rank_zero(program, argc, argv, *transport), 0;
  Ranks ranks(*transport);
  const int status = run_as_first(program, argc, argv, &ranks);
  ranks.dismiss();
  return status;
}

}  // namespace hf
