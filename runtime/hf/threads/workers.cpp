#include "hf/threads/workers.h"

#include <algorithm>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>
#include <vector>

namespace hf {

struct Workers::Pool {
  using Lock = std::unique_lock<std::mutex>;
  struct Outcome {
    bool ended = false;
    std::exception_ptr failure;
  };
  struct Offer {
    BackgroundTask* background;
    bool open = false;
    size_t renewals = 0, steps_under_way = 0;
  };

  explicit Pool(size_t others) {
    try {
      while (threads.size() < others) threads.emplace_back(&Pool::serve, this, threads.size() + 1);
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

  void serve(size_t thread) {
    Lock lock(mutex);
    while (!closing) {
      take_tasks(lock);
      if (!step_background_task(lock, thread) && !closing) changed.wait(lock);
    }
  }

  bool step_background_task(Lock& lock, size_t thread) {
    const auto offer = std::ranges::find(offers, true, &Offer::open);
    if (offer == offers.end()) return false;
    const size_t renewals = offer->renewals;
    ++offer->steps_under_way;
    lock.unlock();
    const bool more = offer->background->step(thread);
    lock.lock();
    if (!more && offer->renewals == renewals) offer->open = false;
    if (--offer->steps_under_way == 0 && !offer->open) changed.notify_all();
    return true;
  }

  bool can_start() const { return next < outcomes.size() && !alone; }

  void take_tasks(Lock& lock) {
    while (can_start()) {
      const size_t task = next++;
      ++running;
      std::exception_ptr failure;
      lock.unlock();
      try {
        (*work)(task);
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
  const Task* work = nullptr;
  std::vector<Outcome> outcomes;
  size_t next = 0, running = 0;
  bool alone = false, closing = false;
  std::list<Offer> offers;
  std::vector<std::thread> threads;
};

Workers::Workers(size_t threads) : size_(std::clamp<size_t>(threads, 1, 64)) {}

Workers::~Workers() = default;

Workers::Pool& Workers::pool() {
  if (!pool_) pool_ = std::make_unique<Pool>(size_ - 1);
  return *pool_;
}

void Workers::run(size_t count, Task task) {
  Pool::Lock lock(pool().mutex);
  pool_->work = &task;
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

void Workers::offer(BackgroundTask& background) {
  const Pool::Lock lock(pool().mutex);
  auto offer = std::ranges::find(pool_->offers, &background, &Pool::Offer::background);
  if (offer == pool_->offers.end()) offer = pool_->offers.insert(offer, {&background});
  ++offer->renewals;
  if (!std::exchange(offer->open, true)) pool_->changed.notify_all();
}

void Workers::withdraw(BackgroundTask& background) {
  Pool::Lock lock(pool().mutex);
  const auto offer = std::ranges::find(pool_->offers, &background, &Pool::Offer::background);
  if (offer == pool_->offers.end()) return;
  offer->open = false;
  pool_->changed.wait(lock, [&] { return offer->steps_under_way == 0; });
  pool_->offers.erase(offer);
}

}  // namespace hf
