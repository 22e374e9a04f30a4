// listen:[HOST:]PORT, a TCP server whose items are (connection number, T) in both directions.
//
// It never waits for a client. One that sends a bad or overlong row, or reads too slowly, is
// dropped; so what a client can make it hold is bounded.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "hf/connectors/feed.h"
#include "hf/formats/reader.h"
#include "hf/formats/writer.h"
#include "hf/program/options.h"
#include "hf/system/system.h"

namespace hf::host {

class Server {
 public:
  using Warn = std::function<void(const std::string&)>;

  Server(const std::string& path, Warn warn);
  Server(const Server&) = delete;
  ~Server();

  // At most one input, and any number of outputs. The server must outlive the results.
  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                  Feed::Pace pace, const InputOptions& options);
  Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options);

  // Becomes readable when serve() or the feed has something to do.
  int descriptor() const { return events_.get(); }
  // Accepts clients, and notes which can be read and written.
  void serve();
  // If so, its feed calls serve().
  bool has_input() const { return input_shape_ != nullptr; }
  // Sends what the tick wrote, as far as clients take it now.
  void commit();
  // Once they have had their answers: lets go of clients that have closed their side.
  void release_finished();
  // Gives slow clients a moment to take the last of their text.
  void close();

 private:
  class ClientFeed;
  struct ClientSink;
  struct Client;

  void accept_clients();
  void watch(uint64_t number, Client& client);
  bool send_queued(uint64_t number, Client& client);
  void drop(uint64_t number, const std::string& reason);
  Feed::Status fetch(io::Block& block, bool may_read);
  bool read_client(uint64_t number, Client& client, io::Block& block);

  std::string name_;
  Warn warn_;
  io::Descriptor listener_, events_, spare_;
  std::map<uint64_t, std::unique_ptr<Client>> clients_;
  uint64_t next_number_ = 0;
  std::vector<uint64_t> readable_, written_, finished_;  // Clients to read, to send to, to let go.

  bool unanswered_ = false;  // Whether rows have been read that no finished tick has taken.

  const ClientFeed* feed_ = nullptr;
  const Shape* input_shape_ = nullptr;
  io::ReadSettings input_settings_;
  io::Block payloads_;
  std::vector<std::unique_ptr<ClientSink>> sinks_;
};

}  // namespace hf::host
