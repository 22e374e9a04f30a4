#include "hf/datalog/routes.h"

#include <algorithm>
#include <array>
#include <bit>

namespace hf::datalog {
namespace {

using Kind = Move::Kind;

// In words. Going over such a set costs little, even if another would have been shorter.
constexpr u32 kShortSet = 32;

bool starts_from_head(Goal goal) { return goal == Goal::Support || goal == Goal::Restore; }

bool has_failing_calls(const Rule& rule) {
  return !std::all_of(rule.calls.begin(), rule.calls.end(),
                      [](const Call& call) { return call.is_harmless_test; });
}

VariableSet read_by(const Move& move) {
  VariableSet read;
  const auto reads = [&](const std::vector<Variable>& variables) {
    for (const Variable variable : variables) read[variable] = true;
  };
  for (const Move::Target target : move.targets) {
    if (target.is_bound) read[target.variable] = true;
  }
  for (const Lookup& lookup : move.lookups) reads(lookup.key);
  for (const Lookup& lookup : move.excluded) reads(lookup.key);
  if (move.call != nullptr) reads(move.call->arguments);
  if (move.atom != nullptr) reads(move.atom->variables);
  return read;
}

// Greedy: after each atom come all checks that have become possible, and then the atom with the
// fewest tuples for what is bound. Atoms that lack the same one variable are intersected.
class Router {
 public:
  // With `on_paper` it makes no index, and only its cost is of use.
  Router(const Rule& rule, Goal goal, size_t start, bool on_paper)
      : rule_(rule),
        goal_(goal),
        start_(starts_from_head(goal) ? rule.head : rule.body[start]),
        on_paper_(on_paper) {
    bound_[kZero] = true;
    count_uses();
    for (const Atom& atom : rule.body) {
      route_.sizes.push_back(atom.relation->size());
      // A lower relation has changed already, so what it lacked before is not known.
      const bool is_unknown = atom.negated && goal == Goal::Suspect && !start_.recursive;
      if (atom.negated ? !is_unknown : &atom != &start_) atoms_.push_back(&atom);
    }
    for (const Call& call : rule.calls) {
      if (call.is_harmless_test) tests_.push_back(&call);
    }
    plan();
  }

  double cost() const { return cost_; }
  Route take() && { return std::move(route_); }

 private:
  void count_uses() {
    const auto use = [&](const std::vector<Variable>& variables) {
      for (const Variable variable : variables) ++uses_[variable];
    };
    use(rule_.head.variables);
    for (const Atom& atom : rule_.body) {
      use(atom.variables);
      if (has_rank_to_check(atom)) use(atom.variables);
      for (const Variable variable : atom.variables) {
        if (!atom.negated) positive_[variable] = true;
      }
    }
    positive_[kZero] = true;
    for (const Call& call : rule_.calls) use(call.arguments);
  }

  bool has_rank_to_check(const Atom& atom) const {
    return goal_ == Goal::Support && atom.recursive && !atom.negated;
  }

  void plan() {
    scan(start_, nullptr);
    if (goal_ == Goal::Support && rule_.head.relation->ranked()) {
      add({.kind = Kind::Limit, .atom = &rule_.head});
    }
    for (check(); const Atom* next = take_cheapest(); check()) enumerate(*next);
    for (const Call& call : rule_.calls) {
      if (!call.is_harmless_test) {
        add({.kind = Kind::Call, .targets = bind(call.results), .call = &call});
      }
    }
    add({.kind = Kind::Emit, .atom = &rule_.head});
    shorten_loops();
    merge_partial_matches();
  }

  Move& add(Move move) {
    cost_ += rows_;
    return route_.moves.emplace_back(std::move(move));
  }

  std::vector<Move::Target> bind(const std::vector<Variable>& variables) {
    std::vector<Move::Target> targets;
    for (const Variable variable : variables) {
      targets.push_back({variable, bound_[variable]});
      bound_[variable] = true;
    }
    return targets;
  }

  ColumnSet bound_columns(const Atom& atom) const {
    ColumnSet columns = 0;
    for (size_t i = 0; i < atom.variables.size(); ++i) {
      const Variable variable = atom.variables[i];
      if (bound_[variable] && (!atom.negated || positive_[variable])) columns |= ColumnSet{1} << i;
    }
    return columns;
  }
  static std::vector<Variable> pick(const Atom& atom, ColumnSet columns) {
    std::vector<Variable> picked;
    for (size_t i = 0; i < atom.variables.size(); ++i) {
      if ((columns >> i & 1) != 0) picked.push_back(atom.variables[i]);
    }
    return picked;
  }
  std::vector<Variable> unbound(const Atom& atom) const { return pick(atom, ~bound_columns(atom)); }

