#include "cluster/node/node.h"

#include <sys/eventfd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <condition_variable>
#include <csignal>
#include <mutex>

#include "cluster/node/files.h"
#include "cluster/node/main_role.h"
#include "cluster/node/upgrade_job.h"
#include "cluster/node/worker_thread.h"
#include "hf/checkpoint/format1.h"

namespace hf::cluster {
namespace {

std::string default_node_name() {
  std::array<char, 64> host = {};
  gethostname(host.data(), host.size() - 1);
  std::string name = host.data();
  std::replace_if(
      name.begin(), name.end(), [](unsigned char c) { return std::isalnum(c) == 0; }, '-');
  return name + "-" + std::to_string(getpid());
}

// As Registry::enrol(). The plan goes into etcd and, for a compiler that has only that to look at,
// into the folder of --state.
std::string enrol_with_plan(Registry& registry, const Layout& layout,
                            const host::Options& options) {
  const Definition& definition = layout.definition();
  const host::ClusterOptions& cluster = options.cluster;
  const checkpoint::StoredPlan own = plan_of(definition);
  const std::optional<checkpoint::StoredPlan> stored = registry.stored_plan();
  const bool local = cluster.nodes > 0, format1 = stored && stored->format1;
  const std::string lead =
      "error: the state " + (local ? "in " + options.state : "of the job " + cluster.job) + " ";
  const std::string plan_from = local ? options.state : cluster.job + " --etcd " + cluster.etcd;
  if (stored && stored->identity != own.identity &&
      checkpoint::has_same_source(stored->header(), definition)) {
    throw Error(lead + checkpoint::advise_on_plan(stored->header(), definition, plan_from));
  }
  const std::string hash = program_hash(own.identity, options);
  if (format1) {
    const std::shared_ptr<const checkpoint::Format1>& old = definition.format1;
    if (!old) throw Error(lead + checkpoint::advise_on_format1(definition, plan_from));
    registry.adopt(
        program_hash(std::string(old->identity()).append(old->wiring_identity()), options), hash);
  }
  std::string run = registry.enrol(hash, layout);
  if (!stored || stored->text.empty()) registry.store_plan(own);
  // While a folder has no plan, its state counts as format 1.
  if (!format1) write_plan_file(definition, options.state);
  return run;
}

// The supervisor's thread keeps the lease and the claims. The thread that made the node runs `main`
// when it is given it, since the tick loop deals in signals.
class Node {
 public:
  Node(Job& job, Registry& registry, bool quiet)
      : job_(job), options_(job.options.cluster), registry_(registry), quiet_(quiet) {
    self_.name = options_.node;
  }

  int run(const sigset_t& stop_signals) {
    std::thread supervisor([this] { supervise(); });
    int status = 1;
    try {
      status = serve(stop_signals);
    } catch (const std::exception& error) {
      tell(error.what());
    }
    leaving_ = true;
    supervisor.join();
    return status;
  }

 private:
  // NATS counts as out of reach after this long without an answer. A node waits as long again
  // before it hands over, since nodes do not all reconnect at the same moment.
  static constexpr int64_t kGraceMillis = 2500, kProbeMillis = 250;

  void note(const std::string& line) const {
    if (!quiet_) tell("note: " + self_.name + " " + line);
  }

  int serve(const sigset_t& stop_signals) {
    for (int64_t served = 0;;) {
      std::unique_lock lock(mutex_);
      changed_.wait_for(lock, std::chrono::milliseconds(50));
      if (outcome_) return conclude(*outcome_);
      const timespec no_wait = {};
      if (sigtimedwait(&stop_signals, nullptr, &no_wait) > 0) return 0;
      if (epoch_ == 0 || epoch_ == served) continue;
      served = epoch_;
      eventfd_t ignored;
      eventfd_read(deposed_.get(), &ignored);
      const Tenure tenure{main_view_, [this, served] { check_tenure(served); }, deposed_.get()};
      lock.unlock();
      main_headway_.ticks = main_headway_.saved_step = 0;
      pthread_sigmask(SIG_UNBLOCK, &stop_signals, nullptr);
      try {
        const Outcome outcome = own_main(job_, tenure, main_headway_);
        clears_up_ = outcome.kind == Outcome::Kind::Finished;
        return conclude(outcome);
      } catch (const Stopped&) {
        pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
      }
    }
  }

