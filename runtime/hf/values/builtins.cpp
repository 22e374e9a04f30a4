#include "hf/values/builtins.h"

#include <algorithm>
#include <cstdio>

namespace hf {
namespace {

constexpr size_t kMaxCallDepth = 10'000;
// Half of the usual stack, for functions whose frames are unusually large.
constexpr uintptr_t kMaxRecursionBytes = uintptr_t{4} << 20;

// These describe the thread's stack, which all flows that run on it share.
thread_local size_t call_depth = 0;
thread_local uintptr_t outermost_frame = 0;

}  // namespace

CallDepth::CallDepth(Site site) {
  const auto frame = reinterpret_cast<uintptr_t>(__builtin_frame_address(0));
  if (call_depth == 0) outermost_frame = frame;
  if (call_depth >= kMaxCallDepth || frame + kMaxRecursionBytes < outermost_frame) {
    fail(site, "recursion is more than " + std::to_string(call_depth) + " calls deep");
  }
  ++call_depth;
}

CallDepth::~CallDepth() { --call_depth; }

void print_error(std::string_view line) {
  const std::string whole = std::string(line) + '\n';
  std::fwrite(whole.data(), 1, whole.size(), stderr);
}

void fail_range(Site site) {
  fail(site, "a range may hold at most " + std::to_string(kMaxRange) + " numbers, except in `for`");
}

void fail_index(Site site, i64 index, size_t length) {
  fail(site, "index " + std::to_string(index) + " is out of range for a length of " +
                 std::to_string(length));
}

void fail_key(Site site) { fail(site, "bad index: the map has no such key"); }

size_t checked_count(i64 count, size_t length, Site site) {
  if (count < 0) fail(site, "the number of items must not be negative");
  return std::min(static_cast<size_t>(count), length);
}

}  // namespace hf
