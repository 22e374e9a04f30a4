#include "cluster/protocol/roles.h"

#include <set>
#include <stdexcept>

#include "cluster/protocol/instance.h"
#include "hf/checkpoint/format1.h"
#include "hf/checkpoint/state.h"
#include "hf/state/stores.h"
#include "hf/values/error.h"

namespace hf::cluster {
namespace {

// The payload of a report.
struct Remarks {
  std::vector<std::pair<std::string, std::string>> warnings;  // Site and message.
  std::vector<OperatorStats> stats;

  std::string encode() const {
    std::string out;
    io::put_bits(out, warnings.size(), 4);
    for (const auto& [site, message] : warnings) {
      io::put_text(out, site);
      io::put_text(out, message);
    }
    for (const OperatorStats& line : stats) {
      io::put_text(out, line.place);
      io::put_text(out, line.name);
      for (const uint64_t figure : {line.items, line.state_bytes, line.nanos})
        io::put_bits(out, figure);
    }
    return out;
  }

  static Remarks decode(std::string_view bytes) {
    Remarks remarks;
    io::ByteReader in(bytes);
    for (uint64_t count = in.bits(4); count > 0; --count) {
      const std::string_view site = in.text();
      remarks.warnings.emplace_back(site, in.text());
    }
    while (!in.rest().empty())
      remarks.stats.push_back(
          {std::string(in.text()), std::string(in.text()), in.bits(), in.bits(), in.bits()});
    return remarks;
  }
};

class Conductor final : public Flow {
 public:
  Conductor(const Layout& layout, Mailbox& mailbox, Host& host, Headway& headway)
      : host_(host), headway_(headway), exchange_(layout, 0, mailbox), instance_(exchange_, host) {}

  void run_tick() override {
    command(FrameKind::Tick);
    instance_.run_tick();
    needs_tick_ = collect_reports();
    needs_tick_ |= instance_.has_deferred();
  }
  bool has_deferred() const override { return needs_tick_; }

  void finish() override {
    command(FrameKind::Finish);
    instance_.finish();
    stats_ = instance_.stats();
    collect_reports();
  }
  std::vector<OperatorStats> stats() const override { return stats_; }

  // While it saves its own state, each worker saves its.
  void checkpoint(Stores& stores) override {
    if (!stores.loading()) {
      command(FrameKind::Save);
      exchange_.send_posted();
    }
    stores.add(kNeedsTickStore, kNeedsTickStore, needs_tick_);
    instance_.checkpoint(stores);
    if (!stores.loading()) collect_reports();
    headway_.saved_step = exchange_.step();
  }

 private:
  void command(FrameKind kind) {
    exchange_.begin(exchange_.step() + 1);
    for (size_t worker = 1; worker < exchange_.layout().size(); ++worker) {
      exchange_.post(worker, {.kind = kind,
                              .position = headway_.saved_step,
                              .count = static_cast<uint64_t>(host_.tick())});
    }
  }

  // Gives whether any worker needs another tick.
  bool collect_reports() {
    bool needed = false;
    std::set<std::string> warned;  // The instances of one operator speak as one.
    for (size_t worker = 1; worker < exchange_.layout().size(); ++worker) {
      const Frame report = exchange_.await_report(worker);
      const Remarks remarks = Remarks::decode(report.payload);
      needed |= report.flag;
      for (const auto& [site, message] : remarks.warnings) {
        if (warned.insert(site).second) host_.warn(site.c_str(), message);
      }
      stats_.insert(stats_.end(), remarks.stats.begin(), remarks.stats.end());
    }
    return needed;
  }

  Host& host_;
  Headway& headway_;
  Exchange exchange_;
  Instance instance_;
  bool needs_tick_ = false;
  std::vector<OperatorStats> stats_;
};

class Worker final : Host {
 public:
  Worker(const Layout& layout, size_t self, Mailbox& mailbox, const WorkerSettings& settings,
         Headway& headway)
      : settings_(settings),
        headway_(headway),
        exchange_(layout, self, mailbox),
        instance_(std::in_place, exchange_, static_cast<Host&>(*this)) {}

