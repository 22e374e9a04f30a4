// A join of two inputs, negated or not. Each side has a store, and the two share a table of keys. A
// row goes into its own side and looks up the other, so each pair arises once.
#include "compiler/planner/operator_planner.h"
#include "compiler/planner/ordered_sides.h"

namespace hfc::planner {
namespace {

class JoinPlanner {
 public:
  explicit JoinPlanner(OperatorPlanner& p) : p_(p), streaming_(p.choices.streaming_port(p.id)) {}

  void plan() {
    std::array stores = {side(0), side(1)};
    order_by_conditions(p_, stores);
    sides_[0] = stores[1].beside = p_.add(stores[0], "left");
    sides_[1] = p_.add(stores[1], "right");
    for (const uint32_t port : {0, 1}) plan_port(port);
  }

 private:
  NodeId shared_unique(uint32_t port) const { return p_.choices.shared_unique({p_.id, port}); }

  plan::Store side(uint32_t port) const {
    const Input& input = p_.node.inputs[port];
    plan::Store store = p_.rows_of(StoreKind::Rows, port);
    store.key = key_columns(p_.program, p_.node, port);
    store.key_type = type_of_columns(p_.types, p_.in(0).type, key_columns(p_.program, p_.node, 0));
    store.value_type =
        type_of_columns(p_.types, store.row, other_columns(p_.types, store.row, store.key));
    if (input.integrates) store.warns = origin_of(input.from.node);
    if (port == streaming_) {
      store.kind = StoreKind::Probes;
      store.lifetime = plan::Lifetime::Passing;
    } else if (input.negated && !store.weight.time) {
      store.kind = StoreKind::Absent;
      store.weight = plan::kDifference;
    } else if (shared_unique(port)) {
      store.kind = StoreKind::Facts;
    } else {
      store.distinct = input.distinct && !store.weight.ranked;
    }
    return store;
  }

  // The path whose rows wait in a side. The port's own will do, unless its rows must be weighed, or
  // the side stands for a unique(), which then sends to it.
  PathBuilder queue_for(uint32_t port) const {
    const StoreId side = sides_[port];
    if (shared_unique(port)) return p_.queued("facts", side, plan::Pace::Rounds);
    const bool waits = port == streaming_ && p_.pace(port) == plan::Pace::Blocks;
    const plan::Pace pace = waits ? plan::Pace::Opened : p_.pace(port);
    PathBuilder own = p_.port(port);
    const plan::Weight weight = p_.draft.flow.stores[side].weight;
    if (weight == weight_of(p_.in(port))) return p_.queued(own, side, pace);
    const PathBuilder weighed = p_.queued("weighed", side, pace);
    own.weigh(weight);
    own.send(weighed.id(), own.row());
    return weighed;
  }

  // On a timeline, negation takes away from [pos] its join with [neg], which is a set.
  PathBuilder queue_and_pass_on(uint32_t port) const {
    if (port != 0 || !negates(p_.node) || !p_.out().time) return queue_for(port);
    const PathBuilder queued = p_.queued("rows", sides_[0], p_.pace(0));
    PathBuilder own = p_.port(0);
    own.send(queued.id(), own.row());
    give_match(p_, own, {own.row(), p_.key_of(sides_[0], own.row())}, p_.node.join->conditions);
    return queued;
  }

  void plan_port(uint32_t port) {
    PathBuilder path = queue_and_pass_on(port);
    const Variables row = path.row();
    if (port != streaming_) path.on(StepKind::Insert, sides_[port], row);
    if (const NodeId unique = shared_unique(port))
      PathBuilder(p_.draft, unique, path.id()).give(row);
    if (1 - port != streaming_) probe(path, port, row);
    schedule(path.id(), port);
  }

  void probe(PathBuilder& path, uint32_t port, const Variables& row) {
    const plan::Store& other = p_.draft.flow.stores[sides_[1 - port]];
    const Variables key = p_.key_of(sides_[port], row);
    // Without an index, a condition may turn down every row that is looked at.
    const bool searches = !p_.node.join->conditions.empty() && !other.ordered &&
                          !negates(p_.node) && other.lifetime == plan::Lifetime::Forever &&
                          other.kind == StoreKind::Rows;
    const plan::Cost all = key.empty() ? plan::Cost::All : plan::Cost::Group;
    const Variables value = path.add({.kind = StepKind::Probe,
                                      .stores = {sides_[1 - port]},
                                      .in = key,
                                      .cost = searches ? all : plan::Cost::Constant});
    const Columns value_columns = other_columns(p_.types, other.row, other.key);
    Variables found(key.size() + value.size());
    for (size_t i = 0; i < key.size(); ++i) found[other.key[i]] = key[i];
    for (size_t i = 0; i < value.size(); ++i) found[value_columns[i]] = value[i];
    if (negates(p_.node) && p_.out().time) path.add({StepKind::Negate});
    give_match(p_, path, port == 0 ? std::vector{row, found} : std::vector{found, row},
               p_.node.join->conditions);
  }

  // Unless a side streams, a tick's deletions on both go before its insertions, so that each pair
  // is in the old result or the new. A cycle's ranked rows come in that order anyway.
  void schedule(PathId id, uint32_t port) {
    plan::Path& path = p_.draft.flow.paths[id];
    if (path.pace == plan::Pace::Opened) p_.turn.opens.push_back(id);
    path.phased = !streaming_ && path.weight == plan::kDifference;
    (path.phased                        ? p_.turn.releases
     : streaming_ && port != streaming_ ? p_.turn.builds
                                        : p_.turn.runs)
        .push_back(id);
  }

  OperatorPlanner& p_;
  const std::optional<uint32_t> streaming_;
  StoreId sides_[2];
};

}  // namespace

void plan_join(OperatorPlanner& p) { JoinPlanner(p).plan(); }

void give_match(OperatorPlanner& p, PathBuilder& path, const std::vector<Variables>& rows,
                const std::vector<JoinCondition>& conditions) {
  const auto variables = [&](const JoinColumns& columns) {
    Variables picked;
    for (const JoinColumn column : columns) picked.push_back(rows[column.input][column.index]);
    return picked;
  };
  for (const JoinCondition& condition : conditions) {
    path.add({.kind = StepKind::Filter,
              .in = path.evaluate(condition.test, variables(condition.columns))});
  }
  path.give(variables(p.node.join->result));
}

}  // namespace hfc::planner
