#include "cluster/subjects/inflow.h"

#include <sys/eventfd.h>

#include <algorithm>

#include "cluster/protocol/mailbox.h"

namespace hf::cluster {
namespace {

constexpr size_t kMostHeldBytes = size_t{1} << 20;
constexpr int64_t kInflowWaitMillis = 50;

}  // namespace

Inflow::Inflow(Endpoint& from, bool skip_lost, Check check)
    : from_(from), wake_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
  if (from.stream) {
    stored_.emplace(*from.stream, from.subject, skip_lost, [this, check = std::move(check)] {
      if (!started_) check();
      if (stopping_) throw Stopped();
    });
  } else {
    live_.emplace(*from.nats, from.subject);
    retry({}, 1, [&] { from.nats->ping(); });
  }
}

Inflow::~Inflow() {
  stopping_ = true;
  if (thread_.joinable()) thread_.join();
}

Inflow::Bundle Inflow::take() {
  if (!started_.exchange(true)) thread_ = std::thread([this] { receive_all(); });
  const std::lock_guard lock(mutex_);
  if (held_.text.empty() && error_) std::rethrow_exception(error_);
  eventfd_t ignored;
  if (!error_) eventfd_read(wake_.get(), &ignored);
  room_.notify_one();
  return std::exchange(held_, {});
}

void Inflow::receive_all() try {
  while (!stopping_) {
    const uint64_t before = stored_ ? stored_->position().sequence : 0;
    const Message message = stored_ ? stored_->next() : receive_live();
    if (message || (stored_ && stored_->position().sequence != before))
      hold(message ? data_of(message) : "");
  }
} catch (const Stopped&) {
  return;
} catch (...) {
  const std::lock_guard lock(mutex_);
  error_ = std::current_exception();
  eventfd_write(wake_.get(), 1);
}

Message Inflow::receive_live() {
  Message message = live_->next(kInflowWaitMillis);
  if (live_->dropped() > 0) {
    throw Error(
        "error: messages on " + from_.subject +
        " came faster than they were read, and were lost; store them in a JetStream stream");
  }
  if (message) return message;
  from_.nats->check_standing();
  if (const uint64_t now = from_.nats->reconnections(); std::exchange(reconnections_, now) != now) {
    tell("warning: the connection to " + from_.nats->urls() + " was down; any messages on " +
         from_.subject + " in that time are lost, since no stream stores them");
  }
  return nullptr;
}

void Inflow::hold(std::string_view text) {
  std::unique_lock lock(mutex_);
  while (held_.text.size() > kMostHeldBytes && !stopping_)
    room_.wait_for(lock, std::chrono::milliseconds(kInflowWaitMillis));
  if (held_.text.empty()) eventfd_write(wake_.get(), 1);
  const bool unended = !text.empty() && !text.ends_with('\n');
  held_.text.append(text).append(unended ? "\n" : "");
  if (!stored_) return;
  std::vector<Bundle::Mark>& marks = held_.marks;
  const uint64_t lines =
      (marks.empty() ? 0 : marks.back().lines) + std::ranges::count(text, '\n') + unended;
  if (text.empty() && !marks.empty()) marks.pop_back();
  marks.push_back({lines, stored_->position()});
}

}  // namespace hf::cluster