  void restore(std::string_view state) {
    const Layout& layout = exchange_.layout();
    const std::string name = "of " + layout.name(exchange_.self());
    if (const auto& old = layout.definition().format1;
        old && !state.starts_with(checkpoint::kMagic)) {
      const auto runs = [&](size_t fragment) {
        return layout.runners(fragment).has(exchange_.self());
      };
      old->load_instance(state, layout.wiring(), runs, name, *instance_);
    } else {
      checkpoint::load_from_bytes(*instance_, state, name);
    }
    headway_.saved_step = exchange_.step();
  }

  // Until it fails, which it tells `main`.
  void run() {
    std::string failure;
    try {
      for (;;) obey(exchange_.await_command());
    } catch (const Error& error) {
      failure = error.what();
    } catch (const std::bad_alloc&) {
      failure = exchange_.layout().definition().path + ": error: out of memory on " +
                exchange_.layout().name(exchange_.self());
    }
    exchange_.post(0, {.kind = FrameKind::Failure, .payload = failure});
    exchange_.send_posted();
  }

 private:
  void obey(const Frame& command) {
    // The log is trimmed behind a checkpoint, so one that missed it may have missed anything.
    if (command.position != headway_.saved_step) throw Stopped();
    exchange_.begin(command.step);
    if (command.kind == FrameKind::Tick) {
      tick_ = static_cast<int64_t>(command.count);
      instance_->run_tick();
      headway_.ticks = command.count + 1;
    } else if (command.kind == FrameKind::Save) {
      const std::string state = checkpoint::save_to_bytes(*instance_);
      settings_.store(command.step, state);
      if (instance_->is_in_team()) start_afresh(state);
      headway_.saved_step = command.step;
    } else {
      instance_->finish();
      if (settings_.stats) remarks_.stats = stats();
    }
    exchange_.post(0, {.kind = FrameKind::Report,
                       .flag = instance_->has_deferred(),
                       .payload = std::exchange(remarks_, {}).encode()});
    exchange_.send_posted();
  }

  // Trades depend on more than a checkpoint holds, such as how far a history has been compacted. A
  // successor must repeat them exactly, so this one goes on from the same bytes.
  void start_afresh(std::string_view state) {
    earlier_stats_ = stats();
    instance_.emplace(exchange_, static_cast<Host&>(*this));
    restore(state);
  }

  std::vector<OperatorStats> stats() const {
    std::vector<OperatorStats> all = instance_->stats();
    for (size_t i = 0; i < std::min(all.size(), earlier_stats_.size()); ++i) {
      all[i].items += earlier_stats_[i].items;
      all[i].nanos += earlier_stats_[i].nanos;
    }
    return all;
  }

  std::optional<std::string_view> param(size_t index) override {
    if (index >= settings_.params.size() || !settings_.params[index]) return std::nullopt;
    return *settings_.params[index];
  }
  int64_t tick() const override { return tick_; }
  void warn(const char* site, std::string_view message) override {
    remarks_.warnings.emplace_back(site, message);
  }
  uint64_t max_rounds() const override { return settings_.max_rounds; }
  bool wants_stats() const override { return settings_.stats; }

  [[noreturn]] static void only_in_main() {
    throw std::logic_error("an operator that belongs in main was placed elsewhere");
  }
  Source& input(size_t) override { only_in_main(); }
  Sink& output(size_t) override { only_in_main(); }
  Timer& add_timer(int64_t, const char*) override { only_in_main(); }
  int64_t now() override { only_in_main(); }
  double random() override { only_in_main(); }
  void print(std::string_view) override { only_in_main(); }

  const WorkerSettings& settings_;
  Headway& headway_;
  int64_t tick_ = 0;
  Remarks remarks_;
  Exchange exchange_;
  std::optional<Instance> instance_;
  std::vector<OperatorStats> earlier_stats_;  // Up to its last start afresh.
};

}  // namespace

std::unique_ptr<Flow> make_conductor(const Layout& layout, Mailbox& mailbox, Host& host,
                                     Headway& headway) {
  return std::make_unique<Conductor>(layout, mailbox, host, headway);
}

void run_worker(const Layout& layout, size_t self, Mailbox& mailbox, const WorkerSettings& settings,
                std::string state, Headway& headway) {
  {
    Worker worker(layout, self, mailbox, settings, headway);
    if (!state.empty()) worker.restore(std::exchange(state, {}));
    worker.run();
  }
  for (;;) mailbox.receive();
}

}  // namespace hf::cluster
