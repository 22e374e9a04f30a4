// Everything that a run reads: a feed for each input with a path, and the script of --ticks.
#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hf/program/durable_inputs.h"
#include "hf/program/history.h"
#include "hf/program/outline.h"
#include "hf/program/script.h"
#include "hf/program/waiter.h"

namespace hf::host {

class Inputs final : FeedContext {
 public:
  // Opens them, and adds --rejects and --record to the outputs. The references are kept.
  Inputs(const Definition& definition, const Options& options, Clock& clock, Outputs& outputs,
         Connections& connections, Console& console, Shutdown& shutdown, Waiter& waiter,
         ThreadPool& threads, History& history, Connector* web);

  Source& source(size_t index) { return *sources_[index]; }
  BadRows& bad_rows() { return bad_rows_; }
  // Between ticks: whether one has been told that the input has ended.
  bool has_told_end(size_t index);

  // Whether a feed or a timer can still start a tick.
  bool anything_live() const;
  bool all_exhausted() const;
  // Whether they are all regular files or a script in one, so that they end, and can be read again.
  bool all_stored() const;
  // Whether they are all pipes or commands, of which a tick takes what has come.
  bool all_trickle() const;
  // Whether there is something for a tick. It reads, but never waits.
  bool have_news();
  // Sleeps until they may have news, or for `nanos`.
  void await_news(int64_t nanos);
  // In `producer | program`, tick 0 should not be empty just because we were the quicker to start.
  void await_first_rows();

  // After restore(), for a run that had finished: the name of a pipe that has rows, if one has.
  std::optional<std::string> find_offered_rows();

  // Null without --durable.
  DurableInputs* durable() { return durable_ ? &*durable_ : nullptr; }

  // Begins the tick for the clock too. False if a signal has called it off.
  bool begin_tick(bool first);
  // Takes what the flow has left of the tick's items.
  void drain();
  // Writes the tick for --record. `open` if the run stops here although inputs may not have ended.
  void record_tick(bool open);

  // Between ticks: where they stand.
  void save(checkpoint::HostPart& saved);
  void restore(const checkpoint::HostPart& saved);

  void add_counts(RunStats& stats) const;
  // At the end: warns of rows that were skipped or not read.
  void report();

 private:
  // An input's own items, and then those that were posted to it.
  struct BothSources final : Source {
    BothSources(Source& own, Source& posted) : first(own), second(posted) {}
    Chunk next() override {
      const Chunk chunk = first.next();
      return chunk.count > 0 ? chunk : second.next();
    }
    bool ended() override {
      const bool first_has = first.ended();
      return second.ended() && first_has;
    }

    Source &first, &second;
  };

  Source& add_feed(std::unique_ptr<Feed> feed);
  void wait_for(Feed& feed) override { waiter_.sleep({feed.descriptor()}, kForever); }
  bool pulse() override;
  void feed_exhausted() override {
    shutdown_.signals().set_orderly(anything_live() || definition_.has_timeouts);
  }

  std::unique_ptr<Feed> open_feed(size_t index, std::vector<std::string> files,
                                  const Outline& outline);

  const Definition& definition_;
  const Options& options_;
  Clock& clock_;
  Connections& connections_;
  Console& console_;
  Shutdown& shutdown_;
  Waiter& waiter_;
  ThreadPool& threads_;

  BadRows bad_rows_;
  std::optional<Script> script_;
  std::vector<std::unique_ptr<Feed>> feeds_;
  HeldSource no_items_;
  std::deque<BothSources> joined_;
  std::optional<DurableInputs> durable_;
  std::optional<Recorder> recorder_;
  std::vector<Source*> sources_;

  std::optional<uint64_t> seed_;  // Of the current tick, for the recorder.
  bool timers_end_ = false;
};

}  // namespace hf::host
