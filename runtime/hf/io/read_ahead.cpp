#include "hf/io/read_ahead.h"

#include <unistd.h>

#include <algorithm>
#include <new>
#include <system_error>

namespace hf::io {

ReadAhead::ReadAhead(int descriptor, uint64_t offset, const ColumnParser& parser, Encoding encoding,
                     size_t threads)
    : descriptor_(descriptor), offset_(offset), parser_(parser), encoding_(encoding) {
  constexpr size_t kMostThreads = 16;  // More would only wait for the one that takes the rows.
  threads = std::min(threads, kMostThreads);
  ring_.resize(4 * threads);
  try {
    while (workers_.size() + 1 < threads) workers_.emplace_back(&ReadAhead::work, this, parser);
  } catch (const std::system_error&) {
    return;  // The threads that there are do it all.
  }
}

ReadAhead::~ReadAhead() {
  {
    const std::lock_guard lock(mutex_);
    stopping_ = true;
  }
  room_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

const CellBlock* ReadAhead::next() {
  while (!current_ || blocks_given_ == current_->block_count) {
    if (current_ && !current_->whole) return nullptr;
    std::unique_lock lock(mutex_);
    if (current_) {
      ring_[first_++ % ring_.size()].parsed = false;
      // Workers are woken for half a ring at a time, as waking costs a good part of a chunk.
      if (claimed_ - first_ <= ring_.size() / 2) room_.notify_all();
    }
    current_ = &ring_[first_ % ring_.size()];
    blocks_given_ = 0;
    while (!current_->parsed) {
      if (!parse_one(lock, parser_)) parsed_.wait(lock);
    }
  }
  return &current_->blocks[blocks_given_++];
}

void ReadAhead::work(ColumnParser parser) {
  std::unique_lock lock(mutex_);
  while (!stopping_) {
    if (!parse_one(lock, parser)) room_.wait(lock);
  }
}

bool ReadAhead::parse_one(std::unique_lock<std::mutex>& lock, ColumnParser& parser) {
  if (claimed_ == first_ + ring_.size()) return false;
  const uint64_t number = claimed_++;
  Chunk& chunk = ring_[number % ring_.size()];
  lock.unlock();
  chunk.block_count = 0;
  chunk.whole = false;
  try {
    parse(number, chunk, parser);
  } catch (const std::bad_alloc&) {
    chunk.whole = false;  // The general parser will meet it again, where it can be reported.
  }
  lock.lock();
  chunk.parsed = true;
  parsed_.notify_one();
  return true;
}

// A chunk has the rows whose preceding line feed lies in its range of the file.
void ReadAhead::parse(uint64_t number, Chunk& chunk, ColumnParser& parser) const {
  constexpr size_t kOverlap = 1 << 12;
  chunk.text.resize(kChunkBytes + kOverlap + 2 * TextBuffer::kPadding);
  char* const start = chunk.text.data() + TextBuffer::kPadding;
  const ssize_t got = pread(descriptor_, start, kChunkBytes + kOverlap,
                            static_cast<off_t>(offset_ - 1 + number * kChunkBytes));
  std::string_view rows(start, std::max<ssize_t>(got, 0));
  const size_t first = rows.find('\n'), last = rows.find('\n', kChunkBytes);
  if (last == rows.npos) return;
  rows = rows.substr(first + 1, last - first);

  for (Encoding encoding = encoding_; !rows.empty(); ++chunk.block_count) {
    if (chunk.block_count == chunk.blocks.size()) chunk.blocks.emplace_back();
    CellBlock& block = chunk.blocks[chunk.block_count];
    block.encoding = encoding;
    parser.parse(rows, block);
    if (block.rows == 0) return;
    rows.remove_prefix(block.bytes);
    encoding = block.encoding;
  }
  chunk.whole = true;
}

}  // namespace hf::io
