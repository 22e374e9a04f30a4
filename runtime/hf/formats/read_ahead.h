// Has spare threads parse the rest of a regular file, in pieces that are handed over in order.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "hf/formats/piece.h"
#include "hf/threads/pool.h"

namespace hf::io {

class ReadAhead final : BackgroundTask {
 public:
  static constexpr size_t kPieceBytes = 1 << 17;

  // Starts where the pending text does, at a row. Each thread, the caller's among them, works with
  // a copy of `parser`.
  ReadAhead(const TextBuffer& text, const BulkParser& parser, ThreadPool& threads);
  ReadAhead(const ReadAhead&) = delete;
  ~ReadAhead() override;

  // The next rows, which last until the next call; null at a declined row or near the file's end.
  const ParsedRows* next();

 private:
  struct Slot {
    Piece piece;
    bool whole = false, done = false;
  };

  bool step(size_t thread) noexcept override;
  bool parse_one(std::unique_lock<std::mutex>& lock, BulkParser& parser);

  int descriptor_;
  uint64_t offset_;
  Encoding encoding_;
  ThreadPool& threads_;
  std::vector<std::unique_ptr<BulkParser>> parsers_;  // By thread.
  const Slot* current_ = nullptr;
  size_t blocks_given_ = 0;

  std::mutex mutex_;  // Guards the rest, but a claimed slot's content belongs to its thread.
  std::condition_variable done_;
  std::vector<Slot> ring_;
  uint64_t first_ = 0, claimed_ = 0;  // The pieces in the ring.
};

}  // namespace hf::io
