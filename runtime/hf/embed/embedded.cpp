#include "hf/embed/embedded.h"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <deque>
#include <exception>
#include <optional>
#include <random>
#include <string>
#include <vector>

namespace hf {
namespace {

struct MemorySource : Source {
  Chunk next() override { return {bytes.view(), std::exchange(count, 0)}; }
  bool ended() override { return closed; }

  Bytes bytes;
  size_t count = 0;
  bool closed = false;
};

// Holds a tick's items until the tick has succeeded.
struct MemorySink : Sink {
  void write(std::string_view encoded_items, size_t items) override {
    if (!read_item) return;
    bytes.append(encoded_items);
    count += items;
  }

  void deliver() {
    const auto read = read_item;  // The callback may replace itself.
    Reader in(bytes.view());
    for (; read && count > 0; --count) read(in);
  }

  Bytes bytes;
  size_t count = 0;
  std::function<void(Reader&)> read_item;
};

class MemoryTimer : public Timer {
 public:
  MemoryTimer(int64_t interval, const int64_t& now, const bool& stopped)
      : interval_(interval), due_(now), now_(now), stopped_(stopped) {}

  bool is_due(int64_t time) const { return due_ <= time; }
  std::optional<int64_t> take() override {
    if (!is_due(now_)) return std::nullopt;
    return static_cast<int64_t>(std::exchange(due_, due_ + interval_));
  }
  bool ended() override { return stopped_; }

 private:
  int64_t interval_;
  i128 due_;
  const int64_t& now_;
  const bool& stopped_;
};

std::function<void(std::string_view)> line_writer(FILE* stream) {
  return [stream](std::string_view line) {
    std::fwrite(line.data(), 1, line.size(), stream);
    std::fputc('\n', stream);
  };
}

}  // namespace

class Embedded::MemoryHost : public Host {
 public:
  explicit MemoryHost(Definition definition)
      : definition_(std::move(definition)),
        sources_(definition_.inputs.size()),
        sinks_(definition_.outputs.size()),
        params_(definition_.params.size()) {}

