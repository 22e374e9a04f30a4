#include "hf/connectors/tcp/peers.h"

#include <fcntl.h>

#include <algorithm>
#include <asio/write.hpp>
#include <chrono>
#include <utility>

#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"

namespace hf::host::tcp {
namespace {

constexpr std::string_view kProtocol = "hf-peers 1";
constexpr size_t kSizeBytes = 4, kMostSenders = 2048;

// Calls take(frame) for each that is whole, and gives how many bytes those have.
template <class Take>
size_t each_frame(std::string_view bytes, const Take& take) {
  io::ByteReader in(bytes);
  while (in.rest().size() >= kSizeBytes) {
    const size_t size = io::ByteReader(in.rest()).bits(kSizeBytes);
    if (size > kLongestFrame)
      throw Error("it does not speak hf's protocol, or only one side uses TLS");
    if (in.rest().size() < kSizeBytes + size) break;
    take(in.text());
  }
  return bytes.size() - in.rest().size();
}

}  // namespace

// A connection from another node. It lasts for as long as it waits for something.
class Peers::Sender : public std::enable_shared_from_this<Sender> {
 public:
  Sender(Peers& peers, asio::ip::tcp::socket socket)
      : peers_(peers), socket_(std::move(socket)), patience_(socket_.get_executor()) {}

  void start() {
    ++peers_.senders_;
    patience_.expires_after(std::chrono::seconds(10));
    patience_.async_wait([self = shared_from_this()](std::error_code cancelled) {
      if (!cancelled) self->close();
    });
    read();
  }

  void read() {
    if (peers_.received_ > kLongestFrame) return peers_.paused_.push_back(shared_from_this());
    socket_.async_read_some(asio::buffer(chunk_),
                            [self = shared_from_this()](std::error_code error, size_t size) {
                              error ? self->close() : self->take({self->chunk_, size});
                            });
  }

 private:
  void take(std::string_view bytes) try {
    pending_ += bytes;
    pending_.erase(0, each_frame(pending_, [this](std::string_view frame) {
                     from_.empty() ? answer(frame) : peers_.receive(from_, frame);
                   }));
    read();
  } catch (const Error& error) {
    peers_.warn_once("warning: a connection from " + (from_.empty() ? "another node" : from_) +
                     " is refused: " + error.what());
    close();
  }

  void answer(std::string_view greeting) {
    const std::string refusal = peers_.why_refused(greeting, from_);
    std::error_code ignored;
    asio::write(
        socket_,
        asio::buffer((refusal.empty() ? std::string(kWelcome) : refusal.substr(0, 4000)) + "\n"),
        ignored);
    if (!refusal.empty()) throw Error(refusal);
    patience_.cancel();
  }

  void close() {
    if (std::exchange(is_closed_, true)) return;
    --peers_.senders_;
    std::error_code ignored;
    socket_.close(ignored);
    patience_.cancel();
  }

  Peers& peers_;
  asio::ip::tcp::socket socket_;
  asio::steady_timer patience_;
  std::string from_, pending_;
  bool is_closed_ = false;
  char chunk_[1 << 16];
};

class Peers::Outbox final : public Sink {
 public:
  Outbox(Peers& peers, const Definition::Stream& stream) : peers_(peers), stream_(stream) {}

  void write(std::string_view items, size_t count) override {
    // They were sent, or lost, the first time.
    if (peers_.run_.is_repeating()) return;
    for (Reader in(items); count > 0; --count) {
      const std::string_view to = in.take(in.get<uint32_t>()),
                             message = io::take_value(stream_.shape.parts[1], in);
      const size_t size = kSizeBytes + stream_.name.size() + message.size();
      if (size > kLongestFrame)
        throw Error("error: a message on " + stream_.name + " is longer than the limit of 16 MiB");
      if (to != peers_.run_.network.me && !peers_.links_.contains(to)) {
        peers_.warn_once("warning: there is no node " + io::excerpt(to) +
                         ", so messages for it are dropped");
        continue;
      }
      std::string& frames = peers_.unsent_[std::string(to)];
      io::put_bits(frames, size, kSizeBytes);
      io::put_text(frames, stream_.name);
      frames += message;
    }
  }

