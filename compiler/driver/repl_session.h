// What `hfc repl` remembers, and what it does with each entry.
#pragma once

#include <string>
#include <vector>

namespace hfc {

class ReplSession {
 public:
  // An item, a query, an expression or a command. Reports its own errors, and forgets what had any.
  void enter(const std::string& entry);
  // What the word at the end of `entry` could be.
  std::vector<std::string> completions(const std::string& entry) const;

  // Whether it stops inside brackets, or after an operator or a comma.
  static bool is_unfinished(const std::string& entry);

 private:
  struct Item {
    std::string text;
    std::string quiet;               // The same, but a view is only a stream.
    std::vector<std::string> names;  // That it defines.
  };

  void run_command(const std::string& name, const std::string& argument);
  void define(const std::string& text);
  bool run(const std::string& entry, bool is_table) const;
  void save(const std::string& path) const;
  // `entry`, and then the items that it names, directly or through others.
  std::string with_its_items(const std::string& entry) const;

  std::vector<Item> items_;
  std::string last_query_;
};

}  // namespace hfc
