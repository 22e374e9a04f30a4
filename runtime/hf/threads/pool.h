// The threads of --threads. They run the workers of hf/exchange, and the tasks of rules. When there
// are none, they do background tasks, which is how files are read ahead. So N threads never compete
// for N cores.
#pragma once

#include <cstddef>
#include <memory>

namespace hf {

// Refers to a lambda that takes a number, so that code which calls it is compiled only once.
class Task {
 public:
  template <class Lambda>
  Task(const Lambda& lambda)
      : call_([](const void* closure, size_t i) { (*static_cast<const Lambda*>(closure))(i); }),
        closure_(&lambda) {}
  void operator()(size_t i) const { call_(closure_, i); }

 private:
  void (*call_)(const void*, size_t);
  const void* closure_;
};

class BackgroundTask {
 public:
  virtual ~BackgroundTask() = default;
  // Does a little of it, or gives false. Threads may be in here together; each has its own number,
  // from 1 to below ThreadPool::size().
  virtual bool step(size_t thread) noexcept = 0;
};

// For one calling thread at a time, help() apart.
class ThreadPool {
 public:
  // The caller counts as one. The others start when they are first needed.
  explicit ThreadPool(size_t threads);
  ThreadPool(const ThreadPool&) = delete;
  ~ThreadPool();

  size_t size() const { return size_; }
  // Whether tasks are under way, in which case no others can start. Those may ask too.
  bool busy() const { return busy_; }

  // Calls task(0) to task(count - 1), starting them in that order, and waits for all. Rethrows the
  // failure of the first that failed.
  void run(size_t count, Task task);

  // Has each thread but the caller's call task(its number), so these may wait for each other. The
  // task must not throw, and must last until join().
  void start_on_each(const Task& task);
  void join();

  // Has spare threads take steps of a task until one gives false.
  void offer(BackgroundTask& background);
  // Waits for the steps under way, and starts no more.
  void withdraw(BackgroundTask& background);
  // Within start_on_each(), for a thread that would wait: takes a step, if there is one to take.
  bool help();

 private:
  struct Threads;
  Threads& threads();

  size_t size_;
  bool busy_ = false;
  std::unique_ptr<Threads> threads_;
};

// How many this process may use.
size_t count_cores();

}  // namespace hf