  Lookup look_up(const Atom& atom, ColumnSet columns) {
    Relation& relation = *atom.relation;
    Lookup lookup = {&relation.all(), pick(atom, columns)};
    if (!relation.has_index(columns)) cost_ += 4 * static_cast<double>(relation.size());
    if (columns != relation.key_columns() && !on_paper_) {
      lookup.sets = &route_.indexes.emplace_back(relation.index(columns))->sets;
    }
    return lookup;
  }

  // Goes over all tuples of a relation, or of the batch.
  void scan(const Atom& atom, const SetsByKey* sets) {
    const Lookup lookup = {sets, pick(atom, atom.relation->key_columns())};
    add({.kind = Kind::Keys, .lookups = {lookup}, .targets = bind(lookup.key)});
    rows_ *= static_cast<double>(atom.relation->all().keys());
    const Variable last = atom.variables.back();
    if (bound_[last]) {
      add({.kind = Kind::Member, .lookups = {lookup}, .targets = {{last, true}}});
    } else {
      intersect(last, lookup, atom.relation->fanout(atom.relation->key_columns()), false);
    }
  }

  bool can_carry(Variable variable) const {
    return variable == rule_.head.variables.back() && uses_[variable] == 2 &&
           !starts_from_head(goal_);
  }

  // Takes along the other atoms that lack only this variable: all of them, or those that have an
  // index for it anyway.
  void intersect(Variable variable, const Lookup& first, double fanout, bool makes_indexes) {
    Move move = {.kind = Kind::Each, .lookups = {first}};
    std::erase_if(atoms_, [&](const Atom* atom) {
      if (unbound(*atom) != std::vector{variable} || (atom->negated && !positive_[variable])) {
        return false;
      }
      const ColumnSet columns = bound_columns(*atom);
      if (!atom->relation->has_index(columns) && (atom->negated || !makes_indexes)) {
        if (!atom->negated && first.sets != nullptr && first.sets->longest() <= kShortSet) {
          route_.short_sets.push_back(first.sets);
        }
        return false;
      }
      (atom->negated ? move.excluded : move.lookups).push_back(look_up(*atom, columns));
      matched(*atom);
      return true;
    });
    move.targets = bind({variable});
    add(std::move(move));
    if (!can_carry(variable)) rows_ *= fanout;
  }

  void matched(const Atom& atom) {
    if (has_rank_to_check(atom)) unranked_.push_back(&atom);
  }

  // Adds whatever needs no loop.
  void check() {
    std::erase_if(tests_, [&](const Call* test) {
      const auto is_bound = [&](Variable variable) { return bound_[variable]; };
      if (!std::all_of(test->arguments.begin(), test->arguments.end(), is_bound)) return false;
      add({.kind = Kind::Call, .call = test});
      return true;
    });
    std::erase_if(atoms_, [&](const Atom* atom) {
      const std::vector<Variable> open = unbound(*atom);
      const auto matters = [&](Variable v) { return atom->negated ? positive_[v] : uses_[v] > 1; };
      if (std::any_of(open.begin(), open.end(), matters)) return false;
      const ColumnSet columns = open.empty() ? atom->relation->key_columns() : bound_columns(*atom);
      Move move = {.kind = open.empty() ? Kind::Member : Kind::Exists, .negated = atom->negated};
      if (open.empty()) move.targets = {{atom->variables.back(), true}};
      if (!open.empty() && columns == 0) move.kind = Kind::AnyKey;
      move.lookups = {move.kind == Kind::AnyKey ? Lookup{&atom->relation->all(), {}}
                                                : look_up(*atom, columns)};
      add(std::move(move));
      matched(*atom);
      return true;
    });
    for (const Atom* atom : unranked_) add({.kind = Kind::Below, .atom = atom});
    unranked_.clear();
  }

  const Atom* take_cheapest() {
    const auto price = [&](const Atom* atom) {
      if (atom->negated) return __builtin_inf();
      const ColumnSet columns = bound_columns(*atom);
      const std::vector<Variable> open = unbound(*atom);
      if (columns != 0 && open.size() == 1 && can_carry(open[0])) return 1.0;
      const bool is_ready = columns == 0 || atom->relation->has_index(columns);
      return atom->relation->fanout(columns) * (is_ready ? 1 : 2) + (columns == 0);
    };
    const auto best = std::min_element(atoms_.begin(), atoms_.end(),
                                       [&](auto a, auto b) { return price(a) < price(b); });
    if (best == atoms_.end() || (*best)->negated) return nullptr;
    const Atom* const taken = *best;
    atoms_.erase(best);
    return taken;
  }

  void enumerate(const Atom& atom) {
    const ColumnSet columns = bound_columns(atom);
    const std::vector<Variable> open = unbound(atom);
    matched(atom);
    if (columns == 0 && open.size() > 1) return scan(atom, &atom.relation->all());
    const Lookup lookup = look_up(atom, columns);
    const double fanout = atom.relation->fanout(columns);
    if (open.size() == 1) {
      return intersect(open[0], lookup, fanout, !on_paper_ && lookup.sets->longest() > kShortSet);
    }
    add({.kind = Kind::Unpack,
         .lookups = {lookup},
         .targets = bind(open),
         .rests = on_paper_ ? nullptr : &route_.indexes.back()->rests});
    rows_ *= fanout;
  }

