#include "tests/random/isolate.h"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstring>
#include <system_error>

namespace hfc::random {
namespace {

constexpr rlimit kCpuSeconds = {3, 4};
constexpr rlimit kNoCoreFile = {0, 0};

[[noreturn]] void be_child(const std::function<std::string()>& work, int pipe) noexcept {
  setrlimit(RLIMIT_CPU, &kCpuSeconds);
  setrlimit(RLIMIT_CORE, &kNoCoreFile);
  dup2(pipe, STDERR_FILENO);
  try {
    const std::string text = work();
    std::fwrite(text.data(), 1, text.size(), stderr);
    _exit(0);
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    _exit(1);
  }
}

}  // namespace

Outcome isolated(const std::function<std::string()>& work) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) be_child(work, ends[1]);
  close(ends[1]);

  Outcome outcome;
  std::array<char, 65536> buffer{};
  for (ssize_t got = 0; (got = read(ends[0], buffer.data(), buffer.size())) > 0;) {
    outcome.text.append(buffer.data(), got);
  }
  close(ends[0]);
  int status = 0;
  waitpid(child, &status, 0);
  outcome.returned = status == 0;
  if (WIFSIGNALED(status)) outcome.text.insert(0, std::string(strsignal(WTERMSIG(status))) + " ");
  return outcome;
}

}  // namespace hfc::random
