// The threads of --threads. Sharded operators give them tasks and wait for those; when there are
// none, they do background tasks, which is how files are read ahead. So N threads never compete for
// N cores.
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
  // from 1 to below Workers::size().
  virtual bool step(size_t thread) noexcept = 0;
};

// Only the thread that made it may call it, go_on_alone() apart.
class Workers {
 public:
  // That thread counts as one. The others start when they are first needed.
  explicit Workers(size_t threads);
  Workers(const Workers&) = delete;
  ~Workers();

  size_t size() const { return size_; }
  // Whether a run() is under way, in which case another cannot start. Its tasks may ask too.
  bool busy() const { return busy_; }

  // Calls task(0) to task(count - 1), starting them in that order, and waits for all. Rethrows the
  // failure of the first that failed.
  void run(size_t count, Task task);
  // Within task i: waits until all earlier tasks have ended, and keeps all later ones still until
  // this one ends. Throws if an earlier one failed.
  void go_on_alone(size_t i);

  // Has spare threads take steps of a task until one gives false.
  void offer(BackgroundTask& background);
  // Waits for the steps under way, and starts no more.
  void withdraw(BackgroundTask& background);

 private:
  struct Pool;
  Pool& pool();

  size_t size_;
  bool busy_ = false;
  std::unique_ptr<Pool> pool_;
};

// Fewer rows than this are not worth waking a thread for.
inline constexpr size_t kRowsWorthThreads = 1024;

// What a flow may do about threads.
struct Threads {
  Workers* workers = nullptr;
  bool in_lane = false;  // If so it is a copy that one of them runs, and must not call on them.
};

}  // namespace hf
