// Verifies a node's ports, arguments and types against the table of operators.
#include <fmt/core.h>

#include <algorithm>
#include <vector>

#include "compiler/ir/verify/findings.h"
#include "compiler/ir/verify/type_matcher.h"

namespace hfc::verifier {
namespace {

std::vector<TypeId> param_types(const Function& function) {
  std::vector<TypeId> types;
  for (const Pattern& param : function.params) types.push_back(param.type);
  return types;
}

bool is_scan(Op op) { return op == Op::Scan || op == Op::ScanKeyed; }

class TypeVerifier {
 public:
  TypeVerifier(const Program& program, const Node& node)
      : program_(program), node_(node), op_(info(node.op)), matcher_(program.types) {}

  void verify() {
    if (node_.join) return verify_join(program_, node_), times();
    if (node_.op == Op::Project) project();
    for (size_t port = 0; port < node_.inputs.size(); ++port) input(port);
    if (node_.op == Op::Demux) {
      return demux(program_.types[program_[node_.inputs[0].from].type]);
    }
    const bool ends_region = node_.op == Op::Changes && program_[node_.inputs[0].from].time;
    if (ends_region) match("time", "C", program_[node_.inputs[0].from].time);
    for (size_t port = 0; port < node_.outputs.size(); ++port) {
      const std::string_view pattern = op_.outputs[op_.has(kManyOutputs) ? 0 : port].type;
      match("output", ends_region ? "(T, C, i64)" : pattern, node_.outputs[port].type);
    }
    size_t next = 0;
    for (const ArgumentInfo& argument : op_.arguments) {
      if (argument.kind == ArgumentKind::Stream) {
        match("stream", argument.type,
              node_.op == Op::DestSink ? program_.outputs[node_.stream].type
                                       : program_.inputs[node_.stream].type);
      } else if (argument.kind == ArgumentKind::Aggregation) {
        aggregation(*node_.aggregation);
      } else {
        function(argument.type, program_.functions[node_.functions[next++]]);
      }
    }
    times();
  }

 private:
  void match(std::string_view what, std::string_view pattern, TypeId type) {
    if (matcher_.match(pattern, type)) return;
    throw Fault{node_.range, fmt::format("the {} of {} is {}, which does not fit {}", what,
                                         op_.name, program_.types.spell(type), pattern)};
  }

  void input(size_t port) {
    const Input& in = node_.inputs[port];
    if (!in.from) return;
    match("input", op_.input(port).type, program_[in.from].type);
  }

  void demux(const Type& choice) const {
    require(choice.kind == TypeKind::Enum &&
                std::ranges::equal(choice.parts, node_.outputs, {}, {}, &Output::type),
            node_.range, "demux needs an enum, and an output for each variant's payload");
  }

  void project() const {
    const std::vector<TypeId> given =
        column_types(program_.types, program_[node_.inputs[0].from].type);
    const auto exists = [&](uint32_t column) { return column < given.size(); };
    require(std::ranges::all_of(node_.columns, exists) &&
                pick(given, node_.columns) == column_types(program_.types, node_.outputs[0].type),
            node_.range, "project's columns do not make up its output");
  }

  void function(std::string_view pattern, const Function& function) {
    const std::vector<TypeId> params = param_types(function);
    // A fold's step in place gives its result in its first parameter.
    const TypeId result = function.in_place && !is_scan(node_.op) ? params[0] : function.result;
    if (matcher_.match_function(pattern, params, result)) return;
    throw Fault{node_.range, fmt::format("an argument of {} does not fit {}", op_.name, pattern)};
  }

  void aggregation(const Aggregation& whole) {
    std::vector<TypeId> results;
    for (const AggregateCall& call : whole.calls) {
      const bool limited = call.kind == AggregateKind::Top || call.kind == AggregateKind::Bottom;
      require((call.argument || call.kind == AggregateKind::Count) &&
                  static_cast<bool>(call.limit) == limited,
              node_.range, "an aggregate has the wrong number of arguments");
      if (call.limit) function("i64", program_.functions[call.limit]);
      if (call.argument) {
        const std::vector<TypeId> params = param_types(program_.functions[call.argument]);
        require(params.size() == 1, node_.range, "an aggregate's argument must take one row");
        match("row", "T", params[0]);
      }
      results.push_back(call.result);
    }
    const Function& finish = program_.functions[whole.finish];
    require(param_types(finish) == results, node_.range, "the formula must take each aggregate");
    match("formula", "U", finish.result);
  }

  void times() {
    const TypeId time = node_.inputs.empty() ? TypeId() : program_[node_.inputs[0].from].time;
    require(!time || op_.has(kOnTimeline) || op_.has(kInternal), node_.range,
            "this operator cannot stand on a timeline");
    for (const Input& in : node_.inputs) {
      require(!in.from || program_[in.from].time == time, node_.range, "its inputs' times differ");
    }
    if (node_.op == Op::Timeline) {
      require(static_cast<bool>(node_.outputs[0].time), node_.range, "a timeline needs a time");
      return match("time", "C", node_.outputs[0].time);
    }
    for (const Output& output : node_.outputs) {
      require(output.time == (node_.op == Op::Changes ? TypeId() : time), node_.range,
              "an output's time does not follow from the inputs'");
    }
  }

  const Program& program_;
  const Node& node_;
  const OpInfo& op_;
  TypeMatcher matcher_;
};

void verify_arguments(const Program& program, const Node& node) {
  const auto count = [&](ArgumentKind kind) -> size_t {
    return std::ranges::count(info(node.op).arguments, kind, &ArgumentInfo::kind);
  };
  require(node.functions.size() == count(ArgumentKind::Constant) + count(ArgumentKind::Closure) &&
              node.join.has_value() == (node.op == Op::Equijoin) &&
              node.aggregation.has_value() == (count(ArgumentKind::Aggregation) != 0),
          node.range, "wrong number of arguments");
  for (const FunctionId function : functions_of(node)) {
    require(function.index < program.functions.size(), node.range, "no such function");
  }
  const size_t streams = node.op == Op::DestSink ? program.outputs.size() : program.inputs.size();
  require(count(ArgumentKind::Stream) == 0 || node.stream < streams, node.range, "no such stream");
  require(!node.part || node.part.index < program.parts.size(), node.range, "no such part");
}

}  // namespace

void verify_ports(const Program& program, const Node& node) {
  const OpInfo& op = info(node.op);
  require(op.has(kManyInputs) || node.inputs.size() == op.inputs.size(), node.range,
          "wrong number of inputs");
  require(op.has(kManyOutputs) || node.outputs.size() == op.outputs.size(), node.range,
          "wrong number of outputs");
  for (size_t port = 0; port < node.inputs.size(); ++port) {
    const Edge from = node.inputs[port].from;
    require(from || op.input(port).optional, node.range, "a required input is open");
    require(!from || (from.node.index < program.nodes.size() &&
                      from.port < program.nodes[from.node].outputs.size()),
            node.range, "an input reads an output that does not exist");
  }
  for (const Output& output : node.outputs) {
    require(static_cast<bool>(output.type), node.range, "an output has no type");
  }
  verify_arguments(program, node);
}

void verify_types(const Program& program, const Node& node) {
  TypeVerifier(program, node).verify();
}

}  // namespace hfc::verifier
