// Parses the rest of a regular file on several threads.
//
// The file is cut into pieces at line feeds, on the guess that each of those ends a row. Pieces are
// handed over in order, and only up to the first row that the BulkParser declines; so each was
// known to start a row, and errors are still found by the one general parser.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <vector>

#include "hf/formats/bulk_parser.h"
#include "hf/threads/workers.h"

namespace hf::io {

class ReadAhead final : BackgroundTask {
 public:
  static constexpr size_t kPieceBytes = 1 << 17;

  // Starts where the pending text does, at a row. Each thread, the caller's among them, works with
  // a copy of `parser`. If `lanes` is set, the rows go to lanes that it makes.
  ReadAhead(const TextBuffer& text, const BulkParser& parser, Workers& workers,
            const LaneMaker* lanes);
  ReadAhead(const ReadAhead&) = delete;
  ~ReadAhead() override;

  bool has_lanes() const { return ring_[0].lane != nullptr; }
  // The next rows, which last until the next call; null at a declined row or near the file's end.
  const ParsedRows* next();

 private:
  // A lane hands in once for so many pieces.
  static constexpr size_t kPiecesPerLane = 8;

  struct Piece {
    std::vector<char> text;
    std::vector<ParsedRows> blocks;
    size_t block_count = 0;
  };
  // What one thread does at a time: one piece, or several that a lane sums up as one block.
  struct Stretch {
    Piece result;
    std::unique_ptr<Lane> lane;
    bool whole = false;  // Whether the next stretch starts where these rows end.
    bool done = false;
  };
  struct Tools {
    std::unique_ptr<BulkParser> parser;
    Piece scratch = {};
  };

  bool step(size_t thread) noexcept override;
  bool run_one(std::unique_lock<std::mutex>& lock, Tools& tools);
  bool parse(uint64_t number, Piece& piece, BulkParser& parser) const;
  bool sum_up(uint64_t number, Stretch& stretch, Tools& tools) const;

  int descriptor_;
  uint64_t offset_;
  Encoding encoding_;
  Workers& workers_;
  std::vector<Tools> by_thread_;
  const Stretch* current_ = nullptr;
  size_t blocks_given_ = 0;

  std::mutex mutex_;  // Guards the rest, but a claimed stretch's content belongs to its thread.
  std::condition_variable done_;
  std::vector<Stretch> ring_;
  uint64_t first_ = 0, claimed_ = 0;  // The stretches in the ring.
};

}  // namespace hf::io
