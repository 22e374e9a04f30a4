// Cuts the items of one input into ticks.
//
// A feed reads one block ahead, which is how it knows in the tick that takes the last item that it
// is the last. An error met while reading ahead is held until a tick asks for that row.
#pragma once

#include <cstdint>
#include <exception>
#include <string>

#include "hf/connectors/chunk_encoder.h"
#include "hf/formats/reader.h"

namespace hf::host {

class Feed;

// What a feed needs from the tick loop.
class FeedContext {
 public:
  virtual ~FeedContext() = default;
  // Flushes outputs, and sleeps until the feed may have more or a signal comes.
  virtual void wait_for(Feed& feed) = 0;
  // Called for every block. True once a signal has asked to end the live inputs.
  virtual bool pulse() = 0;
  virtual void feed_exhausted() = 0;
};

class Feed : public Source {
 public:
  using Status = io::Reader::Status;

  struct Pace {
    bool whole = false;       // All items come in tick 0.
    uint64_t batch = 0;       // If not 0, the items in one tick.
    bool stays_open = false;  // No tick is told of its end, since a later run may bring more.
  };

  Feed(FeedContext& context, const Definition::Stream& stream, Pace pace);

  void begin_tick();
  Chunk next() override;
  Chunk next_in_any_form() override;
  bool ended() override;
  Stretches* stretches(bool in_order) override;
  void count_dealt(uint64_t items) override { items_ += items; }

  // Whether a tick would get an item, or an error. It never waits.
  bool ready();
  // Whether the end has been seen, and whether a tick has been told of it.
  bool exhausted() const { return exhausted_; }
  bool end_told() const { return end_told_; }
  bool has_end_to_tell() const { return exhausted_ && !end_told_ && !pace_.stays_open; }
  // After resume(): has it look for items again, or not.
  void set_exhausted(bool exhausted) { exhausted_ = exhausted; }
  // Whether a signal ended it with items still unread or to come.
  bool cut_short() const { return cut_short_; }

  bool comes_whole() const { return pace_.whole; }
  const std::string& name() const { return name_; }
  uint64_t items() const { return items_; }

  // Becomes readable when there may be more.
  virtual int descriptor() const = 0;
  // Whether its items are there already, as in a regular file.
  virtual bool stored() const = 0;
  // Whether it goes on until it is told to stop, and so must not hold up a tick.
  virtual bool endless() const = 0;
  // Of the stored bytes: how many have been read, and how many there are.
  virtual uint64_t bytes_read() const { return 0; }
  virtual uint64_t bytes_in_all() const { return 0; }

  // How long its latest items took from their source to here, if it can tell.
  virtual std::optional<double> lag_seconds() const { return std::nullopt; }

  // Between ticks: where it stands. What save() writes is a released layout, so whatever else a
  // feed needs to remember goes in its addendum, which is empty in older checkpoints.
  virtual void save(std::string& out);
  virtual void save_addendum(std::string& /*out*/) {}
  // Takes back what save() wrote, and does not act on it yet.
  virtual void restore(io::ByteReader& in);
  // After restore(): goes to that position. Throws hf::Error if the input is not as it was.
  virtual void resume(io::ByteReader /*addendum*/) {}

 protected:
  // As io::Reader::next().
  virtual Status fetch(io::Block& block, bool may_read) = 0;
  // What fetch() would give next, if workers can share it out.
  virtual Stretches* find_stretches() { return nullptr; }
  // The same for all that is held, and what follows it. The feed then drops what is held.
  virtual Stretches* find_stretches_from_held(bool /*in_order*/) { return nullptr; }

  // Items of the latest block that no tick has taken.
  size_t held() const { return block_.count - taken_; }
  // Passes over items that an earlier run took. False if there are not that many.
  bool skip(uint64_t count);
  // The same for so many of the items that fetch() gives from now on.
  void skip_later(uint64_t count) { to_skip_ = count; }

 private:
  bool refill(bool may_read);
  bool await_item();

  FeedContext& context_;
  std::string name_;
  Pace pace_;
  ChunkEncoder encoder_;

  io::Block block_;
  size_t taken_ = 0;
  uint64_t to_skip_ = 0;
  std::exception_ptr error_;
  uint64_t quota_ = 0;  // What this tick may still take.
  uint64_t items_ = 0, items_before_tick_ = 0;
  int64_t drain_until_ = 0;
  bool exhausted_ = false, end_asked_ = false, end_told_ = false, cut_short_ = false;
};

}  // namespace hf::host