  int conclude(const Outcome& outcome) const {
    const bool ours = outcome.node == self_.name;
    if (!outcome.message.empty() && (ours || !quiet_))
      tell(outcome.message + (ours ? "" : " (on " + outcome.node + ")"));
    return outcome.status;
  }

  void check_tenure(int64_t epoch) const {
    // Past the end of the lease, another node may be writing the outputs.
    while (epoch_ == epoch && now_millis() > lease_ends_at_) pause_for(20, {});
    if (epoch_ != epoch) throw Stopped();
  }

  void supervise() {
    for (Backoff backoff; !leaving_;) {
      try {
        keep_lease();
        const JobView view = registry_.read();
        backoff.succeeded();
        if (view.outcome) end_with(*view.outcome);
        if (!view.outcome) follow(view);
        registry_.await_change(view, [&] { return leaving_ || now_millis() >= renew_at_; });
      } catch (const Unreachable& failure) {
        backoff.failed(failure.what(), {});
      } catch (const std::exception& error) {
        end_with({Outcome::Kind::Failed, 1, self_.name, error.what()});
        set_epoch(0, {});
        break;
      }
    }
    leave();
  }

  void end_with(const Outcome& outcome) {
    const std::lock_guard lock(mutex_);
    outcome_ = outcome;
    changed_.notify_one();
  }

  void leave() {
    for (auto& [instance, worker] : workers_) worker->stop();
    try {
      if (self_.lease != 0) registry_.etcd().revoke(self_.lease);
      if (clears_up_) job_.remove_storage();
    } catch (const Error& error) {
      note(std::string("could not clear up: ") + error.what());
    }
  }

  void keep_lease() {
    const int64_t now = now_millis();
    if (self_.lease != 0 && now < renew_at_) return;
    if (self_.lease != 0 && !registry_.etcd().renew(self_.lease)) {
      note("has lost its lease, and joins again");
      drop_everything();
    }
    if (self_.lease == 0) {
      const Etcd::Lease lease = registry_.etcd().grant(options_.lease_seconds);
      self_.lease = lease.id;
      lease_millis_ = lease.millis;
    }
    lease_ends_at_ = now + lease_millis_;
    renew_at_ = now + std::min<int64_t>(lease_millis_ / 4, 1000);
    report_ticks();
  }

  void drop_everything() {
    self_.lease = 0;
    reported_.clear();
    set_epoch(0, {});
    while (!workers_.empty()) retire(workers_.begin()->first);
  }

  void report_ticks() {
    std::map<std::string, uint64_t> ticks;
    if (epoch_ != 0) ticks[kMain] = main_headway_.ticks;
    for (const auto& [instance, worker] : workers_)
      ticks[job_.layout.name(instance)] = worker->ticks();
    if (ticks != reported_) registry_.report_ticks(self_, ticks);
    reported_ = std::move(ticks);
  }

  void follow(const JobView& view) {
    std::erase_if(retired_, [](const auto& worker) { return worker->has_ended(); });
    run_claimed(view);
    if (is_member(view)) {
      watch_nats(view);
      balance(view);
    }
  }

