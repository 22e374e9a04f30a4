// hfc opt: runs chosen passes on IR text, verifying after each, so that one can be tested alone.
#include <fmt/core.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

#include "compiler/analysis/checks/check.h"
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/ir/parser.h"
#include "compiler/ir/printer.h"
#include "compiler/ir/verifier.h"

namespace hfc {
namespace {

std::vector<Pass> chosen_passes(const Arguments& arguments) {
  const bool optimize = optimizes(arguments);
  std::vector<Pass> passes;
  for (const std::string& list : arguments.all("--passes")) {
    llvm::SmallVector<llvm::StringRef> names;
    llvm::StringRef(list).split(names, ',');
    for (const llvm::StringRef name : names) {
      if (name == "all") {
        passes.insert(passes.end(), pipeline(optimize).begin(), pipeline(optimize).end());
      } else {
        passes.push_back(find_pass(name, optimize));
      }
    }
  }
  return passes;
}

int run_opt(const Arguments& arguments) {
  if (arguments.has("--list")) {
    for (const Pass& pass : pipeline(optimizes(arguments))) {
      write_stdout(fmt::format("{:<22}{}\n", pass.name, pass.summary));
    }
    return kSuccess;
  }
  const std::vector<Pass> passes = chosen_passes(arguments);
  const std::string path = arguments.get("FILE", "-");
  Diagnostics diagnostics;
  Program program = parse_ir({path == "-" ? "<stdin>" : path, read_file(path)}, diagnostics);
  if (!diagnostics.has_errors()) verify(program, diagnostics);
  if (!diagnostics.has_errors() && !program.delivered) check_graph(program, diagnostics);
  if (diagnostics.has_errors()) report(diagnostics, program.sources);

  for (const Pass& pass : passes) {
    pass.run(program);
    Diagnostics faults;
    verify(program, faults);
    if (faults.has_errors()) fmt::print(stderr, "after the pass '{}':\n", pass.name);
    report(faults, program.sources);
  }
  write_stdout(print_ir(program));
  return kSuccess;
}

}  // namespace

Command opt_command() {
  return {"opt",
          "Run chosen passes on IR text",
          {{"FILE", "", "IR as 'hfc dump' prints it (default: stdin)"},
           {"--passes", "A,B", "The passes to run, in order, or 'all'", Parameter::Any, {}, "-p"},
           {"--list", "", "List the passes"},
           optimize_option()},
          run_opt};
}

}  // namespace hfc
