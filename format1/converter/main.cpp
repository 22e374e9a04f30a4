// hfc-format1: finds again the graph that release 83a3462 made of a program. Only hfc runs it:
//
//   hfc-format1 plan TEXT NAME OPTIMIZE UNCOORDINATED
//   hfc-format1 interpret TEXT DIGEST NAME [PROGRAM OPTION]...
//
// TEXT is a file that holds the program NAME, DIGEST is that of its source, and the flags are 0
// or 1. `plan` prints the fields of hfc::ReleasedPlans with zero bytes between them, or nothing if
// the release would have refused the program.
#include <fmt/core.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>

#include <filesystem>
#include <span>
#include <stdexcept>

#include "compiler/interp/interp.h"
#include "compiler/interp/stored_graph.h"
#include "compiler/plan/stored.h"
#include "compiler/support/large_stack.h"
#include "format1/converter/guide.h"
#include "format1/converter/plans.h"
#include "format1/converter/translate.h"
#include "format1/frozen/sema/sema.h"
#include "format1/frozen/state/identity.h"
#include "hf/checkpoint/format1.h"

namespace hfc::format1 {
namespace {

std::optional<frozen::Program> build_as_released(const char* name, const char* path) {
  const auto text = llvm::MemoryBuffer::getFile(path);
  if (!text) throw std::runtime_error("cannot read the program: " + text.getError().message());
  const std::filesystem::path self = llvm::sys::fs::getMainExecutable("hfc-format1", nullptr);
  const std::filesystem::path stdlib = self.parent_path() / "../../share/hf/format1/stdlib";
  frozen::Diagnostics diagnostics;
  frozen::Program old = frozen::build_program({name, (*text)->getBuffer().str()},
                                              stdlib.lexically_normal(), diagnostics);
  if (diagnostics.has_errors()) return std::nullopt;
  return old;
}

int print_plans(std::span<char*> words) {
  std::optional<frozen::Program> old = build_as_released(words[1], words[0]);
  if (!old) return 0;
  const GuidedPlans plans = plan_as_released(std::move(*old), {*words[2] == '1', *words[3] == '1'});
  fmt::print("{1}{0}{2}{0}{3}", '\0', plans.identity, plans.guide,
             print_stored_plans(plans.process, plans.cluster ? &*plans.cluster : nullptr));
  return std::fflush(stdout) == 0 ? 0 : 1;
}

int run_interpreter(std::span<char*> words) {
  const std::optional<frozen::Program> old = build_as_released(words[2], words[0]);
  if (!old) {
    fmt::print(
        stderr,
        "hfc: error: the state belongs to another program, or to this one before a change\n");
    return 1;
  }
  InterpretedPlan plan = {translate(*old)};
  plan.identities = identify(plan.program);
  const std::string text = print_interpreted_plan(plan);
  const std::string guide =
      fmt::format("identity {}\n{}", interpreted_identity(*old), guide_to_memories(plan));
  hf::Definition definition = interpret(plan.program, plan.identities);
  definition.source_digest = words[1];
  definition.plan = text;
  definition.format1 = hf::checkpoint::format1_reader(guide);
  return hf::run(definition, static_cast<int>(words.size()) - 2, &words[2]);
}

int convert(std::span<char*> words) {
  const std::string_view task = words.size() < 5 ? "" : words[1];
  if (task == "plan" && words.size() == 6) return print_plans(words.subspan(2));
  if (task == "interpret") return run_interpreter(words.subspan(2));
  fmt::print(stderr, "hfc-format1 is for hfc to run, when it meets a checkpoint of format 1\n");
  return 2;
}

}  // namespace
}  // namespace hfc::format1

int main(int argc, char** argv) {
  int status = 1;
  hfc::run_on_large_stack([&] {
    try {
      status = hfc::format1::convert({argv, argv + argc});
    } catch (const std::exception& error) {
      std::fprintf(stderr, "hfc-format1: internal error: %s\n", error.what());
    }
  });
  return status;
}
