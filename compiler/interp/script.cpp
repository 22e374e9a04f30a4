#include "compiler/interp/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <random>

#include "compiler/interp/encoding.h"
#include "hf/checkpoint/state.h"
#include "hf/values/error.h"
#include "hf/workers/team.h"

namespace hfc::interp {
namespace {

// Small chunks and stretches, so that a program that mishandles their boundaries shows it.
class ScriptedSource final : public hf::Source, hf::Stretches {
 public:
  ScriptedSource(const Types& types, TypeId type) : types_(types), type_(type) {}

  void load(Items items, bool ended) {
    items_ = std::move(items);
    taken_ = 0;
    ended_ = ended;
  }

  Chunk next() override {
    constexpr size_t kChunk = 3;
    chunk_ = encoded(taken_, kChunk);
    taken_ += chunk_.count;
    deals_next_ = true;
    return {chunk_.bytes, chunk_.count};
  }
  bool ended() override { return ended_; }
  Stretches* stretches(bool /*in_order*/) override {
    return deals_next_ && taken_ < items_.size() ? this : nullptr;
  }

 private:
  static constexpr size_t kStretch = 2;
  struct Encoded {
    std::string bytes;
    size_t count = 0;
  };

  Encoded encoded(size_t first, size_t most) const {
    Encoded some;
    for (; some.count < most && first + some.count < items_.size(); ++some.count)
      some.bytes += encode(types_, type_, items_[first + some.count]);
    return some;
  }

  std::string cut(size_t count) override {
    stretches_.clear();
    while (stretches_.size() < count)
      stretches_.push_back(encoded(taken_ + stretches_.size() * kStretch, kStretch));
    return "";
  }
  Extent parse(size_t stretch) noexcept override {
    return {.items = stretches_[stretch].count, .whole = stretches_[stretch].count == kStretch};
  }
  Chunk next(size_t stretch) override {
    return {stretches_[stretch].bytes, std::exchange(stretches_[stretch].count, 0)};
  }
  void pass_over(const Extent& taken) override {
    taken_ += taken.items;
    deals_next_ = taken_ % 2 == 0;
  }

  const Types& types_;
  TypeId type_;
  Items items_;
  size_t taken_ = 0;
  bool ended_ = true, deals_next_ = true;
  Encoded chunk_;
  std::vector<Encoded> stretches_;
};

struct CollectingSink final : hf::Sink {
  CollectingSink(const Types& all, TypeId item) : types(all), type(item) {}
  void write(std::string_view bytes, size_t count) override {
    while (count-- > 0) items.push_back(decode(types, type, bytes));
  }

  const Types& types;
  TypeId type;
  Items items;
};

class ScriptedHost final : public hf::Host {
 public:
  ScriptedHost(const Program& program, Script script)
      : script_(std::move(script)), random_(script_.seed) {
    for (const InputStream& in : program.inputs) sources_.emplace_back(program.types, in.type);
    for (const OutputStream& out : program.outputs) sinks_.emplace_back(program.types, out.type);
  }

  Trace run(const hf::Definition& definition) && {
    try {
      std::unique_ptr<hf::Flow> flow = hf::make_flow_on_threads(definition, *this, threads_);
      for (; tick_ < script_.max_ticks && !trace_.rested; ++tick_) {
        if (script_.restarts && tick_ > 0) {
          const std::string saved = hf::checkpoint::save_to_bytes(*flow);
          hf::ThreadPool& threads = tick_ % 2 == 0 ? threads_ : other_threads_;
          flow = hf::make_flow_on_threads(definition, *this, threads);
          hf::checkpoint::load_from_bytes(*flow, saved);
        }
        for (size_t i = 0; i < sources_.size(); ++i) load(i, definition.inputs[i].batch);
        flow->run_tick();
        Tick& outputs = trace_.ticks.emplace_back();
        for (CollectingSink& sink : sinks_) outputs.push_back(std::exchange(sink.items, {}));
        trace_.prints.push_back(std::exchange(prints_, {}));
        trace_.rested = script_ended() && !flow->has_deferred();
      }
      flow->finish();
    } catch (const hf::Error& error) {
      trace_.error = error.what();
    }
    return std::move(trace_);
  }

