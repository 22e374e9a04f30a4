// A join of any number of inputs that stores nothing but their rows, and the sieve that keeps a
// chain of two-input joins from making pairs in vain.
#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/columns.h"
#include "compiler/planner/operator_planner.h"

namespace hfc::planner {
namespace {

class IntersectionPlanner {
 public:
  explicit IntersectionPlanner(OperatorPlanner& p)
      : p_(p), join_(*p.node.join), streaming_(p.choices.streaming_port(p.id)) {}

  void plan() {
    find_variables();
    for (uint32_t port = 0; port < p_.node.inputs.size(); ++port) {
      relations_.push_back(p_.add(relation(port), std::to_string(port)));
    }
    for (const JoinCondition& condition : join_.conditions) {
      if (!test_early(condition)) late_.push_back(condition);
    }
    for (uint32_t port = 0; port < relations_.size(); ++port) {
      if (port != streaming_)
        p_.port(port).on(StepKind::Append, relations_[port], p_.port(port).row());
    }
    PathBuilder apply = p_.scheduled("apply");
    const Variables match = apply.on(StepKind::Intersect, relations_[0]);
    if (p_.out().ranked && !p_.out().time)
      p_.released("outside").on(StepKind::Intersect, relations_[0]);
    if (!streaming_) return finish(apply, match);

    p_.turn.builds = std::exchange(p_.turn.runs, {});
    PathBuilder probe =
        p_.queued(p_.port(*streaming_), relations_[*streaming_], plan::Pace::Opened);
    finish(probe, probe.on(StepKind::Intersect, relations_[*streaming_], probe.row()));
    p_.turn.opens = p_.turn.runs = {probe.id()};
  }

 private:
  using Variable = std::vector<const JoinColumns*>;  // Classes.

  // Classes of just the same inputs are looked up together, as one variable.
  void find_variables() {
    for (const JoinColumns& equal : join_.equal) {
      const auto same = llvm::find_if(variables_, [&](const Variable& variable) {
        return std::ranges::equal(*variable[0], equal, {}, &JoinColumn::input, &JoinColumn::input);
      });
      (same == variables_.end() ? variables_.emplace_back() : *same).push_back(&equal);
    }
    const auto best = std::ranges::max_element(
        variables_, {}, [&](const Variable& each) { return fitness_to_split_by(each); });
    std::rotate(variables_.begin(), best, best + 1);
    std::vector<TypeId> types;
    for (const Variable& variable : variables_) {
      std::vector<TypeId> columns;
      for (const JoinColumns* equal : variable) {
        const JoinColumn column = equal->front();
        columns.push_back(join_column_types(p_.program, p_.node, column.input)[column.index]);
        classes_.push_back(equal);
      }
      types.push_back(type_of_columns(p_.types, columns));
    }
    variables_type_ = p_.types.tuple(std::move(types));
  }

  // Workers share the join by its first variable, and get copies of the inputs that lack it.
  std::tuple<bool, bool, size_t> fitness_to_split_by(const Variable& variable) const {
    const auto is_stored = [&](JoinColumn column) {
      return column.index < column_count(p_.types, p_.in(column.input).type);
    };
    return {
        llvm::all_of(variable,
                     [&](const JoinColumns* equal) { return llvm::all_of(*equal, is_stored); }),
        llvm::any_of(*variable[0], [&](JoinColumn column) { return column.input == streaming_; }),
        variable[0]->size()};
  }

  plan::Store relation(uint32_t port) const {
    plan::Store store = p_.rows_of(StoreKind::Relation, port);
    if (port == streaming_) store.lifetime = plan::Lifetime::Passing;
    if (port != 0) store.beside = relations_[0];
    if (!join_.computed.empty()) store.functions = {join_.computed[port]};
    store.distinct = p_.node.inputs[port].distinct;
    store.result = variables_type_;
    for (uint32_t v = 0; v < variables_.size(); ++v) {
      for (const JoinColumns* equal : variables_[v]) {
        const auto own = std::ranges::find(*equal, port, &JoinColumn::input);
        if (own == equal->end()) continue;
        if (equal == variables_[v][0]) store.variables.push_back(v);
        store.key.push_back(own->index);
      }
    }
    return store;
  }

