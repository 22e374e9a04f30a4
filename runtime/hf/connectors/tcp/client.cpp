#include "hf/connectors/tcp/client.h"

#include <algorithm>
#include <utility>

#include "hf/values/error.h"

namespace hf::host::tcp {
namespace {

using namespace std::chrono_literals;

constexpr size_t kBackedUpBytes = 8 << 20, kMostQueued = 1 << 30, kMostDiscarded = 32 << 20;
constexpr auto kPatience = 5000ms;
// Once the run has ended: for a client to take more, and to close its own side.
constexpr auto kLastPatience = 2000ms, kLastLinger = 200ms;

}  // namespace

class Client::Input final : public io::ByteStream {
 public:
  explicit Input(Client& client) : client_(client) {}

  std::optional<size_t> read(char* to, size_t room) override {
    if (!std::exchange(client_.may_read_, false)) return std::nullopt;
    std::error_code error;
    const size_t got = client_.socket_.read_some(asio::buffer(to, room), error);
    if (error == asio::error::would_block) return std::nullopt;
    client_.input_ended_ = bool(error);
    if (error && error != asio::error::eof)
      throw Error("error: the connection is lost: " + error.message());
    return got;
  }
  bool stored() const override { return false; }

 private:
  Client& client_;
};

Client::Client(asio::ip::tcp::socket socket, Events events)
    : socket_(std::move(socket)), deadline_(socket_.get_executor()), events_(std::move(events)) {
  std::error_code ignored;
  socket_.non_blocking(true, ignored);
}

// A handler that does nothing if its wait was cancelled, or the connection has been closed.
template <class Then>
auto Client::then(Then action) {
  return [self = shared_from_this(), action](std::error_code error) {
    if (error != asio::error::operation_aborted && self->socket_.is_open()) action();
  };
}

io::Stream Client::input() { return std::make_unique<Input>(*this); }

void Client::await_input() {
  input_paused_ = is_backed_up();
  if (input_paused_) return;
  socket_.async_wait(socket_.wait_read, then([this] {
                       may_read_ = !ignores_input_;
                       if (may_read_) events_.readable();
                     }));
}

void Client::ignore_input() {
  input_paused_ = false;
  if (!std::exchange(ignores_input_, true) && !input_ended_)
    socket_.async_wait(socket_.wait_read, then([this] { discard(); }));
}

void Client::discard() {
  char bytes[1 << 16];
  std::error_code error;
  discarded_ += socket_.read_some(asio::buffer(bytes), error);
  input_ended_ = (error && error != asio::error::would_block) || discarded_ > kMostDiscarded;
  if (!input_ended_) socket_.async_wait(socket_.wait_read, then([this] { discard(); }));
  if (lingering_ && (input_ended_ || !run_has_ended_)) linger();
}

bool Client::is_backed_up() const { return unsent() > kBackedUpBytes; }

// A long answer starts to go out before its tick has ended, so that less of it is held.
void Client::wrote() {
  if (!is_backed_up() || unsent() < next_early_send_) return;
  commit();
  next_early_send_ = unsent() + kBackedUpBytes / 8;
  if (unsent() > kMostQueued) close("it is 1 GiB behind");
}

void Client::commit() {
  next_early_send_ = 0;
  committed_ = queue_.size();
  send();
}

void Client::send() {
  std::error_code error;
  const size_t count = socket_.write_some(asio::buffer(&queue_[sent_], committed_ - sent_), error);
  sent_in_all_ += count;
  sent_ += count;
  if (error && error != asio::error::would_block) {
    if (ignores_input_) return close();
    sent_ = committed_;  // Rows that it sent before it went still count.
  }
  if (sent_ >= unsent()) {
    queue_.erase(0, sent_);
    committed_ -= std::exchange(sent_, 0);
    if (queue_.empty() && queue_.capacity() > kBackedUpBytes) queue_.shrink_to_fit();
  }
  if (input_paused_) await_input();
  if (sent_ == committed_) return leaving_ ? linger() : void();
  if (is_backed_up() || run_has_ended_) watch_progress();
  if (std::exchange(awaits_room_, true)) return;
  socket_.async_wait(socket_.wait_write, then([this] {
                       awaits_room_ = false;
                       send();
                     }));
}

void Client::watch_progress() {
  if (std::exchange(watched_, true)) return;
  deadline_.expires_after(run_has_ended_ ? kLastPatience : kPatience);
  deadline_.async_wait(then([this, before = sent_in_all_] {
    watched_ = false;
    send();  // It may be we who were busy.
    if (watched_ && sent_in_all_ == before) close("it reads too slowly");
  }));
}

void Client::leave(std::string_view last_words) {
  if (std::exchange(leaving_, true)) return;
  ignore_input();
  queue_.resize(committed_);
  queue_ += last_words;
  commit();
}

void Client::leave_now() {
  run_has_ended_ = true;
  watched_ = false;
  leaving_ ? send() : leave({});
}

// All has been sent. Waits for the client to close its side too.
void Client::linger() {
  if (input_ended_) return close();
  std::error_code ignored;
  if (!std::exchange(lingering_, true)) socket_.shutdown(socket_.shutdown_send, ignored);
  deadline_.expires_after(run_has_ended_ ? kLastLinger : kPatience);
  deadline_.async_wait(then([this] { close(); }));
}

void Client::close(const std::string& why) {
  if (!socket_.is_open()) return;
  std::error_code ignored;
  socket_.close(ignored);
  deadline_.cancel();
  events_.gone(why);
}

}  // namespace hf::host::tcp
