// The entry point of hfc: runs one command on a large stack, and reports how it ended.
#include <pthread.h>

#include <csignal>
#include <cstdio>
#include <exception>
#include <new>
#include <string>
#include <vector>

#include "compiler/driver/command.h"
#include "compiler/driver/command_line.h"

namespace {

// The parser, the checker and the interpreter recurse over the program. Untouched pages are free.
constexpr size_t kStackBytes = size_t{512} << 20;

struct Job {
  std::vector<std::string> words;
  sigset_t signal_mask = {};
  int status = hfc::kFailure;
};

void* run_job(void* argument) {
  Job& job = *static_cast<Job*>(argument);
  pthread_sigmask(SIG_SETMASK, &job.signal_mask, nullptr);
  try {
    job.status = hfc::run_command_line(job.words);
  } catch (const hfc::CommandError& error) {
    if (*error.what() != '\0') std::fprintf(stderr, "hfc: error: %s\n", error.what());
    job.status = error.status();
  } catch (const std::bad_alloc&) {
    std::fputs("hfc: error: out of memory\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "hfc: internal error: %s\n", error.what());
  }
  return nullptr;
}

}  // namespace

int main(int argc, char** argv) {
  Job job{{argv + (argc > 0 ? 1 : 0), argv + argc}};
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
  return job.status;
}
