// Functions and their expressions as IR text.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format1/frozen/ir/program.h"

namespace frozen::ir_text {

// Tells apart things that share a name: x, x#2, x#3.
class Numbering {
 public:
  std::string next(const std::string& spelled) {
    const int count = ++counts_[spelled];
    return count == 1 ? spelled : spelled + "#" + std::to_string(count);
  }

 private:
  std::map<std::string, int> counts_;
};

// How the text refers to things, sigils included.
struct Labels {
  explicit Labels(const Program& program);

  Store<std::string, Function> functions;
  std::vector<std::string> globals;
};

// `types` is a copy of the program's, to which it may add.
std::string print_function(const Program& program, FunctionId id, const Labels& labels,
                           Types& types);

}  // namespace frozen::ir_text