  hf::Source& input(size_t index) override { return sources_[index]; }
  hf::Sink& output(size_t index) override { return sinks_[index]; }
  std::optional<std::string_view> param(size_t index) override {
    if (index >= script_.params.size()) return std::nullopt;
    return script_.params[index];
  }
  hf::Timer& add_timer(int64_t interval, const char* site) override {
    if (interval <= 0) hf::fail(site, "an interval must be positive");
    return timers_.emplace_back(*this, interval);
  }
  int64_t tick() const override { return static_cast<int64_t>(tick_); }
  int64_t now() override {
    const std::vector<int64_t>& clock = script_.clock;
    return clock.empty() ? 0 : clock[std::min(tick_, clock.size() - 1)];
  }
  double random() override { return static_cast<double>(random_() >> 11) * 0x1p-53; }
  void print(std::string_view line) override { prints_.emplace_back(line); }
  void warn(const char* site, std::string_view message) override {
    trace_.warnings.push_back(fmt::format("{}: warning: {}", site, message));
  }
  uint64_t max_rounds() const override { return script_.max_rounds; }
  bool wants_stats() const override { return false; }
  hf::ThreadPool* threads() override { return &threads_; }

 private:
  class ScriptedTimer final : public hf::Timer {
   public:
    ScriptedTimer(ScriptedHost& host, int64_t interval)
        : host_(host), interval_(interval), due_(host.now()) {}
    std::optional<int64_t> take() override {
      if (due_ > host_.now()) return std::nullopt;
      return static_cast<int64_t>(std::exchange(due_, due_ + interval_));
    }
    bool ended() override { return host_.script_ended(); }

   private:
    ScriptedHost& host_;
    int64_t interval_;
    Wide due_;
  };

  bool script_ended() const { return tick_ + 1 >= script_.ticks.size(); }

  void load(size_t input, bool batch) {
    Items items;
    for (size_t line = 0; line < script_.ticks.size(); ++line) {
      const Tick& given = script_.ticks[line];
      if (tick_ != (batch ? 0 : line) || input >= given.size()) continue;
      items.insert(items.end(), given[input].begin(), given[input].end());
    }
    sources_[input].load(std::move(items), batch || script_ended());
  }

  Script script_;
  std::mt19937_64 random_;
  hf::ThreadPool threads_{script_.threads},
      other_threads_{script_.other_threads.value_or(script_.threads)};
  size_t tick_ = 0;
  std::deque<ScriptedSource> sources_;
  std::deque<CollectingSink> sinks_;
  std::deque<ScriptedTimer> timers_;
  std::vector<std::string> prints_;
  Trace trace_;
};

template <class Stream>
std::string tick_json(const Types& types, const std::vector<Stream>& streams, const Tick& tick) {
  std::string out;
  for (size_t i = 0; i < tick.size(); ++i) {
    std::string items;
    for (const Value& item : tick[i]) {
      items += (items.empty() ? "" : ", ") + to_json(types, streams[i].type, item);
    }
    if (items.empty()) continue;
    out += fmt::format("{}\"{}\": [{}]", out.empty() ? "" : ", ", streams[i].name, items);
  }
  return "{" + out + "}";
}

}  // namespace

Trace run_script(const Program& program, const hf::Definition& definition, const Script& script) {
  return ScriptedHost(program, script).run(definition);
}

std::unique_ptr<hf::Host> idle_host(const Program& program, Params params) {
  return std::make_unique<ScriptedHost>(program, Script{.ticks = {}, .params = std::move(params)});
}

std::string input_json(const Program& program, const Tick& tick) {
  return tick_json(program.types, program.inputs, tick);
}

std::string output_json(const Program& program, const Tick& tick) {
  return tick_json(program.types, program.outputs, tick);
}

}  // namespace hfc::interp