  // A variable that no later move reads needs no loop.
  void shorten_loops() {
    const std::vector<Variable>& head = rule_.head.variables;
    VariableSet read;
    for (const Variable variable : std::span(head).first(head.size() - 1)) read[variable] = true;
    // A call that fails for a later match must get to fail.
    bool once = goal_ != Goal::Derive || !has_failing_calls(rule_);
    for (auto move = route_.moves.rbegin() + 1; move != route_.moves.rend(); ++move) {
      for (const Move::Target target : move->targets) {
        if (!target.is_bound && std::count(head.begin(), head.end(), target.variable)) once = false;
      }
      move->once = once;
      if (move->kind == Kind::Each && !read[move->targets[0].variable]) {
        move->kind = move->targets[0].variable == head.back() ? Kind::Carry : Kind::Exists;
      }
      read |= read_by(*move);
    }
  }

  // Once a variable has been read for the last time, partial matches that differ only in it are
  // one.
  void merge_partial_matches() {
    std::vector<Move>& moves = route_.moves;
    std::vector<VariableSet> needed(moves.size() + 1);
    for (size_t i = moves.size(); i-- > 0;) needed[i] = needed[i + 1] | read_by(moves[i]);
    std::vector<Move> merged;
    VariableSet varying;
    bool carries = false;
    for (size_t i = 0; i < moves.size(); ++i) {
      const Kind kind = moves[i].kind;
      const bool loops =
          kind == Kind::Keys || kind == Kind::Each || kind == Kind::Unpack || kind == Kind::Carry;
      if (loops && (varying & ~needed[i]).any() && (varying &= needed[i]).count() < kMostColumns) {
        Move& fresh = merged.emplace_back(Move{.kind = Kind::Fresh, .carries = carries});
        for (size_t variable = 0; variable < kZero; ++variable) {
          if (varying[variable]) fresh.variables.push_back(static_cast<Variable>(variable));
        }
        if (!carries && fresh.variables.empty()) fresh.variables = {kZero};
      }
      carries |= kind == Kind::Carry;
      for (const Move::Target target : moves[i].targets) {
        if (!target.is_bound && kind != Kind::Carry && kind != Kind::Exists)
          varying[target.variable] = true;
      }
      merged.push_back(std::move(moves[i]));
    }
    moves = std::move(merged);
  }

  const Rule& rule_;
  const Goal goal_;
  const Atom& start_;
  const bool on_paper_;
  std::array<u32, 256> uses_ = {};
  VariableSet positive_, bound_;
  // What has yet to be placed.
  std::vector<const Atom*> atoms_, unranked_;
  std::vector<const Call*> tests_;
  double rows_ = 1, cost_ = 0;
  Route route_;
};

bool still_suits(const Route& route, const Rule& rule) {
  if (route.moves.empty()) return false;
  for (size_t i = 0; i < rule.body.size(); ++i) {
    const size_t now = rule.body[i].relation->size(), then = route.sizes[i];
    if (std::max(now, then) > 2 * std::min(now, then) + 8) return false;
  }
  return std::all_of(route.short_sets.begin(), route.short_sets.end(),
                     [](const SetsByKey* sets) { return sets->longest() <= kShortSet; });
}

}  // namespace

const Route& route_for(Rule& rule, Goal goal, size_t atom) {
  const size_t pair = starts_from_head(goal) ? rule.body.size() : atom;
  if (rule.routes.empty()) rule.routes.resize(2 * rule.body.size() + 2);
  Route& route = rule.routes[2 * pair + (goal == Goal::Suspect || goal == Goal::Restore)];
  if (!still_suits(route, rule)) route = Router(rule, goal, atom, false).take();
  return route;
}

size_t best_start(const Rule& rule, std::span<const size_t> atoms) {
  // Choosing takes longer than a few tuples do.
  constexpr size_t kFewTuples = 256;
  const auto size_of = [&](size_t atom) { return rule.body[atom].relation->size(); };
  const auto by_size = [&](size_t a, size_t b) { return size_of(a) < size_of(b); };
  const auto [least, greatest] = std::minmax_element(atoms.begin(), atoms.end(), by_size);
  if (atoms.size() == 1 || size_of(*greatest) < kFewTuples) return *least;
  std::pair<double, size_t> best = {__builtin_inf(), *least};
  for (const size_t atom : atoms) {
    best = std::min(best, {Router(rule, Goal::Derive, atom, true).cost(), atom});
  }
  return best.second;
}

}  // namespace hf::datalog
