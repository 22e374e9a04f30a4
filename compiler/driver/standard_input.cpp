#include "compiler/driver/standard_input.h"

#include <fmt/core.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstring>
#include <optional>

#include "compiler/driver/command.h"

namespace hfc {
namespace {

constexpr size_t kLargestSample = size_t{16} << 20;

[[noreturn]] void fail_to_sample() {
  throw CommandError(fmt::format("cannot read stdin: {}", std::strerror(errno)));
}

// False at the end.
bool read_more(std::string& text) {
  std::array<char, 1 << 16> chunk;
  const ssize_t count = read(STDIN_FILENO, chunk.data(), chunk.size());
  text.append(chunk.data(), std::max<ssize_t>(count, 0));
  return count > 0;
}

bool write_whole(int descriptor, std::string_view text) {
  for (ssize_t count = 0; !text.empty(); text.remove_prefix(count)) {
    if ((count = write(descriptor, text.data(), text.size())) < 0) return false;
  }
  return true;
}

// A line of JSON is a row, but the first line of anything else may be a header.
bool has_first_row(std::string_view text) {
  const size_t end = text.find('\n');
  return end != text.npos &&
         (text.starts_with('{') || text.starts_with('[') || text.find('\n', end + 1) != text.npos);
}

// Whether it reached the end.
bool read_sample(std::string& text, bool is_stored) {
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> deadline;
  while (text.size() < kLargestSample) {
    if (deadline) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(*deadline - Clock::now());
      pollfd readable{STDIN_FILENO, POLLIN, 0};
      if (left.count() <= 0 || poll(&readable, 1, static_cast<int>(left.count())) == 0) break;
    }
    if (!read_more(text)) return true;
    if (!deadline && !is_stored && has_first_row(text))
      deadline = Clock::now() + std::chrono::milliseconds(100);
  }
  return false;
}

void become_stdin(int descriptor) {
  if (dup2(descriptor, STDIN_FILENO) < 0) fail_to_sample();
  close(descriptor);
}

// A process does the copying, since this one may become the built program.
void replay_and_forward(std::string text) {
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) fail_to_sample();
  if (child != 0) {
    close(ends[1]);
    return become_stdin(ends[0]);
  }
  for (const int unused : {ends[0], STDOUT_FILENO, STDERR_FILENO}) close(unused);
  while (write_whole(ends[1], text)) {
    text.clear();
    // The second reports an error once its reader has gone.
    std::array<pollfd, 2> both = {{{STDIN_FILENO, POLLIN, 0}, {ends[1], 0, 0}}};
    if (poll(both.data(), both.size(), -1) < 0 || both[1].revents != 0 || !read_more(text)) break;
  }
  _exit(0);
}

}  // namespace

void replace_standard_input(std::string_view text) {
  const int copy = memfd_create("stdin", 0);
  if (copy < 0 || !write_whole(copy, text) || lseek(copy, 0, SEEK_SET) != 0) fail_to_sample();
  become_stdin(copy);
}

std::string sample_standard_input() {
  struct stat status {};
  const bool is_stored = fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode);
  std::string text;
  const bool ended = read_sample(text, is_stored);
  if (is_stored) {
    if (lseek(STDIN_FILENO, -static_cast<off_t>(text.size()), SEEK_CUR) < 0) fail_to_sample();
  } else if (ended) {
    replace_standard_input(text);
  } else {
    replay_and_forward(text);
  }
  return ended ? text : text.substr(0, text.rfind('\n') + 1);
}

}  // namespace hfc
