#include "compiler/report/explain.h"

#include <fmt/format.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "compiler/analysis/checks/verdict_warnings.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/verdicts/traits.h"
#include "compiler/ir/printer.h"
#include "compiler/plan/words.h"
#include "compiler/report/parts_tables.h"
#include "compiler/report/plan_summary.h"
#include "compiler/report/table.h"
#include "compiler/report/worker_tables.h"

namespace hfc {
namespace {

// By line, and within one line from feeder to reader.
std::vector<NodeId> reading_order(const Program& program) {
  const Graph graph(program);
  std::vector<NodeId> order;
  for (const Component& component : graph.components())
    order.insert(order.end(), component.nodes.begin(), component.nodes.end());
  std::ranges::stable_sort(order, {},
                           [&](NodeId id) { return written_at(program.nodes[id]).line; });
  return order;
}

Cell line_of(const Node& node) { return size_t{written_at(node).line}; }

std::string edge_title(const Program& program, Edge edge) {
  return title_of(program, program.nodes[edge.node]) + output_label(program, edge);
}

std::string promise(const Properties& properties, NodeId sink) {
  const EdgeFacts facts = properties.seen_by(sink)[0];
  switch (properties.verdict(sink)) {
    case Verdict::Deterministic:
      return "each tick is the same in every run";
    case Verdict::Consistent:
      return has(facts.total | facts.each, kSet) ? "every run gives the same set of items"
                                                 : "every run gives the same merge of items";
    case Verdict::Convergent:
      if (has(facts.last, kMerge)) return "the last tick is the same in every run";
      return facts.net ? "the changes add up the same in every run"
                       : "the edge before unpersist() ends the same in every run";
    case Verdict::Inconsistent:
      break;
  }
  const NodeId cause = properties.cause(sink);
  return fmt::format("line {}: {}", written_at(properties.program().nodes[cause]).line,
                     why_timing_matters(properties, cause));
}

Table verdicts_table(const Properties& properties, Op op) {
  const Program& program = properties.program();
  const bool outputs = op == Op::DestSink;
  std::vector<NodeId> sinks = reading_order(program);
  std::erase_if(sinks, [&](NodeId id) { return program.nodes[id].op != op; });
  std::ranges::stable_sort(sinks, {}, [&](NodeId id) { return program.nodes[id].stream; });
  Table table{outputs ? "outputs" : "for_each",
              outputs ? "Outputs" : "Calls of for_each()",
              {{"name", outputs ? "name" : ""},
               {"line", outputs ? "" : "line"},
               {"verdict", "verdict"},
               {"reason", "meaning"}}};
  for (const NodeId id : sinks) {
    const Node& node = program.nodes[id];
    table.rows.push_back({outputs ? program.outputs[node.stream].name : "for_each", line_of(node),
                          std::string(verdict_name(properties.verdict(id))),
                          promise(properties, id)});
  }
  return table;
}

Table edges_table(const Properties& properties, const Traits& traits) {
  const Program& program = properties.program();
  Table table{"edges",
              "Edges, as written",
              {{"line", "line"},
               {"operator", "out of"},
               {"verdict", "verdict"},
               {"values", "V"},
               {"order", "O"},
               {"batching", "P"},
               {"monotonicity", "M"},
               {"atoms", "@"},
               {"exclusive", "X"},
               {"type", "T"},
               {"monotone", ""},
               {"deterministic", ""},
               {"tainted", ""}}};
  table.legend =
      "  V, O, P: values, order and batching are the same in every run; M: from tick to tick;\n"
      "  @: items are atoms; X: items do not overlap; T: type\n";
  for (const NodeId id : reading_order(program)) {
    for (uint32_t port = 0; port < program.nodes[id].outputs.size(); ++port) {
      const Edge edge = {id, port};
      const EdgeProperties found = traits.of(edge);
      const bool monotone = found.monotonicity == Monotonicity::Monotone;
      const std::string direction = monotone ? "monotone"
                                    : found.monotonicity == Monotonicity::AntiMonotone
                                        ? "anti-monotone"
                                        : "neither";
      table.rows.push_back({line_of(program.nodes[id]), edge_title(program, edge),
                            std::string(verdict_name(properties.verdict(edge))), found.values,
                            found.order, found.batching, direction, found.atoms, found.exclusive,
                            program.types.spell(found.type), monotone, found.deterministic,
                            found.tainted});
    }
  }
  return table;
}

Table ports_table(const Program& program, const Traits& traits) {
  Table table{"ports",
              "Ports, as written",
              {{"line", "line"},
               {"operator", "into"},
               {"associative", "associative"},
               {"commutative", "commutative"},
               {"idempotent", "idempotent"},
               {"preserves", "preserves"},
               {"fixes", "fixes"},
               {"loses", "loses"}}};
  table.legend =
      "  associative: blind to batching; commutative: to order; idempotent: to repeats\n";
  for (const NodeId id : reading_order(program)) {
    const Node& node = program.nodes[id];
    for (uint32_t port = 0; !node.outputs.empty() && port < node.inputs.size(); ++port) {
      if (!node.inputs[port].from) continue;
      const PortProperties found = traits.of(Port{id, port});
      const auto letters = [&](PortEffect effect) {
        std::vector<std::string> all;
        for (size_t i = 0; i < kPropertyLetters.size(); ++i) {
          if (found.effects[i] == effect) all.emplace_back(kPropertyLetters[i]);
        }
        return all;
      };
      table.rows.push_back({line_of(node), port_label(node, port) + title_of(program, node),
                            found.associative, found.commutative, found.idempotent,
                            letters(PortEffect::Preserves), letters(PortEffect::Fixes),
                            letters(PortEffect::Loses)});
    }
  }
  return table;
}

Table operators_table(const Program& compiled, const NodeMap<OperatorSummary>& summaries) {
  Table table{"operators",
              "Operators, as compiled",
              {{"line", "line"},
               {"operator", "operator"},
               {"delivery", "gives"},
               {"cost", "cost per change"},
               {"state", "keeps"}}};
  for (const NodeId id : reading_order(compiled)) {
    const Node& node = compiled.nodes[id];
    const std::string& kept = summaries[id].state;
    table.rows.push_back(
        {line_of(node), title_of(compiled, node),
         node.outputs.empty() ? Cell() : std::string(delivery_name(node.outputs[0].delivery)),
         std::string(word_for(plan::kCosts, summaries[id].cost)), kept.empty() ? Cell() : kept});
  }
  return table;
}

Table replays_table(const Program& compiled) {
  Table table{"replays", "Replays", {{"line", "line"}, {"reason", "reason"}}};
  for (const NodeId id : reading_order(compiled)) {
    const Node& node = compiled.nodes[id];
    if (!node.reason.empty()) table.rows.push_back({line_of(node), node.reason});
  }
  return table;
}

// Replays have a table of their own, or are too small to be listed; a seal() goes over its rows
// once.
Table growth_table(const Program& compiled, const NodeMap<OperatorSummary>& summaries) {
  Table table{"growth",
              "Other work that grows with the state",
              {{"line", "line"}, {"operator", "operator"}, {"reason", "reason"}}};
  for (const NodeId id : reading_order(compiled)) {
    const Node& node = compiled.nodes[id];
    if (summaries[id].growth.empty() || !node.reason.empty() || family(node.op) == Family::Replay)
      continue;
    table.rows.push_back({line_of(node), std::string(name_of(node)), summaries[id].growth});
  }
  return table;
}

struct Explanation {
  std::vector<Table> verdicts;
  bool replicable = true;
  std::string replication = "free: replicas that get the same input need no coordination";
  std::vector<Table> details;
};

Explanation explanation(const Program& written, const Program& compiled, const Split* split) {
  const Properties properties(written);
  const Traits traits(properties);
  Explanation all;
  all.verdicts = {verdicts_table(properties, Op::DestSink),
                  verdicts_table(properties, Op::ForEach)};
  const NodeMap<OperatorSummary> summaries = summarize_plan(compiled);
  all.details = {replays_table(compiled), growth_table(compiled, summaries),
                 operators_table(compiled, summaries), edges_table(properties, traits),
                 ports_table(written, traits)};
  const std::vector<Table> workers = worker_tables(compiled);
  all.details.insert(all.details.begin() + 3, workers.begin(), workers.end());
  if (split) {
    const std::vector<Table> parts = parts_tables(*split);
    all.details.insert(all.details.begin() + 2, parts.begin(), parts.end());
  }
  Verdict weakest = Verdict::Consistent;
  for (const NodeId id : written.nodes.ids()) {
    const Node& node = written.nodes[id];
    if (!is_judged(node.op) || properties.verdict(id) >= weakest) continue;
    weakest = properties.verdict(id);
    all.replicable = false;
    all.replication =
        fmt::format("needs coordination: replicas {} on {}",
                    weakest == Verdict::Convergent ? "end the same, but may for a time disagree"
                                                   : "may disagree for good",
                    mention(written, node));
  }
  return all;
}

nlohmann::ordered_json table_json(const Table& table) {
  nlohmann::ordered_json rows = nlohmann::ordered_json::array();
  for (const std::vector<Cell>& cells : table.rows) {
    nlohmann::ordered_json& row = rows.emplace_back();
    for (size_t i = 0; i < cells.size(); ++i) {
      nlohmann::ordered_json& field = row[table.columns[i].key];
      std::visit(
          [&]<class T>(const T& value) {
            if constexpr (!std::is_same_v<T, std::monostate>) field = value;
          },
          cells[i]);
    }
  }
  return rows;
}

}  // namespace

std::string explain_as_text(const Program& written, const Program& compiled, const Split* split) {
  const Explanation all = explanation(written, compiled, split);
  std::string text;
  for (const Table& table : all.verdicts) {
    if (!table.rows.empty()) text += table_text(table) + "\n";
  }
  text += fmt::format("Replication{}{}\n", all.replicable ? " is " : " ", all.replication);
  for (const Table& table : all.details) text += "\n" + table_text(table);
  return text;
}

std::string explain_as_json(const Program& written, const Program& compiled, const Split* split) {
  const Explanation all = explanation(written, compiled, split);
  nlohmann::ordered_json json;
  for (const Table& table : all.verdicts) json[table.key] = table_json(table);
  json["replicable"] = all.replicable;
  for (const Table& table : all.details) json[table.key] = table_json(table);
  return json.dump(2) + "\n";
}

}  // namespace hfc
