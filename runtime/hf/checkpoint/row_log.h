// The changes of a table or a view, on disk beside the checkpoints. docs/checkpoints.md sets out
// their bytes.
//
// A log is a list of files that are only appended to. A checkpoint names them with their sizes, so
// whatever came after it does not count.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <future>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "hf/formats/current_rows.h"
#include "hf/host/flow.h"
#include "hf/io/bytes.h"
#include "hf/system/system.h"

namespace hf::checkpoint {

// The files of all of a folder's logs.
class LogFiles {
 public:
  // On a cluster an old owner of the logs may wake at any time. So each `epoch` has numbers of its
  // own, appends to no earlier epoch's file, and removes no later one's.
  explicit LogFiles(std::string folder, uint64_t epoch = 0)
      : folder_(std::move(folder)), epoch_(epoch), last_number_(epoch * kNumbersPerEpoch) {}

  bool is_shared() const { return epoch_ != 0; }

  std::string path_of(uint64_t number) const;
  uint64_t new_number();
  void remove_all_but(const std::set<uint64_t>& wanted) const;

 private:
  static constexpr uint64_t kNumbersPerEpoch = 1'000'000;

  std::string folder_;
  uint64_t epoch_, last_number_;
};

// What a checkpoint says of a log.
struct LogEntry {
  struct Piece {
    uint64_t file = 0, size = 0;
  };

  static LogEntry parse(io::ByteReader in);
  std::string bytes() const;
  bool has_type(const Shape& other) const;

  Shape change;
  bool is_whole = true;  // Whether it has been kept since the first tick.
  uint64_t compacted_size = 0;
  std::vector<Piece> pieces = {};
};

class RowLog final : public Sink {
 public:
  // The reference is kept. No file is touched until something is written.
  RowLog(LogFiles& files, LogEntry entry);
  ~RowLog() override;

  const io::ChangeType& type() const { return type_; }
  bool is_whole() const { return entry_.is_whole; }

  void write(std::string_view changes, size_t count) override;
  void write(io::Change change);

  // Visits what the changes add up to. The rows of a table that only grows are in their order.
  // Throws hf::Error if a file is damaged.
  void each_current(const std::function<void(io::Change)>& visit);

  // The same, a few at a time: gives changes of the log's own type, and then a count of 0.
  std::function<Source::Chunk()> current_chunks();

  // Writes out what is held, but does not sync it. A log that has doubled is compacted by a thread,
  // which `waits` waits for.
  LogEntry save(bool waits);
  // Those that it has or is making.
  void add_files(std::set<uint64_t>& files) const;

 private:
  void write_block();
  void start_compacting();

  LogFiles& files_;
  LogEntry entry_;
  io::ChangeType type_;
  io::Descriptor last_file_;
  bool starts_file_;  // Whether the next block goes into a new one.
  std::string held_;
  size_t held_count_ = 0;

  // The new file, which stands for so many of the first pieces.
  uint64_t compacted_file_ = 0;
  size_t compacted_pieces_ = 0;
  std::atomic<bool> is_abandoned_ = false;
  std::future<uint64_t> compacted_size_;
};

}  // namespace hf::checkpoint
