#include "hf/connectors/tcp/peer_link.h"

#include <netinet/tcp.h>

#include <algorithm>
#include <asio/read_until.hpp>
#include <asio/write.hpp>
#include <utility>

#include "hf/formats/text/unicode.h"

namespace hf::host::tcp {

PeerLink::PeerLink(asio::io_context& context, std::string name, Address address,
                   std::string greeting, Tls* tls, Say say)
    : name_(std::move(name)),
      address_(std::move(address)),
      greeting_(std::move(greeting)),
      tls_(tls),
      say_(std::move(say)),
      socket_(context),
      timer_(context) {
  connect();
}

template <class Then>
auto PeerLink::unless_failed(Then then) {
  return [this, then, attempt = attempt_](std::error_code error, auto...) {
    if (attempt == attempt_) error ? retry() : then();
  };
}

void PeerLink::warn_once(const std::string& cause) {
  if (std::exchange(last_warning_, cause) != cause)
    say_("warning: the node " + name_ + " " + cause);
}

void PeerLink::connect() {
  ++attempt_;
  timer_.expires_after(std::chrono::seconds(5));
  timer_.async_wait([this, attempt = attempt_](std::error_code cancelled) {
    if (!cancelled && attempt == attempt_ && !is_welcome_) retry();
  });
  socket_.async_connect(address_.endpoint, unless_failed([this] { greet(); }));
}

void PeerLink::greet() {
  constexpr size_t kLongestAnswer = 1 << 16;
  // A machine that has gone sends no reset.
  const int unanswered_millis = 10'000;
  setsockopt(socket_.native_handle(), IPPROTO_TCP, TCP_USER_TIMEOUT, &unanswered_millis,
             sizeof unanswered_millis);
  socket_ = secured(std::move(socket_), tls_, {"the node " + name_, {address_.host, name_}});
  asio::async_write(socket_, asio::buffer(greeting_), unless_failed([] {}));
  answer_.clear();
  asio::async_read_until(
      socket_, asio::dynamic_buffer(answer_, kLongestAnswer), '\n', unless_failed([this] {
        answer_.resize(answer_.find('\n'));
        if (answer_ != kWelcome) {
          warn_once("refuses this one: " + io::printable(answer_));
          waiting_.clear();
          return retry();
        }
        is_welcome_ = true;
        pause_ = {};
        last_warning_.clear();
        // It says nothing more, so this is its end.
        socket_.async_wait(socket_.wait_read, unless_failed([this] { retry(); }));
        write_more();
      }));
}

void PeerLink::retry() {
  using namespace std::chrono_literals;
  std::error_code ignored;
  socket_.close(ignored);
  ++attempt_;
  is_welcome_ = false;
  writing_.clear();
  pause_ = std::clamp<std::chrono::milliseconds>(2 * pause_, 5ms, 200ms);
  timer_.expires_after(pause_);
  timer_.async_wait([this](std::error_code cancelled) {
    if (!cancelled) connect();
  });
}

void PeerLink::send(std::string_view frames) {
  if (waiting_.size() > kLongestFrame)
    return warn_once("is down or far behind, so messages for it are dropped");
  waiting_ += frames;
  write_more();
}

void PeerLink::write_more() {
  if (!is_welcome_ || !writing_.empty() || waiting_.empty()) return;
  writing_.swap(waiting_);
  asio::async_write(socket_, asio::buffer(writing_), unless_failed([this] {
                      writing_.clear();
                      write_more();
                    }));
}

}  // namespace hf::host::tcp
