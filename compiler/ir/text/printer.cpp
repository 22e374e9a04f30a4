// Writes a program's declarations and nodes; expr_printer.cpp writes its functions.
#include "compiler/ir/printer.h"

#include <fmt/format.h>

#include <algorithm>
#include <vector>

#include "compiler/ir/text/expr_printer.h"
#include "compiler/ir/text/spelling.h"

namespace hfc {
namespace ir_text {
namespace {

// A longer operation does not push every other line's type to the right.
constexpr size_t kWidestAlignedOperation = 56;

std::string commas(const std::vector<std::string>& items) {
  return fmt::format("{}", fmt::join(items, ", "));
}

std::string print_types(const Types& types) {
  std::string text;
  for (const TypeId id : types.ids()) {
    const Type& type = types[id];
    if (type.kind != TypeKind::Struct && type.kind != TypeKind::Enum) continue;
    std::vector<std::string> members;
    for (size_t at = 0; at < type.parts.size(); ++at) {
      members.push_back(spell_name(type.labels[at]) + ": " + spell_type(types, type.parts[at]));
    }
    text += fmt::format("{} {} {{ {} }}", type.kind == TypeKind::Struct ? "struct" : "enum",
                        spell_type(types, id), commas(members));
    members.clear();
    for (const std::string& style : type.json) members.push_back(quote(style));
    text += members.empty() ? "\n" : " json(" + commas(members) + ")\n";
  }
  return text;
}

std::string print_table(const InputStream& input) {
  if (input.is_network) return " network";
  if (input.table == TableKind::None) return input.lines ? " lines " + quote(input.path) : "";
  std::string text = input.no_history ? " no_history" : "";
  text += input.table == TableKind::Grows ? " table" : " changing_table";
  if (!input.key.empty()) text += fmt::format(" key({})", fmt::join(input.key, ", "));
  return input.path.empty() ? text : text + " path " + quote(input.path);
}

std::string print_declarations(const Program& program, const Labels& labels) {
  std::string text = program.skips_errors ? "skips_errors\n" : "";
  for (const InputStream& input : program.inputs) {
    text += fmt::format("input @{}: {}{}{}{}\n", spell_name(input.name),
                        spell_type(program.types, input.type), input.ordered ? " ordered" : "",
                        input.at_least_once ? " at_least_once" : "", print_table(input));
  }
  for (const OutputStream& output : program.outputs) {
    text += "output @" + spell_name(output.name) + ": " + spell_type(program.types, output.type);
    if (output.required != Verdict::Inconsistent) {
      text += fmt::format(" require {}", verdict_name(output.required));
    }
    if (output.emit != Emit::None)
      text += fmt::format(" emit {}", kEmitNames.at(static_cast<size_t>(output.emit)));
    if (output.lines) text += " lines " + quote(output.path);
    text += output.allow_inconsistent ? " allow_inconsistent\n" : "\n";
  }
  for (const Part& part : program.parts) {
    text += fmt::format("part {}[{}]\n", spell_name(part.name), part.instances);
  }
  for (size_t at = 0; at < program.globals.size(); ++at) {
    const Global& global = program.globals[at];
    text += fmt::format("{} {} = {}\n", global.is_param ? "param" : "const", labels.globals[at],
                        labels.functions[global.value]);
  }
  return text;
}

std::string print_columns(const JoinColumns& columns, std::string_view separator = ", ") {
  std::vector<std::string> words;
  for (const JoinColumn column : columns) {
    words.push_back(fmt::format("{}.{}", column.input, column.index));
  }
  return fmt::to_string(fmt::join(words, separator));
}

std::string print_join(const JoinShape& join, const Labels& labels) {
  std::vector<std::string> tests;
  for (const FunctionId function : join.computed) {
    tests.push_back("compute " + labels.functions[function]);
  }
  for (const JoinColumns& equal : join.equal) tests.push_back(print_columns(equal, " = "));
  for (const JoinCondition& condition : join.conditions) {
    tests.push_back(labels.functions[condition.test] + "(" + print_columns(condition.columns) +
                    ")");
  }
  return fmt::format("{}{}=> {}", join.method == JoinShape::Method::Intersect ? "intersect " : "",
                     tests.empty() ? "" : commas(tests) + " ", print_columns(join.result));
}

std::string print_operation(const Program& program, const Node& node, const Labels& labels) {
  std::string text = node_title(node, info(node.op).name);
  std::vector<std::string> words;
  for (const FunctionId function : node.functions) words.push_back(labels.functions[function]);
  if (node.aggregation)
    words.push_back(print_aggregation(*node.aggregation, program.types, labels));
  if (node.join) words.push_back(print_join(*node.join, labels));
  for (const uint32_t column : node.columns) words.push_back(std::to_string(column));
  if (!words.empty()) text += "(" + commas(words) + ")";

  if (node.op == Op::DestSink) text += " @" + spell_name(program.outputs[node.stream].name);
  if (reads_input(node.op)) {
    text += " @" + spell_name(program.inputs[node.stream].name);
  }
  words.clear();
  for (const Input& input : node.inputs) {
    words.push_back(input.from ? fmt::format("%{}", input.from.node.index) : "_");
    if (input.negated) words.back().insert(0, "not ");
    if (input.from.port != 0) words.back() += fmt::format("[{}]", input.from.port);
  }
  return words.empty() ? text : text + " " + commas(words);
}

std::string print_outputs(const Types& types, const Node& node) {
  std::vector<std::string> outputs;
  for (const Output& output : node.outputs) {
    std::string& text = outputs.emplace_back(spell_type(types, output.type));
    if (output.time) text += " at " + spell_type(types, output.time);
    if (output.delivery != Delivery::Items)
      text += "  " + std::string(delivery_name(output.delivery));
    if (output.ranked) text += " ranked";
  }
  return commas(outputs);
}

std::string print_attributes(const Program& program, const Node& node) {
  std::string text;
  if (!node.name.empty()) text += "  in " + spell_name(node.name);
  if (node.part) text += "  on " + spell_name(program.parts[node.part].name);
  for (const auto& [name, law] : kLaws) {
    if (node.assumed.*law) text += fmt::format("  assume {}", name);
  }
  for (const std::string& warning : node.allowed) text += "  allow " + spell_name(warning);
  if (node.in_rule) text += "  rule";
  if (node.is_volatile) text += "  volatile";
  if (!node.reason.empty()) text += "  because " + quote(node.reason);
  return text;
}

std::string print_node_lines(const Program& program, const Labels& labels) {
  const size_t id_width =
      fmt::formatted_size("%{} = ", std::max<size_t>(program.nodes.size(), 1) - 1);
  Store<std::string, Node> operations;
  size_t width = 0;
  for (const Node& node : program.nodes) {
    const size_t size = operations[operations.add(print_operation(program, node, labels))].size();
    if (!node.outputs.empty() && size <= kWidestAlignedOperation) width = std::max(width, size);
  }
  std::string text;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    if (node.outputs.empty()) {
      text += std::string(id_width, ' ') + operations[id];
    } else {
      text += fmt::format("{:>{}}{:<{}} : {}", fmt::format("%{} = ", id.index), id_width,
                          operations[id], width, print_outputs(program.types, node));
    }
    text += print_attributes(program, node) + "\n";
  }
  return text;
}

}  // namespace

std::string print_aggregation(const Aggregation& aggregation, const Types& types,
                              const Labels& labels) {
  std::vector<std::string> calls;
  for (const AggregateCall& call : aggregation.calls) {
    std::vector<std::string> arguments;
    if (call.argument) arguments.push_back(labels.functions[call.argument]);
    if (call.limit) arguments.push_back(labels.functions[call.limit]);
    const std::string_view precision = call.precision == Precision::Exact     ? "exact "
                                       : call.precision == Precision::Shifted ? "shifted "
                                                                              : "";
    calls.push_back(fmt::format("{}{}({}): {}", precision,
                                kAggregateNames[static_cast<size_t>(call.kind)], commas(arguments),
                                spell_type(types, call.result)));
  }
  return fmt::format("{{{} => {}{}}}", commas(calls), labels.functions[aggregation.finish],
                     aggregation.emits_on_empty ? " on_empty" : "");
}

}  // namespace ir_text

