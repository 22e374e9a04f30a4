#include "hf/program/command_line.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "hf/connectors/stream_options.h"
#include "hf/formats/text/unicode.h"

namespace hf::host {

std::vector<GivenFlag> split_command_line(std::span<const FlagName> flags, int argc,
                                          const char* const* argv) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<GivenFlag> given;
  for (size_t i = 0; i < flags.size(); ++i) {
    std::string name(flags[i].name);
    if (flags[i].letter != 0) name += std::string(",-") + flags[i].letter;
    CLI::Option* const option = flags[i].value.empty()
                                    ? app.add_flag(name)->disable_flag_override()
                                    : app.add_option(name)->type_name(std::string(flags[i].value));
    option->take_all()->trigger_on_parse()->each([&, i](const std::string& value) {
      given.push_back({i, value});
    });
  }
  std::vector<std::string> words;  // Last first, as CLI11 takes them.
  for (int i = argc; i-- > 1;) words.emplace_back(argv[i]);
  std::string fault;
  try {
    app.parse(words);
  } catch (const CLI::ParseError& error) {
    fault = io::printable(error.what());
    for (const FlagName& flag : flags) {
      if (flag.name == argv[argc - 1] && !flag.value.empty())
        fault = std::string(flag.name) + " needs " + std::string(flag.value);
    }
  }
  for (const GivenFlag& flag : given) {
    if (flags[flag.index].name == "--help") return {flag};
  }
  for (const std::string& word : app.remaining()) {
    throw UsageError(word.starts_with('-')
                         ? "unknown option " + io::printable(word.substr(0, word.find('=')))
                         : "unexpected argument " + io::excerpt(word) +
                               "; an input is given as --in NAME=PATH");
  }
  if (!fault.empty()) throw UsageError(fault);
  return given;
}

}  // namespace hf::host
