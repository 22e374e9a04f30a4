// Every program in the repository, after every pass: its IR is sound, and its text reads back.
// So does its plan.
#include "compiler/passes/pipeline.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>
#include <string>
#include <vector>

#include "compiler/analysis/checks/check.h"
#include "compiler/ir/parser.h"
#include "compiler/ir/printer.h"
#include "compiler/ir/verifier.h"
#include "compiler/plan/text.h"
#include "compiler/plan/verifier.h"
#include "compiler/planner/planner.h"
#include "compiler/sema/sema.h"

namespace hfc {
namespace {

std::vector<std::string> repository_programs() {
  std::vector<std::string> paths;
  for (const char* folder : {"/tests", "/examples"}) {
    for (const auto& entry :
         std::filesystem::recursive_directory_iterator(HF_SOURCE_DIR + std::string(folder))) {
      if (entry.path().extension() == ".hf") paths.push_back(entry.path());
    }
  }
  std::ranges::sort(paths);
  return paths;
}

testing::AssertionResult is_sound(const Program& program) {
  Diagnostics diagnostics;
  verify(program, diagnostics);
  if (diagnostics.has_errors()) {
    return testing::AssertionFailure() << render(diagnostics, program.sources, false);
  }
  const std::string text = print_ir(program);
  const Program read = parse_ir({"printed.ir", text}, diagnostics);
  if (!diagnostics.has_errors()) verify(read, diagnostics);
  if (diagnostics.has_errors()) {
    return testing::AssertionFailure() << render(diagnostics, read.sources, false);
  }
  if (print_ir(read) == text) return testing::AssertionSuccess();
  return testing::AssertionFailure() << text << "\nreads back as\n" << print_ir(read);
}

void expect_sound_after_each_pass(Program program, bool optimize) {
  for (const Pass& pass : pipeline(optimize)) {
    pass.run(program);
    ASSERT_TRUE(is_sound(program)) << "after " << pass.name << (optimize ? "" : " at -O0");
  }
  EXPECT_TRUE(program.delivered);
  const std::string text = print_plan(make_plan(program));
  const plan::Plan read = plan::parse_plan(text);
  verify_plan(read);
  EXPECT_EQ(print_plan(read), text);
}

TEST(Pipeline, EveryProgramIsSoundAfterEveryPass) {
  size_t checked = 0;
  for (const std::string& path : repository_programs()) {
    SCOPED_TRACE(path);
    std::ifstream file(path);
    Diagnostics diagnostics;
    const Program program = build_program({path, {std::istreambuf_iterator<char>(file), {}}},
                                          {HF_SOURCE_DIR "/stdlib"}, diagnostics);
    if (!diagnostics.has_errors()) check_graph(program, diagnostics);
    if (diagnostics.has_errors()) continue;  // A case about an error.
    ++checked;
    EXPECT_TRUE(is_sound(program));
    expect_sound_after_each_pass(program, true);
    expect_sound_after_each_pass(program, false);
  }
  EXPECT_GT(checked, 100U);
}

}  // namespace
}  // namespace hfc
