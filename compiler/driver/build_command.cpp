// hfc build: makes a stand-alone executable.
#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/stored_plans.h"
#include "compiler/driver/toolchain.h"

namespace hfc {
namespace {

// By renaming, so that a copy that is running is not disturbed and none is ever half written.
void install_executable(const std::string& from, const std::string& to) {
  namespace fs = llvm::sys::fs;
  if (to == "-" || (fs::exists(to) && !fs::is_regular_file(to))) {
    write_file(to, read_file(from, SIZE_MAX));  // A device or a pipe must not be replaced.
    return;
  }
  const std::string partial = fmt::format("{}.{}.partial", to, getpid());
  std::error_code error = fs::copy_file(from, partial);
  if (!error) error = fs::setPermissions(partial, fs::all_all & ~fs::perms(fs::getUmask()));
  if (!error) error = fs::rename(partial, to);
  if (error) {
    fs::remove(partial);
    throw CommandError(fmt::format("cannot write '{}': {}", to, error.message()));
  }
}

Executable build_for(const Arguments& arguments, const Program& program) {
  const Plans plans = make_plans(program, split_options(arguments));
  if (!arguments.has("--plan-from")) return build_executable(plans, optimizes(arguments));
  const SavedState state = state_named(arguments.get("--plan-from"), arguments.get("--etcd"));
  if (fits(state, plans)) return build_executable(plans, optimizes(arguments));
  if (has_plan_for(state, plans))
    return build_stored_plan(state, program, plans, optimizes(arguments));
  throw CommandError(
      fmt::format("the state {} {}", state.where,
                  hf::checkpoint::is_interpreted(state.plan.identity)
                      ? "was saved by the interpreter, so no executable can go on from it"
                      : "belongs to another program, or to this one before a change"));
}

int run_build(const Arguments& arguments) {
  if (arguments.has("--etcd") && !arguments.has("--plan-from")) {
    throw CommandError("--etcd needs --plan-from JOB", kBadUsage);
  }
  const std::string file = arguments.get("FILE");
  const std::string output = arguments.get("--output", llvm::sys::path::stem(file).str());
  const Program program = load_program(file);
  refuse_to_overwrite(program, output);
  install_executable(build_for(arguments, program).path, output);
  return kSuccess;
}

}  // namespace

Command build_command() {
  return {"build",
          "Make a stand-alone executable",
          {file_operand(),
           {"--output",
            "PATH",
            "Where to put it (default: the file's name, less .hf)",
            Parameter::Optional,
            {},
            "-o"},
           {"--plan-from", "DIR", "Use the plan of the state there, so as to go on from it"},
           {"--etcd", "URL", "With it, --plan-from names a job of the cluster at that etcd"},
           uncoordinated_option(),
           optimize_option()},
          run_build};
}

}  // namespace hfc
