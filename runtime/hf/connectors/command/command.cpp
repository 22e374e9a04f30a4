#include "hf/connectors/command/command.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>

#include "hf/values/error.h"

namespace hf::io {

Command::Command(std::string text, const std::vector<std::string>& words, Role role)
    : text_(std::move(text)), role_(role) {
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) != 0) fail_with_errno("cannot run `" + text_ + "`");
  const bool producer = role == Role::Producer;
  pipe_ = Descriptor(ends[producer ? 0 : 1]);
  const Descriptor theirs(ends[producer ? 1 : 0]);

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, theirs.get(), producer ? STDOUT_FILENO : STDIN_FILENO);
  if (producer) posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);

  // In a group of its own, Ctrl-C does not reach the command: a consumer lives to take the held
  // results, and a producer's whole pipeline can be ended at once.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t defaults;
  sigemptyset(&defaults);
  sigaddset(&defaults, SIGPIPE);
  sigaddset(&defaults, SIGXFSZ);
  posix_spawnattr_setsigdefault(&attributes, &defaults);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);

  std::vector<char*> argv;
  for (const std::string& word : words) argv.push_back(const_cast<char*>(word.c_str()));
  argv.push_back(nullptr);
  const int error = posix_spawn(&pid_, argv[0], &actions, &attributes, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  posix_spawnattr_destroy(&attributes);
  errno = error;
  if (error) fail_with_errno("cannot run `" + text_ + "`");
}

Command::~Command() {
  if (!pid_) return;
  if (role_ == Role::Producer) {
    kill(-pid_, SIGTERM);
    constexpr int kGraceMillis = 1000;
    for (int waited = 0; waited < kGraceMillis; ++waited) {
      if (waitpid(pid_, nullptr, WNOHANG) != 0) return;
      poll(nullptr, 0, 1);
    }
    kill(-pid_, SIGKILL);
  }
  wait();
}

int Command::wait() {
  pipe_.close();
  int status = 0;
  while (waitpid(pid_, &status, 0) < 0 && errno == EINTR) {
  }
  pid_ = 0;
  return status;
}

void Command::finish() {
  if (!pid_) return;
  const int status = wait();
  if (status == 0) return;
  throw Error("error: the command `" + text_ + "` failed: " +
              (WIFEXITED(status) ? "exit status " + std::to_string(WEXITSTATUS(status))
                                 : std::string(strsignal(WTERMSIG(status)))));
}

}  // namespace hf::io
