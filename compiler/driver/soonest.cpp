#include "compiler/driver/soonest.h"

#include <llvm/ADT/STLExtras.h>

#include <functional>
#include <map>

#include "compiler/driver/command.h"
#include "compiler/driver/toolchain.h"
#include "compiler/plan_interp/plan_interp.h"
#include "hf/host/shared_flow.h"
#include "hf/values/error.h"

namespace hfc {
namespace {

// The plan's interpreter takes about as long for these as a C++ compiler does for a query.
constexpr uint64_t kStepsOfABuild = 5'000'000;

class RewindableSource final : public hf::Source {
 public:
  explicit RewindableSource(hf::Source& source) : source_(source) {}

  Chunk next() override {
    if (given_ == kept_.size()) {
      const Chunk chunk = source_.next();
      kept_.emplace_back(chunk.bytes, chunk.count);
    }
    ++given_;
    return {kept_[given_ - 1].first, kept_[given_ - 1].second};
  }
  bool ended() override { return source_.ended(); }
  void rewind() { given_ = 0; }

 private:
  hf::Source& source_;
  std::vector<std::pair<std::string, size_t>> kept_;
  size_t given_ = 0;
};

// Lets a second flow run the first tick as if the first flow had not begun it.
class RewindableHost final : public hf::Host {
 public:
  explicit RewindableHost(hf::Host& host) : host_(host) {}

  void rewind() {
    for (auto& [index, source] : sources_) source.rewind();
    unsaid_.clear();
  }
  void say_all() {
    for (const auto& say : std::exchange(unsaid_, {})) say();
  }

  hf::Source& input(size_t index) override {
    return sources_.try_emplace(index, host_.input(index)).first->second;
  }
  void print(std::string_view line) override {
    unsaid_.emplace_back([this, line = std::string(line)] { host_.print(line); });
  }
  void reject(std::string_view error, std::string_view item) override {
    unsaid_.emplace_back([this, error = std::string(error), item = std::string(item)] {
      host_.reject(error, item);
    });
  }

  hf::Sink& output(size_t index) override { return host_.output(index); }
  std::optional<std::string_view> param(size_t index) override { return host_.param(index); }
  hf::Timer& add_timer(int64_t interval, const char* site) override {
    return host_.add_timer(interval, site);
  }
  int64_t tick() const override { return host_.tick(); }
  int64_t now() override { return host_.now(); }
  double random() override { return host_.random(); }
  void warn(const char* site, std::string_view message) override { host_.warn(site, message); }
  uint64_t max_rounds() const override { return host_.max_rounds(); }
  bool wants_stats() const override { return host_.wants_stats(); }
  void wake_at(int64_t time) override { host_.wake_at(time); }

 private:
  hf::Host& host_;
  std::map<size_t, RewindableSource> sources_;
  std::vector<std::function<void()>> unsaid_;
};

class SoonestFlow final : public hf::Flow {
 public:
  SoonestFlow(const Plans& plans, bool optimize, hf::Host& host)
      : plans_(plans),
        optimize_(optimize),
        host_(host),
        flow_(interpret(plans.process, kStepsOfABuild).make(host_)) {}

  void run_tick() override try {
    try {
      flow_->run_tick();
    } catch (const OutOfSteps&) {
      flow_.reset();
      host_.rewind();
      flow_ = built().make(host_);
      flow_->run_tick();
    }
    host_.say_all();
  } catch (const hf::Error&) {
    host_.say_all();
    throw;
  }
  bool has_deferred() const override { return flow_->has_deferred(); }
  void finish() override { flow_->finish(); }
  std::vector<hf::OperatorStats> stats() const override { return flow_->stats(); }

 private:
  hf::Definition built() const try {
    return hf::load_shared_flow(build_executable(plans_, optimize_, Product::SharedLibrary).path);
  } catch (const CommandError& error) {
    throw hf::Error(std::string("error: ") + error.what());
  }

  const Plans& plans_;
  const bool optimize_;
  RewindableHost host_;
  std::unique_ptr<hf::Flow> flow_;
};

}  // namespace

hf::Definition interpret_or_build(const Plans& plans, bool optimize) {
  hf::Definition definition = interpret(plans.process);
  // What a timer has given cannot be had again.
  const auto is_timer = [](const plan::Endpoint& each) {
    return each.kind == plan::EndpointKind::Timer;
  };
  if (llvm::any_of(plans.process.dataflows[0].endpoints, is_timer)) return definition;
  definition.make = [&plans, optimize](hf::Host& host) {
    return std::make_unique<SoonestFlow>(plans, optimize, host);
  };
  return definition;
}

}  // namespace hfc
