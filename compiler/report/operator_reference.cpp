#include "compiler/report/operator_reference.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "compiler/ir/operators.h"

namespace hfc {
namespace {

constexpr std::string_view kReferenceIntroduction = R"(# Operators

<!-- Made from compiler/ir/operators.cpp by `tools/test --update-golden`. -->

Each row says what an operator gives in one tick. A capital letter stands for any type, but `L` for
a lattice, `C` for a time and `E` for an enum; `[T]` is any collection of `T`. A port is picked by
`[name]` before an operator's name for an input, and after it for an output.

| Column | Value | Meaning |
| --- | --- | --- |
| In | ↻ | More input here can only add output, so a cycle may pass through this port. |
| In, Out | ? | The port may be left open. |
| `'static` | persists | `'static` on a port is `persist()` just before it. |
| | remembers | With `'static` the operator keeps its memory across ticks, and sees each item once. |
| Order | makes, keeps, loses | Whether the output has a promised order: always, if the input has, or never. |
| Timeline | yes | It may stand between `timeline()` and `changes()`. |
)";

// Each heading, with the first operator under it.
constexpr std::array<std::pair<Op, std::string_view>, 12> kReferenceSections = {{
    {Op::SourceStream, "Sources and sinks"},
    {Op::Map, "Item by item"},
    {Op::Tee, "Routing"},
    {Op::Persist, "Memory"},
    {Op::Join, "Joins and negation"},
    {Op::Fold, "Folds"},
    {Op::Sort, "Order and ticks"},
    {Op::Changes, "Changes"},
    {Op::LatticeMerge, "Lattices"},
    {Op::Aggregate, "Aggregates and windows"},
    {Op::Timeline, "Timelines"},
    {Op::Project, "Made by the compiler, and seen only in the IR"},
}};

std::string table_code(std::string_view text) {
  std::string cell = "`";
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c);
  return cell + "`";
}

std::string signature_cell(const OpInfo& op) {
  std::vector<std::string_view> arguments;
  for (const ArgumentInfo& argument : op.arguments) {
    arguments.push_back(argument.kind == ArgumentKind::Stream ? "name" : argument.type);
  }
  std::string cell = table_code(fmt::format("{}({})", op.name, fmt::join(arguments, ", ")));
  for (const std::string_view alias : op.aliases) cell += "<br>also " + table_code(alias);
  return cell;
}

std::string ports_cell(const std::vector<PortInfo>& ports, bool many) {
  std::vector<std::string> lines;
  for (const PortInfo& port : ports) {
    const std::string name = port.name.empty() ? "" : fmt::format("[{}] ", port.name);
    lines.push_back(table_code(name + std::string(port.type)) + (port.optional ? " ?" : "") +
                    (port.monotone ? " ↻" : ""));
  }
  return fmt::format("{}{}", fmt::join(lines, "<br>"), many ? ", any number" : "");
}

std::string reference_row(const OpInfo& op) {
  constexpr std::array kStatic = {"persists", "remembers", ""};
  constexpr std::array kOrder = {"makes", "keeps", "loses"};
  return fmt::format("| {} | {} | {} | {} | {} | {} | {} |\n", signature_cell(op),
                     ports_cell(op.inputs, op.has(kManyInputs)),
                     ports_cell(op.outputs, op.has(kManyOutputs)), op.summary,
                     kStatic.at(static_cast<size_t>(op.static_means)),
                     op.outputs.empty() ? "" : kOrder.at(static_cast<size_t>(op.order)),
                     op.has(kOnTimeline) ? "yes" : "");
}

}  // namespace

std::string operator_reference() {
  std::string text(kReferenceIntroduction);
  for (const OpInfo& op : all_operators()) {
    for (const auto& [first, heading] : kReferenceSections) {
      if (first != op.op) continue;
      text += fmt::format(
          "\n## {}\n\n| Operator | In | Out | Gives | `'static` | Order | Timeline |\n"
          "| --- | --- | --- | --- | --- | --- | --- |\n",
          heading);
    }
    text += reference_row(op);
  }
  return text;
}

}  // namespace hfc
