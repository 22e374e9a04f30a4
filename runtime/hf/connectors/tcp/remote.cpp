#include "hf/connectors/tcp/remote.h"

#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "hf/formats/reader.h"
#include "hf/system/time.h"

namespace hf::host::tcp {

class Remote::Answers final : public io::ByteStream {
 public:
  explicit Answers(Remote& remote) : remote_(remote) {}

  std::optional<size_t> read(char* to, size_t room) override {
    if (remote_.taken_ == remote_.held_.size()) {
      remote_.held_.clear();
      remote_.taken_ = 0;
      remote_.hold_answers();
    }
    const size_t size = remote_.held_.copy(to, room, remote_.taken_);
    remote_.taken_ += size;
    return size > 0 || remote_.has_ended_ ? std::optional(size) : std::nullopt;
  }
  bool stored() const override { return false; }

 private:
  Remote& remote_;
};

class Remote::AnswerFeed final : public Feed {
 public:
  AnswerFeed(Remote& remote, FeedContext& context, const Definition::Stream& stream, Pace pace,
             const io::ReadSettings& settings)
      : Feed(context, stream, pace),
        remote_(remote),
        reader_(std::make_unique<Answers>(remote), remote.name_, stream.shape, settings) {}

  int descriptor() const override { return remote_.socket_.get(); }
  bool stored() const override { return false; }
  bool endless() const override { return true; }

 private:
  Status fetch(io::Block& block, bool may_read) override { return reader_.next(block, may_read); }

  Remote& remote_;
  io::Reader reader_;
};

Remote::Remote(asio::io_context& context, const Address& address, const ConnectorContext& run,
               Tls* tls)
    : run_(run), name_(spell_address(address.endpoint)) {
  const int64_t deadline =
      steady_nanos() + static_cast<int64_t>(run.connect_seconds) * kNanosPerSecond;
  const timeval patience = {static_cast<time_t>(run.connect_seconds), 0};
  for (;; ::poll(nullptr, 0, 20)) {
    asio::ip::tcp::socket socket(context, address.endpoint.protocol());
    setsockopt(socket.native_handle(), SOL_SOCKET, SO_SNDTIMEO, &patience, sizeof patience);
    if (::connect(socket.native_handle(), address.endpoint.data(), address.endpoint.size()) == 0) {
      socket_ = io::Descriptor(secured(std::move(socket), tls, {name_, {address.host}}).release());
      return;
    }
    if (errno == EINPROGRESS) errno = ETIMEDOUT;
    if (steady_nanos() > deadline || run.stop_requested())
      io::fail_with_errno("cannot connect to " + name_);
  }
}

std::unique_ptr<Feed> Remote::make_feed(FeedContext& context, const Definition::Stream& stream,
                                        Feed::Pace pace, const InputOptions& options) {
  if (std::exchange(has_feed_, true)) throw UsageError("only one input can read from " + name_);
  io::ReadSettings settings = options.read;
  settings.format = socket_format(settings.format, stream.shape);
  return std::make_unique<AnswerFeed>(*this, context, stream, pace, settings);
}

Sink& Remote::make_sink(const Definition::Stream& stream, const OutputOptions& options) {
  io::WriteSettings settings = options.write;
  settings.format = socket_format(settings.format, stream.shape);
  RowSink& sink = sinks_.emplace_back(unsent_, stream.shape, settings);
  sink.writer.append_header(unsent_);
  return sink;
}

void Remote::hold_answers() {
  char bytes[1 << 16];
  const ssize_t got = has_ended_ ? 0 : recv(socket_.get(), bytes, sizeof bytes, MSG_DONTWAIT);
  if (got < 0 && errno != EAGAIN && errno != EINTR)
    io::fail_with_errno("the connection to " + name_ + " is lost");
  has_ended_ = got == 0;
  if (got > 0 && has_feed_) held_.append(bytes, got);
}

void Remote::commit() {
  const std::string text = std::exchange(unsent_, {});
  for (std::string_view rest = text; !rest.empty();) {
    const ssize_t sent = send(socket_.get(), rest.data(), rest.size(), MSG_DONTWAIT | MSG_NOSIGNAL);
    if (sent < 0 && errno != EAGAIN && errno != EINTR)
      io::fail_with_errno("cannot send to " + name_);
    rest.remove_prefix(std::max<ssize_t>(sent, 0));
    if (sent > 0) continue;
    pollfd ready = {socket_.get(), static_cast<short>(POLLOUT | (has_ended_ ? 0 : POLLIN)), 0};
    if (::poll(&ready, 1, 1000) == 0 && run_.stop_requested())
      throw Error("error: interrupted while " + name_ + " takes no more");
    hold_answers();
  }
}

// Closing with unread answers would reset the connection, and lose the last of what was sent.
void Remote::close() {
  has_feed_ = false;
  shutdown(socket_.get(), SHUT_WR);
  const int64_t deadline = steady_nanos() + 2 * kNanosPerSecond;
  try {
    for (pollfd ready = {socket_.get(), POLLIN, 0}; !has_ended_ && steady_nanos() < deadline;
         hold_answers())
      ::poll(&ready, 1, 100);
  } catch (const Error& error) {
    run_.say(error.what());
  }
}

}  // namespace hf::host::tcp
