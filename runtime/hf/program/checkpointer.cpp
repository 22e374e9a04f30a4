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

const std::string& state_folder(const Definition& definition, const Options& options) {
  if (definition.identity.empty())
    throw UsageError("--state: the state of this program cannot be saved");
  return options.state;
}

// State of another identity is taken only if it is the same program's, and --upgrade asks for it.
void require_upgrade(const checkpoint::Header& saved, const Definition& definition,
                     const Options& options) {
  const std::string lead = "error: the state in " + options.state + " ";
  if (!checkpoint::has_same_source(saved, definition)) disown_state(options);
  if (!options.upgrade ||
      checkpoint::is_interpreted(saved.identity) != checkpoint::is_interpreted(definition.identity))
    throw Error(lead + checkpoint::advise_on_plan(saved, definition, options.state));
}

RunPosition resume_format1(const checkpoint::Checkpoint& saved, const Definition& definition,
                           const Options& options, HostState& host, Flow& flow) {
  const std::string lead = "error: the state in " + options.state + " ";
  if (checkpoint::is_interpreted(saved.header.identity) !=
      checkpoint::is_interpreted(definition.identity))
    throw Error(lead + checkpoint::advise_on_plan(saved.header, definition, options.state));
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
  due_at_ = coarse_nanos() + kCheckpointNanos;
  const std::optional<checkpoint::Checkpoint> saved =
      folder_.load([this](const std::string& line) { console_.say(line); });
  if (!saved) {
    host.start_afresh();
    return {};
  }
  if (saved->format1) {
    const RunPosition position = resume_format1(*saved, definition_, options_, host, flow);
    saved_tick_ = position.tick;
    return position;
  }
  const bool same_plan = saved->header.identity == definition_.identity;
  if (!same_plan) require_upgrade(saved->header, definition_, options_);
  const RunPosition position = host.restore(saved->host);
  if (!position.finished && same_plan) checkpoint::load_stores(flow, *saved);
  if (!position.finished && !same_plan) {
    checkpoint::load_stores_of_other_plan(flow, *saved);
    console_.say("note: the state in " + options_.state + " moves to the current plan");
  }
  saved_tick_ = position.tick;
  return position;
}

bool Checkpointer::is_due(int64_t tick) const {
  if (tick == saved_tick_) return false;
  if (options_.checkpoint_every) return tick % options_.checkpoint_every == 0;
  return coarse_nanos() >= due_at_;
}

int64_t Checkpointer::nanos_until_due(int64_t tick) const {
  if (tick == saved_tick_ || options_.checkpoint_every) return kForever;
  return std::max(due_at_ - coarse_nanos(), 10 * kNanosPerMilli);
}

void Checkpointer::save(RunPosition position, HostState& host, Flow& flow) {
  const int64_t started = coarse_nanos();
  // No tick follows the last, so a finished run needs nothing of the flow.
  folder_.save({definition_.identity, definition_.source_digest, definition_.plan},
               host.save(position), position.finished ? nullptr : &flow);
  host.checkpointed(position.tick);
  hooks_.checkpointed(folder_.newest(), position.finished);
  const int64_t ended = coarse_nanos();
  due_at_ = ended + std::max(kCheckpointNanos, kWorkPerCheckpoint * (ended - started));
  saved_tick_ = position.tick;
}

}  // namespace hf::host
