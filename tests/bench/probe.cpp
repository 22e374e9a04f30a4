// Tells tick 0 from later ticks in a program that is otherwise unchanged. Linked in with --wrap, it
// prints "probe SECONDS TICKS" to stderr after the first tick and after the last: CPU time so far.
#include <cstdarg>
#include <cstdio>
#include <cstdlib>
#include <ctime>

#ifndef PROBE_BASELINE
#include <memory>
#include <utility>

#include "hf/host/flow.h"
#endif

namespace {

void report(long ticks) {
  timespec now = {};
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  std::fprintf(stderr, "probe %ld.%09ld %ld\n", now.tv_sec, now.tv_nsec, ticks);
}

}  // namespace

#ifdef PROBE_BASELINE

// A baseline calls printf once at the end of each tick. $PROBE_TICKS says how many there are.
extern "C" int __wrap_printf(const char* format, ...) {
  static const char* const kLast = std::getenv("PROBE_TICKS");
  static const long kTicks = kLast != nullptr ? std::atol(kLast) : 0;
  static long ticks = 0;
  va_list arguments;
  va_start(arguments, format);
  const int size = std::vprintf(format, arguments);
  va_end(arguments);
  if (++ticks == 1 || ticks == kTicks) report(ticks);
  return size;
}

#else

namespace {

class ProbedFlow : public hf::Flow {
 public:
  explicit ProbedFlow(std::unique_ptr<hf::Flow> flow) : flow_(std::move(flow)) {}
  void run_tick() override {
    flow_->run_tick();
    if (++ticks_ == 1) report(ticks_);
  }
  void finish() override {
    report(ticks_);
    flow_->finish();
  }
  bool has_deferred() const override { return flow_->has_deferred(); }
  void checkpoint(hf::Stores& stores) override { flow_->checkpoint(stores); }

 private:
  std::unique_ptr<hf::Flow> flow_;
  long ticks_ = 0;
};

}  // namespace

#define HF_RUN "_ZN2hf3runERKNS_10DefinitionEiPKPKc"
int real_run(const hf::Definition&, int, const char* const*) asm("__real_" HF_RUN);
int probed_run(const hf::Definition&, int, const char* const*) asm("__wrap_" HF_RUN);

int probed_run(const hf::Definition& definition, int argc, const char* const* argv) {
  hf::Definition probed = definition;
  bool has_leader = false;
  probed.make = [&](hf::Host& host) -> std::unique_ptr<hf::Flow> {
    if (std::exchange(has_leader, true)) return definition.make(host);
    return std::make_unique<ProbedFlow>(definition.make(host));
  };
  return real_run(probed, argc, argv);
}

#endif
