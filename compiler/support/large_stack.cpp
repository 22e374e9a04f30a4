#include "compiler/support/large_stack.h"

#include <pthread.h>

#include <csignal>

namespace hfc {
namespace {

constexpr size_t kStackBytes = size_t{512} << 20;  // Untouched pages are free.

struct Job {
  const std::function<void()>& work;
  sigset_t signal_mask = {};
};

void* run_job(void* argument) {
  const Job& job = *static_cast<Job*>(argument);
  pthread_sigmask(SIG_SETMASK, &job.signal_mask, nullptr);
  job.work();
  return nullptr;
}

}  // namespace

void run_on_large_stack(const std::function<void()>& work) {
  Job job{work};
  // This thread only waits, so that signals reach the one that works.
  sigset_t every_signal;
  sigfillset(&every_signal);
  pthread_sigmask(SIG_SETMASK, &every_signal, &job.signal_mask);

  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackBytes);
  pthread_t thread = {};
  if (pthread_create(&thread, &attributes, run_job, &job) == 0) {
    pthread_join(thread, nullptr);
  } else {
    run_job(&job);  // Address space is limited: make do with the usual stack.
  }
  pthread_attr_destroy(&attributes);
}

}  // namespace hfc
