// Follows tables of one database, on a thread: a snapshot, and then each transaction whole.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "hf/connectors/connector.h"
#include "hf/connectors/queued_feed.h"
#include "hf/system/doorbell.h"
#include "postgres/pgoutput.h"

namespace hf::postgres {

// Its methods are for the tick loop, and are a Connector's.
class Follower {
 public:
  // The references are kept.
  Follower(std::string server, const host::ConnectorContext& run, host::Doorbell& bell);
  ~Follower();

  std::unique_ptr<host::Feed> add_table(host::FeedContext& context,
                                        const Definition::Stream& stream, const Address& address);
  // The first call waits for the snapshot, if one is needed.
  bool poll();
  void checkpointing() { being_saved_ = delivered_.position; }
  void checkpointed() { confirmed_ = being_saved_; }

 private:
  // What has been read: by the thread, or as far as the feeds.
  struct Progress {
    Lsn position = 0;
    std::optional<double> committed_at = {};  // Of the latest transaction, in seconds since 1970.
    std::vector<io::Block> changes = {};      // Of each table.
  };
  class TableFeed;

  void start();
  void follow(bool& has_worked);
  bool publish(Session& session) const;
  bool can_resume(Session& session);
  void take_snapshot(Session& replication);
  void stream(Session& replication);
  void hand_over(Lsn position, std::optional<double> committed_at);
  bool is_full();

  const std::string server_;
  const host::ConnectorContext& run_;
  host::Doorbell& bell_;
  std::vector<TableFeed*> feeds_;
  Progress delivered_;
  Lsn being_saved_ = 0, ticked_at_ = 0;
  double lag_seconds_ = 0;

  // Once it runs, these are the thread's.
  std::deque<FollowedTable> tables_;
  std::string slot_;
  Lsn received_ = 0;
  bool needs_snapshot_ = false, is_mid_snapshot_ = false;

  std::atomic<Lsn> confirmed_ = 0;
  std::atomic<bool> is_called_off_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  Progress waiting_;
  bool is_streaming_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace hf::postgres
