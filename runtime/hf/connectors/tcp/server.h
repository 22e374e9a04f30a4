// One listening address. It numbers its clients, reads their rows as (number, row), and sends each
// item (number, row) to the client of that number.
#pragma once

#include <deque>
#include <map>
#include <optional>

#include "hf/connectors/connector.h"
#include "hf/connectors/tcp/client.h"
#include "hf/connectors/tcp/event_loop.h"
#include "hf/connectors/tcp/tls_library.h"

namespace hf::host::tcp {

// The T of a stream of (connection number, T). Throws UsageError if it is no such stream.
const Shape& payload_of(const Definition::Stream& stream);

class Server {
 public:
  using Say = std::function<void(const std::string&)>;

  Server(EventLoop& loop, const asio::ip::tcp::endpoint& address, Say say, Tls* tls);
  Server(const Server&) = delete;
  ~Server();

  // At most one input, and any number of outputs.
  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                  Feed::Pace pace, const InputOptions& options);
  Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options);

  void commit();
  // Once they have had their answers: lets go of the clients that have no more to say.
  void release_finished();
  // Lets go of all. The loop must then run while there are any.
  void close();
  bool has_clients() const { return !peers_.empty(); }

 private:
  class ClientFeed;
  class ClientSink;
  struct Peer {
    std::shared_ptr<Client> client;
    std::unique_ptr<io::Reader> reader;  // Null once there are no more rows.
    std::string farewell;
  };

  void accept_next();
  void admit(asio::ip::tcp::socket socket);
  Feed::Status fetch(io::Block& block, bool may_read);
  bool read_rows(uint64_t number, Peer& peer, io::Block& block);
  std::shared_ptr<Client> find(uint64_t number) const;

  EventLoop& loop_;
  Tls* tls_;  // May be null.
  Say say_;
  asio::ip::tcp::acceptor acceptor_;
  asio::steady_timer accept_pause_;
  std::string name_;
  size_t most_clients_;
  bool warned_of_crowd_ = false;

  const ClientFeed* feed_ = nullptr;
  const Shape* input_shape_ = nullptr;
  io::ReadSettings input_settings_;
  io::Block payloads_;
  std::vector<std::unique_ptr<ClientSink>> sinks_;

  std::map<uint64_t, Peer> peers_;
  uint64_t next_number_ = 0;
  std::deque<uint64_t> readable_;
  std::vector<uint64_t> written_, finished_;  // Clients to send to, and to let go.
  bool unanswered_ = false;  // Whether rows have been read that no finished tick has taken.
};

}  // namespace hf::host::tcp
