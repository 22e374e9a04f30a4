#include "web/tick_requests.h"

#include <algorithm>
#include <chrono>

namespace hf::web {

void TickRequests::poll() {
  if (!bell_.has_rung()) return;
  const std::lock_guard lock(mutex_);
  for (Post& post : waiting_) {
    Table& table = *post.table;
    table.feed->queue().append(post.rows);
    post.taken_at = table.queued = std::max(table.queued, table.feed->items()) + post.rows.count;
    post.rows = {};
  }
  in_feeds_.splice(in_feeds_.end(), waiting_);
  if (!std::exchange(wants_stats_, false)) return;
  stats_ = read_stats_();
  stats_read_.notify_all();
}

void TickRequests::commit() {
  in_feeds_.remove_if([](Post& post) {
    const bool is_taken = post.table->feed->items() >= post.taken_at;
    if (is_taken) post.is_taken.set_value(true);
    return is_taken;
  });
}

void TickRequests::close() {
  const std::lock_guard lock(mutex_);
  is_closed_ = true;
  in_feeds_.splice(in_feeds_.end(), waiting_);
  for (Post& post : std::exchange(in_feeds_, {})) post.is_taken.set_value(false);
  stats_read_.notify_all();
}

bool TickRequests::post(Table& table, io::Block rows) {
  std::unique_lock lock(mutex_);
  if (is_closed_ || rows.count == 0) return !is_closed_;
  std::future<bool> is_taken =
      waiting_.emplace_back(Post{&table, std::move(rows)}).is_taken.get_future();
  lock.unlock();
  bell_.ring();
  return is_taken.get();
}

host::RunStats TickRequests::stats() {
  std::unique_lock lock(mutex_);
  wants_stats_ = true;
  bell_.ring();
  stats_read_.wait_for(lock, std::chrono::seconds(2), [&] { return !wants_stats_ || is_closed_; });
  return stats_;
}

}  // namespace hf::web
