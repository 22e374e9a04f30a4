#include "hf/threads/pool.h"

#include <sched.h>

#include <algorithm>
#include <atomic>
#include <condition_variable>
#include <exception>
#include <list>
#include <mutex>
#include <system_error>
#include <utility>
#include <vector>

#include "hf/threads/patience.h"
#include "hf/values/error.h"

namespace hf {

struct ThreadPool::Threads {
  using Lock = std::unique_lock<std::mutex>;
  struct Offer {
    BackgroundTask* background;
    bool open = false;
    size_t renewals = 0, steps_under_way = 0;
  };

  explicit Threads(size_t others) {
    try {
      while (all.size() < others) all.emplace_back(&Threads::serve, this, all.size() + 1);
    } catch (const std::system_error&) {
      return;  // The threads that there are take all the tasks.
    }
  }
  Threads(const Threads&) = delete;
  ~Threads() {
    {
      const Lock lock(mutex);
      closing = true;
      announce();
    }
    for (std::thread& thread : all) thread.join();
  }

  void announce() {
    ++announcements;
    changed.notify_all();
  }

  void serve(size_t thread) {
    own_number = thread;
    size_t starts_seen = 0;
    Lock lock(mutex);
    while (!closing) {
      if (starts_seen != starts) {
        starts_seen = starts;
        take_own_task(lock);
        continue;
      }
      take_tasks(lock);
      if (!step_background_task(lock) && !closing && starts_seen == starts) changed.wait(lock);
    }
  }

  // The next is likely to follow at once.
  void take_own_task(Lock& lock) {
    lock.unlock();
    (*work)(own_number);
    const size_t seen = announcements;
    if (--unjoined == 0) unjoined.notify_one();
    if (open_offers == 0) holds_soon([&] { return announcements != seen; });
    lock.lock();
  }

  bool step_background_task(Lock& lock) {
    const auto offer = std::ranges::find(offers, true, &Offer::open);
    if (offer == offers.end()) return false;
    const size_t renewals = offer->renewals;
    ++offer->steps_under_way;
    lock.unlock();
    const bool more = offer->background->step(own_number);
    lock.lock();
    if (!more && offer->renewals == renewals) close(*offer);
    if (--offer->steps_under_way == 0 && !offer->open) changed.notify_all();
    return true;
  }
  void close(Offer& offer) { open_offers -= std::exchange(offer.open, false); }

  void take_tasks(Lock& lock) {
    while (next < failures.size()) {
      const size_t task = next++;
      std::exception_ptr failure;
      lock.unlock();
      try {
        (*work)(task);
      } catch (...) {
        failure = std::current_exception();
      }
      lock.lock();
      failures[task] = std::move(failure);
      if (++ended == failures.size()) changed.notify_all();
    }
  }

  static inline thread_local size_t own_number = 0;

  std::atomic<size_t> announcements = 0, open_offers = 0;
  std::atomic<int> unjoined = 0;

  std::mutex mutex;  // Guards the rest.
  std::condition_variable changed;
  const Task* work = nullptr;
  std::vector<std::exception_ptr> failures;  // By task.
  size_t next = 0, ended = 0, starts = 0;
  bool closing = false;
  std::list<Offer> offers;
  std::vector<std::thread> all;
};

ThreadPool::ThreadPool(size_t threads) : size_(std::clamp<size_t>(threads, 1, 64)) {}

ThreadPool::~ThreadPool() = default;

ThreadPool::Threads& ThreadPool::threads() {
  if (!threads_) threads_ = std::make_unique<Threads>(size_ - 1);
  return *threads_;
}

void ThreadPool::run(size_t count, Task task) {
  Threads::Lock lock(threads().mutex);
  threads_->work = &task;
  threads_->failures.assign(count, {});
  threads_->next = threads_->ended = 0;
  busy_ = true;
  threads_->announce();
  threads_->take_tasks(lock);
  threads_->changed.wait(lock, [&] { return threads_->ended == count; });
  busy_ = false;
  for (const std::exception_ptr& failure : threads_->failures) {
    if (failure) std::rethrow_exception(failure);
  }
}

void ThreadPool::start_on_each(const Task& task) {
  const Threads::Lock lock(threads().mutex);
  if (threads_->all.size() + 1 < size_)
    throw Error("error: the system refuses another thread; give --threads a smaller number");
  threads_->work = &task;
  threads_->unjoined = static_cast<int>(size_ - 1);
  ++threads_->starts;
  busy_ = true;
  threads_->announce();
}

void ThreadPool::join() {
  std::atomic<int>& unjoined = threads_->unjoined;
  holds_soon([&] { return unjoined == 0; });
  for (int left = 0; (left = unjoined) != 0;) unjoined.wait(left);
  busy_ = false;
}

void ThreadPool::offer(BackgroundTask& background) {
  const Threads::Lock lock(threads().mutex);
  auto offer = std::ranges::find(threads_->offers, &background, &Threads::Offer::background);
  if (offer == threads_->offers.end()) offer = threads_->offers.insert(offer, {&background});
  ++offer->renewals;
  if (std::exchange(offer->open, true)) return;
  ++threads_->open_offers;
  threads_->announce();
}

void ThreadPool::withdraw(BackgroundTask& background) {
  Threads::Lock lock(threads().mutex);
  const auto offer = std::ranges::find(threads_->offers, &background, &Threads::Offer::background);
  if (offer == threads_->offers.end()) return;
  threads_->close(*offer);
  threads_->changed.wait(lock, [&] { return offer->steps_under_way == 0; });
  threads_->offers.erase(offer);
}

bool ThreadPool::help() {
  if (Threads::own_number == 0 || threads_->open_offers == 0) return false;
  Threads::Lock lock(threads_->mutex);
  return threads_->step_background_task(lock);
}

size_t count_cores() {
  cpu_set_t allowed;
  return sched_getaffinity(0, sizeof allowed, &allowed) == 0 ? CPU_COUNT(&allowed)
                                                             : std::thread::hardware_concurrency();
}

}  // namespace hf
