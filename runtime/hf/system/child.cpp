#include "hf/system/child.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>
#include <cstring>
#include <exception>
#include <fstream>
#include <string>

#include "hf/values/error.h"

namespace hf::host {
namespace {

[[noreturn]] void be_child(const std::function<void()>& work, pid_t parent, int kept, int message) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != parent) _exit(1);
  setpgid(0, 0);  // Ctrl-C is for the parent, which then waits for this.
  signal(SIGTERM, SIG_IGN);
  int first = STDERR_FILENO + 1;
  for (const int open : {std::min(kept, message), std::max(kept, message)}) {
    if (first < open) close_range(first, open - 1, 0);
    first = open + 1;
  }
  close_range(first, ~0U, 0);
  try {
    work();
    _exit(0);
  } catch (const std::exception& error) {
    _exit(write(message, error.what(), std::min<size_t>(std::strlen(error.what()), 4096)) < 0 ? 2
                                                                                              : 1);
  }
}

}  // namespace

std::optional<Child> Child::start(const std::function<void()>& work, int kept) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) return std::nullopt;
  io::Descriptor ours(ends[0]);
  const io::Descriptor theirs(ends[1]);
  const pid_t parent = getpid(), id = fork();
  if (id == 0) be_child(work, parent, kept, theirs.get());
  return id < 0 ? std::nullopt : std::optional(Child(id, std::move(ours)));
}

Child& Child::operator=(Child&& other) noexcept {
  std::swap(id_, other.id_);
  std::swap(message_, other.message_);
  return *this;
}

Child::~Child() {
  if (id_ == 0) return;
  kill(id_, SIGKILL);
  waitpid(id_, nullptr, 0);
}

bool Child::is_done(bool waits) {
  int status = 0;
  pid_t ended = 0;
  while ((ended = waitpid(id_, &status, waits ? 0 : WNOHANG)) < 0 && errno == EINTR) {
  }
  if (ended == 0) return false;
  id_ = 0;
  std::string message(4096, '\0');
  message.resize(std::max<ssize_t>(read(message_.get(), message.data(), message.size()), 0));
  if (status == 0 && message.empty()) return true;
  if (WIFSIGNALED(status)) message = strsignal(WTERMSIG(status));
  throw Error(message.starts_with("error: ") ? message
                                             : "error: saving the state failed: " + message);
}

int run_in_own_stead(const char* const* command) {
  sigset_t awaited, before;
  sigemptyset(&awaited);
  for (const int each : {SIGCHLD, SIGHUP, SIGINT, SIGTERM}) sigaddset(&awaited, each);
  signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t parent = getpid(), id = fork();
  if (id < 0) io::fail_with_errno(std::string("cannot start ") + command[0]);
  if (id == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    sigprocmask(SIG_SETMASK, &before, nullptr);
    if (getppid() == parent) execvp(command[0], const_cast<char* const*>(command));
    _exit(127);
  }
  int status = 0;
  for (siginfo_t sent = {}; waitpid(id, &status, WNOHANG) == 0;) {
    const int received = sigwaitinfo(&awaited, &sent);
    // A terminal has sent its own to both.
    if (received > 0 && received != SIGCHLD && sent.si_code == SI_USER) kill(id, received);
  }
  return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}

size_t private_memory() {
  size_t all = 0, resident = 0, shared = 0;
  std::ifstream("/proc/self/statm") >> all >> resident >> shared;
  return (resident - shared) * getpagesize();
}

}  // namespace hf::host
