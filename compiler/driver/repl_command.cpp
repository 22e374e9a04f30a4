// hfc repl: the prompt. libedit edits the lines, and keeps their history.
#include <editline/readline.h>
#include <poll.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <clocale>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <cwchar>
#include <iostream>
#include <memory>
#include <optional>
#include <utility>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "compiler/driver/repl_session.h"

namespace hfc {
namespace {

// libedit's callbacks and a signal's handler take no argument of ours.
struct Prompt {
  ReplSession session;
  std::string entry;  // Its lines so far.
  std::vector<std::string> candidates;
};
Prompt* prompt = nullptr;
volatile std::sig_atomic_t was_interrupted = 0;

char* next_candidate(const char* word, int count_so_far) {
  std::vector<std::string>& candidates = prompt->candidates;
  if (count_so_far == 0) {
    candidates = prompt->session.completions(prompt->entry + std::string(rl_line_buffer, rl_point));
    // A dot does not end a word, since a file's name may have one.
    const std::string_view typed = word;
    for (std::string& name : candidates) name.insert(0, typed.substr(0, typed.rfind('.') + 1));
    std::erase_if(candidates, [&](const std::string& name) { return !name.starts_with(typed); });
  }
  if (candidates.empty()) return nullptr;
  char* const name = strdup(candidates.back().c_str());
  candidates.pop_back();
  return name;
}

// After an odd number of quotes, libedit is left to complete a file's name.
char** complete(const char* word, int start, int /*end*/) {
  if (std::count(rl_line_buffer, rl_line_buffer + start, '"') % 2 != 0) return nullptr;
  rl_attempted_completion_over = 1;
  return rl_completion_matches(word, next_candidate);
}

// Ctrl-C is held back while a line is edited, and let through only in the wait for a key. Between
// two keys it would otherwise interrupt nothing.
void hold_interrupts(int how) {
  sigset_t interrupt;
  sigemptyset(&interrupt);
  sigaddset(&interrupt, SIGINT);
  sigprocmask(how, &interrupt, nullptr);
}

// The next character that is typed, or EOF after Ctrl-C.
int read_key(FILE* /*terminal*/) {
  sigset_t none;
  sigemptyset(&none);
  std::mbstate_t state{};
  while (was_interrupted == 0) {
    pollfd terminal{STDIN_FILENO, POLLIN, 0};
    if (ppoll(&terminal, 1, nullptr, &none) < 0) {
      if (errno != EINTR) break;
      // libedit's own handler restores the terminal, and raises the signal again for ours.
      hold_interrupts(SIG_UNBLOCK);
      hold_interrupts(SIG_BLOCK);
      continue;
    }
    char byte = 0;
    wchar_t key = 0;
    if (read(STDIN_FILENO, &byte, 1) != 1) break;
    const size_t length = std::mbrtowc(&key, &byte, 1, &state);
    if (length <= 1) return key;
    if (length == static_cast<size_t>(-1)) state = {};
  }
  return EOF;
}

std::optional<std::string> read_line(bool interactive, bool goes_on) {
  std::string line;
  if (!interactive) return std::getline(std::cin, line) ? std::optional(line) : std::nullopt;
  hold_interrupts(SIG_BLOCK);
  const std::unique_ptr<char, void (*)(void*)> typed(readline(goes_on ? "... " : "hf> "),
                                                     std::free);
  hold_interrupts(SIG_UNBLOCK);
  if (typed == nullptr) return std::nullopt;
  if (*typed != '\0') add_history(typed.get());
  return typed.get();
}

void prepare_terminal(const std::string& history) {
  static char word_breaks[] = " \t\n\"(){}[],;=<>!&|+*";
  std::setlocale(LC_CTYPE, "");
  rl_getc_function = read_key;
  rl_attempted_completion_function = complete;
  rl_basic_word_break_characters = rl_completer_word_break_characters = word_breaks;
  using_history();
  constexpr int kLinesKept = 1000;
  stifle_history(kLinesKept);
  read_history(history.c_str());
  struct sigaction action {};
  action.sa_handler = [](int) { was_interrupted = 1; };
  sigaction(SIGINT, &action, nullptr);
  write_stdout("Enter a query, an item or an expression. :help lists the commands.\n");
}

int run_repl(const Arguments& /*arguments*/) {
  static Prompt state;
  prompt = &state;
  const bool interactive = isatty(STDIN_FILENO) != 0;
  const std::string home = environment("HOME");
  const std::string history = home.empty() ? "/dev/null" : home + "/.hfc_history";
  if (interactive) prepare_terminal(history);
  for (;;) {
    was_interrupted = 0;
    const std::optional<std::string> line = read_line(interactive, !state.entry.empty());
    if (interactive && !line) write_stdout("\n");
    if (was_interrupted != 0) {
      state.entry.clear();
      continue;
    }
    if (!line || line == ":quit") break;
    if (interactive) write_history(history.c_str());
    state.entry += *line + "\n";
    if (line->empty() || !ReplSession::is_unfinished(state.entry))
      state.session.enter(std::exchange(state.entry, {}));
  }
  state.session.enter(state.entry);
  return kSuccess;
}

}  // namespace

Command repl_command() {
  return {"repl", "Take items, queries and expressions one at a time", {}, run_repl};
}

}  // namespace hfc
