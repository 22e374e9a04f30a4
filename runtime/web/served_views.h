// The current rows of the views, for the threads that answer requests.
//
// A tick only queues its changes. Other threads add them up, so no reader holds up a tick.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "hf/formats/current_rows.h"
#include "hf/program/held_host.h"

namespace hf::web {

// Server-sent events on their way to one reader.
class Subscription {
 public:
  // Waits a while for more. None once it has ended, or the reader has fallen too far behind.
  std::optional<std::string> take();
  void add(const std::string& event);
  void end();

 private:
  std::mutex mutex_;
  std::condition_variable has_news_;
  std::string events_;
  bool has_ended_ = false;
};

class ServedViews {
 public:
  struct View final : Sink {
    explicit View(const Definition::Stream& declared)
        : stream(declared), type(declared.shape), rows(type) {}
    void write(std::string_view changes, size_t count) override { uncommitted.add(changes, count); }

    const Definition::Stream stream;
    const io::ChangeType type;
    host::HeldItems uncommitted;  // Only this is the tick loop's.
    io::CurrentRows rows;
    std::list<std::weak_ptr<Subscription>> subscriptions;
  };

  ServedViews();
  ~ServedViews();

  // For the tick loop. Views are added before any request.
  View& add(const Definition::Stream& stream) { return views_.emplace_back(stream); }
  std::deque<View>& all() { return views_; }
  void commit();
  void end_subscriptions();

  // For requests. `use` sees the view as the latest tick has left it.
  View* find(const std::string& name);
  void read(const std::function<void()>& use);
  // Its first event has all rows. Null if there are too many readers.
  std::shared_ptr<Subscription> subscribe(View& view);

 private:
  using Tick = std::vector<std::pair<View*, host::HeldItems>>;

  void catch_up();
  void keep_up();

  std::deque<View> views_;
  std::mutex rows_mutex_, queue_mutex_;
  std::condition_variable queue_changed_;
  std::vector<Tick> queue_;
  size_t queued_bytes_ = 0;
  bool is_closing_ = false, takes_subscriptions_ = true;
  std::thread keeper_;
};

}  // namespace hf::web
