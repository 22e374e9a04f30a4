// A short, seeded run of what the fuzz targets do. HF_MUTATIONS sets the number for each case.
#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <set>

#include "tests/fuzz/front_end.h"

namespace hfc::fuzz {
namespace {

// Each case's program, without the comments that hold its data.
std::vector<std::string> case_programs() {
  std::set<std::filesystem::path> paths;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(HF_SOURCE_DIR "/tests/cases")) {
    if (entry.path().extension() == ".hf") paths.insert(entry.path());
  }
  std::vector<std::string> programs;
  for (const std::filesystem::path& path : paths) {
    std::ifstream in(path);
    std::string& text = programs.emplace_back();
    for (std::string line; std::getline(in, line);) {
      if (!line.starts_with("//")) text += line + "\n";
    }
  }
  return programs;
}

void try_mutations(const std::vector<std::string>& seeds, Outcome (*check)(const std::string&)) {
  const char* const wanted = std::getenv("HF_MUTATIONS");
  const int count = wanted != nullptr ? std::stoi(wanted) : 20;
  std::mt19937 random(static_cast<unsigned>(count));
  int accepted = 0;
  int refused = 0;
  for (std::string text : seeds) {
    for (int i = 0; i < count; ++i) {
      const std::string edited = mutate(text, random);
      const Outcome outcome = check(edited);
      EXPECT_EQ(outcome.fault, "") << edited;
      ++(outcome.accepted ? accepted : refused);
      if (outcome.accepted && outcome.fault.empty()) text = edited;
    }
  }
  EXPECT_GT(accepted, 20);
  EXPECT_GT(refused, 20);
}

TEST(Mutations, OfSource) { try_mutations(case_programs(), check_source); }

TEST(Mutations, OfIr) {
  std::vector<std::string> seeds;
  for (const std::string& text : case_programs()) {
    Diagnostics diagnostics;
    const Program program =
        build_program({"case.hf", text}, {HF_SOURCE_DIR "/stdlib"}, diagnostics);
    if (!diagnostics.has_errors()) seeds.push_back(print_ir(program));
  }
  try_mutations(seeds, check_ir);
}

}  // namespace
}  // namespace hfc::fuzz
