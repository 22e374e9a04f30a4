#include "compiler/analysis/checks/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <functional>
#include <set>

#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

constexpr size_t kTrialBudget = 8000;
constexpr size_t kMaxAlternatives = 2;
constexpr size_t kMaxInputsTried = 3;

struct Edit {
  std::string text;
  std::function<void(Program&)> apply;
  bool last_resort = false;  // It gives up on live input.
};

void insert_before(Program& program, Port port, Op op, Lifetime lifetime = Lifetime::Tick) {
  const Edge from = program.nodes[port.node].inputs[port.index].from;
  const NodeId added =
      program.nodes.add({.op = op, .inputs = {{from, lifetime}}, .outputs = {program[from]}});
  program.nodes[port.node].inputs[port.index].from = {added, 0};
}

bool reads_live(const Node& node, uint32_t stream) {
  return node.op == Op::SourceStream && node.stream == stream;
}

class EditLister {
 public:
  EditLister(const Properties& properties, NodeId cause)
      : properties_(properties),
        program_(properties.program()),
        id_(cause),
        node_(program_.nodes[cause]) {}

  std::vector<Edit> list(NodeId sink) && {
    make_static(id_);
    for (uint32_t port = 0; port < node_.inputs.size(); ++port) {
      if (node_.inputs[port].from) repair_port({id_, port});
    }
    std::vector<NodeId> sources = live_sources(program_, id_);
    sources.resize(std::min(sources.size(), kMaxInputsTried));
    for (const NodeId source : sources) declare(program_.nodes[source].stream);
    assume();
    if (sink != id_ && program_.nodes[sink].op == Op::DestSink) put_before({sink, 0}, Op::Seal);
    // A table is more often the second input of a join than the first.
    std::ranges::reverse(sources);
    for (const NodeId source : sources)
      load_first(program_.nodes[source].stream, sources.size() == 1);
    return std::move(edits_);
  }

 private:
  void make_static(NodeId id) {
    const Node& node = program_.nodes[id];
    const auto is_tick = [&](const Input& input) {
      return input.lifetime == Lifetime::Tick && !program_[input.from].time;
    };
    if (info(node.op).static_means == StaticMeans::Nothing || info(node.op).has(kStateless) ||
        is_judged(node.op) || std::ranges::none_of(node.inputs, is_tick)) {
      return;
    }
    edits_.push_back(
        {fmt::format("write {}::<{}> at line {}, so that it remembers earlier ticks",
                     info(node.op).name, node.inputs.size() == 2 ? "'static, 'static" : "'static",
                     node.range.line),
         [id](Program& program) {
           for (Input& input : program.nodes[id].inputs) input.lifetime = Lifetime::Static;
         }});
  }

  void put_before(Port port, Op op, Lifetime lifetime = Lifetime::Tick) {
    const Node& node = program_.nodes[port.node];
    edits_.push_back({fmt::format("add {}{}() before {}{}", info(op).name,
                                  lifetime == Lifetime::Static ? "::<'static>" : "",
                                  port_label(node, port.index), mention(program_, node)),
                      [=](Program& program) { insert_before(program, port, op, lifetime); }});
  }

  void repair_port(Port port) {
    const Edge from = node_.inputs[port.index].from;
    if (program_[from].time) return;
    const Facts& facts = properties_[from];
    const bool stores = persists(node_, port.index) || node_.op == Op::Persist;
    if (stores && has(facts.grows, kBag)) put_before(port, Op::Unpersist);
    if (!has(facts.last, kMerge) && has(facts.total, kBag) && !has(facts.total, kSequence))
      collect_and_sort(port);
    if (has(facts.last, kMerge)) {
      if (node_.op != Op::Seal) put_before(port, Op::Seal);
    } else if (info(node_.op).has(kStateless) || node_.op == Op::Seal || node_.op == Op::Changes) {
      put_before(port, Op::Persist);
    }
    if (!has(facts.total, kBag) && !has(facts.last, kMerge)) {
      const Node& feeder = program_.nodes[from.node];
      if (feeder.op == Op::Unique) make_static(from.node);
      if (feeder.op != Op::Unique) put_before(port, Op::Unique, Lifetime::Static);
    }
    if (!has(facts.total | facts.last, kSequence) &&
        (has(facts.last, kMerge) || facts.moment != kAnyTick))
      put_before(port, Op::Sort);
  }

