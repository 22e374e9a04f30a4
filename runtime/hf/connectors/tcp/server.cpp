#include "hf/connectors/tcp/server.h"

#include <fcntl.h>
#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/epoll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "hf/connectors/paths.h"
#include "hf/program/clock.h"
#include "hf/values/text.h"

namespace hf::host {
namespace {

constexpr size_t kMostClients = 4096;
constexpr size_t kClientRowLimit = 1 << 20;
constexpr size_t kMostQueued = 8 << 20;
constexpr uint64_t kListenerEvent = UINT64_MAX;

io::Descriptor listen_on(const std::string& path) {
  const std::string address = path.substr(path.find(':') + 1);
  const size_t colon = address.rfind(':');
  std::string host = colon == address.npos || colon == 0 ? "127.0.0.1" : address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  const std::string port = address.substr(colon + 1);
  if (text::parse_unsigned(port).value_or(UINT64_MAX) > 65535) {
    throw UsageError(path + ": expected listen:[HOST:]PORT, with a port up to 65535");
  }
  addrinfo wanted{}, *found = nullptr;
  wanted.ai_socktype = SOCK_STREAM;
  if (const int error = getaddrinfo(host.c_str(), port.c_str(), &wanted, &found)) {
    throw Error("error: cannot listen on " + address + ": " + gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(found, freeaddrinfo);
  for (const addrinfo* other = found; other; other = other->ai_next) {
    if (other->ai_family == AF_INET && found->ai_family != AF_INET)
      found = const_cast<addrinfo*>(other);
  }
  io::Descriptor listener(socket(found->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0));
  const int yes = 1;
  setsockopt(listener.get(), SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
  if (!listener || bind(listener.get(), found->ai_addr, found->ai_addrlen) != 0 ||
      listen(listener.get(), SOMAXCONN) != 0) {
    io::fail_with_errno("cannot listen on " + address);
  }
  return listener;
}

std::string local_address(int socket) {
  sockaddr_storage address;
  socklen_t size = sizeof address;
  char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
  getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
  getnameinfo(reinterpret_cast<sockaddr*>(&address), size, host, sizeof host, port, sizeof port,
              NI_NUMERICHOST | NI_NUMERICSERV);
  return std::string(host) + ":" + port;
}

// Reads once for each time that it is allowed to, so that no client keeps the others waiting.
class SocketStream : public io::ByteStream {
 public:
  SocketStream(int socket, bool& allowed) : socket_(socket), allowed_(allowed) {}

  std::optional<size_t> read(char* to, size_t room) override {
    if (!std::exchange(allowed_, false)) return std::nullopt;
    const ssize_t got = recv(socket_, to, room, 0);
    if (got >= 0) return got;
    if (errno == EAGAIN || errno == EINTR) return std::nullopt;
    io::fail_with_errno("the connection is lost");
  }
  bool stored() const override { return false; }

 private:
  int socket_;
  bool& allowed_;
};

// Text is a line each, so that people can type it; anything else is JSON.
io::Format client_format(io::Format given, const Shape& shape) {
  if (given != io::Format::Unknown && given != io::Format::Table) return given;
  return shape.kind == Shape::Kind::String ? io::Format::Lines : io::Format::JsonLines;
}

}  // namespace

struct Server::Client {
  io::Descriptor socket;
  std::optional<io::Reader> reader;
  bool may_read = false, listening = true;
  bool leaving = false;  // It is closed once its queue is empty.
  uint32_t events = 0;
  std::string queue, farewell;
  size_t committed = 0;  // The part of the queue that finished ticks wrote.
};

class Server::ClientFeed : public Feed {
 public:
  ClientFeed(Server& server, FeedContext& context, const Definition::Stream& stream, Pace pace)
      : Feed(context, stream, pace), server_(server) {}

  int descriptor() const override { return server_.descriptor(); }
  bool stored() const override { return false; }
  bool endless() const override { return true; }
  bool holds_items() const { return held() > 0; }

  // The stored state may name old connections, so their numbers are not used again.
  void save(std::string& out) override {
    Feed::save(out);
    io::put_bits(out, server_.next_number_);
  }
  void restore(io::ByteReader& in) override {
    Feed::restore(in);
    server_.next_number_ = in.bits();
  }

 private:
  Status fetch(io::Block& block, bool may_read) override { return server_.fetch(block, may_read); }

  Server& server_;
};

struct Server::ClientSink : Sink {
  ClientSink(Server& owner, const Shape& shape, io::WriteSettings settings)
      : server(owner), writer(shape, settings) {}

  void write(std::string_view encoded_items, size_t count) override {
    io::ByteReader in(encoded_items);
    for (size_t i = 0; i < count; ++i) {
      const auto found = server.clients_.find(in.bits());
      std::string unsent;
      if (found == server.clients_.end()) {
        writer.append_row(unsent, in);
        continue;
      }
      Client& client = *found->second;
      if (client.queue.size() == client.committed) server.written_.push_back(found->first);
      writer.append_row(client.queue, in);
      if (client.queue.size() <= kMostQueued) continue;
      client.committed = client.queue.size();
      if (server.send_queued(found->first, client) && client.queue.size() > kMostQueued / 2) {
        server.drop(found->first, "it reads too slowly");
      }
    }
  }

  Server& server;
  io::Writer writer;
};

Server::Server(const std::string& path, Warn warn)
    : warn_(std::move(warn)),
      listener_(listen_on(path)),
      events_(epoll_create1(EPOLL_CLOEXEC)),
      spare_(io::open_file("/dev/null", O_RDONLY)) {
  name_ = local_address(listener_.get());
  epoll_event event{EPOLLIN, {.u64 = kListenerEvent}};
  if (epoll_ctl(events_.get(), EPOLL_CTL_ADD, listener_.get(), &event) != 0)
    io::fail_with_errno("cannot listen on " + name_);
  warn_("listening on " + name_);
}

Server::~Server() = default;

std::unique_ptr<Feed> Server::make_feed(FeedContext& context, const Definition::Stream& stream,
                                        Feed::Pace pace, const InputOptions& options) {
  if (input_shape_) throw UsageError("only one input can listen on " + name_);
  if (pace.whole)
    throw UsageError("source_batch needs all of " + stream.name + " at once, so it cannot listen");
  input_shape_ = &payload_of(stream);
  input_settings_ = options.read;
  input_settings_.format = client_format(options.read.format, *input_shape_);
  input_settings_.use_cells = false;
  if (options.read.row_limit == io::kDefaultRowLimit) input_settings_.row_limit = kClientRowLimit;
  if (options.read.encoding == io::Encoding::Unknown) input_settings_.encoding = io::Encoding::Utf8;
  auto feed = std::make_unique<ClientFeed>(*this, context, stream, pace);
  feed_ = feed.get();
  return feed;
}

Sink& Server::make_sink(const Definition::Stream& stream, const OutputOptions& options) {
  io::WriteSettings settings = options.write;
  settings.format = client_format(settings.format, payload_of(stream));
  return *sinks_.emplace_back(std::make_unique<ClientSink>(*this, payload_of(stream), settings));
}

void Server::accept_clients() {
  for (int i = 0; i < 64; ++i) {
    io::Descriptor socket(accept4(listener_.get(), nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC));
    if (!socket && (errno == EMFILE || errno == ENFILE)) {
      // Left in the backlog, it would wake us for ever. The spare descriptor lets us turn it away.
      spare_.close();
      io::Descriptor(accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC)).close();
      spare_ = io::Descriptor(open("/dev/null", O_RDONLY | O_CLOEXEC));
    }
    if (!socket) return;
    if (clients_.size() >= kMostClients) continue;
    const int yes = 1;
    setsockopt(socket.get(), IPPROTO_TCP, TCP_NODELAY, &yes, sizeof yes);
    setsockopt(socket.get(), SOL_SOCKET, SO_KEEPALIVE, &yes, sizeof yes);
    const uint64_t number = next_number_++;
    Client& client = *(clients_[number] = std::make_unique<Client>());
    client.socket = std::move(socket);
    client.listening = input_shape_ != nullptr;
    if (input_shape_) {
      client.reader.emplace(std::make_unique<SocketStream>(client.socket.get(), client.may_read),
                            "connection " + std::to_string(number), *input_shape_, input_settings_);
    }
    epoll_event event{0, {.u64 = number}};
    epoll_ctl(events_.get(), EPOLL_CTL_ADD, client.socket.get(), &event);
    watch(number, client);
  }
}

void Server::watch(uint64_t number, Client& client) {
  epoll_event event{(client.listening ? EPOLLIN : 0u) | (client.committed ? EPOLLOUT : 0u),
                    {.u64 = number}};
  if (client.events == event.events) return;
  client.events = event.events;
  epoll_ctl(events_.get(), EPOLL_CTL_MOD, client.socket.get(), &event);
}

void Server::serve() {
  epoll_event events[256];
  const int count = epoll_wait(events_.get(), events, std::size(events), 0);
  for (int i = 0; i < count; ++i) {
    const uint64_t number = events[i].data.u64;
    if (number == kListenerEvent) {
      accept_clients();
      continue;
    }
    Client& client = *clients_.at(number);
    if (client.listening && (events[i].events & (EPOLLIN | EPOLLHUP | EPOLLERR))) {
      if (!std::exchange(client.may_read, true)) readable_.push_back(number);
    } else if (events[i].events & (EPOLLHUP | EPOLLERR)) {
      clients_.erase(number);
      continue;
    }
    if (events[i].events & EPOLLOUT) send_queued(number, client);
  }
}

Feed::Status Server::fetch(io::Block& block, bool may_read) {
  block.clear();
  if (may_read && readable_.empty()) serve();
  while (!readable_.empty()) {
    const auto found = clients_.find(readable_.front());
    if (found != clients_.end() && read_client(found->first, *found->second, block))
      return Feed::Status::Items;
    readable_.erase(readable_.begin());
  }
  return Feed::Status::NothingYet;
}

bool Server::read_client(uint64_t number, Client& client, io::Block& block) {
  if (!client.listening) return false;
  Feed::Status status = Feed::Status::End;
  try {
    status = client.reader->next(payloads_);
  } catch (const Error& error) {
    warn_("warning: " + name_ + " drops a client: " + error.what());
    client.farewell = std::string(error.what()) + "\n";
  }
  if (status == Feed::Status::End) {
    client.listening = false;
    client.reader.reset();
    watch(number, client);
    finished_.push_back(number);
  }
  if (status != Feed::Status::Items) return false;
  for (size_t i = 0; i < payloads_.count; ++i) {
    io::put_bits(block.bytes, number);
    block.bytes += payloads_.slice(i, 1);
    block.end_item();
  }
  unanswered_ = true;
  return true;
}

// False if the client is gone.
bool Server::send_queued(uint64_t number, Client& client) {
  const ssize_t sent = client.committed ? send(client.socket.get(), client.queue.data(),
                                               client.committed, MSG_NOSIGNAL)
                                        : 0;
  if (sent > 0) {
    client.queue.erase(0, sent);
    client.committed -= sent;
  } else if (sent < 0 && errno != EAGAIN && errno != EINTR) {
    // Rows that it sent before it went still count.
    client.queue.clear();
    client.committed = 0;
  }
  if (client.leaving && client.queue.empty()) {
    clients_.erase(number);
    return false;
  }
  watch(number, client);
  return true;
}

void Server::drop(uint64_t number, const std::string& reason) {
  warn_("warning: " + name_ + " drops connection " + std::to_string(number) + ": " + reason);
  clients_.erase(number);
}

void Server::commit() {
  unanswered_ = feed_ && feed_->holds_items();
  for (const uint64_t number : std::exchange(written_, {})) {
    const auto found = clients_.find(number);
    if (found == clients_.end()) continue;
    Client& client = *found->second;
    const bool blocked = client.committed > 0;
    client.committed = client.queue.size();
    if (!blocked) send_queued(number, client);
  }
}

void Server::release_finished() {
  if (unanswered_) return;
  for (const uint64_t number : std::exchange(finished_, {})) {
    const auto found = clients_.find(number);
    if (found == clients_.end()) continue;
    Client& client = *found->second;
    client.leaving = true;
    client.committed = (client.queue += client.farewell).size();
    send_queued(number, client);
  }
}

void Server::close() {
  constexpr int64_t kLingerNanos = 1'000'000'000;
  listener_.close();
  unanswered_ = false;
  finished_.clear();
  for (const auto& [number, client] : clients_) {
    client->listening = false;
    client->queue.resize(client->committed);
    finished_.push_back(number);
  }
  release_finished();
  for (const int64_t deadline = steady_nanos() + kLingerNanos;
       !clients_.empty() && steady_nanos() < deadline;) {
    pollfd events{events_.get(), POLLIN, 0};
    poll(&events, 1, 50);
    serve();
  }
}

}  // namespace hf::host