  // A condition that cannot fail, and reads only variables, can cut the search short.
  bool test_early(const JoinCondition& condition) {
    plan::Test test = {condition.test, {}};
    for (const JoinColumn column : condition.columns) {
      const auto found = llvm::find_if(
          classes_, [&](const JoinColumns* equal) { return llvm::is_contained(*equal, column); });
      if (found == classes_.end()) return false;
      test.columns.push_back(found - classes_.begin());
    }
    std::vector<plan::Test>& tests = p_.draft.flow.stores[relations_[0]].tests;
    if (test.columns.empty() || tests.size() == plan::kMostRelations ||
        can_fail(p_.program, condition.test)) {
      return false;
    }
    tests.push_back(std::move(test));
    return true;
  }

  void finish(PathBuilder& path, const Variables& match) {
    std::vector<Variables> rows;
    size_t first = 0;
    for (size_t port = 0; port < relations_.size(); ++port) {
      rows.push_back(pick(match, column_range(first, column_count(p_.types, p_.in(port).type))));
      first += rows.back().size();
      const auto reads_computed = [&](const JoinCondition& condition) {
        return llvm::any_of(condition.columns, [&](JoinColumn column) {
          return column.input == port && column.index >= rows.back().size();
        });
      };
      if (llvm::any_of(late_, reads_computed)) {
        rows.back() = concat(rows.back(), path.evaluate(join_.computed[port], rows.back()));
      }
    }
    give_match(p_, path, rows, late_);
  }

  OperatorPlanner& p_;
  const JoinShape& join_;
  const std::optional<uint32_t> streaming_;
  std::vector<Variable> variables_;
  std::vector<const JoinColumns*> classes_;  // In the order of the variables' columns.
  TypeId variables_type_;
  std::vector<StoreId> relations_;
  std::vector<JoinCondition> late_;
};

}  // namespace

void plan_intersection(OperatorPlanner& p) { IntersectionPlanner(p).plan(); }

void plan_sieve(OperatorPlanner& p) {
  const bool streams = p.choices.streaming_port(p.id).has_value();
  // Rows of one tick that stream past the keys have seen all the keys that they ever will.
  const bool drops = streams && p.lifetime(0) == plan::Lifetime::Tick;
  const TypeId key = p.result_of(0);
  plan::Store rows = p.rows_of(StoreKind::Unmatched, 0), keys = p.rows_of(StoreKind::Keys, 1);
  rows.key = keys.key = all_columns(p.types, key);
  rows.key_type = keys.key_type = keys.row = key;
  rows.value_type = std::exchange(rows.row, p.types.tuple({key, rows.row}));
  keys.value_type = p.types.unit();
  if (drops) rows.lifetime = plan::Lifetime::Passing;
  keys.beside = p.add(rows, "rows");
  const StoreId sides[] = {keys.beside, p.add(keys, "keys")};

  for (const size_t port : {1, 0}) {
    const bool waits = port == 0 && drops;
    PathBuilder queued = p.queued(port == 0 ? "rows" : "keys", sides[port],
                                  waits ? plan::Pace::Opened : p.pace(port));
    queued.give(queued.on(StepKind::Insert, sides[port], queued.row()));
    PathBuilder own = p.port(port);
    own.send(queued.id(), concat(own.evaluate(p.node.functions[port], own.row()),
                                 port == 0 ? own.row() : Variables()));
    (port == 1 && streams ? p.turn.builds : p.turn.runs).push_back(queued.id());
    if (waits) p.turn.opens.push_back(queued.id());
  }
}

}  // namespace hfc::planner
