#include "hf/connectors/feed.h"

#include <algorithm>
#include <utility>

#include "hf/system/time.h"
#include "hf/values/error.h"

namespace hf::host {

Feed::Feed(FeedContext& context, const Definition::Stream& stream, Pace pace)
    : context_(context), name_(stream.name), pace_(pace), encoder_(stream.shape) {}

void Feed::begin_tick() {
  quota_ = pace_.batch && !pace_.whole ? pace_.batch : UINT64_MAX;
  items_before_tick_ = items_;
  end_asked_ = false;
}

// True if there is then an item or an error.
bool Feed::refill(bool may_read) {
  if (held() > 0 || error_) return true;
  if (exhausted_) return false;
  const bool stopping = context_.pulse();
  if (stopping && !drain_until_) {
    // What a sender had written before the signal still counts.
    constexpr int64_t kDrainNanos = 200'000'000;
    drain_until_ = steady_nanos() + (stored() && !endless() ? 0 : kDrainNanos);
  }
  taken_ = 0;
  try {
    Status status = fetch(block_, may_read);
    for (; status == Status::Items && to_skip_ > 0 && to_skip_ >= block_.count;
         status = fetch(block_, may_read))
      to_skip_ -= block_.count;
    if (status == Status::Items) taken_ = std::exchange(to_skip_, 0);
    exhausted_ = status == Status::End;
    cut_short_ = stopping && !exhausted_ &&
                 (status == Status::Items ? steady_nanos() >= drain_until_ : may_read);
  } catch (const Error&) {
    error_ = std::current_exception();
    block_.clear();
    return true;
  }
  if (cut_short_) {
    if (pace_.whole)
      throw Error("error: interrupted while reading " + name_ + ", which is needed whole");
    exhausted_ = true;
    taken_ = 0;
    block_.clear();
  }
  if (exhausted_) context_.feed_exhausted();
  return held() > 0;
}

bool Feed::ready() { return refill(true); }

bool Feed::await_item() {
  if (held() > 0) return true;
  const bool waits = pace_.whole || (pace_.batch && !endless());
  while (!refill(waits || stored())) {
    if (!waits || exhausted_) return false;
    context_.wait_for(*this);
  }
  if (!error_) return true;
  // Where timing decides the ticks anyway, the rows before a bad one get their answer.
  if (!waits && (endless() || !stored()) && items_ > items_before_tick_) return false;
  std::rethrow_exception(error_);
}

// Only a tick that takes all there is can leave it to workers.
Stretches* Feed::stretches(bool in_order) {
  if ((!pace_.whole && pace_.batch != 0) || endless() || !stored()) return nullptr;
  if (quota_ == 0 || to_skip_ != 0 || error_ || exhausted_) return nullptr;
  if (Stretches* const next = held() == 0 ? find_stretches() : nullptr)
    return context_.pulse() ? nullptr : next;
  Stretches* const found = ready() && !error_ ? find_stretches_from_held(in_order) : nullptr;
  if (found != nullptr) taken_ = block_.count;
  return found;
}

Source::Chunk Feed::next_in_any_form() {
  if (quota_ == 0 || !await_item()) {
    quota_ = 0;
    return {};
  }
  const size_t first = taken_, count = std::min<uint64_t>(quota_, held());
  taken_ += count;
  quota_ -= count;
  items_ += count;
  if (block_.cells) return {{}, count, block_.cells + first};
  return {block_.slice(first, count), count};
}

Source::Chunk Feed::next() { return encoder_(next_in_any_form()); }

// The answer holds for the whole tick, whatever arrives meanwhile.
bool Feed::ended() {
  if (!end_asked_ && !pace_.stays_open) end_told_ = !ready() && exhausted_;
  end_asked_ = true;
  return end_told_;
}

bool Feed::skip(uint64_t count) {
  while (count > 0) {
    if (fetch(block_, true) != Status::Items) return false;
    taken_ = std::min<uint64_t>(count, block_.count);
    count -= taken_;
  }
  return true;
}

void Feed::save(std::string& out) {
  io::put_bits(out, items_);
  io::put_bits(out, exhausted_, 1);
  io::put_bits(out, end_told_, 1);
}

void Feed::restore(io::ByteReader& in) {
  items_ = in.bits();
  exhausted_ = in.bits(1);
  end_told_ = in.bits(1);
}

}  // namespace hf::host