std::string_view lifetime_name(Lifetime lifetime) {
  return ir_text::kLifetimes.at(static_cast<size_t>(lifetime));
}

std::string_view delivery_name(Delivery delivery) {
  return ir_text::kDeliveries.at(static_cast<size_t>(delivery));
}

std::string node_title(const Node& node, std::string_view name) {
  std::vector<std::string> ports;
  for (const Input& input : node.inputs) {
    ports.push_back(fmt::format("{}{}{}", lifetime_name(input.lifetime),
                                input.distinct ? " distinct" : "",
                                input.integrates ? " integrates" : ""));
  }
  const bool plain = std::ranges::all_of(ports, [](const auto& port) { return port == "'tick"; });
  return std::string(name) + (plain ? "" : "<" + ir_text::commas(ports) + ">");
}

std::string print_nodes(const Program& program) {
  return ir_text::print_node_lines(program, ir_text::Labels(program));
}

std::string print_ir(const Program& program) {
  const ir_text::Labels labels(program);
  Types types = program.types;
  std::string functions;
  for (const FunctionId id : program.functions.ids()) {
    functions += ir_text::print_function(program, id, labels, types);
  }
  std::string text;
  for (const std::string& section :
       {ir_text::print_types(program.types), ir_text::print_declarations(program, labels),
        functions,
        (program.delivered ? "delivered\n" : "") + ir_text::print_node_lines(program, labels)}) {
    if (!section.empty()) text += (text.empty() ? "" : "\n") + section;
  }
  return text;
}

}  // namespace hfc
