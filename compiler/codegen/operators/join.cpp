// Joins and negation: one hf::Join, whose sides follow from the ports' lifetimes.
#include "compiler/codegen/operators/keyed_rows.h"
#include "compiler/codegen/operators/operators.h"

namespace hfc {
namespace {

class JoinEmitter {
 public:
  explicit JoinEmitter(NodeEmitter& e) : e_(e), gate_(e.plan.gate(e.id)) {}

  void emit() {
    const bool forgets_all = lifetime(0) == Lifetime::Tick && lifetime(1) == Lifetime::Tick;
    join_ = e_.sharded_state(
        only_adds(0) && only_adds(1),
        fmt::format("hf::Join<{}, {}, {}>", keyed_rows(e_, 0).key_type, side(0), side(1)),
        forgets_all ? Keep::Tick : Keep::Forever, e_.site());
    e_.code.pending.push_back(join_ + ".pending()");
    const bool counted = gate_ && is_join(e_.node.op) && has_weight(e_.in(*gate_));
    pairs_ = define_pairs(
        e_, (counted ? "for (; weight > 0; --weight) " : "") + e_.send(joined_item(e_.node.op)));
    if (gate_) open_ = e_.variable("bool", Keep::Tick, "built");
    for (const size_t port : {0, 1}) emit_port(port);
    if (e_.code.release.text().empty() || e_.in_cycle()) return;
    Writer phases;
    phases.open("for (const hf::Phase phase : hf::kPhases)");
    phases.lines(std::exchange(e_.code.release, {}).text());
    phases.close();
    e_.code.turn.lines(e_.step("apply", phases.text()));
  }

 private:
  Lifetime lifetime(size_t port) const { return e_.node.inputs[port].lifetime; }
  bool probes(size_t port) const { return gate_ == 1 - port; }

  NodeId shared_unique(size_t port) const {
    return e_.plan.shared_unique({e_.id, static_cast<uint32_t>(port)});
  }

  // Whether a port's rows have no weight, and are kept for as long as the whole join, if at all.
  bool only_adds(size_t port) const {
    return is_join(e_.node.op) && is_keyed(e_.node.op) && !has_weight(e_.in(port)) &&
           !shared_unique(port) && (gate_ || lifetime(0) == lifetime(1));
  }

  std::string side(size_t port) const {
    const std::string value = keyed_rows(e_, port).value_type;
    const bool distinct = is_set_join(e_.node.op) || e_.node.inputs[port].distinct;
    if (probes(port)) return fmt::format("hf::Probes<{}>", value);
    if (is_negation(e_.node.op) && port == 1) return "hf::Absence";
    if (shared_unique(port)) return e_.in(port).ranked ? "hf::Facts" : "hf::Marks";
    if (e_.in(port).ranked) return fmt::format("hf::RankedRows<{}>", value);
    return fmt::format("hf::{}<{}, hf::k{}>", has_weight(e_.in(port)) ? "CountedRows" : "Rows",
                       value, distinct ? "Set" : "Multiset");
  }

  std::string define_run(size_t port, std::string_view call, std::string_view more = "") {
    return e_.step(port == 0 ? "take_left" : "take_right",
                   fmt::format("{}.{}<{}>({}{});", join_, call, port, pairs_, more));
  }

  // The unique() pushes to this port itself, and what it would give is given from here.
  void emit_shared_port(size_t port, NodeId unique) {
    const std::string give = NodeEmitter(e_.program, e_.plan, e_.values, unique).sender();
    e_.code.turn.lines(define_run(port, "run", ", " + give));
    if (e_.in(port).ranked) e_.code.restore.line("{}.restore<{}>();", join_, port);
  }

  void emit_port(size_t port) {
    if (const NodeId unique = shared_unique(port)) return emit_shared_port(port, unique);
    const bool absent = is_negation(e_.node.op) && port == 1;
    const bool holds = !gate_ && has_weight(e_.in(port)) && !e_.in(port).ranked;
    const std::string push =
        fmt::format("{}.push<{}>({}{})", join_, port, keyed_rows(e_, port).arguments,
                    absent && !has_weight(e_.in(port)) ? ", 1" : "");
    const std::string run = define_run(port, holds ? "hold" : "run");

    const bool waits = probes(port) && !e_.from_own_cycle(port);
    e_.feed(port, waits ? push + " && " + open_ : push, run);
    e_.end_lanes(port, run, waits ? open_ : "");
    if (gate_ == port) {
      e_.code.gate.line("{}\n{} = true;", run, open_);
    } else if (holds) {
      e_.code.release.line("{}\n{}.release<{}>(phase, {});", run, join_, port, pairs_);
    } else {
      e_.code.turn.lines(run);
    }

    if (!probes(port) && lifetime(port) == Lifetime::Tick && lifetime(1 - port) != Lifetime::Tick) {
      e_.code.on_item[port].line("{}.note({});", join_, is_keyed(e_.node.op) ? "item._0" : "{}");
      e_.code.end.line("{}.forget<{}>();", join_, port);
    }
    if (e_.node.inputs[port].integrates) warn_of_negatives(port);
  }

  void warn_of_negatives(size_t port) {
    const Node& integrate = e_.program.nodes[e_.node.inputs[port].from.node];
    const bool key_only = e_.node.op == Op::Difference || (e_.node.op == Op::AntiJoin && port == 1);
    const std::string item = key_only               ? "key"
                             : is_keyed(e_.node.op) ? e_.type(e_.in(port).type) + "{key, value}"
                                                    : "value";
    Writer& out = e_.code.finish;
    out.open(
        "{}.for_each_negative<{}>([warn = hf::NegativeSums(host, {})](const auto& key, "
        "const auto& value, hf::i64 sum) mutable",
        join_, port, cpp_literal(place(e_.program.sources, integrate.range)));
    out.line("warn({}, sum);", item);
    out.close(");");
  }

  NodeEmitter& e_;
  const std::optional<uint32_t> gate_;
  std::string join_, pairs_, open_;
};

}  // namespace

void emit_join(NodeEmitter& e) { JoinEmitter(e).emit(); }

}  // namespace hfc