  void collect_and_sort(Port port) {
    edits_.push_back(
        {fmt::format(
             "wait for all items and order them, with seal::<'static>() -> sort() before {}{}",
             port_label(node_, port.index), mention(program_, node_)),
         [port](Program& program) {
           insert_before(program, port, Op::Seal, Lifetime::Static);
           insert_before(program, port, Op::Sort);
         },
         true});
  }

  void declare(uint32_t stream) {
    const InputStream& input = program_.inputs[stream];
    if (input.ordered) return;
    edits_.push_back(
        {fmt::format("declare input `{}` #[ordered], if its items always come in the same order",
                     input.name),
         [stream](Program& program) { program.inputs[stream].ordered = true; }});
  }

  void assume() {
    if (!is_reduction(node_.op) || is_merge(node_.op) || node_.aggregation ||
        properties_.sites().laws(id_).commutative)
      return;
    edits_.push_back(
        {fmt::format("say #[assume(commutative)] before {}, if order cannot change its result "
                     "(`hfc simulate` tests that)",
                     mention(program_, node_)),
         [id = id_](Program& program) { program.nodes[id].assumed.commutative = true; }});
  }

  void load_first(uint32_t stream, bool last_resort) {
    edits_.push_back(
        {fmt::format("load `{0}` first, with source_batch({0})", program_.inputs[stream].name),
         [stream](Program& program) {
           for (Node& node : program.nodes) {
             if (reads_live(node, stream)) node.op = Op::SourceBatch;
           }
         },
         last_resort});
  }

  const Properties& properties_;
  const Program& program_;
  NodeId id_;
  const Node& node_;
  std::vector<Edit> edits_;
};

// The sets of up to three edits, as bits: small ones first, and those with a last resort last.
std::vector<unsigned> combinations(const std::vector<Edit>& edits) {
  unsigned last_resorts = 0;
  for (size_t i = 0; i < edits.size(); ++i) last_resorts |= edits[i].last_resort ? 1U << i : 0;
  std::vector<unsigned> all;
  for (unsigned set = 1; set < 1U << edits.size(); ++set) {
    if (std::popcount(set) <= 3) all.push_back(set);
  }
  std::ranges::stable_sort(all, {}, [&](unsigned set) {
    return std::pair((set & last_resorts) != 0, std::popcount(set));
  });
  return all;
}

}  // namespace

std::vector<NodeId> live_sources(const Program& program, NodeId node) {
  std::vector<NodeId> found;
  std::set<uint32_t> streams;
  for (const NodeId id : upstream(program, {node, 0})) {
    const Node& source = program.nodes[id];
    if (source.op == Op::SourceStream && streams.insert(source.stream).second) found.push_back(id);
  }
  return found;
}

std::string FixFinder::find(NodeId cause, NodeId sink, Verdict wanted) {
  const Program& program = properties_.program();
  if (spent_ + program.nodes.size() > kTrialBudget) return "";
  std::vector<Edit> edits = EditLister(properties_, cause).list(sink);
  edits.resize(std::min<size_t>(edits.size(), 12));

  std::vector<std::string> cures;
  std::string partial;
  int cure_size = 0;
  for (const unsigned set : combinations(edits)) {
    if (cures.size() == kMaxAlternatives || (!cures.empty() && std::popcount(set) != cure_size))
      break;
    if ((spent_ += program.nodes.size()) > kTrialBudget) break;
    Program edited = program;
    std::vector<std::string_view> steps;
    for (size_t i = 0; i < edits.size(); ++i) {
      if ((set >> i & 1U) == 0) continue;
      edits[i].apply(edited);
      steps.push_back(edits[i].text);
    }
    const Properties after(edited, excuses_);
    const std::string text = fmt::to_string(fmt::join(steps, ", and "));
    if (after.verdict(sink) >= wanted) {
      cures.push_back(fmt::format("{} (then it is {})", text, verdict_name(after.verdict(sink))));
      cure_size = std::popcount(set);
    } else if (partial.empty() && cause != sink &&
               properties_.verdict(Edge{cause, 0}) < after.verdict(Edge{cause, 0})) {
      partial = text;
    }
  }
  return cures.empty() ? partial : fmt::to_string(fmt::join(cures, "; or "));
}

}  // namespace hfc