  Source& input(size_t index) override { return sources_[index]; }
  Sink& output(size_t index) override { return sinks_[index]; }
  std::optional<std::string_view> param(size_t index) override {
    return params_[index] ? std::optional(params_[index]->view()) : std::nullopt;
  }
  Timer& add_timer(int64_t interval_nanos, const char* site) override {
    if (interval_nanos <= 0) fail(site, "the interval must be positive");
    return timers_.emplace_back(interval_nanos, now_, stopped_);
  }
  int64_t tick() const override { return tick_; }
  int64_t now() override { return now_; }
  double random() override { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  void print(std::string_view line) override {
    if (on_print_) on_print_(line);
  }
  void warn(const char* site, std::string_view message) override {
    if (on_warning_) on_warning_(site + (": warning: " + std::string(message)));
  }
  uint64_t max_rounds() const override { return max_rounds_; }
  bool wants_stats() const override { return false; }
  void wake_at(int64_t time) override { alarm_ = std::min(alarm_, time); }

 private:
  friend class Embedded;

  enum class Phase : uint8_t { Idle, Running, Delivering };

  int64_t clock() const {
    const auto since_epoch = std::chrono::system_clock::now().time_since_epoch();
    return set_time_.value_or(std::chrono::nanoseconds(since_epoch).count());
  }

  void compute() {
    now_ = tick_ == 0 ? clock() : std::max(now_, clock());
    alarm_ = INT64_MAX;
    for (size_t at = 0; at < sources_.size(); ++at) {
      sources_[at].closed |= definition_.inputs[at].batch;
    }
    for (MemorySink& sink : sinks_) {
      sink.bytes.clear();
      sink.count = 0;
    }
    try {
      if (!flow_) flow_ = definition_.make(*this);
      flow_->run_tick();
    } catch (...) {
      failure_ = std::current_exception();  // The flow's state is now only half updated.
      throw;
    }
    for (MemorySource& source : sources_) {
      source.bytes.clear();
      source.count = 0;
    }
    end_is_news_ = false;
    ++tick_;
  }

  void require_idle() const {
    if (phase_ != Phase::Idle) throw Error("a tick cannot start from inside another");
    if (failure_) std::rethrow_exception(failure_);
  }

  Definition definition_;
  std::vector<MemorySource> sources_;
  std::vector<MemorySink> sinks_;
  std::vector<std::optional<Bytes>> params_;
  std::deque<MemoryTimer> timers_;
  std::function<void(std::string_view)> on_print_ = line_writer(stdout);
  std::function<void(std::string_view)> on_warning_ = line_writer(stderr);
  std::mt19937_64 random_{std::random_device()()};
  std::optional<int64_t> set_time_;
  int64_t now_ = 0, alarm_ = INT64_MAX;
  int64_t tick_ = 0;
  uint64_t max_rounds_ = UINT64_MAX;
  Phase phase_ = Phase::Idle;
  bool end_is_news_ = false;
  bool stopped_ = false;
  std::exception_ptr failure_;
  std::unique_ptr<Flow> flow_;  // Made by the first tick, once the params are known.
};

Embedded::Embedded(Definition definition)
    : host_(std::make_unique<MemoryHost>(std::move(definition))) {}
Embedded::Embedded(Embedded&& other) noexcept = default;
Embedded& Embedded::operator=(Embedded&& other) noexcept = default;
Embedded::~Embedded() = default;

void Embedded::run_tick() {
  MemoryHost& host = *host_;
  host.require_idle();
  const auto become_idle = [](MemoryHost* at) { at->phase_ = MemoryHost::Phase::Idle; };
  const std::unique_ptr<MemoryHost, decltype(become_idle)> on_exit(&host, become_idle);
  host.phase_ = MemoryHost::Phase::Running;
  host.compute();
  host.phase_ = MemoryHost::Phase::Delivering;
  for (MemorySink& sink : host.sinks_) sink.deliver();
}

bool Embedded::has_work() const {
  const MemoryHost& host = *host_;
  if (host.failure_) return false;
  const auto is_due = [&](const MemoryTimer& timer) { return timer.is_due(host.clock()); };
  return !host.flow_ || host.flow_->has_deferred() || host.alarm_ <= host.clock() ||
         (host.end_is_news_ && host.definition_.waits_for_end) ||
         std::ranges::any_of(host.sources_, &MemorySource::count) ||
         std::ranges::any_of(host.timers_, is_due);
}

void Embedded::finish() {
  MemoryHost& host = *host_;
  host.require_idle();
  if (host.stopped_) return;
  host.stopped_ = true;
  host.set_time_ = host.clock();  // Or a fast timer would always be due.
  host.end_is_news_ |= !host.timers_.empty();
  for (size_t input = 0; input < host.sources_.size(); ++input) close(input);
  while (has_work()) run_tick();
  host.flow_->finish();
}

int64_t Embedded::ticks_run() const { return host_->tick_; }
void Embedded::set_time(Timestamp now) { host_->set_time_ = now.nanos; }
void Embedded::set_max_rounds(uint64_t rounds) { host_->max_rounds_ = rounds; }

void Embedded::set_warning_handler(std::function<void(std::string_view)> handler) {
  host_->on_warning_ = std::move(handler);
}

void Embedded::set_print_handler(std::function<void(std::string_view)> handler) {
  host_->on_print_ = std::move(handler);
}

void Embedded::close(size_t input) {
  host_->end_is_news_ |= !std::exchange(host_->sources_[input].closed, true);
}

Bytes& Embedded::next_item(size_t input) {
  const Definition::Stream& stream = host_->definition_.inputs[input];
  MemorySource& source = host_->sources_[input];
  if (host_->phase_ == MemoryHost::Phase::Running) {
    throw Error("the input `" + stream.name + "` cannot take items while a tick is computed");
  }
  if (source.closed) {
    throw Error("the input `" + stream.name + "` has ended" +
                (stream.batch ? ": source_batch takes all of it in the first tick" : ""));
  }
  ++source.count;
  return source.bytes;
}

Bytes& Embedded::param_value(size_t param) {
  if (host_->flow_) {
    throw Error("the param `" + host_->definition_.params[param].name +
                "` cannot change after the first tick");
  }
  return host_->params_[param].emplace();
}

void Embedded::set_reader(size_t output, std::function<void(Reader&)> read_item) {
  host_->sinks_[output].read_item = std::move(read_item);
}

}  // namespace hf
