#include "hf/state/workers.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <system_error>
#include <thread>
#include <vector>

namespace hf {

struct Workers::Pool {
  using Lock = std::unique_lock<std::mutex>;
  struct Outcome {
    bool ended = false;
    std::exception_ptr failure;
  };

  explicit Pool(size_t others) {
    try {
      while (threads.size() < others) threads.emplace_back([this] { serve(); });
    } catch (const std::system_error&) {
      return;  // The threads that there are take all the tasks.
    }
  }
  Pool(const Pool&) = delete;
  ~Pool() {
    {
      const Lock lock(mutex);
      closing = true;
    }
    changed.notify_all();
    for (std::thread& thread : threads) thread.join();
  }

  void serve() {
    Lock lock(mutex);
    while (!closing) {
      changed.wait(lock, [&] { return closing || can_start(); });
      take_tasks(lock);
    }
  }

  bool can_start() const { return next < outcomes.size() && !alone; }

  void take_tasks(Lock& lock) {
    while (can_start()) {
      const size_t task = next++;
      ++running;
      std::exception_ptr failure;
      lock.unlock();
      try {
        call(closure, task);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      --running;
      alone = false;
      outcomes[task] = {true, std::move(failure)};
      changed.notify_all();
    }
  }

  bool have_ended(size_t count) const {
    return std::all_of(outcomes.data(), outcomes.data() + count,
                       [](const Outcome& o) { return o.ended; });
  }

  void rethrow_first(size_t count) const {
    for (size_t task = 0; task < count; ++task) {
      if (outcomes[task].failure) std::rethrow_exception(outcomes[task].failure);
    }
  }

  std::mutex mutex;
  std::condition_variable changed;
  void (*call)(const void*, size_t) = nullptr;
  const void* closure = nullptr;
  std::vector<Outcome> outcomes;
  size_t next = 0, running = 0;
  bool alone = false, closing = false;
  std::vector<std::thread> threads;
};

Workers::Workers(size_t threads) : size_(std::clamp<size_t>(threads, 1, 64)) {}

Workers::~Workers() = default;

void Workers::run(size_t count, void (*call)(const void*, size_t), const void* closure) {
  if (!pool_) pool_ = std::make_unique<Pool>(size_ - 1);
  Pool::Lock lock(pool_->mutex);
  pool_->call = call;
  pool_->closure = closure;
  pool_->outcomes.assign(count, {});
  pool_->next = 0;
  busy_ = true;
  pool_->changed.notify_all();
  for (pool_->take_tasks(lock); !pool_->have_ended(count); pool_->take_tasks(lock)) {
    pool_->changed.wait(lock);
  }
  busy_ = false;
  pool_->rethrow_first(count);
}

void Workers::go_on_alone(size_t i) {
  Pool::Lock lock(pool_->mutex);
  --pool_->running;
  pool_->changed.notify_all();
  pool_->changed.wait(lock, [&] { return pool_->running == 0 && pool_->have_ended(i); });
  ++pool_->running;
  pool_->alone = true;
  pool_->rethrow_first(i);
}

}  // namespace hf
