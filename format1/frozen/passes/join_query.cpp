#include "format1/frozen/passes/join_query.h"

#include <llvm/ADT/EquivalenceClasses.h>

#include <algorithm>
#include <array>
#include <bit>

#include "format1/frozen/analysis/families.h"

namespace frozen {
namespace {

class Flattener {
 public:
  Flattener(const JoinChains& chains, Terms& terms)
      : chains_(chains), terms_(terms), program_(terms.program()) {}

  std::optional<JoinQuery> run(NodeId last) && {
    const std::optional<TermId> item = flatten_join(last, true);
    if (!item || query_.relations.size() < 3) return std::nullopt;
    query_.result.item = *item;
    Passage onward = query_.result;
    for (const NodeId step : chains_.steps_after(last)) onward.pass(terms_, program_.nodes[step]);
    for (const TermId condition : onward.conditions) learn(condition);
    find_variables();
    const auto spellable = [&](TermId term) { return terms_[term].spellable; };
    const bool fits = spellable(*item) &&
                      std::ranges::all_of(query_.result.conditions, spellable) &&
                      query_.variables.size() <= kMaxQuerySize;
    if (!fits || !is_connected() || !is_entangled()) return std::nullopt;
    return std::move(query_);
  }

 private:
  std::optional<TermId> flatten_join(NodeId id, bool is_last) {
    const Node& join = program_.nodes[id];
    const std::optional<TermId> left = flatten_port({id, 0}, is_last);
    if (!left) return std::nullopt;
    if (is_last) left_of_last_ = (1U << query_.relations.size()) - 1;
    const std::optional<TermId> right = flatten_port({id, 1}, is_last);
    if (!right) return std::nullopt;
    if (!is_cross_join(join.op) && !equate(terms_.field(*left, 0), terms_.field(*right, 0))) {
      return std::nullopt;
    }
    return joined(terms_, join, *left, *right, 0);
  }

  std::optional<TermId> flatten_port(Port port, bool of_last) {
    const std::optional<Link> link = chains_.link_into(port);
    if (!link || joins_ + 1 == kMaxQuerySize || !can_cover(*link, port, of_last)) {
      const Edge from = program_.nodes[port.node].inputs[port.index].from;
      query_.relations.push_back(port);
      return query_.rows.emplace_back(terms_.parameter(query_.rows.size(), program_[from].type));
    }
    ++joins_;
    const std::optional<TermId> item = flatten_join(link->join, false);
    if (!item) return std::nullopt;
    query_.inner.push_back(link->join);
    query_.result.item = *item;
    for (const NodeId step : link->steps) {
      query_.inner.push_back(step);
      query_.makes_set |= program_.nodes[step].op == Op::Unique;
      query_.result.pass(terms_, program_.nodes[step]);
    }
    return query_.result.item;
  }

  // A unique() between joins merges rows that differed in fields which were dropped. It can move
  // behind a join with a set of bare keys, which never gives more rows than it takes.
  bool can_cover(const Link& link, Port port, bool of_last) const {
    if (!is_join(program_.nodes[link.join].op)) return false;
    const auto is_unique = [&](NodeId id) { return program_.nodes[id].op == Op::Unique; };
    const auto unique = std::ranges::find_if(link.steps, is_unique);
    if (unique == link.steps.end()) return true;
    const Node& join = program_.nodes[port.node];
    const Edge other = join.inputs[1 - port.index].from;
    return of_last && unique + 1 == link.steps.end() && is_keyed(join.op) &&
           program_.types.is_unit(program_.types.part(program_[other].type, 1)) &&
           chains_.holds_set(other);
  }

  // Pairs up the fields of two keys. Fails unless each is a harmless function of a single row.
  bool pair_up(TermId a, TermId b, std::vector<std::pair<TermId, TermId>>& pairs) {
    const TypeId type = terms_[a].type;
    if (type && is_record(program_.types.kind(type))) {
      for (uint32_t i = 0; i < program_.types[type].parts.size(); ++i) {
        if (!pair_up(terms_.field(a, i), terms_.field(b, i), pairs)) return false;
      }
      return true;
    }
    pairs.emplace_back(a, b);
    return std::ranges::all_of(std::array{a, b}, [&](TermId term) {
      return std::has_single_bit(terms_[term].parameters) && is_harmless(terms_, term);
    });
  }

  bool equate(TermId a, TermId b) {
    std::vector<std::pair<TermId, TermId>> pairs;
    if (!pair_up(a, b, pairs)) return false;
    for (const auto& [x, y] : pairs) equal_.unionSets(x.index, y.index);
    return true;
  }

  void learn(TermId condition) {
    const Term& term = terms_[condition];
    if (term.is(Builtin::And)) return learn(term.args[0]), learn(term.args[1]);
    if (term.is(Builtin::Eq) && equate(term.args[0], term.args[1])) return;
    if (term.parameters != 0 && is_harmless(terms_, condition)) query_.tests.push_back(condition);
  }

  void find_variables() {
    for (auto leader = equal_.begin(); leader != equal_.end(); ++leader) {
      if (!leader->isLeader()) continue;
      JoinQuery::Variable variable(query_.relations.size());
      for (auto at = equal_.member_begin(leader); at != equal_.member_end(); ++at) {
        const TermId term(*at);
        TermId& first = variable[std::countr_zero(terms_[term].parameters)];
        if (first) query_.tests.push_back(terms_.test(Builtin::Eq, {first, term}));
        if (!first) first = term;
      }
      if (!std::has_single_bit(relations_of(variable))) query_.variables.push_back(variable);
    }
  }

  bool is_connected() const {
    uint32_t reached = 1;
    for (size_t round = 0; round < query_.relations.size(); ++round) {
      for (const JoinQuery::Variable& variable : query_.variables) {
        if ((relations_of(variable) & reached) != 0) reached |= relations_of(variable);
      }
    }
    return std::popcount(reached) == std::ssize(query_.relations);
  }

  // Whether, on a side of the last join, no one relation has all the variables that cross it.
  bool is_entangled() const {
    uint32_t has_all = ~0U;
    for (const JoinQuery::Variable& variable : query_.variables) {
      const uint32_t set = relations_of(variable);
      if ((set & left_of_last_) != 0 && (set & ~left_of_last_) != 0) has_all &= set;
    }
    return (has_all & left_of_last_) == 0 || (has_all & ~left_of_last_) == 0;
  }

  const JoinChains& chains_;
  Terms& terms_;
  const Program& program_;
  JoinQuery query_;
  size_t joins_ = 1;
  uint32_t left_of_last_ = 0;  // The relations behind port 0 of the last join, as bits.
  llvm::EquivalenceClasses<uint32_t> equal_;  // Of terms.
};

}  // namespace

uint32_t relations_of(const JoinQuery::Variable& variable) {
  uint32_t set = 0;
  for (size_t i = 0; i < variable.size(); ++i) set |= variable[i] ? 1U << i : 0;
  return set;
}

std::optional<JoinQuery> entangled_query(const JoinChains& chains, Terms& terms, NodeId join) {
  return Flattener(chains, terms).run(join);
}

}  // namespace frozen
