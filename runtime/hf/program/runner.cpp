#include "hf/program/runner.h"

#include <poll.h>

#include <algorithm>

#include "hf/values/scalars.h"

namespace hf::host {

std::optional<std::string_view> Runner::param(size_t index) {
  const std::optional<std::string>& given = options_.params[index];
  return given ? std::optional<std::string_view>(*given) : std::nullopt;
}

// Shards would cut small ticks into pieces too small for their cache misses to overlap.
Threads Runner::threads() {
  const bool small_ticks = options_.batch != 0 && options_.batch < kRowsWorthThreads;
  return {small_ticks ? nullptr : &workers_};
}

void Runner::say(const std::string& line) {
  if (line.empty()) return;
  progress_.clear();
  io::write_to_stderr(line + "\n");
}

void Runner::warn(const char* site, std::string_view message) {
  say((site && *site ? std::string(site) + ": warning: " : "warning: ").append(message));
}

void Runner::run() {
  flow_ = definition_.make(*this);
  const std::optional<std::vector<uint64_t>> sizes = folder_ ? resume() : std::nullopt;
  if (finished_)
    return say("note: the run in " + options_.state + " had finished; there is nothing to do");
  if (extension_) extension_->check();
  offer_lanes();
  outputs_.open(sizes);
  signals_.set_orderly(anything_live());
  try {
    run_ticks();
  } catch (const io::ClosedPipe&) {
    outputs_.drop_uncommitted();
    return close();
  } catch (...) {
    outputs_.drop_uncommitted();
    try {
      close();
    } catch (const Error& error) {
      say(error.what());
    }
    throw;
  }
  close();
  report_end();
}

void Runner::run_ticks() {
  const auto may_go_on = [&] { return static_cast<uint64_t>(tick_) < options_.max_ticks; };
  if (tick_ == 0 && may_go_on()) {
    await_first_rows();
    run_tick();
  }
  while (may_go_on()) {
    if (!await_tick()) {
      finished_ = true;
      break;
    }
    run_tick();
  }
  progress_.clear();
  flow_->finish();
  outputs_.commit();
  if (extension_) extension_->flush();
  if (folder_ && !stopping_ && tick_ > 0) checkpoint();
}

// In `producer | program`, tick 0 should not be empty just because we were the quicker to start.
void Runner::await_first_rows() {
  constexpr int64_t kGraceNanos = 100'000'000;
  const int64_t deadline = steady_nanos() + kGraceNanos;
  for (const auto& feed : feeds_) {
    while (!feed->ready() && !feed->exhausted() && !feed->endless() && steady_nanos() < deadline) {
      sleep({feed->descriptor()}, deadline - steady_nanos());
    }
  }
}

void Runner::run_tick() {
  const int64_t started = options_.stats ? steady_nanos() : 0;
  if (script_) script_->begin_tick();
  for (const auto& feed : feeds_) feed->begin_tick();
  const bool timers_end = clock_.timers_end_next();
  clock_.begin_tick();

  const std::optional<uint64_t> seed = tick_ == 0 ? std::optional(clock_.seed()) : std::nullopt;
  const auto record = [&](bool open) {
    if (recorder_) recorder_->end_tick(clock_, seed, timers_end, open);
  };
  try {
    flow_->run_tick();
    for (Source* source : sources_) {
      while (source->next_in_any_form().count > 0) {
      }
      if (definition_.waits_for_end) source->ended();
    }
  } catch (const Error&) {
    record(true);
    throw;
  }
  outputs_.commit();
  for (auto& [address, server] : servers_) server.commit();
  if (extension_) extension_->commit();
  record(static_cast<uint64_t>(tick_) + 1 == options_.max_ticks);
  if (options_.stats)
    (tick_ == 0 ? stats_.first_tick_nanos : stats_.later_ticks_nanos) += steady_nanos() - started;
  ++tick_;
}

bool Runner::anything_live() const {
  return (clock_.timers_running() && !script_) ||
         std::any_of(feeds_.begin(), feeds_.end(), [](auto& feed) { return !feed->exhausted(); });
}

// False when there can be no other tick.
bool Runner::await_tick() {
  for (;;) {
    if (signals_.received() && !give_up_at_) {
      // What follows happens only because the run is stopping, so a resumed run must not keep it.
      if (folder_ && !stopping_) checkpoint();
      constexpr int64_t kWindDownNanos = 5'000'000'000;
      give_up_at_ = coarse_nanos() + kWindDownNanos;
      stopping_ = true;
      clock_.stop_timers();
    }
    if (give_up_at_ && coarse_nanos() > give_up_at_ && !anything_live() && flow_->has_deferred()) {
      throw Interrupted{signals_.received()};
    }
    if (checkpoint_is_due()) checkpoint();
    // Before looking for more, or under steady traffic no client would ever be let go.
    for (auto& [address, server] : servers_) {
      if (!flow_->has_deferred()) server.release_finished();
    }
    if (tick_is_due()) {
      if (coarse_nanos() >= next_flush_) flush();
      return true;
    }
    if (!anything_live() ||
        (clock_.timers_end_next() &&
         std::all_of(feeds_.begin(), feeds_.end(), [](auto& feed) { return feed->exhausted(); }))) {
      return false;
    }

    std::vector<int> descriptors;
    int64_t nanos =
        clock_.timers_end_next() ? kForever : clock_.until_next_timer().value_or(kForever);
    for (const auto& feed : feeds_) {
      if (feed->exhausted()) continue;
      descriptors.push_back(feed->descriptor());
      if (feed->endless() && feed->stored()) nanos = std::min(nanos, kRetryNanos);
    }
    if (folder_ && !options_.checkpoint_every && checkpointed_tick_ != tick_) {
      nanos = std::min(nanos, std::max(next_checkpoint_ - coarse_nanos(), 10 * kNanosPerMilli));
    }
    for (auto& [address, server] : servers_) server.release_finished();
    sleep(std::move(descriptors), nanos);
  }
}

bool Runner::tick_is_due() {
  bool due = flow_->has_deferred() || (script_ && script_->has_more());
  // Every feed is asked, since that is also when it reads.
  for (const auto& feed : feeds_) {
    due |= feed->ready() || (definition_.waits_for_end && feed->exhausted() && !feed->end_told());
  }
  if (clock_.timers_end_next()) return due || definition_.waits_for_end;
  return due || clock_.until_next_timer() == 0;
}

void Runner::sleep(std::vector<int> descriptors, int64_t nanos) {
  flush();
  if (signals_.received()) nanos = std::min(nanos, kNanosPerMilli);
  for (const auto& [address, server] : servers_) {
    if (!server.has_input()) descriptors.push_back(server.descriptor());
  }
  descriptors.push_back(signals_.descriptor());
  if (extension_) descriptors.push_back(extension_->descriptor());
  std::vector<pollfd> watched;
  watched.reserve(descriptors.size());
  for (const int descriptor : descriptors) watched.push_back({descriptor, POLLIN, 0});
  const timespec timeout{nanos / kNanosPerSecond, std::max<int64_t>(nanos, 0) % kNanosPerSecond};
  ppoll(watched.data(), watched.size(), nanos == kForever ? nullptr : &timeout, nullptr);
  if (extension_) extension_->check();
  for (auto& [address, server] : servers_) {
    if (!server.has_input()) server.serve();
  }
}

bool Runner::pulse() {
  if (progress_.enabled() && coarse_nanos() >= next_progress_) {
    uint64_t done = 0, total = 0;
    for (const auto& feed : feeds_) {
      done += std::min(feed->bytes_read(), feed->bytes_in_all());
      total += feed->bytes_in_all();
    }
    next_progress_ = coarse_nanos() + kFlushNanos;
    progress_.show(done, total, coarse_nanos());
  }
  if (stopping_ || !signals_.received()) return stopping_;
  // A tick that ends soon by itself is let be, since only then can it be checkpointed.
  if (!signal_seen_at_) signal_seen_at_ = coarse_nanos();
  return stopping_ = !folder_ || coarse_nanos() - signal_seen_at_ > kNanosPerSecond;
}

void Runner::flush() {
  if (outputs_.holds_text_for_terminal()) progress_.clear();
  outputs_.flush();
  if (extension_) extension_->flush();
  next_flush_ = coarse_nanos() + kFlushNanos;
}

void Runner::close() {
  progress_.clear();
  for (auto& [address, server] : servers_) server.close();
  outputs_.close();
}

void Runner::report_end() {
  for (const auto& feed : feeds_) {
    if (feed->cut_short() && feed->stored() && !feed->endless()) {
      say("warning: interrupted after " + std::to_string(feed->items()) + " rows of " +
          feed->name() + "; the rest was not read");
    }
    stats_.streams.emplace_back("input " + feed->name(), feed->items());
  }
  say(bad_rows_.summary());
  if (!options_.stats) return;
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    stats_.streams.emplace_back("output " + definition_.outputs[i].name, outputs_.items(i));
  }
  stats_.operators = flow_->stats();
  stats_.ticks = tick_;
  io::write_to_stderr(stats_report(stats_));
}

}  // namespace hf::host
