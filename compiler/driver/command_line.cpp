#include "compiler/driver/command_line.h"

#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <utility>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"

namespace hfc {
namespace {

void declare(CLI::App& app, const Parameter& parameter) {
  const std::string names =
      parameter.short_name.empty() ? parameter.name : parameter.short_name + "," + parameter.name;
  if (parameter.is_flag()) {
    app.add_flag(names)->description(parameter.help)->disable_flag_override();
    return;
  }
  CLI::Option* option = app.add_option(names)->description(parameter.help);
  option->type_name(parameter.value_name)->required(parameter.count == Parameter::Required);
  if (!parameter.choices.empty()) option->check(CLI::IsMember(parameter.choices));
  if (parameter.count == Parameter::Any) option->take_all();
  if (parameter.count == Parameter::Any && parameter.is_operand()) {
    option->expected(1, -1)->allow_extra_args();
  }
}

// How many words, from `word` on, belong to one of the command's own options.
size_t own_option_length(const Command& command, const std::string& word) {
  for (const Parameter& parameter : command.parameters) {
    if (parameter.is_operand()) continue;
    for (const std::string& name : {parameter.name, parameter.short_name}) {
      if (name.empty()) continue;
      if (word == name) return parameter.is_flag() ? 1 : 2;
      if (word.starts_with(name.size() == 2 ? name : name + "=")) return 1;
    }
  }
  return 0;
}

// Removes the .hf program's options from `words`, and gives them. They may stand on either side of
// the file, and we cannot know which of them take a value: so the file is the first word that is
// none of ours, unless that is an option; then it is the first that ends in ".hf" or has a query in
// it.
std::vector<std::string> take_program_options(const Command& command,
                                              std::vector<std::string>& words) {
  std::vector<std::string> own = {words.front()};
  std::vector<std::string> others;
  for (size_t at = 1; at < words.size();) {
    const size_t length = own_option_length(command, words[at]);
    if (length == 0 && words[at] != "--") others.push_back(words[at]);
    for (size_t i = at; i < std::min(at + length, words.size()); ++i) own.push_back(words[i]);
    at += std::max<size_t>(length, 1);
  }
  auto file = others.begin();
  if (file != others.end() && file->starts_with('-')) {
    file = std::ranges::find_if(others, [](const auto& word) {
      return word.ends_with(".hf") || word.ends_with(".dl") ||
             word.find("from ") != std::string::npos;
    });
  }
  if (file == others.end()) return {};  // The parser will give help, or say what is missing.
  own.insert(own.begin() + 1, *file);
  others.erase(file);
  words = std::move(own);
  return others;
}

const Command* find_command(const std::vector<Command>& commands, const std::string& word) {
  const auto found = std::ranges::find(commands, word, &Command::name);
  if (found != commands.end()) return &*found;
  if (word.starts_with('-')) return nullptr;
  const std::string hint = word.ends_with(".hf") ? "hfc run " + word : "hfc --help";
  throw CommandError(fmt::format("no command '{}'; try '{}'", word, hint), kBadUsage);
}

}  // namespace

int run_command_line(std::vector<std::string> words) {
  const std::vector<Command> commands = all_commands();
  CLI::App app("Compiles .hf dataflow programs to C++.", "hfc");
  app.set_version_flag("--version", "hfc " HFC_VERSION);
  for (const Command& command : commands) {
    CLI::App& parser = *app.add_subcommand(command.name, command.summary);
    parser.group("Commands");
    for (const Parameter& parameter : command.parameters) declare(parser, parameter);
    if (command.passes_on) {
      parser.footer("Other options go to the program; 'hfc run FILE --help' lists them.");
    }
  }
  if (words.empty()) {
    fmt::print(stderr, "{}", app.help());
    return kBadUsage;
  }
  if (words.front() == "help") {
    words.erase(words.begin());
    words.emplace_back("--help");
  }

  const Command* command = find_command(commands, words.front());
  Arguments arguments;
  if (command != nullptr && command->passes_on) {
    arguments.passed_on = take_program_options(*command, words);
  }
  try {
    app.require_subcommand(0, 1);
    app.parse(std::vector<std::string>(words.rbegin(), words.rend()));
    if (command == nullptr) throw CLI::RequiredError("A command");
  } catch (const CLI::CallForVersion& version) {
    write_stdout(std::string(version.what()) + "\n");
    return kSuccess;
  } catch (const CLI::CallForHelp&) {
    write_stdout(app.help());
    return kSuccess;
  } catch (const CLI::ParseError& error) {
    const std::string scope = command != nullptr ? command->name + " " : "";
    throw CommandError(fmt::format("{}; try 'hfc {}--help'", error.what(), scope), kBadUsage);
  }
  for (const Parameter& parameter : command->parameters) {
    const CLI::Option& option = *app.get_subcommand(command->name)->get_option(parameter.name);
    if (option.count() != 0) arguments.given[parameter.name] = option.results();
  }
  return command->run(arguments);
}

}  // namespace hfc
