#include "hf/program/runner.h"

#include "hf/program/memory_limit.h"
#include "hf/program/web_library.h"
#include "hf/workers/team.h"

namespace hf::host {

Runner::Runner(const Definition& definition, const Options& options, RunHooks& hooks)
    : definition_(definition),
      options_(options),
      hooks_(hooks),
      threads_(std::min<size_t>(options.threads, count_cores())),
      clock_(!options.ticks.empty()),
      outputs_(definition, options, position_.tick),
      checkpointer_(options.state.empty() ? std::nullopt
                                          : std::optional<Checkpointer>(std::in_place, definition,
                                                                        options, console_, hooks)),
      history_(definition, options),
      shutdown_(checkpointer_.has_value()),
      connections_(connector_context()),
      web_(start_serving()),
      waiter_(outputs_, connections_, console_, shutdown_, hooks),
      inputs_(definition, options, clock_, outputs_, connections_, console_, shutdown_, waiter_,
              threads_, history_, web_),
      host_state_(definition, options, clock_, inputs_, outputs_, connections_, history_),
      host_(options, position_.tick, clock_, inputs_, outputs_, console_, threads_) {
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    if (Connector* connector = connections_.connector_for(options.outputs[i].path))
      outputs_.divert(i, connector->make_sink(definition.outputs[i], options.outputs[i]));
  }
  for (const ViewChanges& view : options.view_changes) {
    if (Sink* const log = history_.view_sink(view.name)) outputs_.observe(view.output, *log);
    if (web_ != nullptr)
      outputs_.observe(view.output,
                       web_->make_sink({view.name, definition.outputs[view.output].shape}, {}));
  }
}

ConnectorContext Runner::connector_context() {
  const auto logged_rows = [this](const Definition::Stream& stream,
                                  const std::function<void(io::Change)>& visit) {
    const bool is_table = stream.shape.table != Shape::Table::None;
    checkpoint::RowLog* const log =
        history_.find(is_table ? table_log_entry(stream.name) : view_log_entry(stream.name));
    if (log != nullptr) log->each_current(visit);
    return log != nullptr && log->is_whole();
  };
  return {.say = [this](const std::string& line) { console_.say(line); },
          .check = [this] { hooks_.check(); },
          .stop_requested = [this] { return shutdown_.requested(); },
          .connect_seconds = options_.cluster.connect_seconds,
          .logged_rows = logged_rows,
          .is_repeating = [this] { return is_repeating_; },
          .state = options_.cluster.wanted() ? "" : options_.state,
          .network = options_.network};
}

Connector* Runner::start_serving() {
  if (options_.serve.empty()) return nullptr;
  return &connections_.add(load_web_library().serve(connector_context(), definition_, options_,
                                                    [this] { return current_stats(); }));
}

// Workers would cut small ticks into pieces too small for their cache misses to overlap.
std::unique_ptr<Flow> Runner::make_flow() {
  const bool has_small_ticks = options_.batch == 0
                                   ? inputs_.all_trickle()
                                   : options_.batch < 2 * Stages::Tuning().rows_worth_threads;
  if (has_small_ticks || options_.mpi) return definition_.make(host_);
  return make_flow_on_threads(definition_, host_, threads_);
}

void Runner::run() {
  flow_ = make_flow();
  try {
    resume_and_run();
  } catch (const ProgramError& error) {
    if (!definition_.skips_errors) throw;
    throw Error(std::string(error.what()) +
                "\nnote: --on-error skip drops an item only if a stateless closure fails on it; "
                "this is an assertion, or may have left state half changed");
  } catch (const std::bad_alloc&) {
    if (options_.max_memory == 0) throw;
    throw Error(memory_report(options_.max_memory, flow_->stats(), checkpointer_.has_value()));
  }
}

void Runner::leave_state_to_exit() {
  [[gnu::used]] static const Flow* reachable = nullptr;  // For leak checkers.
  reachable = flow_.release();
}

void Runner::say_finished() {
  console_.say("note: the run in " + options_.state + " had finished; there is nothing to do");
  if (const std::optional<std::string> input = inputs_.find_offered_rows()) {
    console_.say("warning: the rows that the input " + *input +
                 " offers are not taken; only a job that is started with --keep-open goes on after "
                 "its inputs have ended");
  }
}

void Runner::resume_and_run() {
  if (checkpointer_) {
    const MemoryLimit limit(options_.max_memory);
    position_ = checkpointer_->resume(host_state_, *flow_);
  }
  if (position_.finished) return say_finished();
  hooks_.check();
  // A checkpoint would count the dropped text as written, and a live run would never end.
  if (!checkpointer_ && inputs_.all_stored()) outputs_.outlive_readers();
  outputs_.open();
  hooks_.outputs_opened();
  // A command that fails may have lost all that it was given. If the inputs can be read again, no
  // checkpoint may count on it sooner, so that the next run gives it everything.
  saves_once_ = outputs_.needs_confirming() && inputs_.all_stored();
  shutdown_.signals().set_orderly(inputs_.anything_live() || definition_.has_timeouts);
  if (options_.awaits_end && !inputs_.all_stored()) note_at_ = steady_nanos() + 2 * kNanosPerSecond;
  try {
    connections_.start();
    const MemoryLimit limit(options_.max_memory);
    recover();
    run_ticks();
    finish();
  } catch (const io::ClosedPipe&) {
    return abort();
  } catch (...) {
    try {
      abort();
    } catch (const Error& error) {
      console_.say(error.what());
    }
    throw;
  }
  close();
  report_end();
}

