#include "hf/connectors/tcp/server.h"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "hf/connectors/tcp/sockets.h"

namespace hf::host::tcp {
namespace {

constexpr size_t kMostClients = 4096;
constexpr size_t kClientRowLimit = 1 << 20;

// Raises the limit on open files as far as a server can use it, and gives how many clients then fit
// beside the files that the rest of the run needs.
size_t make_room_for_clients() {
  constexpr rlim_t kOtherFiles = 48;
  rlimit files{};
  getrlimit(RLIMIT_NOFILE, &files);
  const rlim_t before = files.rlim_cur;
  if (before < files.rlim_max) files.rlim_cur += std::min(kMostClients, files.rlim_max - before);
  if (setrlimit(RLIMIT_NOFILE, &files) != 0) files.rlim_cur = before;
  return std::clamp(files.rlim_cur, kOtherFiles + 1, kOtherFiles + kMostClients) - kOtherFiles;
}

}  // namespace

const Shape& payload_of(const Definition::Stream& stream) {
  const Shape& shape = stream.shape;
  if (!io::is_record(shape.kind) || shape.parts.size() != 2 ||
      !io::is_integer(shape.parts[0].kind) || io::width_of(shape.parts[0].kind) != 8) {
    throw UsageError("on listen:, items are (connection number, T) with an i64 number, but " +
                     stream.name + " carries " + io::spell(shape));
  }
  return shape.parts[1];
}

class Server::ClientFeed final : public Feed {
 public:
  ClientFeed(Server& server, FeedContext& context, const Definition::Stream& stream, Pace pace)
      : Feed(context, stream, pace), server_(server) {}

  int descriptor() const override { return -1; }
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

class Server::ClientSink final : public Sink {
 public:
  ClientSink(Server& server, const Shape& shape, io::WriteSettings settings)
      : server_(server), writer_(shape, settings) {}

  void write(std::string_view encoded_items, size_t count) override {
    for (io::ByteReader in(encoded_items); count > 0; --count) {
      const uint64_t number = in.bits();
      const std::shared_ptr<Client> client = server_.find(number);
      if (!client || client->is_leaving()) {
        std::string unsent;
        writer_.append_row(unsent, in);
        continue;
      }
      if (!client->has_uncommitted()) server_.written_.push_back(number);
      writer_.append_row(client->queue(), in);
      client->wrote();
    }
  }

