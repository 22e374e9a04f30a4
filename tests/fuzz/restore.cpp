// The libFuzzer entry point for a program's save() and restore(). The bytes choose the input of
// kept.hf, which has one of each kind of state, and when it is saved.
//
// A restored program must go on exactly as one that never stopped, and a state that is too short
// or too long must be refused. Other changes to a state are for the checksum to find.
#include <fuzzer/FuzzedDataProvider.h>

#include <cstdio>
#include <cstdlib>
#include <string>
#include <utility>

#include "kept.h"

namespace hf {
namespace {

void require(bool holds, const char* fault) {
  if (holds) return;
  std::fprintf(stderr, "%s\n", fault);
  std::abort();
}

// One copy of the program, and all that surrounds it.
class Run : Host, Source, Sink, ByteSink {
 public:
  Run() { start_afresh(); }

  // Gives the tick's encoded output.
  std::string run_tick(Chunk rows) {
    rows_ = rows;
    flow_->run_tick();
    ++tick_;
    return std::exchange(written_, {});
  }

  std::string save() {
    flow_->save(*this);
    return std::exchange(written_, {});
  }

  bool restore(std::string_view state) {
    start_afresh();
    try {
      flow_->restore(state);
      return true;
    } catch (const Error&) {
      return false;
    }
  }

 private:
  void start_afresh() {
    static const Definition definition = hf_KeptFlow::definition();
    flow_ = definition.make(*this);
  }

  Chunk next() override { return std::exchange(rows_, {}); }
  bool ended() override { return false; }
  void write(std::string_view bytes) override { written_ += bytes; }
  void write(std::string_view items, size_t) override { written_ += items; }

  Source& input(size_t) override { return *this; }
  Sink& output(size_t) override { return *this; }
  std::optional<std::string_view> param(size_t) override { return {}; }
  Timer& add_timer(int64_t, const char*) override { std::abort(); }
  int64_t tick() const override { return tick_; }
  int64_t now() override { return 0; }
  double random() override { return 0; }
  void print(std::string_view) override {}
  void warn(const char*, std::string_view) override {}
  uint64_t max_rounds() const override { return 1000; }
  bool wants_stats() const override { return false; }

  std::unique_ptr<Flow> flow_;
  Chunk rows_;
  std::string written_;
  int64_t tick_ = 0;
};

KeptFlow::Row take_row(FuzzedDataProvider& bytes) {
  const auto upto = [&](int most) { return i64{bytes.ConsumeIntegralInRange(0, most)}; };
  constexpr i64 kMinute = 60'000'000'000;
  return {String(std::string(4 * upto(7), 'w')), upto(7), upto(7), upto(3) - 1,
          Timestamp{upto(255) * kMinute}};
}

}  // namespace
}  // namespace hf

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  FuzzedDataProvider bytes(data, std::min<size_t>(size, 300));
  hf::Run steady;
  hf::Run restarted;
  while (bytes.remaining_bytes() > 0) {
    hf::Bytes rows;
    const auto count = bytes.ConsumeIntegralInRange<size_t>(0, 7);
    for (size_t i = 0; i < count; ++i) hf::encode(rows, hf::take_row(bytes));
    hf::require(steady.run_tick({rows.view(), count}) == restarted.run_tick({rows.view(), count}),
                "the restored program gives other items");
    if (bytes.ConsumeBool()) continue;
    const std::string state = restarted.save();
    const auto cut = bytes.ConsumeIntegralInRange<size_t>(0, state.size());
    hf::require(!restarted.restore(cut < state.size() ? state.substr(0, cut) : state + '\0'),
                "a state of another size is taken");
    hf::require(restarted.restore(state), "what was saved is refused");
  }
  return 0;
}
