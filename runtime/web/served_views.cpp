#include "web/served_views.h"

#include <algorithm>
#include <chrono>

#include "hf/io/json.h"

namespace hf::web {
namespace {

std::string event_of(const std::string& name, const Shape& shape, const host::HeldItems& items) {
  std::string text = "event: " + name + "\ndata: [";
  io::ByteReader in(items.bytes);
  for (size_t i = 0; i < items.count; ++i)
    io::append_json(text.append(i == 0 ? 0 : 1, ','), shape, in);
  return text + "]\n\n";
}

}  // namespace

std::optional<std::string> Subscription::take() {
  std::unique_lock lock(mutex_);
  has_news_.wait_for(lock, std::chrono::seconds(2), [&] { return has_ended_ || !events_.empty(); });
  // A comment shows whether the reader is still there.
  if (events_.empty()) return has_ended_ ? std::nullopt : std::optional<std::string>(":\n\n");
  return std::exchange(events_, {});
}

void Subscription::add(const std::string& event) {
  constexpr size_t kMostBehind = 16 << 20;
  const std::lock_guard lock(mutex_);
  if (has_ended_) return;
  has_ended_ = events_.size() > kMostBehind;
  has_ended_ ? events_.clear() : void(events_ += event);
  has_news_.notify_all();
}

void Subscription::end() {
  const std::lock_guard lock(mutex_);
  has_ended_ = true;
  has_news_.notify_all();
}

ServedViews::ServedViews() : keeper_([this] { keep_up(); }) {}

ServedViews::~ServedViews() {
  {
    const std::lock_guard lock(queue_mutex_);
    is_closing_ = true;
  }
  queue_changed_.notify_all();
  keeper_.join();
}

void ServedViews::commit() {
  constexpr size_t kMostQueued = 256 << 20;
  Tick tick;
  for (View& view : views_) {
    if (view.uncommitted.count > 0) tick.emplace_back(&view, std::exchange(view.uncommitted, {}));
  }
  if (tick.empty()) return;
  std::unique_lock lock(queue_mutex_);
  queue_changed_.wait(lock, [&] { return queued_bytes_ < kMostQueued; });
  for (const auto& [view, changes] : tick)
    queued_bytes_ += changes.bytes.size() + sizeof(decltype(tick)) + sizeof changes;
  queue_.push_back(std::move(tick));
  if (queue_.size() == 1) queue_changed_.notify_all();
}

void ServedViews::keep_up() {
  for (std::unique_lock lock(queue_mutex_); !is_closing_; lock.lock()) {
    queue_changed_.wait(lock, [&] { return is_closing_ || !queue_.empty(); });
    lock.unlock();
    read([] {});
  }
}

void ServedViews::catch_up() {
  std::unique_lock lock(queue_mutex_);
  const std::vector<Tick> ticks = std::exchange(queue_, {});
  queued_bytes_ = 0;
  lock.unlock();
  if (!ticks.empty()) queue_changed_.notify_all();
  for (const Tick& tick : ticks) {
    for (const auto& [view, changes] : tick) {
      view->rows.apply(changes.bytes, changes.count);
      view->subscriptions.remove_if([](const auto& each) { return each.expired(); });
      if (view->subscriptions.empty()) continue;
      const std::string event = event_of("changes", view->type.change(), changes);
      for (const auto& each : view->subscriptions) {
        if (const auto subscription = each.lock()) subscription->add(event);
      }
    }
  }
}

void ServedViews::read(const std::function<void()>& use) {
  const std::lock_guard lock(rows_mutex_);
  catch_up();
  use();
}

ServedViews::View* ServedViews::find(const std::string& name) {
  const auto found =
      std::ranges::find_if(views_, [&](const View& view) { return view.stream.name == name; });
  return found == views_.end() ? nullptr : &*found;
}

std::shared_ptr<Subscription> ServedViews::subscribe(View& view) {
  constexpr size_t kMostReaders = 128;
  std::shared_ptr<Subscription> subscription;
  read([&] {
    size_t readers = 0;
    for (View& each : views_) {
      each.subscriptions.remove_if([](const auto& reader) { return reader.expired(); });
      readers += each.subscriptions.size();
    }
    if (readers >= kMostReaders || !takes_subscriptions_) return;
    host::HeldItems rows;
    view.rows.each([&](io::Change change) { rows.count += view.type.append(rows.bytes, change); });
    view.subscriptions.push_back(subscription = std::make_shared<Subscription>());
    subscription->add(event_of("snapshot", view.type.change(), rows));
  });
  return subscription;
}

void ServedViews::end_subscriptions() {
  read([&] {
    takes_subscriptions_ = false;
    for (View& view : views_) {
      for (const auto& each : view.subscriptions) {
        if (const auto subscription = each.lock()) subscription->end();
      }
    }
  });
}

}  // namespace hf::web
