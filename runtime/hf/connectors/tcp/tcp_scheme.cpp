// The paths that are TCP sockets, which share one event loop:
//
//   listen:[HOST:]PORT   a server, whose items are (connection number, T) in both directions
//   connect:HOST:PORT    its client
//   peers://             the networks of a program
#include <map>
#include <memory>
#include <optional>
#include <string>

#include "hf/connectors/connector.h"
#include "hf/connectors/tcp/peers.h"
#include "hf/connectors/tcp/remote.h"
#include "hf/connectors/tcp/server.h"
#include "hf/connectors/tcp/sockets.h"

namespace hf::host {
namespace tcp {
namespace {

constexpr std::string_view kListen = "listen:", kConnect = "connect:";

class TcpConnector final : public Connector {
 public:
  explicit TcpConnector(const ConnectorContext& run) : run_(run), tls_(open_tls(run.network.tls)) {}

  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                  Feed::Pace pace, const InputOptions& options) override {
    if (options.path == kPeersPath) return peers().make_feed(context, stream);
    if (options.path.starts_with(kConnect))
      return remote_at(options.path).make_feed(context, stream, pace, options);
    return server_at(options.path).make_feed(context, stream, pace, options);
  }

  Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options) override {
    if (options.path == kPeersPath) return peers().make_sink(stream);
    if (options.path.starts_with(kConnect))
      return remote_at(options.path).make_sink(stream, options);
    return server_at(options.path).make_sink(stream, options);
  }

  bool poll() override {
    if (peers_) peers_->poll();
    return false;
  }

  void commit() override {
    if (peers_) peers_->commit();
    for (auto& [address, remote] : remotes_) remote.commit();
    for (auto& [address, server] : servers_) server.commit();
  }

  void answered() override {
    for (auto& [address, server] : servers_) server.release_finished();
  }

  bool sleep(std::span<const int> descriptors, int64_t nanos) override {
    loop_.sleep(descriptors, nanos);
    return true;
  }

  void close() override {
    if (peers_) peers_->close();
    for (auto& [address, remote] : remotes_) remote.close();
    for (auto& [address, server] : servers_) server.close();
    for (auto& [address, server] : servers_) {
      while (server.has_clients()) loop_.context().run_one();
    }
  }

 private:
  Server& server_at(const std::string& path) {
    const auto address =
        resolve(loop_.context(), path.substr(kListen.size()), std::string(kListen)).endpoint;
    Tls* const tls = run_.network.tls.certificate.empty() ? nullptr : tls_.get();
    return servers_.try_emplace(address, loop_, address, run_.say, tls).first->second;
  }

  Remote& remote_at(const std::string& path) {
    const Address address =
        resolve(loop_.context(), path.substr(kConnect.size()), std::string(kConnect));
    return remotes_.try_emplace(address.endpoint, loop_.context(), address, run_, tls_.get())
        .first->second;
  }

  Peers& peers() { return peers_ ? *peers_ : peers_.emplace(loop_, run_, tls_.get()); }

  const ConnectorContext run_;
  std::unique_ptr<Tls> tls_;
  EventLoop loop_;
  std::map<asio::ip::tcp::endpoint, Server> servers_;
  std::map<asio::ip::tcp::endpoint, Remote> remotes_;
  std::optional<Peers> peers_;
};

std::unique_ptr<Connector> connect_sockets(const ConnectorContext& context) {
  return std::make_unique<TcpConnector>(context);
}

const Shape& whole_item(const Definition::Stream& stream) { return stream.shape; }

}  // namespace
}  // namespace tcp

extern const Scheme kTcpScheme{.prefix = tcp::kListen,
                               .usage = "listen:[HOST:]PORT",
                               .connect = tcp::connect_sockets,
                               .row_shape = tcp::payload_of};
extern const Scheme kConnectScheme{.prefix = tcp::kConnect,
                                   .usage = "connect:HOST:PORT",
                                   .connect = tcp::connect_sockets,
                                   .row_shape = tcp::whole_item};
extern const Scheme kPeersScheme{
    .prefix = kPeersPath, .usage = "", .connect = tcp::connect_sockets};

}  // namespace hf::host
