// A random program with its input, kept in pieces so that a failure can be shrunk.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/interp/script.h"

namespace hfc::random {

// What the language promises about the order of a stream's items.
enum class Order : uint8_t { None, NegativesFirst, Total };

struct Case {
  struct Input {
    std::string name;
    std::string type;
    std::string stream;  // How it is read: its name, or source_batch(name).
    std::string attributes = {};
  };
  struct Wire {
    std::string port;  // "[pos]", or empty.
    std::string stream;
  };
  // `name = op;`, with a statement for each wire.
  struct Stage {
    std::string name;
    std::string op;
    std::vector<Wire> inputs;
    std::vector<std::string> outputs;  // `name`, or `name[port]` for each port.
    // If not empty, `op` is a guard: it has a hole, $seen, for the values that this closure gives
    // on the items that really reach it, and fails on any other. See tighten_guards().
    std::string digest = {};
  };
  struct Stream {
    std::string type;
    Order order = Order::None;
    bool on_timeline = false;
  };

  std::vector<Input> inputs;
  std::vector<Stage> stages;
  std::vector<std::string> outputs;  // The stream that feeds out0, out1 and so on.
  std::map<std::string, Stream> streams;
  interp::Script script;
};

// The program as .hf text. A guard whose hole is open passes everything.
std::string source_of(const Case& test);

// Without the stages and inputs that reach no output.
Case sliced(Case test);

void replace_all(std::string& text, std::string_view from, std::string_view to);

}  // namespace hfc::random
