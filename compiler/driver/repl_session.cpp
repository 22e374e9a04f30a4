// Each entry is run as a program of its own, in a child process, so nothing that it does can end
// the session. The entry comes first in that program, so that errors give its own lines.
#include "compiler/driver/repl_session.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdio>
#include <cstring>
#include <functional>
#include <set>

#include "compiler/driver/command_line.h"
#include "compiler/driver/compile.h"
#include "compiler/driver/files.h"
#include "compiler/driver/query_text.h"
#include "compiler/driver/run_command.h"
#include "compiler/driver/standard_input.h"
#include "compiler/lsp/document.h"
#include "compiler/sema/modules.h"
#include "compiler/syntax/parse.h"
#include "hf/program/screen.h"

namespace hfc {
namespace {

constexpr std::string_view kReplHelp =
    R"(from t where ...    Runs a query, and prints its rows
table t = "t.csv"   Keeps an item: a table, view, stream, fn, const or struct
1 + 2               Prints the value of an expression
:explain [QUERY]    What `hfc explain` says of the query, or of the last one
:plan [QUERY]       Its plan
:save FILE          Writes the items and the last query as a program
:quit               Or Ctrl-D
)";

bool is_query(llvm::StringRef entry) {
  return entry.consume_front("from") &&
         (entry.empty() || llvm::isSpace(entry[0]) || entry[0] == '"');
}

std::vector<std::string> names_defined_by(const ast::File& file) {
  std::vector<std::string> names;
  const auto add = [&](const auto&... lists) {
    (std::ranges::for_each(lists, [&](const auto& item) { names.push_back(item.name.text); }), ...);
  };
  add(file.inputs, file.outputs, file.views, file.constants, file.types, file.functions, file.flows,
      file.pipelines);
  for (const ast::Table& table : file.tables) {
    if (table.declared) names.push_back(table.name.text);
  }
  for (const ast::Relation& relation : file.relations) names.push_back(relation.name.text);
  std::erase(names, "");
  return names;
}

bool starts_like_item(llvm::StringRef entry) {
  constexpr std::array kFirstWords = {"table", "view",   "fn",   "aggregate", "const",
                                      "param", "struct", "enum", "type",      "use",
                                      "flow",  "input",  "rule", "relation"};
  const llvm::StringRef word =
      entry.take_while([](char c) { return llvm::isAlnum(c) || c == '_'; });
  const llvm::StringRef rest = entry.drop_front(word.size()).ltrim();
  return std::ranges::count(kFirstWords, word) != 0 || entry.startswith("#") ||
         word.equals_insensitive("select") || rest.startswith("->") || entry.startswith("(from") ||
         (rest.startswith("=") && !rest.startswith("=="));
}

// Runs `body` in a child, and prints what it writes, cut to the screen. Gives whether it succeeded.
bool run_in_child(const std::function<int()>& body, bool is_table) {
  std::fflush(stdout);
  std::array<int, 2> ends{};
  const pid_t child = pipe(ends.data()) == 0 ? fork() : -1;
  if (child < 0) throw CommandError("cannot start a process");
  if (child == 0) {
    std::signal(SIGINT, SIG_DFL);
    dup2(ends[1], STDOUT_FILENO);
    for (const int end : ends) close(end);
    int status = kFailure;
    try {
      status = body();
    } catch (const std::exception& error) {
      if (*error.what() != '\0') fmt::print(stderr, "error: {}\n", error.what());
    }
    std::fflush(stdout);
    _exit(status);
  }
  close(ends[1]);
  const auto screen = is_table ? hf::host::Screen::of_stdout() : hf::host::Screen();
  // The entry, the count of the other rows, and the next prompt stay in sight.
  const size_t most_lines = std::max<size_t>(screen.lines, 6) - 3;
  std::string text;
  size_t lines = 0;
  std::array<char, 1 << 16> chunk;
  for (ssize_t count = 0; (count = read(ends[0], chunk.data(), chunk.size())) != 0;) {
    if (count < 0 && errno != EINTR) break;
    for (ssize_t i = 0; i < count; ++i) {
      if (lines < most_lines) text += chunk[i];
      lines += chunk[i] == '\n' ? 1 : 0;
    }
  }
  close(ends[0]);
  int status = 0;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) {
  }
  if (status == 0 && is_table && lines == 0) text = "(no rows)\n";
  write_stdout(screen.cut(text) + hf::host::more_rows(lines - std::min(lines, most_lines)));
  return status == 0;
}

}  // namespace

bool ReplSession::is_unfinished(const std::string& entry) {
  int depth = 0;
  char last = 0;
  for (size_t at = 0; at < entry.size(); ++at) {
    const char c = entry[at];
    if (entry.compare(at, 2, "//") == 0) {
      at = std::min(entry.find('\n', at), entry.size());
      continue;
    }
    if (c == '\'' && entry.compare(std::min(at + 2, entry.size()), 1, "'") == 0) at += 2;
    if (c == '"') {
      for (++at; at < entry.size() && entry[at] != '"'; ++at) at += entry[at] == '\\' ? 1 : 0;
    }
    depth += llvm::StringRef("([{").contains(c) ? 1 : llvm::StringRef(")]}").contains(c) ? -1 : 0;
    if (!llvm::isSpace(c)) last = c;
  }
  return depth > 0 || llvm::StringRef(",=&|+").contains(last) ||
         llvm::StringRef(entry).rtrim().endswith("->") ||
         llvm::StringRef(entry).rtrim().endswith(":-");
}

