#include "compiler/analysis/checks/traps.h"

#include <fmt/format.h>

#include "compiler/analysis/checks/edit_wording.h"
#include "compiler/analysis/checks/replays.h"
#include "compiler/analysis/checks/taken_back.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"

namespace hfc {
namespace {

// A multiset join would also keep the copies that a network makes.
std::string how_to_keep_rows(const Program& program, const Node& join) {
  for (const Input& input : join.inputs) {
    for (const NodeId id : upstream(program, input.from)) {
      const Node& source = program.nodes[id];
      if (source.op == Op::SourceStream && program.inputs[source.stream].at_least_once)
        return "give each row an id, so that only the repeats of " + mention(program, source) +
               " are equal";
    }
  }
  if (is_in_library(join)) return "give each row an id, so that no two are equal";
  return fmt::format("replace {} by {}_multiset(), to keep equal rows", where(program, join),
                     info(join.op).name);
}

void warn_of_set_join(const Properties& properties, const Node& node, const Node& sum,
                      Diagnostics& diagnostics) {
  const Program& program = properties.program();
  const auto repeats = [&](size_t port) {
    const Exclusive exclusive = properties.summaries()[node.inputs[port].from].exclusive;
    if (persists(node, port)) return exclusive != Exclusive::Ever;
    return exclusive == Exclusive::No && !properties.summaries().keys().seen_by(node, port);
  };
  if ((!repeats(0) && !repeats(1)) || allows(node, diag::kSetJoinMergesRows.name) ||
      allows(sum, diag::kSetJoinMergesRows.name))
    return;
  diagnostics
      .report(diag::kSetJoinMergesRows, written_at(node),
              fmt::format(
                  "{} takes each side as a set, so equal rows on {} count only once",
                  mention(program, node),
                  repeats(0) && repeats(1) ? "either side" : port_label(node, repeats(0) ? 0 : 1)))
      .note(written_at(sum), fmt::format("this {} adds them up", mention(program, sum)))
      .help(fmt::format("{}; or, if they should merge, say #[allow({})]",
                        how_to_keep_rows(program, node), diag::kSetJoinMergesRows.name));
}

// A step that is written like a fold's gives results, but each starts from the initial value.
void warn_of_scans(const Program& program, Diagnostics& diagnostics) {
  for (const Node& node : program.nodes) {
    if ((node.op != Op::Scan && node.op != Op::ScanKeyed) ||
        allows(node, diag::kScanNeverChanges.name))
      continue;
    const Function& step = program.functions[node.functions[1]];
    bool reads = false;
    bool changes = false;
    walk(step.body, [&](const Expr& expr) {
      const auto is_accumulator = [&](const Expr* local) {
        return local != nullptr && local->kind == ExprKind::Local &&
               local->index == step.params[0].index;
      };
      reads |= is_accumulator(&expr);
      changes |= is_accumulator(assigned_local(expr));
    });
    if (!reads || changes) continue;
    diagnostics
        .report(diag::kScanNeverChanges, written_at(node),
                fmt::format("the step of {} never changes its accumulator", mention(program, node)))
        .help(
            "its result is only the item; change the accumulator in place: `|acc, x| { *acc += x; "
            "*acc }`");
  }
}

}  // namespace

void warn_of_traps(const Properties& properties, Diagnostics& diagnostics) {
  const Program& program = properties.program();
  const Counting counting(program, properties.graph());
  const Replays replays(properties, counting);
  replays.warn(diagnostics);
  for (const NodeId id : program.nodes.ids()) {
    // Where a replay piles up, that is the fault, and a multiset join would count every copy.
    if (is_set_join(program.nodes[id].op) && counting.after(id) && !replays.piles_up(id))
      warn_of_set_join(properties, program.nodes[id], program.nodes[counting.after(id)],
                       diagnostics);
  }
  warn_of_items_never_taken_back(properties, diagnostics);
  warn_of_scans(program, diagnostics);
}

}  // namespace hfc
