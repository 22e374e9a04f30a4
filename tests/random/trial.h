// Takes cases through the whole compiler, and holds each compiled run to the interpreter's.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "tests/random/library.h"
#include "tests/random/placement.h"
#include "tests/random/subject.h"

namespace hfc::random {

struct TrialOptions {
  bool optimize = true;
  Workshop* workshop = nullptr;  // With none, C++ is emitted and only the plan is run.
  Parts parts = Parts::None;
  bool for_ranks = false;
};

// Where things went wrong. Shrinking must not wander from one kind of fault to another.
enum class Fault : uint8_t { None, Rejected, Compiler, Cpp, Run };

struct Finding {
  Fault fault = Fault::None;
  std::string text = {};
};

// One batch of cases, compiled together.
class Trial {
 public:
  Trial(std::vector<Case> cases, const TrialOptions& options);

  size_t size() const { return subjects_.size(); }
  const Subject& subject(size_t index) const { return subjects_[index]; }
  Finding judge(size_t index) const { return judge(index, subjects_[index]); }
  // Judges the compiled program by `subject`, which may have another script.
  Finding judge(size_t index, const Subject& subject) const;

 private:
  TrialOptions options_;
  std::vector<Subject> subjects_;
  std::vector<Finding> early_;  // What went wrong before any run.
  std::shared_ptr<const Library> library_;
};

}  // namespace hfc::random
