#include "postgres/keeper.h"

#include <algorithm>
#include <chrono>

#include "hf/system/time.h"

namespace hf::postgres {

Keeper::~Keeper() {
  is_called_off_ = true;
  changed_.notify_all();
  if (thread_.joinable()) thread_.join();
}

Sink& Keeper::add_view(const Definition::Stream& view, const Address& address) {
  return views_.emplace_back(view, address.table.empty() ? view.name : address.table).uncommitted;
}

void Keeper::restore() {
  for (View& view : views_) {
    const bool is_whole =
        run_.logged_rows(view.stream, [&](io::Change row) { view.table.apply(row); });
    if (!is_whole && !run_.state.empty())
      throw Error("error: the state in " + run_.state + " has lost the log of the view " +
                  view.stream.name);
  }
}

void Keeper::commit() {
  if (std::ranges::none_of(views_, [](const View& view) { return view.uncommitted.count > 0; }))
    return;
  const std::lock_guard lock(mutex_);
  for (View& view : views_) {
    view.waiting.apply(view.uncommitted.bytes, view.uncommitted.count);
    view.uncommitted.clear();
  }
  ++committed_;
  changed_.notify_all();
}

void Keeper::start() {
  if (thread_.joinable()) return;
  thread_ = std::thread([this] {
    try {
      outlast_outages([this](bool& has_worked) { keep(has_worked); }, run_.connect_seconds,
                      is_called_off_,
                      [this] {
                        const std::lock_guard lock(mutex_);
                        is_away_ = true;
                      });
    } catch (...) {
      const std::lock_guard lock(mutex_);
      failure_ = std::current_exception();
    }
    bell_.ring();
  });
}

void Keeper::check() {
  const std::lock_guard lock(mutex_);
  if (!failure_) return;
  is_called_off_ = true;
  std::rethrow_exception(failure_);
}

void Keeper::await_written(bool insists) {
  const int64_t deadline =
      host::steady_nanos() +
      (insists ? static_cast<int64_t>(run_.connect_seconds) * kNanosPerSecond : 0);
  std::unique_lock lock(mutex_);
  while (thread_.joinable() && !is_called_off_ && written_ != committed_) {
    if (failure_) {
      is_called_off_ = true;
      std::rethrow_exception(failure_);
    }
    if (is_away_ && host::steady_nanos() >= deadline) {
      if (insists)
        throw Error("error: PostgreSQL is away, so its tables lack the views' last changes");
      return;
    }
    changed_.wait_for(lock, std::chrono::milliseconds(20));
  }
}

void Keeper::keep(bool& has_worked) {
  Session session(server_, is_called_off_);
  for (View& view : views_) view.table.bind(session);
  for (std::unique_lock lock(mutex_); !is_called_off_;) {
    const uint64_t taken = committed_;
    is_away_ = false;
    for (View& view : views_) {
      view.waiting.each([&](io::Change change) { view.table.apply(change); });
      view.waiting.clear();
    }
    lock.unlock();
    session.query("BEGIN");
    for (View& view : views_) view.table.write(session);
    session.query("COMMIT");
    lock.lock();
    has_worked = true;
    written_ = taken;
    changed_.notify_all();
    while (!is_called_off_ && written_ == committed_)
      changed_.wait_for(lock, std::chrono::milliseconds(200));
  }
}

}  // namespace hf::postgres
