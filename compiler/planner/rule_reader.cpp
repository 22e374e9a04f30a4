#include "compiler/planner/rule_reader.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/analysis/columns.h"
#include "compiler/planner/draft.h"

namespace hfc::planner {
namespace {

using plan::Call;

// While a rule is read, its head is the row on the edge that has been reached.
class RuleReader {
 public:
  explicit RuleReader(const Program& program) : program_(program) {}

  std::vector<ReadRule> read(const Input& input, bool accumulates) {
    const Edge edge = input.from;
    const Node& node = program_.nodes[edge.node];
    const bool lasts = accumulates || program_[edge].delivery != Delivery::Items;
    if (!reads_relations(node) || node.op == Op::Unique) return {atom({edge, lasts})};
    if (node.join) return {join(edge.node)};
    std::vector<ReadRule> all;
    for (const Input& each : node.inputs) llvm::append_range(all, read(each, lasts));
    for (ReadRule& each : all) {
      each.nodes.push_back(edge.node);
      if (node.op == Op::Project) each.rule.head = pick(each.rule.head, node.columns);
      if (!node.functions.empty()) add_call(each.rule, node);
    }
    return all;
  }

 private:
  ReadRule atom(RelationSource source) {
    const size_t width = column_count(program_.types, program_[source.edge].type);
    const Columns row = column_range(std::exchange(variables_, variables_ + width), width);
    return {{.head = row, .body = {{.variables = row}}}, {source}, {source.edge.node}};
  }

  ReadRule join(NodeId id) {
    const Node& node = program_.nodes[id];
    ReadRule both = read(node.inputs[0], false)[0];
    const ReadRule second = read(node.inputs[1], false)[0];
    plan::Rule& rule = both.rule;
    const size_t first_width = rule.head.size();
    llvm::append_range(rule.head, second.rule.head);
    llvm::append_range(rule.body, second.rule.body);
    llvm::append_range(rule.calls, second.rule.calls);
    llvm::append_range(both.sources, second.sources);
    rule.body.back().negated |= negates(node);
    both.nodes = {id};
    rule.origin = origin_of(id);

    const auto variable_of = [&](JoinColumn column) {
      return rule.head[column.input * first_width + column.index];
    };
    for (const JoinColumns& equal : node.join->equal) {
      const uint32_t kept = variable_of(equal[0]), gone = variable_of(equal[1]);
      for_each_variable(rule, [&](uint32_t& each) { each = each == gone ? kept : each; });
    }
    Columns result;
    for (const JoinColumn column : node.join->result) result.push_back(variable_of(column));
    rule.head = std::move(result);
    return both;
  }

  // The call gets only the columns that it reads, and gives only those that it computes.
  void add_call(plan::Rule& rule, const Node& node) {
    const FunctionId function = node.functions[0];
    ColumnUse use = column_use(program_, function);
    Call call = {function, node.op == Op::Filter ? Call::Kind::Test
                           : node.op == Op::Map  ? Call::Kind::Value
                                                 : Call::Kind::Each};
    if (call.kind != Call::Kind::Value) {
      use.examined.insert(use.result.begin(), use.result.end());
      use.examined.erase(ColumnUse::kComputed);
      use.result.assign(column_count(program_.types, node.outputs[0].type), ColumnUse::kComputed);
    }
    call.takes.assign(use.examined.begin(), use.examined.end());
    call.arguments = pick(rule.head, call.takes);
    if (call.kind != Call::Kind::Test) {
      for (uint32_t column = 0; column < use.result.size(); ++column) {
        uint32_t& each = use.result[column];
        if (each == ColumnUse::kComputed) call.gives.push_back(column);
        each = each == ColumnUse::kComputed ? call.results.emplace_back(variables_++)
                                            : rule.head[each];
      }
      rule.head = use.result;
    } else if (!can_fail(program_, function) && !reads_results(rule, call)) {
      call.kind = Call::Kind::EarlyTest;
    }
    rule.calls.push_back(std::move(call));
  }

  static bool reads_results(const plan::Rule& rule, const Call& call) {
    return llvm::any_of(rule.calls, [&](const Call& earlier) {
      return std::ranges::find_first_of(call.arguments, earlier.results) != call.arguments.end();
    });
  }

  const Program& program_;
  size_t variables_ = 0;
};

void number_from_zero(plan::Rule& rule) {
  std::map<uint32_t, uint32_t> numbers;
  for_each_variable(
      rule, [&](uint32_t& each) { each = numbers.emplace(each, numbers.size()).first->second; });
}

}  // namespace

std::vector<ReadRule> read_rules(const Program& program, NodeId unique) {
  const Input& input = program.nodes[unique].inputs[0];
  std::vector<ReadRule> all = RuleReader(program).read(input, input.lifetime != Lifetime::Tick);
  for (ReadRule& each : all) {
    number_from_zero(each.rule);
    if (!each.rule.origin) each.rule.origin = origin_of(input.from.node);
    if (!reads_relations(program.nodes[NodeId(each.rule.origin.index)]))
      each.rule.origin = origin_of(unique);
  }
  return all;
}

}  // namespace hfc::planner
