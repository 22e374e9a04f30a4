// A node's networks. It listens for the other nodes, and has a link to each of them (peer_link.h).
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "hf/connectors/connector.h"
#include "hf/connectors/queued_feed.h"
#include "hf/connectors/tcp/event_loop.h"
#include "hf/connectors/tcp/peer_link.h"

namespace hf::host::tcp {

class Peers {
 public:
  // The references are kept.
  Peers(EventLoop& loop, const ConnectorContext& run, Tls* tls);
  Peers(const Peers&) = delete;
  ~Peers();

  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream);
  Sink& make_sink(const Definition::Stream& stream);

  // As a Connector's.
  void poll();
  void commit();
  void close();

 private:
  class Sender;
  class Outbox;
  struct Network {
    const Shape* message;
    QueuedFeed* feed;
  };

  void accept_next();
  // Of a greeting. Gives "" and sets `from`, if it is welcome.
  std::string why_refused(std::string_view greeting, std::string& from) const;
  // Throws hf::Error if the frame is no message.
  void receive(const std::string& from, std::string_view frame);
  void warn_once(const std::string& warning);

  EventLoop& loop_;
  const ConnectorContext& run_;
  Tls* tls_;
  asio::ip::tcp::acceptor acceptor_;
  asio::steady_timer accept_pause_;
  std::map<std::string, PeerLink, std::less<>> links_;
  std::map<std::string, Network, std::less<>> networks_;
  std::vector<std::unique_ptr<Outbox>> outboxes_;
  std::map<std::string, std::string, std::less<>> unsent_;  // This tick's frames, by receiver.
  size_t received_ = 0;                                     // Bytes since the last tick.
  size_t senders_ = 0;
  std::vector<std::shared_ptr<Sender>> paused_;  // Until the next tick has taken them.
  std::vector<std::string> warnings_;
};

}  // namespace hf::host::tcp
