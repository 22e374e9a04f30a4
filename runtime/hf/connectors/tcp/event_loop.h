// The Asio loop that all of a run's servers share. It runs on the tick loop's thread, and only when
// that asks, so an answer costs no switch between threads and nothing here needs a lock.
#pragma once

#include <asio/io_context.hpp>
#include <asio/posix/stream_descriptor.hpp>
#include <asio/steady_timer.hpp>
#include <span>
#include <vector>

namespace hf::host::tcp {

class EventLoop {
 public:
  EventLoop();

  asio::io_context& context() { return context_; }

  // Does what can be done at once.
  void poll() { context_.poll(); }
  // Makes the next sleep() end at once: a feed has got input, perhaps after it was asked.
  void note_input() { has_input_ = true; }
  // As Connector::sleep().
  void sleep(std::span<const int> descriptors, int64_t nanos);

 private:
  void watch(std::span<const int> descriptors);

  asio::io_context context_{ASIO_CONCURRENCY_HINT_UNSAFE};
  asio::executor_work_guard<asio::io_context::executor_type> never_stops_{context_.get_executor()};
  // An epoll descriptor that stands for the run's own. Asio would make those non-blocking, and
  // stdin is shared with other processes.
  asio::posix::stream_descriptor others_;
  std::vector<int> watched_;
  asio::steady_timer alarm_{context_};
  bool has_input_ = false, awaits_others_ = false, alarm_set_ = false;
};

}  // namespace hf::host::tcp
