// --durable: a tick's items and its clock go to the journal first, and the flow reads them from
// there. So a tick that is repeated after a crash runs just as it did the first time.
#pragma once

#include <deque>

#include "hf/checkpoint/journal.h"
#include "hf/connectors/feed.h"
#include "hf/program/clock.h"
#include "hf/program/reports.h"
#include "hf/program/shutdown.h"

namespace hf::host {

// A feed's entry in the host's part of a checkpoint, and its content.
inline std::string entry_of(const Feed& feed) { return "input " + feed.name(); }
std::string position_of(Feed& feed);

class DurableInputs {
 public:
  // The references are kept.
  DurableInputs(const std::string& folder, Clock& clock, BadRows& bad_rows);

  // Read from the result instead.
  Source& add(Feed& feed) { return sources_.emplace_back(journal_, feed); }

  // Gives the latest entries of the ticks from `tick` on. New ticks will also hold `constants`.
  checkpoint::HostPart recover(int64_t tick, checkpoint::HostPart constants);
  bool has_old_ticks() const { return journal_.has_old_ticks(); }
  void begin_old_tick();
  // After the feeds and the clock have begun it. False if a signal has cut a feed short.
  bool write_tick(const Shutdown& shutdown);
  // For one that has failed, and would fail again.
  void take_back_tick() { journal_.take_back_tick(); }
  void checkpointing(int64_t tick);
  void checkpointed(int64_t tick) { journal_.checkpointed(tick); }

 private:
  struct Journalled : Source {
    Journalled(checkpoint::Journal& from, Feed& of) : journal(from), feed(of) {}
    Chunk next() override { return journal.next_items(feed.name(), buffer); }
    bool ended() override { return journal.entries().contains(end_entry()); }
    std::string end_entry() const { return "end of " + feed.name(); }

    checkpoint::Journal& journal;
    Feed& feed;
    std::string buffer;
  };

  checkpoint::Journal journal_;
  Clock& clock_;
  BadRows& bad_rows_;
  std::deque<Journalled> sources_;
  checkpoint::HostPart constants_;
  checkpoint::HostPart written_;  // Since the last checkpoint: entries that hold until they change.
};

}  // namespace hf::host
