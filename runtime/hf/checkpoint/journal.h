// The files of --durable: what each tick since the last checkpoints was given. docs/checkpoints.md
// sets out their bytes. This knows pieces of encoded items and named entries, but not their
// meaning.
#pragma once

#include <deque>

#include "hf/checkpoint/file.h"
#include "hf/host/flow.h"
#include "hf/system/system.h"

namespace hf::checkpoint {

class Journal {
 public:
  // The folder is that of the checkpoints, and is locked.
  explicit Journal(std::string folder) : folder_(std::move(folder)) {}

  // Finds the ticks from `tick` on, and gives the latest of each of their entries. It changes
  // nothing on disk.
  HostPart recover(int64_t tick);
  bool has_old_ticks() const { return !old_.empty(); }
  // Makes the first of them the current tick.
  void take_old_tick();

  // Writes a new tick, which end_tick() makes durable and current.
  void add_items(const std::string& input, Source::Chunk items);
  void end_tick(HostPart entries);

  // Of the current tick. A piece lasts until the next call for the same `buffer`.
  Source::Chunk next_items(const std::string& input, std::string& buffer);
  const HostPart& entries() const { return current_.entries; }
  // Removes it, if it is the last. Call nothing afterwards.
  void take_back_tick();

  // Starts a new file, for the ticks after a checkpoint that is about to be written.
  void checkpointing(int64_t tick);
  // Once that is durable: removes the files that neither it nor the one before needs.
  void checkpointed(int64_t tick);
  void remove_all();

 private:
  struct Piece {
    uint64_t offset, size, count;
  };
  struct Tick {
    int64_t file = 0;  // A file goes by its first tick.
    uint64_t start = 0, end = 0;
    std::map<std::string, std::deque<Piece>> pieces = {};
    HostPart entries = {};
  };

  std::string path_of(int64_t file) const;
  bool open_to_read(int64_t file);
  void read_at(uint64_t offset, uint64_t size, std::string& to) const;
  std::optional<Tick> read_tick(int64_t file, uint64_t start) const;
  void begin_tick();
  void append(std::string_view bytes);
  void write_out();

  std::string folder_;
  std::deque<Tick> old_;
  Tick current_;

  io::Descriptor file_;
  std::optional<int64_t> open_file_;
  bool writable_ = false;

  int64_t last_checkpoint_ = 0, last_file_ = 0;
  uint64_t size_ = 0;  // Of the last file, with `unwritten_`.
  std::string unwritten_;
  std::optional<io::Fingerprinter> begun_;  // Of the tick that is being written.
};

}  // namespace hf::checkpoint
