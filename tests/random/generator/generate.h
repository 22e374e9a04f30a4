// Seeded random programs, well typed and well defined, with scripted input.
//
// Values come from tiny domains, so that joins hit and cycles end. An operator that depends on
// order stands only behind a stream whose order the language promises. A program may still fail at
// run time, never rest, or outgrow the interpreter; callers must bound their runs.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "tests/random/generator/case.h"

namespace hfc::random {

enum class Profile : uint8_t {
  Core,
  Lattice,
  Signed,
  Analytics,
  Timeline,
  Relational,
  Rules,
  Skewed
};
inline constexpr std::array<std::string_view, 8> kProfileNames = {
    "core", "lattice", "signed", "analytics", "timeline", "relational", "rules", "skewed"};

struct GeneratorOptions {
  Profile profile = Profile::Core;
  bool annotate_inputs = false;  // With #[ordered] and #[at_least_once], at random.
  int max_steps = 6;             // A step is an operator or a cycle, with the maps that it needs.
  uint32_t script = 0;  // Each number gives the same program other input; every third is longer.
};

// The same seed gives the same case on every platform.
Case generate(uint64_t seed, const GeneratorOptions& options);

}  // namespace hfc::random
