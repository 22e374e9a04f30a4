#include "compiler/passes/push_conditions.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/columns.h"
#include "compiler/passes/cycle_entries.h"
#include "compiler/passes/edit.h"
#include "compiler/passes/join_chains.h"
#include "compiler/passes/spell_term.h"

namespace hfc {
namespace {

// In operators. It bounds the work on a long chain of filters.
constexpr size_t kFurthestMove = 64;

// One part of a filter's condition. Parameter n is column n of the filter's item.
struct Conjunct {
  NodeId filter;
  TermId test;
  bool moved = false;
};

// A term whose parameters, in order, are these columns of a port's rows.
struct Placed {
  TermId term;
  PortColumns at;
};

class ConditionPusher {
 public:
  explicit ConditionPusher(Program& program)
      : program_(program), terms_(program), purity_(program) {}

  void run() {
    for (const NodeId id : program_.nodes.ids()) split(id);
    // Keys go first, since a condition on a key then reaches both inputs.
    make_keys();
    purity_ = Purity(program_);
    move_tests();
    std::map<NodeId, bool> all_moved;
    for (const Conjunct& each : conjuncts_) {
      all_moved.emplace(each.filter, true).first->second &= each.moved;
    }
    for (const auto& [id, moved] : all_moved) {
      if (moved && program_.nodes[id].op == Op::Filter) bypass(program_.nodes[id]);
    }
    tidy(program_);
  }

 private:
  Edge source(Port port) const { return program_.nodes[port.node].inputs[port.index].from; }

  void split(NodeId id) {
    const Node& node = program_.nodes[id];
    if (node.op != Op::Filter && node.op != Op::FilterMap) return;
    if (!can_spare_rows(program_, purity_, node)) return;
    Passage passage = {row_of_parameters(terms_, program_[source({id, 0})].type)};
    passage.pass(terms_, node);
    for (const TermId condition : passage.conditions) {
      for (const TermId test : conjuncts(terms_, condition)) conjuncts_.push_back({id, test});
    }
  }

  Placed at_filter(const Conjunct& conjunct, TermId term) const {
    return {term, {{conjunct.filter, 0}, parameters_of(terms_, term)}};
  }

  // Whether a condition at this port may stand before the operator that feeds it. A filter on
  // lattice values would make their edges carry whole values instead of growth.
  bool can_pass(const Graph& graph, Port port) const {
    const Edge from = source(port);
    const Node& feeder = program_.nodes[from.node];
    return graph.readers(from).size() == 1 && feeder.part == program_.nodes[port.node].part &&
           graph.in_cycle(from.node) == graph.same_cycle(from.node, port.node) &&
           can_spare_rows(program_, purity_, feeder) &&
           llvm::none_of(feeder.inputs, [&](const Input& input) {
             return input.from && holds_lattice(program_.types, program_[input.from].type);
           });
  }

  // The term at an input of the operator that feeds its port.
  std::optional<Placed> step_back(const Placed& placed, uint32_t input) const {
    const NodeId feeder = source(placed.at.port).node;
    std::optional<Columns> columns =
        source_columns(program_, program_.nodes[feeder], input, placed.at.columns);
    if (!columns) return std::nullopt;
    return Placed{placed.term, {{feeder, input}, std::move(*columns)}};
  }

  // The two sides of an equality, at the ports of the join where they meet.
  std::optional<std::pair<Placed, Placed>> meeting(const Graph& graph, Placed a, Placed b) const {
    for (size_t moves = 0; moves < kFurthestMove && can_pass(graph, a.at.port); ++moves) {
      const Node& feeder = program_.nodes[source(a.at.port).node];
      if (feeder.inputs.empty() || (feeder.inputs.size() > 1 && !feeder.join)) break;
      const bool meets = is_inner_join(feeder);
      std::optional<Placed> as[2] = {step_back(a, 0)}, bs[2] = {step_back(b, 0)};
      if (meets) as[1] = step_back(a, 1), bs[1] = step_back(b, 1);
      const size_t input = as[0] && bs[0] ? 0 : 1;
      if (as[input] && bs[input]) {
        a = *as[input];
        b = *bs[input];
        continue;
      }
      if (as[0] && bs[1]) return std::pair(*as[0], *bs[1]);
      if (bs[0] && as[1]) return std::pair(*bs[0], *as[1]);
      break;
    }
    return std::nullopt;
  }

