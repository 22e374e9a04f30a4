// The threads of --threads, which the sharded operators of one flow share.
#pragma once

#include <memory>

#include "hf/values/scalars.h"

namespace hf {

class Workers {
 public:
  // The caller's thread counts as one. The others start when they are first needed.
  explicit Workers(size_t threads);
  Workers(const Workers&) = delete;
  ~Workers();

  size_t size() const { return size_; }
  // Whether a run() is under way, in which case another cannot start.
  bool busy() const { return busy_; }

  // Calls task(0) to task(count - 1), starting them in that order, and waits for all. Rethrows the
  // failure of the first that failed.
  template <class Task>
  void run(size_t count, const Task& task) {
    run(
        count, [](const void* closure, size_t i) { (*static_cast<const Task*>(closure))(i); },
        &task);
  }
  // Within task i: waits until all earlier tasks have ended, and keeps all later ones still until
  // this one ends. Throws if an earlier one failed.
  void go_on_alone(size_t i);

 private:
  struct Pool;
  void run(size_t count, void (*call)(const void*, size_t), const void* closure);

  size_t size_;
  bool busy_ = false;
  std::unique_ptr<Pool> pool_;
};

}  // namespace hf
