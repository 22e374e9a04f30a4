// What a command of hfc is. Each is one file that defines one function below; commands.cpp lists
// them. Only command_line.cpp knows how the words are parsed.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace hfc {

enum ExitStatus : int { kSuccess = 0, kFailure = 1, kBadUsage = 2 };

// Ends a command. main() prints "hfc: error: MESSAGE", unless the message is empty because the
// cause has been reported already.
class CommandError : public std::runtime_error {
 public:
  explicit CommandError(const std::string& message, ExitStatus status = kFailure)
      : std::runtime_error(message), status_(status) {}
  ExitStatus status() const { return status_; }

 private:
  ExitStatus status_;
};

// An option ("--format") or, without a leading dash, an operand ("FILE").
struct Parameter {
  enum Count { Optional, Required, Any };

  std::string name;
  std::string value_name;  // Empty for a flag or an operand.
  std::string help;
  Count count = Optional;
  std::vector<std::string> choices = {};  // If any, the value must be one of them.
  std::string short_name = {};

  bool is_operand() const { return !name.starts_with('-'); }
  bool is_flag() const { return !is_operand() && value_name.empty(); }
};

// What the user gave, by Parameter::name.
struct Arguments {
  std::map<std::string, std::vector<std::string>, std::less<>> given;
  std::vector<std::string> passed_on;  // See Command::passes_on.

  bool has(std::string_view name) const { return given.contains(name); }
  std::vector<std::string> all(std::string_view name) const {
    return has(name) ? given.find(name)->second : std::vector<std::string>();
  }
  std::string get(std::string_view name, const std::string& otherwise = "") const {
    return has(name) ? given.find(name)->second.back() : otherwise;
  }
};

struct Command {
  std::string name;
  std::string summary;
  std::vector<Parameter> parameters;
  int (*run)(const Arguments&);
  bool passes_on = false;  // Words that it does not know are the .hf program's options.
};

// Parameters that several commands have.
Parameter file_operand();     // "FILE"
Parameter optimize_option();  // "-O"
Parameter uncoordinated_option();
Parameter for_ranks_option();
bool optimizes(const Arguments& arguments);

Command check_command();
Command explain_command();
Command simulate_command();
Command emit_command();
Command build_command();
Command run_command();
Command query_command();
Command repl_command();
Command state_command();
Command status_command();
Command dump_command();
Command translate_command();
Command infer_command();
Command opt_command();
Command fmt_command();
Command lsp_command();
Command manual_command();

std::vector<Command> all_commands();

}  // namespace hfc
