#include "compiler/analysis/checks/verdict_warnings.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <optional>

#include "compiler/analysis/checks/edits.h"
#include "compiler/analysis/checks/fixes.h"
#include "compiler/analysis/checks/replays.h"
#include "compiler/analysis/diagnostic_kinds.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"
#include "compiler/analysis/signature.h"

namespace hfc {
namespace {

constexpr size_t kMaxSourcesShown = 3;
constexpr size_t kMaxOutputsNamed = 4;
// Each story walks the graph, so only so many are told in full.
constexpr size_t kMaxStories = 50;

constexpr std::string_view kSeesTransients =
    "keeps states that its input only passes through, and other timing passes through others";

// For an operator that has seen all the items, and still disagrees.
std::string_view what_differs(Likeness items, Laws laws) {
  if (!has(items, kSet)) return "depends on values whose way of growing depends on timing";
  if (!has(items, kBag) && !laws.idempotent)
    return "counts every copy of an item, and timing decides how many there are";
  if (has(items, kFirsts) && !has(items, kSequence))
    return "is misled by an item that comes again after later ones";
  return "depends on the order of its input, which is not fixed";
}

std::string why_in_one_tick(const Properties& properties, NodeId id) {
  const Node& node = properties.program().nodes[id];
  const std::vector<EdgeFacts> ports = properties.seen_by(id);
  if (info(node.op).has(kStateless)) {
    if (node.inputs.size() > 1)
      return "mixes a state that is repeated in every tick with items that come once";
    return ports[0].net
               ? "looks at single changes, and timing decides which changes there are"
               : "looks at the steps by which a value grows, and timing decides what they are";
  }
  for (size_t i = 0; i < ports.size(); ++i) {
    if (has(ports[i].last, kMerge) || ports[i].moment != kAnyTick) continue;
    if (!has(ports[i].total, kMerge))
      return "is fed updates on the way to a result, and timing decides which there are";
    if (ports.size() == 1)
      return "starts afresh in each tick, so it depends on how its input is cut into ticks";
    return fmt::format(
        "forgets {} after each tick, so it matters what the other side holds just then",
        port_label(node, i));
  }
  Likeness items = kIdentical;
  for (const EdgeFacts& port : ports) items &= port.moment == kAnyTick ? port.last : port.total;
  const Laws laws = properties.summaries().laws(id);
  if (is_join(node.op) || is_negation(node.op) || node.op == Op::AsOf ||
      (ports.size() == 2 && has(items, kSequence))) {
    return "gets one side in a single tick, when the other may or may not be there";
  }
  if (emits_on_empty(node) && ports[0].moment != kAnyTick) {
    return "also answers in the ticks that have no input for it, and timing decides whether there "
           "are any";
  }
  return std::string(what_differs(items, laws));
}

std::string why(const Properties& properties, NodeId id) {
  const Node& node = properties.program().nodes[id];
  if (node.op == Op::SourceInterval) return "follows the clock";
  if (node.op == Op::SourceStream) return "is a network, which may lose any message";
  if (properties.summaries().varies(id) == Varies::WithTick)
    return "reads current_tick(), and timing decides in which tick an item comes";
  if (properties.summaries().varies(id) == Varies::Freely)
    return "has a closure that gives other results in other runs";
  if (waits_for_end(node) && properties.summaries().horizons().lags(id))
    return "may act before a frontier that it does not wait for lets its input through";
  if (node.op == Op::DeferTickLazy) return "hands its items on only if another tick happens to run";
  for (size_t i = 0; i < node.inputs.size(); ++i) {
    const Edge from = node.inputs[i].from;
    const bool stores =
        persists(node, i) || info(node.op).static_means == StaticMeans::Nothing || remembers(node);
    if (from && stores && !has(properties[from].total, kMerge) && node.op != Op::Changes) {
      return std::string(node.op == Op::DeferTick ? "lags a tick behind a state that changes"
                                                  : kSeesTransients);
    }
  }
  const EdgeFacts first = properties.seen_by(id)[0];
  const Family kind = family(node.op);
  if (node.op == Op::Seal) return "passes on only the last tick, and timing decides what is in it";
  if (node.op == Op::Changes) {
    return !has(first.last, kMerge) ? "compares ticks, and timing decides what is in each"
                                    : std::string(what_differs(first.last, {}));
  }
  if (kind == Family::Window && node.inputs[1].from)
    return "drops or keeps a row by whether it comes before its [watermark]";
  const bool sees_all_ticks = kind == Family::Window || kind == Family::Integrate ||
                              kind == Family::Timeline || kind == Family::Upsert ||
                              kind == Family::Expire || (is_running(node.op) && remembers(node));
  if (!sees_all_ticks) return why_in_one_tick(properties, id);
  return std::string(what_differs(first.total, {.idempotent = kind == Family::Upsert}));
}

std::string how_it_arrives(const InputStream& input) {
  if (input.is_network) return fmt::format("`{}` may lose messages, and reorder them", input.name);
  return fmt::format("input `{}` is live: its items may be cut into ticks anywhere{}{}", input.name,
                     input.ordered ? "" : ", in any order",
                     input.at_least_once ? ", and may repeat" : "");
}

// These have a warning of their own, which says more than that a sum is inconsistent.
std::vector<Port> states_counted_again(const Properties& properties) {
  const Counting counting(properties.program(), properties.graph());
  const Replays replays(properties, counting);
  std::vector<Port> ports = replays.counted_again();
  std::erase_if(ports, [&](Port port) {
    return !replays.is_whole_state(properties.program().nodes[port.node].inputs[port.index].from);
  });
  return ports;
}

Program without_storing(Program program, const std::vector<Port>& ports) {
  for (const Port port : ports) {
    Node& node = program.nodes[port.node];
    node.inputs[port.index].lifetime = Lifetime::Tick;
    if (node.op == Op::Persist) node.op = Op::Identity;
  }
  return program;
}

class Reporter {
 public:
  // `mended` are the ports at which the program differs from what the user wrote.
  Reporter(const Properties& properties, Excuses excuses, Diagnostics& diagnostics,
           std::vector<Port> mended = {})
      : properties_(properties),
        program_(properties.program()),
        fixes_(properties, excuses),
        diagnostics_(diagnostics),
        mended_(std::move(mended)) {}

