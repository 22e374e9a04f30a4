#include "compiler/analysis/checks/taken_back.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/checks/edit_wording.h"
#include "compiler/analysis/checks/replays.h"
#include "compiler/analysis/closures/item_columns.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"

namespace hfc {
namespace {

// Whether an upsert() is fed by a map() that gives only `(key, Some(value))`.
bool never_removes(const Program& program, const Node& upsert) {
  const Node& feeder = program.nodes[upsert.inputs[0].from.node];
  if (feeder.op != Op::Map) return false;
  Terms terms(program);
  const TermId value = terms.field(evaluate(terms, feeder.functions[0]), 1);
  return terms.is_variant(value, 1) == terms.boolean(true);
}

// The operator that may take an item off a state and leave nothing in its place, if there is one.
NodeId taken_away_by(const Properties& properties, Edge state) {
  const Program& program = properties.program();
  const auto keeps_all = [&](Edge edge) {
    return (properties[edge].grows & (kCover | kPlainCover)) != 0;
  };
  for (Edge at = state; !keeps_all(at); at = program.nodes[at.node].inputs[0].from) {
    const Node& node = program.nodes[at.node];
    if (emits_on_empty(node) || (node.op == Op::Upsert && never_removes(program, node))) break;
    const bool one_for_one = node.op == Op::Map || node.op == Op::Identity || node.op == Op::Tee ||
                             node.op == Op::Inspect || family(node.op) == Family::Sort;
    if (!one_for_one || properties.graph().in_cycle(at.node)) return at.node;
  }
  return {};
}

// Whether a map() gives values that are still changing, with nothing of the key that they are for.
bool drops_key(const Properties& properties, NodeId id) {
  const Node& node = properties.program().nodes[id];
  if (node.op != Op::Map || properties.summaries()[{id, 0}].plain.trend.fixed()) return false;
  const RowKey key = properties.summaries().keys().seen_by(node, 0);
  if (!key || key->empty()) return false;
  Terms terms(properties.program());
  const Columns read = columns_read(terms, evaluate(terms, node.functions[0]));
  return llvm::none_of(*key, [&](uint32_t column) { return llvm::is_contained(read, column); });
}

// Among the stateless operators just before an unpersist(), one that drops_key().
NodeId key_dropped_before(const Properties& properties, NodeId unpersist) {
  const Program& program = properties.program();
  const auto is_step = [&](NodeId id) {
    return info(program.nodes[id].op).has(kStateless) && program.nodes[id].inputs.size() == 1 &&
           !properties.graph().in_cycle(id);
  };
  for (NodeId at = program.nodes[unpersist].inputs[0].from.node; is_step(at);
       at = program.nodes[at].inputs[0].from.node) {
    if (drops_key(properties, at)) return at;
  }
  return {};
}

void warn_of_unpersist(const Properties& properties, NodeId id, Diagnostics& diagnostics) {
  const Program& program = properties.program();
  const Node& node = program.nodes[id];
  const NodeId remover = taken_away_by(properties, node.inputs[0].from);
  const NodeId culprit = remover ? remover : key_dropped_before(properties, id);
  if (!culprit || allows(node, diag::kNeverTakenBack.name) ||
      allows(node, diag::kInconsistent.name) ||
      allows(program.nodes[culprit], diag::kInconsistent.name))
    return;
  std::string fix =
      "use changes() instead of unpersist(), to get each item with 1 when it comes and -1 when it "
      "goes";
  const Horizons& horizons = properties.summaries().horizons();
  if (!is_in_library(node) && horizons.waits_only_for_inputs(horizons.of(id)))
    fix +=
        fmt::format("; or replace {} by seal(), for the final items alone", where(program, node));
  diagnostics
      .report(diag::kNeverTakenBack, written_at(node),
              "timing decides which items unpersist() gives, and its reader cannot tell which of "
              "them still hold")
      .note(written_at(program.nodes[culprit]),
            fmt::format("this {} {}", mention(program, program.nodes[culprit]),
                        remover ? "may later drop an item, which is then never taken back"
                                : "drops the key that says which item a newer one replaces"))
      .help(fix + "; or, if an item need only have held once, say #[allow(never_taken_back)]");
}

}  // namespace

// Goes upstream from each sink that is convergent only by what an unpersist() reports.
void warn_of_items_never_taken_back(const Properties& properties, Diagnostics& diagnostics) {
  const Program& program = properties.program();
  const auto only_reports = [](const EdgeFacts& facts) {
    return verdict_of(facts) == Verdict::Convergent && !has(facts.last, kMerge) && !facts.net;
  };
  const NodeMap<bool> wary = feeds_wary_sink(program, properties.graph());
  std::vector<NodeId> work;
  for (const NodeId id : program.nodes.ids()) {
    if (is_judged(program.nodes[id].op) && wary[id] &&
        properties.verdict(id) == Verdict::Convergent && only_reports(properties.seen_by(id)[0]))
      work.push_back(id);
  }
  NodeMap<bool> seen(program.nodes.size());
  for (size_t next = 0; next < work.size(); ++next) {
    const Node& node = program.nodes[work[next]];
    if (node.op == Op::Unpersist) {
      warn_of_unpersist(properties, work[next], diagnostics);
      continue;
    }
    for (const Input& input : node.inputs) {
      if (!only_reports(properties[input.from]) || seen[input.from.node]) continue;
      seen[input.from.node] = true;
      work.push_back(input.from.node);
    }
  }
}

}  // namespace hfc
