// hfc emit: writes a program's C++, as a whole program or as a header to embed.
#include <fmt/core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/Path.h>

#include <algorithm>

#include "compiler/codegen/library.h"
#include "compiler/driver/command.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/runnable.h"
#include "compiler/driver/specialize.h"
#include "compiler/driver/stored_plans.h"

namespace hfc {
namespace {

std::string spell_for_make(const std::string& path) {
  llvm::SmallString<256> absolute(path);
  llvm::sys::fs::make_absolute(absolute);
  std::string spelled;
  for (const char c : absolute) {
    if (c == ' ' || c == '#') spelled += '\\';
    if (c == '$') spelled += '$';
    spelled += c;
  }
  return spelled;
}

std::string make_rule(const Program& program, const std::string& target) {
  std::string rule = spell_for_make(target) + ":";
  for (const SourceFile& source : program.sources) rule += " " + spell_for_make(source.path);
  return rule + "\n";
}

std::string choose_class_name(const Arguments& arguments) {
  std::string name =
      arguments.get("--class", library_class_name(llvm::sys::path::stem(arguments.get("FILE"))));
  // No keyword of C++ starts with a capital.
  if (name.empty() || name[0] < 'A' || name[0] > 'Z' ||
      !std::ranges::all_of(name, [](char c) { return llvm::isAlnum(c) || c == '_'; })) {
    throw CommandError(
        fmt::format("--class '{}' must be an identifier that starts with a capital", name),
        kBadUsage);
  }
  return name;
}

int run_emit(const Arguments& arguments) {
  if (arguments.has("--class") && !arguments.has("--library")) {
    throw CommandError("--class needs --library", kBadUsage);
  }
  if (arguments.has("--plan-from") && arguments.has("--library")) {
    throw CommandError("--plan-from is for a whole program, and not for --library", kBadUsage);
  }
  if (arguments.has("--depfile") && !arguments.has("--output")) {
    throw CommandError("--depfile needs --output", kBadUsage);
  }
  const std::string class_name = choose_class_name(arguments);
  const std::string output = arguments.get("--output", "-");
  const std::string depfile = arguments.get("--depfile");
  Program program =
      arguments.has("--library") ? load_runnable(arguments) : load_for_executable(arguments);
  refuse_to_overwrite(program, output);
  refuse_to_overwrite(program, depfile);
  const bool library = arguments.has("--library");
  Plans plans = make_plans(program, split_options(arguments), !library);
  if (const std::optional<SavedState> state = state_to_plan_from(arguments, plans))
    plans = stored_plans(*state, program, plans, split_options(arguments));
  write_file(output, library ? emit_library(plans.process, class_name) : emit_program(plans));
  if (!depfile.empty()) write_file(depfile, make_rule(program, output));
  return kSuccess;
}

}  // namespace

Command emit_command() {
  return {"emit",
          "Write a program as C++",
          {file_operand(),
           {"--output", "PATH", "Where to write (default: stdout)", Parameter::Optional, {}, "-o"},
           {"--library", "", "Write a header with one class, and no main()"},
           {"--class", "NAME", "That class's name (default for chat.hf: ChatFlow)"},
           {"--depfile", "PATH", "Also write a Make rule that lists the .hf files used"},
           on_error_option(),
           plan_from_option(),
           etcd_of_plan_option(),
           emit_option(),
           uncoordinated_option(),
           for_ranks_option(),
           optimize_option()},
          run_emit};
}

}  // namespace hfc