  void refuse(NodeId sink, Verdict required) {
    const Node& node = program_.nodes[sink];
    const Verdict verdict = properties_.verdict(sink);
    const NodeId cause =
        verdict == Verdict::Inconsistent ? properties_.cause(sink) : weakened_at(sink, required);
    Diagnostic& error =
        diagnostics_.report(diag::kVerdictTooWeak, program_.outputs[node.stream].range,
                            fmt::format("{} must be {}, but is {}", mention(program_, node),
                                        verdict_name(required), verdict_name(verdict)));
    if (++stories_ > kMaxStories) return;
    show_sources(error, cause);
    const Node& culprit = program_.nodes[cause];
    if (verdict == Verdict::Inconsistent) {
      error.note(written_at(culprit), why_timing_matters(properties_, cause));
    } else if (!culprit.inputs.empty()) {
      error.note(written_at(culprit),
                 fmt::format("{} shows states on the way that other timing would skip",
                             mention(program_, culprit)));
    }
    error.help(fixes_.find(cause, sink, required));
  }

  // One warning for each cause, naming the sinks that it spoils.
  void warn(const std::vector<NodeId>& sinks) {
    std::map<NodeId, std::vector<NodeId>> spoiled;
    for (const NodeId sink : sinks) spoiled[properties_.cause(sink)].push_back(sink);
    NodeMap<bool> seen(program_.nodes.size());
    for (const NodeId sink : sinks) {
      for (std::vector<NodeId> work = {sink}; !work.empty();) {
        const Node& node = program_.nodes[work.back()];
        work.pop_back();
        for (const Input& input : node.inputs) {
          if (!input.from || !properties_.cause(input.from) || seen[input.from.node]) continue;
          seen[input.from.node] = true;
          work.push_back(input.from.node);
          spoiled.try_emplace(properties_.cause(input.from), 1, sink);
        }
      }
    }
    for (const auto& [cause, victims] : spoiled) {
      if (!allows(program_.nodes[cause], diag::kInconsistent.name)) warn(cause, victims);
    }
  }

