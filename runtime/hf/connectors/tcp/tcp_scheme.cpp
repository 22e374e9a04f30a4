// listen:[HOST:]PORT, a TCP server whose items are (connection number, T) in both directions.
#include <algorithm>

#include "hf/connectors/tcp/server.h"
#include "hf/values/text.h"

namespace hf::host {
namespace tcp {
namespace {

asio::ip::tcp::endpoint resolve(asio::io_context& context, const std::string& path) {
  const std::string address = path.substr(path.find(':') + 1);
  const size_t colon = address.rfind(':');
  std::string host = colon == address.npos || colon == 0 ? "127.0.0.1" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string port = address.substr(colon + 1);
  if (text::parse_unsigned(port).value_or(UINT64_MAX) > 65535)
    throw UsageError(path + ": expected listen:[HOST:]PORT, with a port up to 65535");
  std::error_code error;
  const auto found = asio::ip::tcp::resolver(context).resolve(
      host, port, asio::ip::resolver_base::numeric_service, error);
  if (error) throw Error("error: cannot listen on " + address + ": " + error.message());
  for (const auto& each : found) {
    if (each.endpoint().address().is_v4()) return each;
  }
  return *found.begin();
}

class TcpConnector final : public Connector {
 public:
  explicit TcpConnector(Server::Say say) : say_(std::move(say)) {}

  std::unique_ptr<Feed> make_feed(FeedContext& context, const Definition::Stream& stream,
                                  Feed::Pace pace, const InputOptions& options) override {
    return server_at(options.path).make_feed(context, stream, pace, options);
  }
  Sink& make_sink(const Definition::Stream& stream, const OutputOptions& options) override {
    return server_at(options.path).make_sink(stream, options);
  }

  void commit() override {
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
    for (auto& [address, server] : servers_) server.close();
    for (auto& [address, server] : servers_) {
      while (server.has_clients()) loop_.context().run_one();
    }
  }

 private:
  Server& server_at(const std::string& path) {
    const asio::ip::tcp::endpoint address = resolve(loop_.context(), path);
    return servers_.try_emplace(address, loop_, address, say_).first->second;
  }

  Server::Say say_;
  EventLoop loop_;
  std::map<asio::ip::tcp::endpoint, Server> servers_;
};

}  // namespace
}  // namespace tcp

extern const Scheme kTcpScheme{
    .prefix = "listen:",
    .usage = "listen:[HOST:]PORT",
    .connect = [](const ConnectorContext& context) -> std::unique_ptr<Connector> {
      return std::make_unique<tcp::TcpConnector>(context.say);
    },
    .row_shape = tcp::payload_of};

}  // namespace hf::host
