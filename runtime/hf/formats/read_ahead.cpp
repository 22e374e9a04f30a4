#include "hf/formats/read_ahead.h"

#include <unistd.h>

#include <algorithm>
#include <span>

namespace hf::io {

ReadAhead::ReadAhead(const TextBuffer& text, const BulkParser& parser, Workers& workers,
                     const LaneMaker* lanes)
    : descriptor_(text.stream().descriptor()),
      offset_(text.offset()),
      encoding_(text.encoding()),
      workers_(workers),
      ring_((lanes ? 2 : 4) * workers.size()) {
  while (by_thread_.size() < workers.size()) by_thread_.push_back({parser.copy()});
  for (Stretch& stretch : ring_) stretch.lane = lanes ? (*lanes)() : nullptr;
  workers.offer(*this);
}

ReadAhead::~ReadAhead() { workers_.withdraw(*this); }

const ParsedRows* ReadAhead::next() {
  while (!current_ || blocks_given_ == current_->result.block_count) {
    if (current_ && !current_->whole) return nullptr;
    std::unique_lock lock(mutex_);
    if (current_) {
      ring_[first_++ % ring_.size()].done = false;
      // Waking a thread costs a good part of a piece, so it is not done for a single one.
      if (has_lanes() || claimed_ - first_ <= ring_.size() / 2) workers_.offer(*this);
    }
    current_ = &ring_[first_ % ring_.size()];
    blocks_given_ = 0;
    while (!current_->done) {
      if (!run_one(lock, by_thread_[0])) done_.wait(lock);
    }
  }
  return &current_->result.blocks[blocks_given_++];
}

bool ReadAhead::step(size_t thread) noexcept {
  std::unique_lock lock(mutex_);
  return run_one(lock, by_thread_[thread]);
}

bool ReadAhead::run_one(std::unique_lock<std::mutex>& lock, Tools& tools) {
  if (claimed_ == first_ + ring_.size()) return false;
  const uint64_t number = claimed_++;
  Stretch& stretch = ring_[number % ring_.size()];
  lock.unlock();
  try {
    stretch.whole = stretch.lane ? sum_up(number, stretch, tools)
                                 : parse(number, stretch.result, *tools.parser);
  } catch (...) {
    // The reader's own thread will meet it again, in its turn.
    stretch.result.block_count = 0;
    stretch.whole = false;
  }
  lock.lock();
  stretch.done = true;
  done_.notify_one();
  return true;
}

// A piece has the rows whose preceding line feed lies in its range of the file. Gives whether all
// of those were parsed.
bool ReadAhead::parse(uint64_t number, Piece& piece, BulkParser& parser) const {
  constexpr size_t kOverlap = 1 << 12;
  piece.block_count = 0;
  piece.text.resize(kPieceBytes + kOverlap + 2 * TextBuffer::kPadding);
  char* const start = piece.text.data() + TextBuffer::kPadding;
  const ssize_t got = pread(descriptor_, start, kPieceBytes + kOverlap,
                            static_cast<off_t>(offset_ - 1 + number * kPieceBytes));
  std::string_view rows(start, std::max<ssize_t>(got, 0));
  const size_t first = rows.find('\n'), last = rows.find('\n', kPieceBytes);
  if (last >= rows.size() - 1 || rows.empty()) return false;  // The last row is left to the reader.
  rows = rows.substr(first + 1, last - first);

  for (Encoding encoding = encoding_; !rows.empty(); ++piece.block_count) {
    if (piece.block_count == piece.blocks.size()) piece.blocks.emplace_back();
    ParsedRows& block = piece.blocks[piece.block_count];
    block.encoding = encoding;
    parser.parse(rows, block);
    if (block.items.count == 0) return false;
    rows.remove_prefix(block.bytes);
    encoding = block.encoding;
  }
  return true;
}

bool ReadAhead::sum_up(uint64_t number, Stretch& stretch, Tools& tools) const {
  ParsedRows sum;
  sum.items.lane = stretch.lane.get();
  bool whole = true;
  for (size_t i = 0; i < kPiecesPerLane && whole; ++i) {
    Piece& piece = tools.scratch;
    whole = parse(number * kPiecesPerLane + i, piece, *tools.parser);
    for (const ParsedRows& block : std::span(piece.blocks).first(piece.block_count)) {
      stretch.lane->take(block.items);
      sum.items.count += block.items.count;
      sum.bytes += block.bytes;
      sum.lines += block.lines;
      if (block.encoding != Encoding::Unknown) sum.encoding = block.encoding;
    }
  }
  stretch.result.block_count = sum.items.count > 0;
  stretch.result.blocks.assign(1, sum);
  return whole;
}

}  // namespace hf::io
