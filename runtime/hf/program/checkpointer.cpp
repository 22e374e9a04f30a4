#include "hf/program/checkpointer.h"

#include <algorithm>

#include "hf/checkpoint/format1.h"
#include "hf/checkpoint/state.h"
#include "hf/checkpoint/stored_plan.h"

namespace hf::host {
namespace {

constexpr int64_t kCheckpointNanos = 3 * kNanosPerSecond;
// However large the state, the run works this many times as long as it spends saving.
constexpr int64_t kWorkPerCheckpoint = 10;
// A child has a core of its own, or shares ours.
constexpr int64_t kWorkPerChild = 3;
constexpr int64_t kChildPollNanos = 10 * kNanosPerMilli;
// Saving less takes a few milliseconds.
constexpr size_t kLargeState = 32 << 20;

const std::string& state_folder(const Definition& definition, const Options& options) {
  if (definition.identity.empty())
    throw UsageError("--state: the state of this program cannot be saved");
  return options.own_checkpoints.empty() ? options.state : options.own_checkpoints;
}

[[noreturn]] void refuse_other_plan(const checkpoint::Header& saved, const Definition& definition,
                                    const Options& options) {
  const std::string lead = "error: the state in " + options.state + " ";
  if (saved.source_digest == definition.source_digest + std::string(checkpoint::kSkippingSuffix))
    throw Error(lead + "was saved with --on-error skip; give that again, or --upgrade");
  if (!checkpoint::has_same_source(saved, definition)) disown_state(options);
  throw Error(lead + checkpoint::advise_on_plan(saved, definition, options.state));
}

RunPosition resume_format1(const checkpoint::Checkpoint& saved, const Definition& definition,
                           const Options& options, HostState& host, Flow& flow) {
  const std::string lead = "error: the state in " + options.state + " ";
  require_same_engine(saved.header, definition, options);
  if (!definition.format1)
    throw Error(lead + checkpoint::advise_on_format1(definition, options.state));
  if (saved.header.identity != definition.format1->identity()) disown_state(options);
  const Wiring* const wiring = options.cluster.wanted() ? definition.wiring : nullptr;
  const RunPosition position = host.restore(definition.format1->host_part(saved, wiring));
  if (!position.finished) definition.format1->load_stores(saved, wiring, flow);
  return position;
}

}  // namespace

Checkpointer::Checkpointer(const Definition& definition, const Options& options, Console& console,
                           RunHooks& hooks)
    : definition_(definition),
      options_(options),
      console_(console),
      hooks_(hooks),
      folder_(state_folder(definition, options)) {}

RunPosition Checkpointer::resume(HostState& host, Flow& flow) {
  saved_at_ = coarse_nanos();
  due_at_ = saved_at_ + kCheckpointNanos;
  const std::optional<checkpoint::Checkpoint> saved =
      folder_.load([this](const std::string& line) { console_.say(line); });
  if (!saved) {
    host.start_afresh();
    return {};
  }
  hooks_.restore(saved->host);
  if (saved->format1) return saved_ = resume_format1(*saved, definition_, options_, host, flow);
  if (!has_begun_to_skip(saved->header, definition_) &&
      !(options_.upgrade && has_changed_since(*saved, definition_, options_))) {
    if (saved->header.identity != definition_.identity)
      refuse_other_plan(saved->header, definition_, options_);
    saved_ = host.restore(saved->host);
    if (!saved_.finished) checkpoint::load_stores(flow, *saved);
    return saved_;
  }
  require_same_engine(saved->header, definition_, options_);
  if (saved_ = position_in(saved->host); saved_.finished) return saved_;
  host.upgrade(*saved, flow, upgrade_);
  return saved_;
}

bool Checkpointer::is_due(int64_t tick, HostState& host) {
  if (saver_) {
    if (coarse_nanos() < due_at_) return false;
    due_at_ = coarse_nanos() + kChildPollNanos;
    if (!saver_->is_done(/*waits=*/false)) return false;
    note_durable(host, kWorkPerChild);
  }
  if (tick == saved_.tick) return false;
  if (options_.checkpoint_every) return tick % options_.checkpoint_every == 0;
  return coarse_nanos() >= due_at_;
}

int64_t Checkpointer::nanos_until_due(int64_t tick) const {
  if (!saver_ && (tick == saved_.tick || options_.checkpoint_every)) return kForever;
  return std::max(due_at_ - coarse_nanos(), kChildPollNanos);
}

void Checkpointer::save(RunPosition position, HostState& host, Flow& flow, Occasion occasion) {
  if (saver_ && saver_->is_done(/*waits=*/true)) note_durable(host, kWorkPerChild);
  started_at_ = coarse_nanos();
  saved_ = position;
  // A cluster copies whole files.
  const bool is_large = occasion != Occasion::Revocable && !options_.cluster.wanted() &&
                        private_memory() > kLargeState;
  HostState::Saved part = host.save(position, occasion != Occasion::Passing);
  hooks_.save(part.entries);
  const auto write = [&] {
    part.sync();
    // No tick follows the last, so a finished run needs nothing of the flow.
    folder_.write({definition_.identity, definition_.source_digest, definition_.plan}, part.entries,
                  position.finished ? nullptr : &flow,
                  is_large ? checkpoint::Blocks::ByContent : checkpoint::Blocks::BySize);
  };
  // A child could not ask other ranks for their shares.
  if (is_large && occasion == Occasion::Passing && !options_.mpi)
    saver_ = Child::start(write, folder_.descriptor());
  due_at_ = started_at_;
  if (saver_) return;
  write();
  note_durable(host, kWorkPerCheckpoint);
}

void Checkpointer::note_durable(HostState& host, int64_t work_per_checkpoint) {
  saver_.reset();
  folder_.note_written();
  host.checkpointed(saved_.tick);
  hooks_.checkpointed(folder_.newest(), saved_.finished);
  const int64_t ended = coarse_nanos();
  due_at_ = ended + std::max(kCheckpointNanos, work_per_checkpoint * (ended - started_at_));
  saved_at_ = started_at_;
}

}  // namespace hf::host
