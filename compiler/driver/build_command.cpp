// hfc build: makes a stand-alone executable.
#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>
#include <unistd.h>

#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/runnable.h"
#include "compiler/driver/specialize.h"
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

  const std::optional<SavedState> state = state_to_plan_from(arguments, plans);
  if (arguments.has("--shared"))
    return build_executable(
        state ? stored_plans(*state, program, plans, split_options(arguments)) : plans,
        optimizes(arguments), Product::SharedLibrary);
  return state ? build_stored_plan(*state, program, plans, split_options(arguments))
               : build_executable(plans, optimizes(arguments));
}

int run_build(const Arguments& arguments) {
  const std::string file = arguments.get("FILE");
  const bool is_shared = arguments.has("--shared");
  const std::string output =
      arguments.get("--output", llvm::sys::path::stem(file).str() + (is_shared ? ".so" : ""));

  const Program program =
      is_shared ? load_for_shared_library(arguments) : load_for_executable(arguments);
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
           {"--shared", "", "Make a shared library instead, as the Python module loads"},
           {"--query", "", "The file is a text for `hfc query`"},
           on_error_option(),
           plan_from_option(),
           etcd_of_plan_option(),
           watch_stream_option(),
           emit_option(),
           uncoordinated_option(),
           for_ranks_option(),
           optimize_option()},
          run_build};
}

}  // namespace hfc
