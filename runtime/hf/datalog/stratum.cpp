#include "hf/datalog/stratum.h"

#include <algorithm>
#include <atomic>

#include "hf/datalog/routes.h"

namespace hf::datalog {
namespace {

bool can_match(const Rule& rule) {
  return std::none_of(rule.body.begin(), rule.body.end(),
                      [](const Atom& atom) { return !atom.negated && atom.relation->empty(); });
}

// The changes of a lower relation that give an atom matches, and those that take some away.
const SetsByKey& gains(const Atom& atom) {
  return atom.negated ? atom.relation->removed() : atom.relation->added();
}
const SetsByKey& losses(const Atom& atom) {
  return atom.negated ? atom.relation->added() : atom.relation->removed();
}

}  // namespace

void Stratum::add_relation(Relation& relation, u32 origin) {
  Derived& added = derived_.emplace_back(Derived{relation, origin, relation.new_batch(), {}});
  while (added.found.size() < workshop_.searches.size())
    added.found.push_back(relation.new_batch());
  by_relation_[&relation] = &added;
  ranked_ |= relation.ranked();
}

void Stratum::add_rule(Rule rule) {
  Rule& added = rules_.emplace_back(std::move(rule));
  derived(added.head.relation).rules.push_back(&added);
  for (Atom& atom : added.body) atom.recursive = by_relation_.contains(atom.relation);
}

Stratum::Derived& Stratum::derived(const Relation* relation) {
  return derived_.size() == 1 ? derived_.front() : *by_relation_.find(relation)->second;
}

bool Stratum::has_threads_for(size_t tuples) const {
  return tuples >= workshop_.worth_threads && workshop_.searches.size() > 1 &&
         !workshop_.threads->busy();
}

void Stratum::search(Rule& rule, Goal goal, size_t atom, const SetsByKey& batch) {
  if (batch.empty() || !can_match(rule)) return;
  const Route& route = route_for(rule, goal, atom);
  Derived& head = derived(rule.head.relation);
  const auto is_harmless = [](const Call& call) { return call.is_harmless_test; };
  if (has_threads_for(batch.size()) &&
      std::all_of(rule.calls.begin(), rule.calls.end(), is_harmless)) {
    search_on_threads(route, goal, batch, head);
    for (Search& each : workshop_.searches) workshop_.items[rule.origin] += each.take_matches();
  } else {
    Search& only = workshop_.searches.front();
    only.run(route, goal, batch, {0, batch.slot_count()}, head.found[0]);
    workshop_.items[rule.origin] += only.take_matches();
  }
}

// Threads take shares as they get to them. If there are few keys, a share is a slice of every set.
void Stratum::search_on_threads(const Route& route, Goal goal, const SetsByKey& batch,
                                Derived& head) {
  const size_t threads = workshop_.searches.size(), shares = 32 * threads;
  const size_t slots = batch.slot_count();
  std::atomic<size_t> next = 0;
  workshop_.threads->run(threads, [&](size_t thread) {
    for (size_t i = next++; i < shares; i = next++) {
      const Search::Share share = batch.keys() < shares
                                      ? Search::Share{0, slots, i, shares}
                                      : Search::Share{slots * i / shares, slots * (i + 1) / shares};
      workshop_.searches[thread].run(route, goal, batch, share, head.found[thread]);
    }
  });
}

// Makes what was found the latest, and gives whether there is any.
bool Stratum::take_found() {
  size_t tuples = 0;
  for (const Derived& each : derived_) {
    for (const SetsByKey& found : each.found) tuples += found.size();
  }
  const auto take = [&](size_t index) {
    Derived& each = derived_[index];
    if (!each.latest.empty()) each.latest.clear();
    for (SetsByKey& found : each.found) {
      if (found.empty()) continue;
      if (found.size() > each.latest.size()) std::swap(found, each.latest);
      each.latest.add_all(found);
      found.clear();
    }
  };
  if (derived_.size() > 1 && has_threads_for(tuples)) {
    workshop_.threads->run(derived_.size(), take);
  } else {
    for (size_t index = 0; index < derived_.size(); ++index) take(index);
  }
  return tuples > 0;
}

// If all of an atom's tuples are new, so are all matches, and one search finds them.
template <class Changes>
void Stratum::derive(Rule& rule, const Changes& changes) {
  if (!can_match(rule)) return;
  whole_atoms_.clear();
  for (size_t i = 0; i < rule.body.size(); ++i) {
    const Atom& atom = rule.body[i];
    const SetsByKey* const batch = changes(atom);
    if (batch && !atom.negated && batch->size() == atom.relation->size()) whole_atoms_.push_back(i);
  }
  if (!whole_atoms_.empty()) {
    const size_t start = best_start(rule, whole_atoms_);
    return search(rule, Goal::Derive, start, rule.body[start].relation->all());
  }
  for (size_t i = 0; i < rule.body.size(); ++i) {
    if (const SetsByKey* const batch = changes(rule.body[i])) search(rule, Goal::Derive, i, *batch);
  }
}

void Stratum::add_latest() {
  size_t tuples = 0;
  for (Derived& each : derived_) {
    if (each.latest.empty()) continue;
    tuples += each.latest.size();
    workshop_.items[each.origin] += each.latest.size();
    each.relation.drop_unused_indexes();
  }
  const bool on_threads = has_threads_for(tuples);
  std::vector<std::pair<Derived*, size_t>> parts;
  const auto add = [&](Derived& to, size_t part) {
    to.relation.add_to_part(part, to.latest, workshop_.last_rank);
  };
  for (Derived& each : derived_) {
    for (size_t part = 0; !each.latest.empty() && part < each.relation.parts(); ++part) {
      on_threads ? void(parts.emplace_back(&each, part)) : add(each, part);
    }
  }
  if (!on_threads) return;
  workshop_.threads->run(parts.size(), [&](size_t i) { add(*parts[i].first, parts[i].second); });
}

void Stratum::update(const Host& host, Task new_rank) {
  if (suspect()) withdraw();
  for (Rule& rule : rules_) {
    derive(rule, [](const Atom& atom) { return atom.recursive ? nullptr : &gains(atom); });
  }
  for (Rounds rounds(host, site_); rounds.again(take_found());) {
    if (ranked_) new_rank(0);
    add_latest();
    for (Rule& rule : rules_) {
      derive(rule, [&](const Atom& atom) {
        return atom.recursive && !atom.negated ? &derived(atom.relation).latest : nullptr;
      });
    }
  }
}

// Finds the tuples that the changes of lower relations may have left without a derivation. Those
// relations show their old tuples meanwhile, beside their new ones.
bool Stratum::suspect() {
  const auto loses = [](const Rule& rule, const Atom& atom) {
    return !atom.recursive && !losses(atom).empty() && !rule.head.relation->empty();
  };
  std::vector<Relation*> shrunk;
  bool any = false;
  for (const Rule& rule : rules_) {
    for (const Atom& atom : rule.body) {
      if (!loses(rule, atom)) continue;
      any = true;
      if (!atom.negated && std::count(shrunk.begin(), shrunk.end(), atom.relation) == 0) {
        shrunk.push_back(atom.relation);
      }
    }
  }
  if (!any) return false;
  // A rule with only one such atom does not look its relation up.
  const auto needs_old_tuples = [&](const Rule& rule) {
    return std::count_if(rule.body.begin(), rule.body.end(),
                         [&](const Atom& atom) { return loses(rule, atom); }) > 1;
  };
  const bool shows = std::any_of(rules_.begin(), rules_.end(), needs_old_tuples) ||
                     std::any_of(shrunk.begin(), shrunk.end(), std::mem_fn(&Relation::empty));
  std::vector<std::pair<Rule*, size_t>> starts;
  for (Rule& rule : rules_) {
    for (size_t i = 0; i < rule.body.size(); ++i) {
      if (loses(rule, rule.body[i])) starts.emplace_back(&rule, i);
    }
  }
  for (Relation* relation : shrunk) {
    if (shows) relation->show_removed(true);
  }
  for (const auto& [rule, atom] : starts)
    search(*rule, Goal::Suspect, atom, losses(rule->body[atom]));
  for (Relation* relation : shrunk) {
    if (shows) relation->show_removed(false);
  }
  return true;
}

void Stratum::keep_unsupported(Derived& suspects) {
  for (Rule* rule : suspects.rules) {
    search(*rule, Goal::Support, 0, suspects.latest);
    for (SetsByKey& supported : suspects.found) {
      if (supported.empty()) continue;
      suspects.latest.remove_all(supported);
      supported.clear();
    }
  }
}

void Stratum::withdraw() {
  while (take_found()) {
    for (Derived& each : derived_) keep_unsupported(each);
    for (Rule& rule : rules_) {
      for (size_t i = 0; i < rule.body.size(); ++i) {
        if (rule.body[i].recursive)
          search(rule, Goal::Suspect, i, derived(rule.body[i].relation).latest);
      }
    }
    for (Derived& each : derived_) {
      workshop_.items[each.origin] += each.latest.size();
      each.relation.remove(each.latest);
      for (SetsByKey& suspects : each.found) {
        if (!suspects.empty()) suspects.remove_all(each.latest);
      }
    }
  }
  if (!ranked_) return;
  for (Rule& rule : rules_) search(rule, Goal::Restore, 0, rule.head.relation->removed());
}

}  // namespace hf::datalog
