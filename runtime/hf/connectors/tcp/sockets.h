// What servers, clients and peers share: addresses, formats and TLS.
#pragma once

#include <asio/io_context.hpp>
#include <asio/ip/tcp.hpp>
#include <memory>
#include <string>

#include "hf/connectors/stream_options.h"
#include "hf/connectors/tcp/tls_library.h"

namespace hf::host::tcp {

struct Address {
  std::string host;
  asio::ip::tcp::endpoint endpoint;
};

// Of "[HOST:]PORT". `given` is for messages. Throws hf::Error.
Address resolve(asio::io_context& context, const std::string& address, const std::string& given);
std::string spell_address(const asio::ip::tcp::endpoint& address);

// Text is a line each, so that people can type it; anything else is JSON.
io::Format socket_format(io::Format given, const Shape& shape);

// Gives a socket that carries the same bytes through TLS, if there is a `tls`.
asio::ip::tcp::socket secured(asio::ip::tcp::socket socket, Tls* tls, const Tls::Other& other);

}  // namespace hf::host::tcp
