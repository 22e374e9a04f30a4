#include "tests/random/placement.h"

#include <fmt/core.h>

#include <algorithm>
#include <condition_variable>
#include <deque>
#include <mutex>
#include <random>
#include <set>
#include <thread>

#include "cluster/protocol/roles.h"
#include "compiler/analysis/verdicts/properties.h"
#include "hf/io/bytes.h"
#include "hf/state/stores.h"

namespace hfc::random {
namespace {

namespace cluster = hf::cluster;

class Network {
 public:
  Network(size_t instances, uint64_t seed) : boxes_(instances), random_(seed) {}

  class Port final : public cluster::Mailbox {
   public:
    Port(Network& network, size_t self) : network_(network), self_(self) {}

    void send(size_t instance, std::string_view message) override {
      const std::lock_guard lock(network_.mutex_);
      network_.boxes_[instance].travelling.push_back({self_, std::string(message)});
      network_.boxes_[instance].arrived.notify_one();
    }

    void flush() override {
      const std::lock_guard lock(network_.mutex_);
      const auto is_ours = [&](const Letter& letter) { return letter.sender == self_; };
      for (Box& box : network_.boxes_) {
        while (std::ranges::any_of(box.travelling, is_ours)) network_.deliver_one(box);
      }
    }

    std::string receive() override {
      std::unique_lock lock(network_.mutex_);
      Box& box = network_.boxes_[self_];
      if (self_ != 0 && box.crashes < kMostCrashes && network_.random_() % 16 == 0) {
        ++box.crashes;
        throw cluster::Stopped();
      }
      box.arrived.wait(lock, [&] {
        return network_.closed_ || read_ < box.log.size() || !box.travelling.empty();
      });
      if (network_.closed_) throw cluster::Stopped();
      if (read_ == box.log.size()) network_.deliver_one(box);
      return box.log[read_++];
    }

    void reject(const std::string& cause) override {
      throw std::logic_error("a message was dropped: " + cause);
    }

   private:
    Network& network_;
    size_t self_, read_ = 0;
  };

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (Box& box : boxes_) box.arrived.notify_all();
  }
  bool closed() const { return closed_; }

 private:
  static constexpr size_t kEcho = SIZE_MAX;  // The sender of a repeat, which no flush waits for.

  static constexpr int kMostCrashes = 2;  // Each replay lengthens the logs of the others.

  struct Letter {
    size_t sender;
    std::string message;
  };
  struct Box {
    std::vector<Letter> travelling;
    std::vector<std::string> log;
    std::condition_variable arrived;
    int crashes = 0;
  };

  void deliver_one(Box& box) {
    std::swap(box.travelling[random_() % box.travelling.size()], box.travelling.back());
    box.log.push_back(box.travelling.back().message);
    box.travelling.back().sender = kEcho;
    if (random_() % 4 != 0) box.travelling.pop_back();
  }

  std::mutex mutex_;
  std::deque<Box> boxes_;
  std::mt19937_64 random_;
  std::atomic<bool> closed_ = false;
};

// One epoch of a whole cluster, as a flow. Its checkpoint holds every instance's.
class ClusterFlow final : public hf::Flow {
 public:
  ClusterFlow(const cluster::Layout& layout, hf::Host& host, uint64_t seed)
      : layout_(layout),
        max_rounds_(host.max_rounds()),
        network_(layout.size(), seed),
        restored_(layout.size()),
        saved_(layout.size()),
        conductor_(cluster::make_conductor(layout, port_, host, headway_)) {}

  ~ClusterFlow() override {
    network_.close();
    for (std::thread& thread : threads_) thread.join();
  }

  void run_tick() override {
    start_workers();
    conductor_->run_tick();
  }
  bool has_deferred() const override { return conductor_->has_deferred(); }
  void finish() override {
    start_workers();
    conductor_->finish();
  }

  void checkpoint(hf::Stores& stores) override {
    conductor_->checkpoint(stores);
    const std::lock_guard lock(mutex_);
    stores.select("worker", "worker");
    for (std::string& state : stores.loading() ? restored_ : saved_) stores.bytes("", state);
  }

 private:
  void start_workers() {
    while (threads_.size() + 1 < layout_.size())
      threads_.emplace_back([this, self = threads_.size() + 1] { keep_running(self); });
  }