  // Joins, if it is not.
  bool is_member(const JobView& view) {
    const auto found = std::find_if(view.nodes.begin(), view.nodes.end(),
                                    [&](const Member& node) { return node.name == self_.name; });
    if (found != view.nodes.end() && found->lease != self_.lease) {
      // It may be this node's own last life, whose lease will run out.
      if (name_taken_at_ == 0) name_taken_at_ = now_millis();
      if (now_millis() > name_taken_at_ + 3 * lease_millis_)
        throw Error("error: the job already has a node named " + self_.name);
      return false;
    }
    name_taken_at_ = 0;
    self_.joined = found == view.nodes.end() ? 0 : found->joined;
    if (job_.log.nats().answers(kProbeMillis)) answered_at_ = now_millis();
    self_.reaches_nats = now_millis() < answered_at_ + kGraceMillis;
    if (found != view.nodes.end() && found->reaches_nats == self_.reaches_nats) return true;
    if (found != view.nodes.end() && !self_.reaches_nats)
      tell("warning: cannot reach NATS at " + options_.nats + "; trying again");
    registry_.announce(self_);
    return false;
  }

  void watch_nats(const JobView& view) {
    // If no node reaches it, handing over would help nobody.
    const bool alone =
        !self_.reaches_nats && std::any_of(view.nodes.begin(), view.nodes.end(),
                                           [](const Member& node) { return node.reaches_nats; });
    if (!alone) in_touch_at_ = now_millis();
    const uint64_t reconnections = job_.log.nats().reconnections();
    if (job_.log.nats().connected() && reconnections != reconnections_) {
      log_is_lost_ |= job_.check_for_loss();
      reconnections_ = reconnections;
    }
    if (!log_is_lost_) return;
    tell("warning: NATS has lost messages; the job goes back to its last checkpoint");
    if (view.epoch() != 0) registry_.release(kMain, view.claims.at(kMain));
    log_is_lost_ = false;
  }

  bool holds(const JobView& view, size_t instance) const {
    const auto claim = view.claims.find(job_.layout.name(instance));
    return claim != view.claims.end() && claim->second.lease == self_.lease;
  }

  // The shares of the nodes that reach NATS add up to the number of instances.
  size_t share(const JobView& view) const {
    size_t count = 0, rank = 0;
    for (const Member& node : view.nodes) {
      if (node.name == self_.name) rank = count;
      count += node.reaches_nats ? 1 : 0;
    }
    return job_.layout.size() / count + (rank < job_.layout.size() % count ? 1 : 0);
  }

  void balance(const JobView& view) {
    const bool cut_off = now_millis() > in_touch_at_ + kGraceMillis;
    if ((!self_.reaches_nats && !cut_off) ||
        (!view.started && view.nodes.size() < options_.min_nodes))
      return;
    std::vector<size_t> held, free;
    for (size_t instance = 0; instance < job_.layout.size(); ++instance) {
      if (holds(view, instance)) held.push_back(instance);
      if (!view.claims.contains(job_.layout.name(instance))) free.push_back(instance);
    }
    // Moving `main` sends everyone back to the checkpoint, which balance is not worth.
    const size_t wanted = cut_off ? 0 : std::max<size_t>(share(view), holds(view, 0) ? 1 : 0);
    for (; held.size() > wanted; held.pop_back()) {
      const std::string& name = job_.layout.name(held.back());
      registry_.release(name, view.claims.at(name));
    }
    // Nodes start from different places in the list, so that they seldom ask for the same.
    const auto rank = static_cast<size_t>(
        std::count_if(view.nodes.begin(), view.nodes.end(),
                      [&](const Member& node) { return node.joined < self_.joined; }));
    for (size_t i = 0; i < free.size() && held.size() + i < wanted; ++i) {
      registry_.claim(
          job_.layout.name(free[(rank * free.size() / view.nodes.size() + i) % free.size()]),
          self_);
    }
  }

  void run_claimed(const JobView& view) {
    set_epoch(holds(view, 0) ? view.epoch() : 0, view);
    for (size_t instance = 1; instance < job_.layout.size(); ++instance) {
      const bool wanted = holds(view, instance) && view.epoch() != 0;
      if (workers_.contains(instance) && !(wanted && workers_[instance]->fits(view)))
        retire(instance);
      if (!wanted || workers_.contains(instance)) continue;
      note_start(instance, view);
      workers_[instance] = std::make_unique<WorkerThread>(job_, instance, view);
    }
  }

