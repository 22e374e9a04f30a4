#include "compiler/analysis/checks/edits.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <set>

#include "compiler/analysis/checks/edit_wording.h"
#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

constexpr size_t kMaxInputsTried = 3;

void insert_step(Program& program, Port port, Op op, Lifetime lifetime = Lifetime::Tick) {
  const Edge from = program.nodes[port.node].inputs[port.index].from;
  const NodeId added =
      program.nodes.add({.op = op, .inputs = {{from, lifetime}}, .outputs = {program[from]}});
  program.nodes[port.node].inputs[port.index].from = {added, 0};
}

bool reads_live(const Node& node, uint32_t stream) {
  return node.op == Op::SourceStream && node.stream == stream;
}

// Whether it takes the order of its input for the order of time, which no sort() can restore.
bool takes_order_for_time(const Node& node) {
  const auto by_arrival = [](const AggregateCall& call) {
    return call.kind == AggregateKind::First || call.kind == AggregateKind::Last;
  };
  const Family kind = family(node.op);
  return kind == Family::Upsert || kind == Family::Window || kind == Family::Align ||
         (is_running(node.op) && node.op != Op::Enumerate) ||
         (node.aggregation && llvm::any_of(node.aggregation->calls, by_arrival));
}

class EditLister {
 public:
  EditLister(const Properties& properties, NodeId cause)
      : properties_(properties),
        program_(properties.program()),
        id_(cause),
        node_(program_.nodes[cause]),
        replaying_(replaying_edges(program_, properties.graph())) {}

  std::vector<Edit> list(NodeId sink) && {
    std::vector<NodeId> sources = live_sources(program_, id_);
    sources.resize(std::min(sources.size(), kMaxInputsTried));
    for (const NodeId source : sources) drop_repeats(source);
    if (is_in_library(node_)) {
      make_flow_static();
    } else {
      make_static(id_);
      for (uint32_t port = 0; port < node_.inputs.size(); ++port) {
        if (node_.inputs[port].from) repair_port({id_, port});
      }
    }
    for (const NodeId source : sources) declare(program_.nodes[source].stream);
    assume();
    if (sink != id_ && program_.nodes[sink].op == Op::DestSink) put_before({sink, 0}, Op::Seal);
    // A table is more often the second input of a join than the first.
    for (const NodeId source : llvm::reverse(sources)) {
      const uint32_t stream = program_.nodes[source].stream;
      if (!may_be_replies(stream)) load_first(stream, sources.size() == 1);
    }
    return std::move(edits_);
  }

 private:
  // 'static on a port that is fed a state would store it again in every tick.
  bool is_state(Edge edge) const {
    return replaying_[edge].stored_by &&
           (has(properties_[edge].last, kMerge) || has(properties_[edge].grows, kCover));
  }

  void make_static(NodeId id) {
    const Node& node = program_.nodes[id];
    if (info(node.op).static_means == StaticMeans::Nothing || info(node.op).has(kStateless) ||
        is_judged(node.op))
      return;
    std::vector<Lifetime> lifetimes;
    bool differs = false;
    for (const Input& input : node.inputs) {
      if (program_[input.from].time) return;
      const bool stays = is_state(input.from) && info(node.op).static_means == StaticMeans::Persist;
      lifetimes.push_back(stays ? input.lifetime : Lifetime::Static);
      differs |= lifetimes.back() != input.lifetime;
    }
    if (!differs) return;
    edits_.push_back(
        {write_lifetimes(program_, node, lifetimes) + ", so that it remembers earlier ticks",
         [id, lifetimes](Program& program) {
           for (size_t port = 0; port < lifetimes.size(); ++port)
             program.nodes[id].inputs[port].lifetime = lifetimes[port];
         }});
  }

  void make_flow_static() {
    std::vector<NodeId> changed;
    std::vector<Lifetime> lifetimes;
    for (const NodeId id : flow_inputs(program_, node_)) {
      const Edge from = program_.nodes[id].inputs[0].from;
      if (program_[from].time) return;
      const bool is_static = program_.nodes[id].op == Op::Persist;
      if (!is_static && !is_state(from)) changed.push_back(id);
      lifetimes.push_back(is_static || !is_state(from) ? Lifetime::Static : Lifetime::Tick);
    }
    if (changed.empty()) return;
    edits_.push_back(
        {write_lifetimes(program_, node_, lifetimes) + ", so that it remembers earlier ticks",
         [changed](Program& program) {
           for (const NodeId id : changed) program.nodes[id].op = Op::Persist;
         }});
  }

  void put_before(Port port, Op op, std::string_view why = "") {
    edits_.push_back({fmt::format("add {}() {}{}", info(op).name, where(program_, port), why),
                      [=](Program& program) { insert_step(program, port, op); }});
  }

