#include "cluster/node/upgrade_job.h"

#include <thread>

#include "cluster/node/files.h"
#include "cluster/node/job.h"
#include "cluster/protocol/whole_job.h"
#include "hf/checkpoint/state.h"
#include "hf/program/held_host.h"
#include "hf/program/runner.h"

namespace hf::cluster {
namespace {

// A lease that a thread renews for as long as this lasts.
class KeptLease {
 public:
  explicit KeptLease(const host::ClusterOptions& cluster) : etcd_(cluster.etcd) {
    retry({}, cluster.connect_seconds, [&] { lease_ = etcd_.grant(cluster.lease_seconds); });
    thread_ = std::jthread([this](const std::stop_token& stop) { keep(stop); });
  }

  int64_t id() const { return lease_.id; }

 private:
  void keep(const std::stop_token& stop) {
    for (bool is_last = false; !is_last;) {
      for (const int64_t due = now_millis() + lease_.millis / 4; !is_last && now_millis() < due;) {
        pause_for(10, {});
        is_last = stop.stop_requested();
      }
      try {
        is_last ? etcd_.revoke(lease_.id) : static_cast<void>(etcd_.renew(lease_.id));
      } catch (const Error&) {
        continue;  // If it runs out, the upgrade's last step fails.
      }
    }
  }

  Etcd etcd_;
  Etcd::Lease lease_;
  std::jthread thread_;
};

class JobUpgrade final : host::RunHooks {
 public:
  JobUpgrade(const Definition& definition, const host::Options& options)
      : definition_(definition),
        options_(options),
        cluster_(options.cluster),
        layout_(definition),
        hash_(program_hash(plan_of(definition).identity, options)),
        registry_(cluster_.job, cluster_.etcd) {}

  void run() {
    look();
    if (options_.dry_run) {
      upgrade_state(/*epoch=*/0);
      return;
    }
    if (!is_needed()) return;
    const KeptLease lease(cluster_);
    if (!await_claim(lease)) return;
    const int64_t epoch = view_.epoch();
    const std::optional<CheckpointRecord> record =
        view_.checkpoint ? upgrade_state(epoch) : std::nullopt;
    bool is_done = false;
    patiently([&] {
      look();
      is_done =
          !is_needed() || (view_.nodes.empty() &&
                           registry_.replace_program(epoch, hash_, old_.run, layout_, record));
    });
    if (!is_done) refuse("was started again during the upgrade, and stays as it was");
  }

 private:
  [[noreturn]] void refuse(const std::string& cause) const {
    throw Error("error: the job " + cluster_.job + " " + cause);
  }
  void patiently(const std::function<void()>& attempt) const {
    retry({}, cluster_.connect_seconds, attempt);
  }

  void look() {
    patiently([&] {
      view_ = registry_.read();
      old_ = registry_.enrolment().value_or(Enrolment{hash_, ""});
    });
  }
  bool is_needed() const {
    return old_.program_hash != hash_ &&
           !(view_.outcome && view_.outcome->kind == Outcome::Kind::Finished);
  }

  // False if another node has done the upgrade meanwhile. Nodes that were killed take a lease to
  // go.
  bool await_claim(const KeptLease& lease) {
    const int64_t deadline = now_millis() + 2000 * static_cast<int64_t>(cluster_.lease_seconds);
    for (; is_needed(); look()) {
      if (view_.epoch() != 0 && view_.claims.at(kMain).lease == lease.id()) return true;
      if (!view_.nodes.empty() && now_millis() > deadline)
        refuse("is running another program, on " + view_.nodes[0].name + "; stop it first");
      if (view_.nodes.empty() && view_.epoch() == 0) {
        patiently([&] { registry_.claim_for_upgrade({cluster_.node, lease.id()}); });
      } else {
        pause_for(100, {});
      }
    }
    return false;
  }

  // Gives the last checkpoint, if it can be upgraded.
  CheckpointRecord require_possible() {
    std::optional<checkpoint::StoredPlan> plan;
    patiently([&] { plan = registry_.stored_plan(); });
    if (!view_.checkpoint) refuse("has no checkpoint");
    if (plan && plan->format1)
      refuse("has state of format 1; first run it without --upgrade, as far as a checkpoint");
    if (!view_.checkpoint->in_folder)
      refuse("ran without --state, and so has no logs of its tables");
    if ((definition_.wiring && definition_.cluster_outline.empty()) ||
        (plan && plan->source_digest.find(" uncoordinated") != std::string::npos))
      refuse("cannot be upgraded from or to --uncoordinated, nor to --plan-from");
    return *view_.checkpoint;
  }

  // Gives the record of the new checkpoint, or none after a dry run.
  std::optional<CheckpointRecord> upgrade_state(int64_t epoch) {
    const CheckpointRecord before = require_possible();
    std::optional<Nats> nats;
    patiently([&] { nats.emplace(cluster_.nats, "--nats"); });
    const Job job(layout_, options_, *nats, old_.run);
    const ScratchFolder scratch;
    NewFile joined(checkpoint::Folder(scratch.path()).file(1));
    WholeJob::join_states(
        old_.instances, [&](size_t instance) { return job.load_state(before, instance, {}); },
        [&](std::string_view bytes) { joined.write(bytes); });
    joined.install();

    Definition whole = definition_;
    if (definition_.wiring) {
      whole.outline = definition_.cluster_outline;
      whole.make = [this](Host& host) { return std::make_unique<WholeJob>(layout_, host); };
    }
    host::Options options = job.options_of_main(epoch);
    options.own_checkpoints = scratch.path();
    options.max_ticks = 0;
    options.threads = 1;
    options.stats = false;
    if (options.dry_run) return host::print_upgrade_plan(whole, options), std::nullopt;
    host::Runner(whole, options, *this).run();

    const std::optional<checkpoint::Checkpoint> upgraded = checkpoint::Folder::peek(scratch.path());
    if (!is_saved_ || !upgraded)
      throw Error("error: the upgrade was interrupted; nothing has changed");
    const CheckpointRecord after{epoch, /*step=*/0, before.tick, /*serial=*/0, /*in_folder=*/true};
    store_states(job, after, *upgraded);
    return after;
  }

  void store_states(const Job& job, const CheckpointRecord& record,
                    const checkpoint::Checkpoint& upgraded) const {
    if (!definition_.wiring) return job.store_state(record, 0, upgraded.bytes, {});
    host::HeldHost host(definition_, options_.params);
    WholeJob flow(layout_, host);
    checkpoint::load_stores(flow, upgraded);
    for (size_t instance = 0; instance < layout_.size(); ++instance)
      job.store_state(record, instance, flow.state_of(instance, upgraded), {});
  }

  void checkpointed(const std::string& /*path*/, bool /*finished*/) override { is_saved_ = true; }

  const Definition& definition_;
  const host::Options& options_;
  const host::ClusterOptions& cluster_;
  const Layout layout_;
  const std::string hash_;
  Registry registry_;
  JobView view_;
  Enrolment old_;
  bool is_saved_ = false;
};

}  // namespace

void upgrade_job(const Definition& definition, const host::Options& options) {
  JobUpgrade(definition, options).run();
}

}  // namespace hf::cluster
