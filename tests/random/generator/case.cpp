#include "tests/random/generator/case.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace hfc::random {
namespace {

std::string statements_of(const Case::Stage& stage) {
  const std::string op = stage.digest.empty() ? stage.op : "identity()";
  if (stage.inputs.size() == 1 && stage.inputs[0].port.empty()) {
    return fmt::format("{} = {} -> {};\n", stage.name, stage.inputs[0].stream, op);
  }
  std::string line = fmt::format("{} = {};", stage.name, op);
  for (const Case::Wire& wire : stage.inputs) {
    line += fmt::format("  {} -> {}{};", wire.stream, wire.port, stage.name);
  }
  return line + "\n";
}

}  // namespace

std::string source_of(const Case& test) {
  std::string head;
  std::string body;
  std::set<std::string> read(test.outputs.begin(), test.outputs.end());
  for (const Case::Input& input : test.inputs) {
    head += fmt::format("{}input {}: {};\n", input.attributes, input.name, input.type);
  }
  for (const Case::Stage& stage : test.stages) {
    body += statements_of(stage);
    for (const Case::Wire& wire : stage.inputs) read.insert(wire.stream);
  }
  for (const Case::Stage& stage : test.stages) {
    for (const std::string& stream : stage.outputs) {
      const bool optional = stream.ends_with("[late]");
      if (!read.contains(stream) && !optional) body += stream + " -> null();\n";
    }
  }
  for (size_t i = 0; i < test.outputs.size(); ++i) {
    head += fmt::format("output out{};\n", i);
    body += fmt::format("{} -> out{};\n", test.outputs[i], i);
  }
  std::string source = head + "\n" + body;
  if (source.find("Row") != std::string::npos) {
    source.insert(0, "struct Row { id: i64, label: String }\n");
  }
  if (source.find("Event") != std::string::npos) {
    source.insert(0, "enum Event { One(i64), Two(i64, i64) }\n");
  }
  return source;
}

Case sliced(Case test) {
  std::set<std::string> needed(test.outputs.begin(), test.outputs.end());
  const auto is_needed = [&](const Case::Stage& stage) {
    return std::any_of(stage.outputs.begin(), stage.outputs.end(),
                       [&](const std::string& stream) { return needed.contains(stream); });
  };
  for (size_t before = 0; before != needed.size();) {
    before = needed.size();
    for (const Case::Stage& stage : test.stages) {
      if (!is_needed(stage)) continue;
      for (const Case::Wire& wire : stage.inputs) needed.insert(wire.stream);
    }
  }
  std::erase_if(test.stages, [&](const Case::Stage& stage) { return !is_needed(stage); });
  for (ptrdiff_t i = std::ssize(test.inputs) - 1; i >= 0; --i) {
    if (needed.contains(test.inputs[i].stream)) continue;
    test.inputs.erase(test.inputs.begin() + i);
    for (interp::Tick& tick : test.script.ticks) tick.erase(tick.begin() + i);
  }
  return test;
}

void replace_all(std::string& text, std::string_view from, std::string_view to) {
  for (size_t at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace hfc::random
