// What requests ask of the tick loop: to take rows, and to give its figures.
#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <list>
#include <map>
#include <mutex>

#include "hf/connectors/queued_feed.h"
#include "hf/program/reports.h"
#include "hf/system/doorbell.h"

namespace hf::web {

class TickRequests {
 public:
  struct Table {
    const Shape* shape;
    io::ReadSettings settings;
    host::QueuedFeed* feed;
    uint64_t queued = 0;  // The feed's count of items, once it has all that were given to it.
  };

  explicit TickRequests(std::function<host::RunStats()> stats) : read_stats_(std::move(stats)) {}

  // For the tick loop. Tables are added before any request.
  std::map<std::string, Table> tables;
  int descriptor() const { return bell_.descriptor(); }
  void poll();
  void commit();
  void close();

  // For requests. This waits until a tick has taken the rows. False if none will.
  bool post(Table& table, io::Block rows);
  // The latest, if a tick takes too long.
  host::RunStats stats();

 private:
  struct Post {
    Table* table;
    io::Block rows;
    uint64_t taken_at = 0;  // By the feed's count of items.
    std::promise<bool> is_taken = {};
  };

  std::function<host::RunStats()> read_stats_;
  host::Doorbell bell_;
  std::list<Post> in_feeds_;  // Only this is the tick loop's own.
  std::mutex mutex_;
  std::list<Post> waiting_;
  std::condition_variable stats_read_;
  host::RunStats stats_;
  bool wants_stats_ = false, is_closed_ = false;
};

}  // namespace hf::web
