// hfc manual: pages that are made from the tables of commands and operators.
#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>

#include <utility>

#include "compiler/driver/command.h"
#include "compiler/driver/files.h"
#include "compiler/report/operator_reference.h"
#include "hf/program/options.h"

namespace hfc {
namespace {

constexpr std::string_view kManualEnd = R"(.SH ENVIRONMENT
.TP
.B CXX
The C++20 compiler that builds programs (default: c++).
.TP
.BR HFC_CXXFLAGS ", " HFC_LDFLAGS
More words for compiling a program, and for linking it.
.TP
.B HFC_CACHE_DIR
Where built programs are kept (default: $XDG_CACHE_HOME/hfc or ~/.cache/hfc).
.TP
.B HFC_CACHE_SIZE
How many MiB that folder may hold (default: 1024).
.TP
.B NO_COLOR
If set, diagnostics have no colour.
.SH EXIT STATUS
0 for success, 1 for an error in the program or its data, 2 for wrong usage.
.SH EXAMPLE
hfc run totals.hf \-\-in sales=sales.csv \-\-format csv
.SH FILES
The manual is in share/doc/hf, beside the folder that holds hfc.
)";

std::string roff(std::string_view text) {
  std::string escaped = "\\&";
  for (const char c : text) escaped += c == '-' ? "\\-" : c == '\\' ? "\\e" : std::string(1, c);
  return escaped;
}

// The lines of a program's --help that list an option, each as its usage and its description.
std::vector<std::pair<std::string, std::string>> program_options() {
  const std::string help = hf::host::help_text({}, "");
  std::vector<std::pair<std::string, std::string>> options;
  for (const llvm::StringRef line : llvm::split(help, '\n')) {
    if (!std::string_view(line).starts_with("  --")) continue;
    const auto [usage, description] = line.ltrim().split("  ");
    options.emplace_back(usage, description.ltrim());
  }
  return options;
}

std::string man_page() {
  std::string text = ".TH HFC 1 \"\" \"hfc " HFC_VERSION
                     "\"\n"
                     ".SH NAME\nhfc \\- compile .hf dataflow programs to C++\n"
                     ".SH SYNOPSIS\n.B hfc\n.I COMMAND\n[OPTIONS]\n.SH COMMANDS\n";
  for (const Command& command : all_commands()) {
    text += fmt::format(".SS hfc {}\n{}.\n", command.name, roff(command.summary));
    for (const Parameter& parameter : command.parameters) {
      std::string usage = parameter.short_name.empty() ? "" : parameter.short_name + ", ";
      usage += parameter.name + " ";
      usage += parameter.choices.empty() ? parameter.value_name
                                         : fmt::format("{}", fmt::join(parameter.choices, "|"));
      text += fmt::format(".TP\n.B {}\n{}.\n", roff(usage), roff(parameter.help));
    }
  }
  text += ".SH PROGRAM OPTIONS\nTaken by hfc run, and by every built program.\n";
  for (const auto& [usage, description] : program_options()) {
    text += fmt::format(".TP\n.B {}\n{}.\n", roff(usage), roff(description));
  }
  return text + std::string(kManualEnd);
}

// Falls back on file names when it offers nothing.
std::string bash_completion() {
  std::string names;
  std::string cases;
  for (const Command& command : all_commands()) {
    names += command.name + " ";
    std::string options = "--help";
    for (const Parameter& parameter : command.parameters) {
      if (!parameter.is_operand()) options += " " + parameter.name;
      if (parameter.choices.empty()) continue;
      cases += fmt::format("    '{} {} '*) words='{}' ;;\n", command.name,
                           parameter.is_operand() ? command.name : parameter.name,
                           fmt::join(parameter.choices, " "));
    }
    for (const auto& [usage, description] : program_options()) {
      if (command.passes_on) options += " " + usage.substr(0, usage.find(' '));
    }
    cases += fmt::format("    '{} '*' -'*) words='{}' ;;\n", command.name, options);
  }
  return fmt::format(R"(_hfc() {{
  local words= word=${{COMP_WORDS[COMP_CWORD]}}
  case "${{COMP_WORDS[1]}} ${{COMP_WORDS[COMP_CWORD - 1]}} $word" in
{}  esac
  if [[ $COMP_CWORD == 1 ]]; then words='{}--help --version'; fi
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _hfc hfc
)",
                     cases, names);
}

int run_manual(const Arguments& arguments) {
  const std::string page = arguments.get("PAGE");
  write_stdout(page == "man"    ? man_page()
               : page == "bash" ? bash_completion()
                                : operator_reference());
  return kSuccess;
}

}  // namespace

Command manual_command() {
  return {"manual",
          "Print the man page, the completion script for bash, or the table of operators",
          {{"PAGE", "", "Which of them", Parameter::Required, {"man", "bash", "operators"}}},
          run_manual};
}

}  // namespace hfc