  void repair_port(Port port) {
    const Edge from = node_.inputs[port.index].from;
    if (program_[from].time) return;
    const EdgeFacts& facts = properties_[from];
    const bool settles = has(facts.last, kMerge);
    const bool stores = persists(node_, port.index) || remembers(node_) || node_.op == Op::Persist;
    if (stores && has(facts.grows, kBag)) put_before(port, Op::Unpersist);
    if (settles) {
      if (node_.op != Op::Seal) put_before(port, Op::Seal);
    } else if (info(node_.op).has(kStateless) || node_.op == Op::Seal || node_.op == Op::Changes) {
      put_before(port, Op::Persist);
    }
    const Node& feeder = program_.nodes[from.node];
    if (!has(facts.total, kBag) && !settles && feeder.op == Op::Unique && !is_in_library(feeder))
      make_static(from.node);
    if (!has(facts.total | facts.last, kSequence)) fix_order(port);
  }

  // A sort() after a sort_by_key() would undo it. One before it only breaks its ties.
  void fix_order(Port port) {
    const EdgeFacts& facts = properties_[node_.inputs[port.index].from];
    const bool comes_together = has(facts.last, kMerge) || facts.moment != kAnyTick;
    if (const NodeId sort = ordered_by_key(port)) {
      if (!is_in_library(program_.nodes[sort]))
        put_before({sort, 0}, Op::Sort, ", to break its ties");
    } else if (takes_order_for_time(node_)) {
      return;
    } else if (comes_together) {
      put_before(port, Op::Sort, ", if the items' own order will do");
    } else if (has(facts.total, kBag)) {
      edits_.push_back({fmt::format("add seal::<'static>() -> sort() {}, to wait for all items, if "
                                    "their own order will do",
                                    where(program_, port)),
                        [port](Program& program) {
                          insert_step(program, port, Op::Seal, Lifetime::Static);
                          insert_step(program, port, Op::Sort);
                        },
                        true});
    }
  }

  // The sort_by_key() whose order reaches a port, if one's does.
  NodeId ordered_by_key(Port port) const {
    std::set<NodeId> seen;
    for (NodeId at = program_.nodes[port.node].inputs[port.index].from.node; seen.insert(at).second;
         at = program_.nodes[at].inputs[0].from.node) {
      const Op op = program_.nodes[at].op;
      if (op == Op::SortByKey) return at;
      if (info(op).order != OutputOrder::Keeps) break;
    }
    return {};
  }

  // Only at the input are equal items sure to be repeats. Later, a map() may have made them equal.
  void drop_repeats(NodeId source) {
    const uint32_t stream = program_.nodes[source].stream;
    if (!program_.inputs[stream].at_least_once) return;
    edits_.push_back(
        {fmt::format(
             "add unique::<'static>() after input `{}`, if only repeats make its items equal",
             program_.inputs[stream].name),
         [stream](Program& program) {
           for (const NodeId id : program.nodes.ids()) {
             if (!reads_live(program.nodes[id], stream)) continue;
             const NodeId moved = program.nodes.add(program.nodes[id]);
             program.nodes[id].op = Op::Unique;
             program.nodes[id].inputs = {{{moved, 0}, Lifetime::Static}};
           }
         }});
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
        is_in_library(node_) || properties_.summaries().laws(id_).commutative)
      return;
    edits_.push_back(
        {fmt::format("say #[assume(commutative)] before {}, if order cannot change its result "
                     "(`hfc simulate` tests that)",
                     where(program_, node_)),
         [id = id_](Program& program) { program.nodes[id].assumed.commutative = true; }});
  }

  // Whether what comes on an input may answer what the program sends, and so cannot be there before
  // it starts. The signs are a network that retries, a timer, or a sink that does not wait for it.
  bool may_be_replies(uint32_t stream) const {
    if (program_.inputs[stream].at_least_once) return true;
    const std::vector<NodeId> needed = live_sources(program_, id_);
    for (const NodeId id : program_.nodes.ids()) {
      if (program_.nodes[id].op == Op::SourceInterval) return true;
      if (!is_judged(program_.nodes[id].op)) continue;
      const std::vector<NodeId> read = live_sources(program_, id);
      const auto reads = [&](uint32_t input) {
        return llvm::any_of(read,
                            [&](NodeId each) { return reads_live(program_.nodes[each], input); });
      };
      const auto shares = [&](NodeId each) { return reads(program_.nodes[each].stream); };
      if (!reads(stream) && (read.empty() || llvm::any_of(needed, shares))) return true;
    }
    return false;
  }

  void load_first(uint32_t stream, bool last_resort) {
    edits_.push_back(
        {fmt::format("read `{0}` with source_batch({0}), if all of it is there at the start",
                     program_.inputs[stream].name),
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
  EdgeMap<Replaying> replaying_;
  std::vector<Edit> edits_;
};

}  // namespace

std::vector<Edit> list_edits(const Properties& properties, NodeId cause, NodeId sink) {
  return EditLister(properties, cause).list(sink);
}

std::vector<NodeId> live_sources(const Program& program, NodeId node) {
  std::vector<NodeId> found;
  std::set<uint32_t> streams;
  for (const NodeId id : upstream(program, {node, 0})) {
    const Node& source = program.nodes[id];
    if (source.op == Op::SourceStream && streams.insert(source.stream).second) found.push_back(id);
  }
  return found;
}

}  // namespace hfc