  void note_start(size_t instance, const JobView& view) const {
    note("runs " + job_.layout.name(instance) + " from tick " +
         std::to_string(view.checkpoint ? view.checkpoint->tick : 0));
  }

  // It may be in the middle of a long tick, and the lease cannot wait.
  void retire(size_t instance) {
    retired_.push_back(std::move(workers_.extract(instance).mapped()));
    retired_.back()->stop();
  }

  void set_epoch(int64_t epoch, const JobView& view) {
    if (epoch == epoch_) return;
    if (epoch != 0) note_start(0, view);
    const std::lock_guard lock(mutex_);
    epoch_ = epoch;
    main_view_ = view;
    eventfd_write(deposed_.get(), 1);
    changed_.notify_one();
  }

  Job& job_;
  const host::ClusterOptions& options_;
  Registry& registry_;
  const bool quiet_;

  // The supervisor's own.
  Member self_;
  int64_t lease_millis_ = 0, renew_at_ = 0, name_taken_at_ = 0;
  int64_t answered_at_ = now_millis(), in_touch_at_ = answered_at_;
  uint64_t reconnections_ = 0;
  bool log_is_lost_ = false;
  std::map<std::string, uint64_t> reported_;
  std::map<size_t, std::unique_ptr<WorkerThread>> workers_;
  std::vector<std::unique_ptr<WorkerThread>> retired_;

  // Shared.
  std::mutex mutex_;
  std::condition_variable changed_;
  std::optional<Outcome> outcome_;
  JobView main_view_;
  std::atomic<int64_t> epoch_ = 0;  // Unless 0, this node owns `main`.
  std::atomic<int64_t> lease_ends_at_ = 0;
  std::atomic<bool> leaving_ = false, clears_up_ = false;
  const io::Descriptor deposed_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  Headway main_headway_;
};

}  // namespace

int run_node(const Definition& definition, host::Options options, bool quiet) {
  host::ClusterOptions& cluster = options.cluster;
  if (cluster.node.empty()) cluster.node = default_node_name();
  check_name(cluster.node, "a node");
  parse_urls(cluster.nats, "--nats", {"nats", "tls"});
  Registry registry(cluster.job, cluster.etcd);
  if (!options.state.empty()) make_folder(options.state);

  if (options.upgrade) upgrade_job(definition, options);
  if (options.dry_run) return 0;

  // Every thread that is started from here on inherits the mask.
  sigset_t stop_signals;
  sigemptyset(&stop_signals);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&stop_signals, signal);
  pthread_sigmask(SIG_BLOCK, &stop_signals, nullptr);
  std::signal(SIGPIPE, SIG_IGN);
  const auto at_start = [&](const std::function<void()>& attempt) {
    const timespec no_wait = {};
    const Check interrupted = [&] {
      if (sigtimedwait(&stop_signals, nullptr, &no_wait) > 0)
        throw Error("error: interrupted before joining the cluster");
    };
    retry(interrupted, cluster.connect_seconds, attempt);
  };

  const Layout layout(definition);
  std::string run;
  bool finished = false;
  at_start([&] {
    run = enrol_with_plan(registry, layout, options);
    registry.reopen();
    const std::optional<Outcome> outcome = registry.read().outcome;
    finished = outcome && outcome->kind == Outcome::Kind::Finished;
  });
  if (finished) {
    tell("note: the job " + cluster.job + " had finished; there is nothing to do");
    return 0;
  }
  std::optional<Nats> nats;
  at_start([&] { nats.emplace(cluster.nats, "--nats"); });
  Job job(layout, options, *nats, run);
  at_start([&] { job.create_streams(); });
  return Node(job, registry, quiet).run(stop_signals);
}

}  // namespace hf::cluster