  void make_keys() {
    const Graph graph(program_);
    std::vector<std::pair<Placed, Placed>> keys;
    for (Conjunct& each : conjuncts_) {
      const Term& test = terms_[each.test];
      if (!test.is(Builtin::Eq) || !is_harmless(terms_, each.test)) continue;
      const auto found =
          meeting(graph, at_filter(each, test.args[0]), at_filter(each, test.args[1]));
      if (found) keys.push_back(*found);
      each.moved = found.has_value();
    }
    for (const auto& [left, right] : keys) {
      const JoinColumns equal = {key_column(left), key_column(right)};
      program_.nodes[left.at.port.node].join->equal.push_back(equal);
    }
  }

  std::map<uint32_t, uint32_t> columns_by_parameter(const Placed& placed) const {
    std::map<uint32_t, uint32_t> columns;
    for (const uint32_t parameter : parameters_of(terms_, placed.term)) {
      columns.emplace(parameter, placed.at.columns[columns.size()]);
    }
    return columns;
  }

  // A column of the join's input that holds the term, and is in no class yet.
  JoinColumn key_column(const Placed& key) {
    const Port port = key.at.port;
    const Columns taken = key_columns(program_, program_.nodes[port.node], port.index);
    if (terms_[key.term].kind == TermKind::Parameter &&
        !llvm::is_contained(taken, key.at.columns[0])) {
      return {port.index, key.at.columns[0]};
    }
    const TypeId row = program_[source(port)].type;
    const TypeId wider = program_.types.tuple({row, terms_[key.term].type});
    const TermId whole = row_of_parameters(terms_, row);
    const std::vector<TermId> own = column_terms(terms_, whole);
    std::map<TermId, TermId> renamed;
    for (const auto& [parameter, column] : columns_by_parameter(key)) {
      renamed[terms_.parameter(parameter, terms_[own[column]].type)] = own[column];
    }
    std::map<uint32_t, uint32_t> same;
    for (uint32_t column = 0; column < own.size(); ++column) same[column] = column;
    const TermId body = terms_.record(wider, {whole, substitute(terms_, key.term, renamed)});
    const FunctionId widen =
        spell_over_row(program_, terms_, row, body, same, program_.nodes[port.node].range);
    Node& map = program_.nodes[insert_before(program_, before_unique(program_, port), Op::Map)];
    map.functions = {widen};
    map.outputs[0].type = program_[source(port)].type = wider;
    return {port.index, static_cast<uint32_t>(own.size())};
  }

  // Where a test can stand instead, if that spares some store its rows.
  std::vector<Placed> earlier(const Graph& graph, const Placed& test, size_t moves) const {
    const Edge from = source(test.at.port);
    std::vector<Placed> before;
    const bool leaves_cycle =
        graph.in_cycle(from.node) && !graph.same_cycle(from.node, test.at.port.node);
    const Node& feeder = program_.nodes[from.node];
    if (leaves_cycle && !holds_lattice(program_.types, program_[from].type)) {
      for (const PortColumns& entry : cycle_entries(program_, graph, purity_, test.at)) {
        before.push_back({test.term, entry});
      }
    } else if (moves < kFurthestMove && can_pass(graph, test.at.port)) {
      for (uint32_t input = 0; input < feeder.inputs.size(); ++input) {
        if (const std::optional<Placed> there = step_back(test, input)) before.push_back(*there);
      }
    }
    bool gains = leaves_cycle || !info(feeder.op).has(kStateless);
    std::vector<Placed> found;
    for (const Placed& there : before) {
      const std::vector<Placed> further = earlier(graph, there, moves + 1);
      gains |= !further.empty();
      further.empty() ? found.push_back(there) : llvm::append_range(found, further);
    }
    return gains ? found : std::vector<Placed>();
  }

  void move_tests() {
    const Graph graph(program_);
    std::vector<Placed> tests;
    for (Conjunct& each : conjuncts_) {
      if (each.moved || !is_harmless(terms_, each.test)) continue;
      const std::vector<Placed> found = earlier(graph, at_filter(each, each.test), 0);
      llvm::append_range(tests, found);
      each.moved = !found.empty();
    }
    for (const Placed& test : tests) {
      const Port port = test.at.port;
      const FunctionId passes =
          spell_over_row(program_, terms_, program_[source(port)].type, test.term,
                         columns_by_parameter(test), program_.nodes[port.node].range);
      program_.nodes[insert_before(program_, port, Op::Filter)].functions = {passes};
    }
  }

  Program& program_;
  Terms terms_;
  Purity purity_;
  std::vector<Conjunct> conjuncts_;
};

}  // namespace

void push_conditions(Program& program) {
  program.types.get(TypeKind::Bool);  // For the types of conditions.
  ConditionPusher(program).run();
}

}  // namespace hfc