 private:
  Server& server_;
  io::Writer writer_;
};

Server::Server(EventLoop& loop, const asio::ip::tcp::endpoint& address, Say say, Tls* tls)
    : loop_(loop),
      tls_(tls),
      say_(std::move(say)),
      acceptor_(loop.context()),
      accept_pause_(loop.context()),
      most_clients_(make_room_for_clients()) {
  try {
    acceptor_ = asio::ip::tcp::acceptor(loop.context(), address);
  } catch (const std::system_error& error) {
    throw Error("error: cannot listen on " + spell_address(address) + ": " +
                error.code().message());
  }
  fcntl(acceptor_.native_handle(), F_SETFD, FD_CLOEXEC);
  name_ = spell_address(acceptor_.local_endpoint());
  say_("listening on " + name_);
  accept_next();
}

Server::~Server() = default;

std::unique_ptr<Feed> Server::make_feed(FeedContext& context, const Definition::Stream& stream,
                                        Feed::Pace pace, const InputOptions& options) {
  if (input_shape_) throw UsageError("only one input can listen on " + name_);
  if (pace.whole)
    throw UsageError("source_batch needs all of " + stream.name + " at once, so it cannot listen");
  input_shape_ = &payload_of(stream);
  input_settings_ = options.read;
  input_settings_.format = socket_format(options.read.format, *input_shape_);
  input_settings_.use_cells = false;
  if (options.read.row_limit == io::kDefaultRowLimit) input_settings_.row_limit = kClientRowLimit;
  if (options.read.encoding == io::Encoding::Unknown) input_settings_.encoding = io::Encoding::Utf8;
  auto feed = std::make_unique<ClientFeed>(*this, context, stream, pace);
  feed_ = feed.get();
  return feed;
}

Sink& Server::make_sink(const Definition::Stream& stream, const OutputOptions& options) {
  io::WriteSettings settings = options.write;
  settings.format = socket_format(settings.format, payload_of(stream));
  return *sinks_.emplace_back(std::make_unique<ClientSink>(*this, payload_of(stream), settings));
}

void Server::accept_next() {
  acceptor_.async_accept([this](std::error_code error, asio::ip::tcp::socket socket) {
    if (!acceptor_.is_open()) return;
    if (!error) {
      admit(std::move(socket));
      return accept_next();
    }
    // Such as a lack of descriptors. The client stays in the backlog meanwhile.
    if (!std::exchange(warned_of_crowd_, true))
      say_("warning: " + name_ + " cannot take a client just now: " + error.message());
    accept_pause_.expires_after(std::chrono::milliseconds(100));
    accept_pause_.async_wait([this](std::error_code) { accept_next(); });
  });
}

void Server::admit(asio::ip::tcp::socket socket) {
  if (peers_.size() >= most_clients_) {
    if (std::exchange(warned_of_crowd_, true)) return;
    return say_(
        "warning: " + name_ + " has " + std::to_string(most_clients_) +
        " clients, and turns more away" +
        (most_clients_ < kMostClients ? "; raise the hard limit on open files (ulimit -Hn)" : ""));
  }
  socket = secured(std::move(socket), tls_, {"a client of " + name_});
  if (!socket.is_open()) return;
  const uint64_t number = next_number_++;
  const auto readable = [this, number] {
    readable_.push_back(number);
    loop_.note_input();
  };
  const auto gone = [this, number](const std::string& why) {
    if (!why.empty())
      say_("warning: " + name_ + " drops connection " + std::to_string(number) + ": " + why);
    peers_.erase(number);
  };
  Peer& peer = peers_[number];
  peer.client = std::make_shared<Client>(std::move(socket), Client::Events{readable, gone});
  if (!input_shape_) return peer.client->ignore_input();
  peer.reader = std::make_unique<io::Reader>(
      peer.client->input(), "connection " + std::to_string(number), *input_shape_, input_settings_);
  peer.client->await_input();
}

std::shared_ptr<Client> Server::find(uint64_t number) const {
  const auto found = peers_.find(number);
  return found == peers_.end() ? nullptr : found->second.client;
}

Feed::Status Server::fetch(io::Block& block, bool may_read) {
  block.clear();
  if (may_read && readable_.empty()) loop_.poll();
  for (; !readable_.empty(); readable_.pop_front()) {
    const auto found = peers_.find(readable_.front());
    if (found != peers_.end() && read_rows(found->first, found->second, block))
      return Feed::Status::Items;
  }
  return Feed::Status::NothingYet;
}

bool Server::read_rows(uint64_t number, Peer& peer, io::Block& block) {
  Feed::Status status = Feed::Status::End;
  try {
    status = peer.reader->next(payloads_);
  } catch (const Error& error) {
    say_("warning: " + name_ + " drops a client: " + error.what());
    peer.farewell = std::string(error.what()) + "\n";
  }
  if (status == Feed::Status::NothingYet) peer.client->await_input();
  if (status == Feed::Status::End) {
    peer.reader.reset();
    peer.client->ignore_input();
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

void Server::commit() {
  unanswered_ = feed_ && feed_->holds_items();
  for (const uint64_t number : std::exchange(written_, {})) {
    if (const std::shared_ptr<Client> client = find(number)) client->commit();
  }
  // With no feed to run the loop, a run that never sleeps would take no clients.
  if (!feed_) loop_.poll();
}

void Server::release_finished() {
  if (unanswered_) return;
  for (const uint64_t number : std::exchange(finished_, {})) {
    if (const std::shared_ptr<Client> client = find(number))
      client->leave(std::exchange(peers_.at(number).farewell, {}));
  }
}

void Server::close() {
  acceptor_.close();
  unanswered_ = false;
  release_finished();
  std::vector<std::shared_ptr<Client>> clients;
  for (const auto& [number, peer] : peers_) clients.push_back(peer.client);
  for (const std::shared_ptr<Client>& client : clients) client->leave_now();
}

}  // namespace hf::host::tcp
