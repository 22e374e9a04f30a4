// Keeps tables of one database equal to views, on a thread. A transaction has one or more whole
// ticks.
#pragma once

#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

#include "hf/connectors/connector.h"
#include "hf/program/held_host.h"
#include "hf/system/doorbell.h"
#include "postgres/kept_table.h"

namespace hf::postgres {

// Its methods are for the tick loop. They throw hf::Error if the thread has failed.
class Keeper {
 public:
  // The references are kept.
  Keeper(std::string server, const host::ConnectorContext& run, host::Doorbell& bell)
      : server_(std::move(server)), run_(run), bell_(bell) {}
  ~Keeper();

  Sink& add_view(const Definition::Stream& view, const Address& address);
  // Takes the rows that the views had at the checkpoint.
  void restore();
  void commit();
  // Once the views are as new as an earlier run had them.
  void start();
  void check();
  // Waits until the tables have all that was committed. While the server is away, that is an error
  // after a while if it `insists`, and else it does not wait.
  void await_written(bool insists);

 private:
  struct View {
    View(const Definition::Stream& declared, const std::string& name)
        : stream(declared), table(declared, name), waiting(table.type()) {}

    const Definition::Stream stream;
    host::HeldHost::Output uncommitted;
    KeptTable table;          // The thread's.
    io::CurrentRows waiting;  // Changes, added up, so that an outage takes bounded memory.
  };

  void keep(bool& has_worked);

  const std::string server_;
  const host::ConnectorContext& run_;
  host::Doorbell& bell_;
  std::deque<View> views_;

  std::atomic<bool> is_called_off_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
  uint64_t committed_ = 1, written_ = 0;
  bool is_away_ = false;
  std::exception_ptr failure_;
  std::thread thread_;
};

}  // namespace hf::postgres