// Brings a run that has been resumed to where the last one was.
void Runner::recover() {
  if (!checkpointer_) return;
  std::optional<Upgrade>& upgrade = checkpointer_->upgrade();
  if (upgrade) {
    upgrade->catch_up(outputs_);
    outputs_.commit();
    connections_.commit();
  }
  is_repeating_ = true;
  while (inputs_.durable() != nullptr && inputs_.durable()->has_old_ticks()) run_tick();
  is_repeating_ = false;
  if (upgrade) finish_upgrade(*upgrade);
  upgrade.reset();
  if (position_.tick > 0) clock_.note_restart();
  // A tick takes back what was made of volatile state, and asks again for the timeouts.
  if (position_.tick > 0 && definition_.has_volatile_state) clock_.set_alarm(0);
}

void Runner::finish_upgrade(Upgrade& upgrade) {
  for (const std::string& note : upgrade.plan().notes) console_.say(note);
  if (!saves_once_) checkpoint(Checkpointer::Occasion::Last);
  console_.say("note: the state in " + options_.state + " moves to the current plan");
}

void Runner::run_ticks() {
  const auto may_go_on = [&] { return static_cast<uint64_t>(position_.tick) < options_.max_ticks; };
  if (position_.tick == 0 && may_go_on()) {
    inputs_.await_first_rows();
    run_tick();
  }
  while (may_go_on()) {
    if (!await_tick()) {
      position_.finished = !options_.keep_open && !pauses();
      return;
    }
    run_tick();
  }
}

void Runner::run_tick() {
  const bool is_timed = host_.wants_stats();
  const int64_t started = is_timed ? steady_nanos() : 0;
  const bool first = position_.tick == 0;
  if (!inputs_.begin_tick(first)) return;
  try {
    flow_->run_tick();
    inputs_.drain();
  } catch (const Error&) {
    if (inputs_.durable() != nullptr) inputs_.durable()->take_back_tick();
    inputs_.record_tick(/*open=*/true);
    throw;
  }
  outputs_.commit();
  hooks_.tick_succeeded();
  connections_.commit();
  inputs_.record_tick(static_cast<uint64_t>(position_.tick) + 1 == options_.max_ticks);
  if (is_timed) stats_.add_tick(first, steady_nanos() - started);
  ++position_.tick;
}

// False when this run can have no other tick.
bool Runner::await_tick() {
  for (;;) {
    if (pauses()) return false;
    if (shutdown_.requested() && !shutdown_.winding_down()) start_winding_down();
    const bool deferred = flow_->has_deferred();
    if (deferred && shutdown_.overdue() && !inputs_.anything_live())
      throw Interrupted{shutdown_.signals().received()};
    if (checkpoints_as_it_goes() && checkpointer_->is_due(position_.tick, host_state_))
      checkpoint(Checkpointer::Occasion::Passing);
    // Before looking for more, or under steady traffic no client would ever be let go.
    if (!deferred) connections_.answered();
    const int64_t until_note = note_if_kept_waiting();
    if (inputs_.have_news() || deferred) {
      waiter_.flush_if_due();
      return true;
    }
    if (!inputs_.anything_live() || (clock_.timers_end_next() && inputs_.all_exhausted()))
      return false;
    connections_.answered();
    inputs_.await_news(std::min(until_note, checkpoints_as_it_goes()
                                                ? checkpointer_->nanos_until_due(position_.tick)
                                                : kForever));
  }
}

// Gives how long it is until the note is due.
int64_t Runner::note_if_kept_waiting() {
  if (!note_at_) return kForever;
  if (const int64_t left = *note_at_ - steady_nanos(); left > 0) return left;
  note_at_.reset();
  if (inputs_.anything_live())
    console_.say(
        "note: views are written when the input ends; to see them as it arrives, use --emit "
        "changes");
  return kForever;
}

void Runner::start_winding_down() {
  if (checkpointer_ && !shutdown_.under_way()) {
    checkpoint(saves_once_ ? Checkpointer::Occasion::Revocable : Checkpointer::Occasion::Last);
    saved_unconfirmed_ = saves_once_;
  }
  shutdown_.start_winding_down();
  clock_.stop_timers();
}

bool Runner::checkpoints_as_it_goes() const {
  return checkpointer_ && !saves_once_ && !shutdown_.under_way();
}

void Runner::finish() {
  console_.clear_progress();
  flow_->finish();
  outputs_.commit();
  connections_.flush();
  outputs_.confirm();
  saved_unconfirmed_ = false;
  if (checkpointer_ && !shutdown_.under_way() && position_.tick > 0)
    checkpoint(Checkpointer::Occasion::Last);
}

// Ends a run that has failed, or has no reader left.
void Runner::abort() {
  outputs_.drop_uncommitted();
  if (saved_unconfirmed_) checkpointer_->take_back();
  close();
}

void Runner::close() {
  console_.clear_progress();
  connections_.close();
  outputs_.close();
}

RunStats Runner::current_stats() const {
  RunStats stats = stats_;
  inputs_.add_counts(stats);
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    if (!definition_.outputs[i].name.empty())
      stats.streams.emplace_back("output " + definition_.outputs[i].name, outputs_.items(i));
  }
  stats.operators = flow_->stats();
  stats.ticks = position_.tick;
  if (checkpointer_) stats.saved_at = checkpointer_->saved_at();
  return stats;
}

void Runner::report_end() {
  inputs_.report();
  if (options_.stats) io::write_to_stderr(stats_report(current_stats()));
}

}  // namespace hf::host
