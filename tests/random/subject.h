// A random case, checked and interpreted: what a compiled run is held to.
#pragma once

#include <string>

#include "tests/random/generator/case.h"

namespace hfc::random {

struct Subject {
  Case test;
  Program program;
  std::string rejection;  // The checker's errors. If there are any, nothing else is valid.
  interp::Trace expected;
};

Subject interpret_case(Case test, const std::string& path = "case.hf");
// Sets `expected` again, after a change to the script.
void rerun(Subject& subject);

// Fills each guard's hole with just what reaches the guard in the naive meaning, so that it fails
// on any item that a rewrite makes up.
Case tighten_guards(Case test);

// How a compiled program's run differs from the interpreter's; empty if it does not. It may
// succeed where the interpreter fails, but not the reverse.
std::string compare_run(const Subject& subject, const hf::Definition& compiled);
// The same, and also with restarts and on several workers.
std::string compare_runs(const Subject& subject, const hf::Definition& compiled);

// As a file for tests/cases.
std::string as_test_case(const Subject& subject, const std::string& comment);

}  // namespace hfc::random