 private:
  Peers& peers_;
  const Definition::Stream& stream_;
};

Peers::Peers(EventLoop& loop, const ConnectorContext& run, Tls* tls)
    : loop_(loop), run_(run), tls_(tls), acceptor_(loop.context()), accept_pause_(loop.context()) {
  const NetworkOptions& network = run.network;
  const bool is_mutual = !network.tls.certificate.empty() && !network.tls.authority.empty();
  if (tls != nullptr && !is_mutual && !network.addresses.empty())
    throw UsageError("--peers with TLS needs all of --tls-cert, --tls-key and --tls-ca");
  std::map<std::string, Address> addresses;
  for (const auto& [name, given] : network.addresses) {
    const Address& address = addresses[name] =
        resolve(loop.context(), given, "--peers " + name + "=");
    if (address.endpoint.address().is_loopback() || is_mutual || network.is_insecure) continue;
    throw UsageError("--peers " + name + "=" + given +
                     " is beyond loopback; give --tls-cert, --tls-key and --tls-ca for mutual TLS, "
                     "or --insecure");
  }
  if (addresses.empty()) return;
  const asio::ip::tcp::endpoint own = addresses.extract(network.me).mapped().endpoint;
  try {
    acceptor_ = asio::ip::tcp::acceptor(loop.context(), own);
  } catch (const std::system_error& error) {
    throw Error("error: the node " + network.me + " cannot listen on " + spell_address(own) + ": " +
                error.code().message());
  }
  fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  accept_next();
  for (const auto& [name, address] : addresses) {
    std::string greeting, frame;
    for (const std::string_view text :
         {kProtocol, std::string_view(network.me), std::string_view(name),
          std::string_view(network.message_types)})
      io::put_text(greeting, text);
    io::put_text(frame, greeting);
    links_.try_emplace(name, loop.context(), name, address, frame, tls, run.say);
  }
}

Peers::~Peers() = default;

std::unique_ptr<Feed> Peers::make_feed(FeedContext& context, const Definition::Stream& stream) {
  auto feed = std::make_unique<QueuedFeed>(context, stream);
  networks_[stream.name] = {&stream.shape.parts[1], feed.get()};
  return feed;
}

Sink& Peers::make_sink(const Definition::Stream& stream) {
  return *outboxes_.emplace_back(std::make_unique<Outbox>(*this, stream));
}

void Peers::warn_once(const std::string& warning) {
  constexpr size_t kMostWarnings = 100;
  if (warnings_.size() < kMostWarnings && std::ranges::count(warnings_, warning) == 0)
    run_.say(warnings_.emplace_back(warning));
}

void Peers::accept_next() {
  acceptor_.async_accept([this](std::error_code error, asio::ip::tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (!error && senders_ < kMostSenders)
      std::make_shared<Sender>(*this, secured(std::move(socket), tls_, {"another node"}))->start();
    accept_pause_.expires_after(std::chrono::milliseconds(error ? 100 : 0));
    accept_pause_.async_wait([this](std::error_code) { accept_next(); });
  });
}

std::string Peers::why_refused(std::string_view greeting, std::string& from) const {
  const NetworkOptions& network = run_.network;
  io::ByteReader in(greeting);
  if (greeting.substr(std::min(kSizeBytes, greeting.size()), kProtocol.size()) != kProtocol ||
      in.text() != kProtocol)
    return "it does not speak hf's protocol";
  const std::string sender = io::printable(in.text()), receiver = io::printable(in.text()),
                    types = io::printable(in.text());
  if (!links_.contains(sender))
    return "the --peers of " + network.me + " have no other node " + sender;
  if (receiver != network.me) return sender + " takes the node " + network.me + " for " + receiver;
  if (types != network.message_types)
    return "their message types differ: " + sender + " has `" + types + "`, and " + network.me +
           " has `" + network.message_types + "`";
  from = sender;
  return "";
}

void Peers::receive(const std::string& from, std::string_view frame) {
  Reader in(frame);
  const auto network = networks_.find(in.take(in.get<uint32_t>()));
  if (network == networks_.end()) return;
  const std::string_view message = io::take_value(*network->second.message, in);
  io::Block& queue = network->second.feed->queue();
  io::put_text(queue.bytes, from);
  queue.bytes += message;
  queue.end_item();
  received_ += frame.size();
  loop_.note_input();
}

// A few events at a time, or a fast sender could keep the next tick waiting.
void Peers::poll() {
  for (int events = 0; events < 256 && !links_.empty() && loop_.context().poll_one() != 0;)
    ++events;
}

void Peers::commit() {
  received_ = 0;
  for (const std::shared_ptr<Sender>& sender : std::exchange(paused_, {})) sender->read();
  for (const auto& [to, frames] : std::exchange(unsent_, {})) {
    if (to != run_.network.me) {
      links_.at(to).send(frames);
    } else {
      each_frame(frames, [this](std::string_view frame) { receive(run_.network.me, frame); });
    }
  }
}

// What the last ticks have sent gets a moment to leave.
void Peers::close() {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(500);
  const auto is_busy = [](const auto& link) {
    return link.second.is_sending() || link.second.is_starting();
  };
  while (std::ranges::any_of(links_, is_busy) && loop_.context().run_one_until(deadline) != 0) {
  }
  std::error_code ignored;
  acceptor_.close(ignored);
}

}  // namespace hf::host::tcp
