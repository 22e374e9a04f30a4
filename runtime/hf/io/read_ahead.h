// Parses the rest of a regular CSV file on several threads.
//
// The file is cut into chunks at line feeds, on the guess that none of those is inside quotes. The
// chunks are handed over in order, and only up to the first row that a ColumnParser declines; so
// each was known to start a row, and errors are still found by the one general parser.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

#include "hf/io/column_parser.h"

namespace hf::io {

class ReadAhead {
 public:
  static constexpr size_t kChunkBytes = 1 << 17;

  // A row starts at `offset` in the file `descriptor`. Each thread, the caller's among them, works
  // with a copy of `parser`; what that refers to must not change while this lasts.
  ReadAhead(int descriptor, uint64_t offset, const ColumnParser& parser, Encoding encoding,
            size_t threads);
  ReadAhead(const ReadAhead&) = delete;
  ~ReadAhead();

  // The next rows, which last until the next call; null at a declined row or near the file's end.
  const CellBlock* next();

 private:
  struct Chunk {
    std::vector<char> text;
    std::vector<CellBlock> blocks;
    size_t block_count = 0;
    bool whole = false;  // Whether the next chunk starts where these rows end.
    bool parsed = false;
  };

  void work(ColumnParser parser);
  bool parse_one(std::unique_lock<std::mutex>& lock, ColumnParser& parser);
  void parse(uint64_t number, Chunk& chunk, ColumnParser& parser) const;

  int descriptor_;
  uint64_t offset_;
  ColumnParser parser_;
  Encoding encoding_;
  const Chunk* current_ = nullptr;
  size_t blocks_given_ = 0;

  std::mutex mutex_;  // Guards the rest, but a claimed chunk's content belongs to its thread.
  std::condition_variable room_, parsed_;
  std::vector<Chunk> ring_;
  uint64_t first_ = 0, claimed_ = 0;  // The chunks in the ring.
  bool stopping_ = false;
  std::vector<std::thread> workers_;
};

}  // namespace hf::io