void ReplSession::enter(const std::string& entry) try {
  const llvm::StringRef text = llvm::StringRef(entry).trim();
  if (text.empty() || text.startswith("//")) return;
  if (text.startswith(":")) {
    const auto [name, argument] = text.split(' ');
    return run_command(name.str(), argument.trim().str());
  }
  if (is_query(text)) {
    if (run(as_item(text.str()), true)) last_query_ = text;
  } else if (starts_like_item(text)) {
    define(as_item(text.str()));
  } else {
    run(fmt::format("source_iter([({})]) -> for_each(|value| println!(\"{{}}\", value));",
                    text.rtrim(';').str()),
        false);
  }
} catch (const CommandError& error) {
  if (*error.what() != '\0') fmt::print(stderr, "error: {}\n", error.what());
}

void ReplSession::run_command(const std::string& name, const std::string& argument) {
  if (name == ":help") return write_stdout(kReplHelp);
  if (name == ":save") return save(argument);
  if (name != ":explain" && name != ":plan")
    throw CommandError(fmt::format("there is no command {}; :help lists them", name));
  const std::string query = argument.empty() ? last_query_ : argument;
  if (query.empty())
    throw CommandError(fmt::format("there is no query yet; write {} from ...", name));
  const std::string source = with_its_items("view result = " + as_item(query));
  run_in_child(
      [&] {
        replace_standard_input(source + standard_uses(source));
        return run_command_line(name == ":plan" ? std::vector<std::string>{"dump", "--plan", "-"}
                                                : std::vector<std::string>{"explain", "-"});
      },
      false);
}

// A new definition replaces the old one of its name.
void ReplSession::define(const std::string& text) {
  Diagnostics ignored;
  const ast::File file = parse_file(text, FileId(0), ignored);
  Item item{text, text, names_defined_by(file)};
  if (file.views.size() == 1) {
    const size_t after_keyword = text.find("view") + std::strlen("view");
    item.quiet = file.pipelines.empty() ? "" : text.substr(after_keyword);
    if (file.pipelines.empty()) item.names.clear();
  }
  std::vector<Item> others = items_;
  std::erase_if(others, [&](const Item& old) {
    return std::ranges::find_first_of(old.names, item.names) != old.names.end();
  });
  const auto check = [&] {
    std::string all = text + "\n";
    for (const Item& other : others) all += other.text + "\n";
    Diagnostics diagnostics;
    const Program checked = build_program({"<repl>", all + standard_uses(all)},
                                          {find_installation().stdlib_dir}, diagnostics);
    if (diagnostics.has_errors()) report(diagnostics, checked.sources);
    return kSuccess;
  };
  if (!run_in_child(check, false)) return;
  items_ = std::move(others);
  items_.push_back(std::move(item));
}

bool ReplSession::run(const std::string& entry, bool is_table) const {
  const auto body = [&] {
    replace_standard_input("");
    const std::string text = with_its_items(entry);
    if (is_table) return run_command_line({"query", text, "--format", "table"});
    return start(load_for_run(query_source(text), {}), {}, Engine::Plan);
  };
  return run_in_child(body, is_table);
}

std::string ReplSession::with_its_items(const std::string& entry) const {
  std::string text = entry + "\n";
  std::vector<Item> left = items_;
  for (;;) {
    const std::set<std::string> words = words_in(text);
    const auto needed = std::ranges::find_if(left, [&](const Item& item) {
      return item.names.empty() ||
             std::ranges::find_first_of(item.names, words) != item.names.end();
    });
    if (needed == left.end()) return text;
    text += needed->quiet + "\n";
    left.erase(needed);
  }
}

std::vector<std::string> ReplSession::completions(const std::string& entry) const {
  const std::string text = with_its_items(entry);
  std::vector<std::string> names;
  for (const lsp::Completion& column :
       lsp::complete_column({std::string(sema::kQueryPath), text + standard_uses(text)},
                            entry.size(), find_installation().stdlib_dir)) {
    names.push_back(column.label);
  }
  if (!names.empty()) return names;
  names = {"from", "where", "select", "distinct", "join", "sort", "limit", "table", "view"};
  for (const Item& item : items_) names.insert(names.end(), item.names.begin(), item.names.end());
  return names;
}

void ReplSession::save(const std::string& path) const {
  if (path.empty()) throw CommandError("write :save FILE");
  std::string text;
  for (const Item& item : items_) text += item.text + "\n";
  if (!last_query_.empty()) text += "view result = " + as_item(last_query_) + "\n";
  write_file(path, standard_uses(text) + text);
}

}  // namespace hfc
