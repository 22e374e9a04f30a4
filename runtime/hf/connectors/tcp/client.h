// One connection to a server: its socket, the text that waits to be sent, and how it ends.
//
// It never waits. While much is queued for a client, nothing more is read from it, and it is
// dropped if it then takes none of that for a while. So what a client can make us hold is bounded.
#pragma once

#include <asio/ip/tcp.hpp>
#include <asio/steady_timer.hpp>
#include <functional>
#include <memory>
#include <string>

#include "hf/formats/text/streams.h"

namespace hf::host::tcp {

class Client : public std::enable_shared_from_this<Client> {
 public:
  struct Events {
    std::function<void()> readable;                    // After await_input().
    std::function<void(const std::string& why)> gone;  // `why` is empty unless it was dropped.
  };

  Client(asio::ip::tcp::socket socket, Events events);

  // What it sends. The stream reads once after each `readable`, so that no client keeps the others
  // waiting. It must not outlive the client.
  io::Stream input();
  void await_input();
  // Throws away what it sends from now on. Left unread, that would turn our closing into a reset,
  // which loses the answers that are still on their way.
  void ignore_input();

  // Append whole rows, then call wrote().
  std::string& queue() { return queue_; }
  void wrote();
  bool has_uncommitted() const { return queue_.size() > committed_; }
  // Sends what is queued, as far as the client takes it.
  void commit();
  // Closes the connection once all that is committed, and then `last_words`, have been sent.
  void leave(std::string_view last_words);
  // The same when the run ends, and with less patience.
  void leave_now();
  bool is_leaving() const { return leaving_; }

 private:
  class Input;

  size_t unsent() const { return queue_.size() - sent_; }
  bool is_backed_up() const;
  void send();
  void watch_progress();
  void linger();
  void discard();
  void close(const std::string& why = {});
  template <class Then>
  auto then(Then action);

  asio::ip::tcp::socket socket_;
  asio::steady_timer deadline_;
  Events events_;

  std::string queue_;
  size_t sent_ = 0, committed_ = 0;  // Offsets in the queue.
  size_t next_early_send_ = 0;
  uint64_t sent_in_all_ = 0, discarded_ = 0;

  bool may_read_ = false, input_paused_ = false, ignores_input_ = false, input_ended_ = false;
  bool awaits_room_ = false, watched_ = false;
  bool leaving_ = false, lingering_ = false, run_has_ended_ = false;
};

}  // namespace hf::host::tcp