  void keep_running(size_t self) {
    const auto store = [&](uint64_t, std::string_view state) {
      const std::lock_guard lock(mutex_);
      saved_[self] = state;
    };
    while (!network_.closed()) {
      Network::Port port(network_, self);
      cluster::Headway headway;
      try {
        cluster::run_worker(layout_, self, port, {{}, max_rounds_, false, store}, restored_[self],
                            headway);
      } catch (const cluster::Stopped&) {
        continue;
      }
    }
  }

  const cluster::Layout& layout_;
  const uint64_t max_rounds_;
  Network network_;
  Network::Port port_{network_, 0};
  std::mutex mutex_;
  std::vector<std::string> restored_, saved_;
  cluster::Headway headway_;
  std::unique_ptr<hf::Flow> conductor_;
  std::vector<std::thread> threads_;
};

std::set<interp::Value> all_items(const interp::Trace& trace, size_t output, size_t first_tick) {
  std::set<interp::Value> items;
  for (size_t tick = first_tick; tick < trace.ticks.size(); ++tick)
    items.insert(trace.ticks[tick][output].begin(), trace.ticks[tick][output].end());
  return items;
}

std::string compare_by_verdicts(const Subject& subject, const hf::Definition& compiled,
                                bool restarts) {
  const interp::Trace& want = subject.expected;
  if (!want.rested) return "";
  interp::Script script = subject.test.script;
  script.restarts = restarts;
  script.max_ticks += 100;
  const interp::Trace got = run_script(subject.program, compiled, script);
  // A guard may fail on what another timing shows, and verdicts say nothing of such a run.
  if (got.error) return got.error->starts_with(compiled.path) ? "" : *got.error;
  const Properties properties(subject.program);
  for (const NodeId id : subject.program.nodes.ids()) {
    const Node& node = subject.program.nodes[id];
    if (node.op != Op::DestSink) continue;
    const EdgeFacts facts = properties.seen_by(id)[0];
    const size_t out = node.stream;
    const Verdict verdict = properties.verdict(id);
    for (size_t tick = 0;
         verdict == Verdict::Deterministic && tick < std::min(want.ticks.size(), got.ticks.size());
         ++tick) {
      if (interp::sorted(want.ticks[tick][out]) != interp::sorted(got.ticks[tick][out]))
        return fmt::format("tick {}: out{} is wrong", tick, out);
    }
    if (!got.rested) continue;
    if (has(facts.total, kSet) && all_items(want, out, 0) != all_items(got, out, 0))
      return fmt::format("out{} is not consistent", out);
    if (verdict == Verdict::Convergent && has(facts.last, kSet) &&
        all_items(want, out, want.ticks.size() - 1) != all_items(got, out, got.ticks.size() - 1)) {
      return fmt::format("out{} does not converge", out);
    }
  }
  return "";
}

}  // namespace

Program placed_at_random(Program program) {
  std::mt19937_64 random(program.sources[FileId(0)].text.size());
  const size_t parts = 1 + random() % 3;
  for (size_t i = 0; i < parts; ++i)
    program.parts.add(
        {fmt::format("p{}", i), static_cast<uint32_t>(random() % 4 == 0 ? 1 : 2 + random() % 2)});
  Id<Part> part(0);
  for (Node& node : program.nodes) {
    if (random() % 3 == 0) part = random() % 8 == 0 ? Id<Part>() : Id<Part>(random() % parts);
    if (node.op != Op::SourceStream && node.op != Op::SourceBatch && node.op != Op::DestSink)
      node.part = part;
  }
  return program;
}

std::string compare_on_network(const Subject& subject, const hf::Definition& compiled,
                               Parts parts) {
  cluster::Layout layout(compiled);
  uint64_t seed = 0;
  hf::Definition networked = compiled;
  networked.make = [&](hf::Host& host) {
    return std::make_unique<ClusterFlow>(layout, host, ++seed);
  };
  // An item to a batch; a few; all.
  for (const size_t bytes : {1, 40, 1 << 16}) {
    layout.batch_bytes = bytes;
    const std::string difference = parts == Parts::Sealed
                                       ? compare_runs(subject, networked)
                                       : compare_by_verdicts(subject, networked, bytes == 40);
    if (!difference.empty()) return fmt::format("in batches of {} bytes: {}", bytes, difference);
  }
  return "";
}

}  // namespace hfc::random
