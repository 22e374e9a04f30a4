// The connection on which one node sends to another. It never waits, comes back by itself, and
// holds only so much for a node that is down or slow.
//
// A frame is a u32 size and that many bytes. The first is a greeting, which the receiver answers
// with a line: "ok", or why it refuses. Each later one is a network's name, as a text, and a
// message.
#pragma once

#include <asio/steady_timer.hpp>
#include <chrono>
#include <functional>
#include <string>
#include <string_view>

#include "hf/connectors/tcp/sockets.h"

namespace hf::host::tcp {

constexpr size_t kLongestFrame = 16 << 20;
constexpr std::string_view kWelcome = "ok";

class PeerLink {
 public:
  using Say = std::function<void(const std::string&)>;
  // `tls` may be null.
  PeerLink(asio::io_context& context, std::string name, Address address, std::string greeting,
           Tls* tls, Say say);

  // Whole frames.
  void send(std::string_view frames);
  // Whether there is something that could be sent now.
  bool is_sending() const { return is_welcome_ && !writing_.empty(); }
  // Whether the first attempt to connect is still under way, with something to send.
  bool is_starting() const { return attempt_ == 1 && !is_welcome_ && !waiting_.empty(); }

 private:
  void connect();
  void greet();
  void write_more();
  void retry();
  void warn_once(const std::string& cause);
  // A handler that does nothing if its connection has been given up, and retries after an error.
  template <class Then>
  auto unless_failed(Then then);

  std::string name_;
  Address address_;
  std::string greeting_;
  Tls* tls_;
  Say say_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer timer_;
  std::chrono::milliseconds pause_{0};
  uint64_t attempt_ = 0;
  bool is_welcome_ = false;
  std::string writing_, waiting_, answer_, last_warning_;
};

}  // namespace hf::host::tcp