 private:
  void warn(NodeId cause, const std::vector<NodeId>& sinks) {
    const Node& node = program_.nodes[cause];
    std::vector<std::string> names;
    for (size_t i = 0; i < std::min(sinks.size(), kMaxOutputsNamed); ++i) {
      const Node& sink = program_.nodes[sinks[i]];
      names.push_back(sink.op == Op::DestSink
                          ? mention(program_, sink)
                          : fmt::format("the for_each() at line {}", written_at(sink).line));
    }
    if (names.size() < sinks.size())
      names.push_back(fmt::format("{} more", sinks.size() - names.size()));
    Diagnostic& warning = diagnostics_.report(
        diag::kInconsistent, written_at(node),
        fmt::format("{} {} inconsistent: {}", fmt::join(names, " and "),
                    sinks.size() == 1 ? "is" : "are", why_timing_matters(properties_, cause)));
    std::string fix;
    if (++stories_ <= kMaxStories) {
      show_sources(warning, cause);
      if (node.flow_use.file)
        warning.note(node.range,
                     fmt::format("that {} is here, in the flow's body", mention(program_, node)));
      if (properties_.summaries().varies(cause) != Varies::Freely && is_as_written(sinks[0]))
        fix = fixes_.find(cause, sinks[0], Verdict::Convergent);
    }
    if (fix.empty() && node.op == Op::DeferTickLazy)
      fix = "use defer_tick() on what is new; or, ";
    else if (!fix.empty())
      fix += "; or, ";
    warning.help(fix + "if timing is meant to matter, say #[allow(inconsistent)]");
  }

  // If not, a fix would keep its promise only together with that of another warning.
  bool is_as_written(NodeId sink) const {
    if (mended_.empty()) return true;
    const auto feeders = upstream(program_, program_.nodes[sink].inputs[0].from);
    return std::ranges::none_of(
        mended_, [&](Port port) { return std::ranges::count(feeders, port.node) != 0; });
  }

  void show_sources(Diagnostic& diagnostic, NodeId cause) const {
    const std::vector<NodeId> sources = live_sources(program_, cause);
    for (size_t i = 0; i < std::min(sources.size(), kMaxSourcesShown); ++i) {
      const InputStream& input = program_.inputs[program_.nodes[sources[i]].stream];
      diagnostic.note(input.range, how_it_arrives(input));
    }
  }

  // Going upstream from the sink, the last operator whose output is weaker than `required`.
  NodeId weakened_at(NodeId sink, Verdict required) const {
    NodeMap<bool> seen(program_.nodes.size());
    for (NodeId at = sink;;) {
      seen[at] = true;
      const std::vector<Input>& inputs = program_.nodes[at].inputs;
      const auto weak = std::ranges::find_if(inputs, [&](const Input& input) {
        return input.from && !seen[input.from.node] && properties_.verdict(input.from) < required;
      });
      if (weak == inputs.end()) return at;
      at = weak->from.node;
    }
  }

  const Properties& properties_;
  const Program& program_;
  FixFinder fixes_;
  Diagnostics& diagnostics_;
  std::vector<Port> mended_;
  size_t stories_ = 0;
};

}  // namespace

std::string why_timing_matters(const Properties& properties, NodeId cause) {
  return fmt::format("{} {}", mention(properties.program(), properties.program().nodes[cause]),
                     why(properties, cause));
}

void check_verdicts(const Properties& strict, Diagnostics& diagnostics) {
  const Program& program = strict.program();
  Reporter refuser(strict, Excuses::Ignored, diagnostics);
  std::vector<NodeId> suspects;
  bool has_excuses = false;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    const bool excused = allows(node, diag::kInconsistent.name);
    has_excuses |= excused;
    if (!is_judged(node.op)) continue;
    const OutputStream* output = node.op == Op::DestSink ? &program.outputs[node.stream] : nullptr;
    if (output != nullptr && strict.verdict(id) < output->required) {
      refuser.refuse(id, output->required);
    } else if (strict.verdict(id) == Verdict::Inconsistent && !excused &&
               (output == nullptr || !output->allow_inconsistent)) {
      suspects.push_back(id);
    }
  }
  if (suspects.empty()) return;

  const Excuses excuses = has_excuses ? Excuses::Accepted : Excuses::Ignored;
  const std::vector<Port> stores = states_counted_again(strict);
  std::optional<Program> mended;
  if (!stores.empty()) mended = without_storing(program, stores);
  std::optional<Properties> lenient;
  if (has_excuses || mended) lenient.emplace(mended ? *mended : program, excuses);
  const Properties& properties = lenient ? *lenient : strict;
  std::erase_if(suspects,
                [&](NodeId sink) { return properties.verdict(sink) != Verdict::Inconsistent; });
  Reporter(properties, excuses, diagnostics, stores).warn(suspects);
}

}  // namespace hfc
