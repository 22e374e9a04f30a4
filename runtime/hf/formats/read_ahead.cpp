#include "hf/formats/read_ahead.h"

namespace hf::io {

ReadAhead::ReadAhead(const TextBuffer& text, const BulkParser& parser, ThreadPool& threads)
    : descriptor_(text.stream().descriptor()),
      offset_(text.offset()),
      encoding_(text.encoding()),
      threads_(threads),
      ring_(4 * threads.size()) {
  while (parsers_.size() < threads.size()) parsers_.push_back(parser.copy());
  threads.offer(*this);
}

ReadAhead::~ReadAhead() { threads_.withdraw(*this); }

const ParsedRows* ReadAhead::next() {
  while (!current_ || blocks_given_ == current_->piece.blocks().size()) {
    if (current_ && !current_->whole) return nullptr;
    std::unique_lock lock(mutex_);
    if (current_) {
      ring_[first_++ % ring_.size()].done = false;
      // Waking a thread costs a good part of a piece, so it is not done for a single one.
      if (claimed_ - first_ <= ring_.size() / 2) threads_.offer(*this);
    }
    current_ = &ring_[first_ % ring_.size()];
    blocks_given_ = 0;
    while (!current_->done) {
      if (!parse_one(lock, *parsers_[0])) done_.wait(lock);
    }
  }
  return &current_->piece.blocks()[blocks_given_++];
}

bool ReadAhead::step(size_t thread) noexcept {
  std::unique_lock lock(mutex_);
  return parse_one(lock, *parsers_[thread]);
}

bool ReadAhead::parse_one(std::unique_lock<std::mutex>& lock, BulkParser& parser) {
  if (claimed_ == first_ + ring_.size()) return false;
  const uint64_t number = claimed_++;
  Slot& slot = ring_[number % ring_.size()];
  lock.unlock();
  slot.whole =
      slot.piece.parse(descriptor_, offset_ + number * kPieceBytes, kPieceBytes, encoding_, parser);
  lock.lock();
  slot.done = true;
  done_.notify_one();
  return true;
}

}  // namespace hf::io
