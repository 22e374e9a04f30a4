#include "hf/connectors/tcp/sockets.h"

#include <fcntl.h>
#include <netinet/tcp.h>

#include <utility>

#include "hf/values/text.h"

namespace hf::host::tcp {

Address resolve(asio::io_context& context, const std::string& address, const std::string& given) {
  const size_t colon = address.rfind(':');
  std::string host = colon == address.npos || colon == 0 ? "127.0.0.1" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string port = address.substr(colon + 1);
  if (text::parse_unsigned(port).value_or(UINT64_MAX) > 65535)
    throw UsageError(given + address + ": expected " + given +
                     "[HOST:]PORT, with a port up to 65535");
  std::error_code error;
  const auto found = asio::ip::tcp::resolver(context).resolve(
      host, port, asio::ip::resolver_base::numeric_service, error);
  if (error)
    throw Error("error: cannot " + std::string(given == "listen:" ? "listen on " : "find ") +
                address + ": " + error.message());
  for (const auto& each : found) {
    if (each.endpoint().address().is_v4()) return {host, each};
  }
  return {host, *found.begin()};
}

std::string spell_address(const asio::ip::tcp::endpoint& address) {
  return address.address().to_string() + ":" + std::to_string(address.port());
}

io::Format socket_format(io::Format given, const Shape& shape) {
  if (given != io::Format::Unknown && given != io::Format::Table) return given;
  return shape.kind == Shape::Kind::String ? io::Format::Lines : io::Format::JsonLines;
}

asio::ip::tcp::socket secured(asio::ip::tcp::socket socket, Tls* tls, const Tls::Other& other) {
  std::error_code ignored;
  socket.set_option(asio::ip::tcp::no_delay(true), ignored);
  socket.set_option(asio::socket_base::keep_alive(true), ignored);
  fcntl(socket.native_handle(), F_SETFD, FD_CLOEXEC);
  if (tls == nullptr) return socket;
  const auto executor = socket.get_executor();
  asio::ip::tcp::socket plain(executor);
  // The other end is this process's own, but it is read and written as any stream is.
  plain.assign(asio::ip::tcp::v4(), tls->wrap(socket.release(ignored), other), ignored);
  return plain;
}

}  // namespace hf::host::tcp
