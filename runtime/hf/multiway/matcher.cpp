#include "hf/multiway/matcher.h"

#include <algorithm>
#include <bit>

namespace hf {
namespace {

bool has_bit(u32 set, size_t bit) { return (set >> bit & 1) != 0; }
bool within(u32 set, u32 other) { return (set & ~other) == 0; }

}  // namespace

inline u64 Matcher::Relation::hash(const Values& of) const {
  u64 result = 0;
  for (const Column& column : columns) result = mix(result, of[column.variable]);
  return result;
}

// The tuple's slot, or the empty one that it would take.
inline u64* Matcher::Relation::slot_of(const Values& of, u64 hash) const {
  const Slots::View view = slots.view();
  for (u64* slot = view.home(hash);; slot = view.next(slot)) {
    slot = view.probe(slot, hash);
    if (*slot == 0) return slot;
    const u32* stored = &values[Slots::id_in(*slot) * arity()];
    const auto agrees = [&](const Column& column) { return of[column.variable] == *stored++; };
    if (std::all_of(columns.begin(), columns.end(), agrees)) return slot;
  }
}

bool Matcher::Relation::read(u32 tuple, Values& into) const {
  const u32* stored = &values[tuple * arity()];
  if (*stored == kMissing) return false;
  for (const Column& column : columns) into[column.variable] = *stored++;
  return true;
}

u32 Matcher::Relation::insert(const Values& of) {
  const size_t count = arity();
  const u32 tuple =
      vacant.empty() ? static_cast<u32>(values.extend_unset(count) / count) : vacant.pop();
  for (size_t i = 0; i < count; ++i) {
    Column& column = columns[i];
    const u32 value = values[tuple * count + i] = of[column.variable];
    if (count == 1) break;  // Such a relation is only ever looked up.
    if (value >= column.lists.size()) column.lists.extend(value + 1 - column.lists.size());
    if (tuple == column.places.size()) column.places.push();
    column.places[tuple] = column.lists[value].size;
    column.entries.append(column.lists[value], tuple)._1 =
        of[columns[i + 1 == count ? 0 : i + 1].variable];
  }
  return tuple;
}

Matcher::Matcher(Listed<Variables> relations, Listed<Variables> tests) {
  for (const Variables variables : relations) {
    Relation& relation = relations_[relations_.extend(1)];
    relation.variables = variables;
    all_ |= variables;
    for (u32 variable = 0; variable < kLimit; ++variable) {
      if (has_bit(variables, variable))
        relation.columns[relation.columns.extend(1)].variable = variable;
    }
  }
  for (const Variables variables : tests) tests_.push(variables);
}

void Matcher::add_all(u32 index, Span<Values> tuples, Found* found) {
  Relation& relation = relations_[index];
  relation.slots.reserve(relation.size() + tuples.size);
  const auto fetch = [&](size_t i) {
    fetch_ahead(relation.slots.view().home(relation.hash(tuples[i])));
    for (const Column& column : relation.columns) {
      const u32 value = tuples[i][column.variable];
      if (value >= column.lists.size()) continue;
      const List list = column.lists[value];
      fetch_ahead(column.entries[list].end());
    }
  };
  for (size_t i = 0; i < tuples.size && i < kAhead; ++i) fetch(i);
  for (size_t i = 0; i < tuples.size; ++i) {
    if (i + kAhead < tuples.size) fetch(i + kAhead);
    const u64 hash = relation.hash(tuples[i]);
    u64* const slot = relation.slot_of(tuples[i], hash);
    const bool fresh = *slot == 0;
    if (fresh) *slot = Slots::make(hash, relation.insert(tuples[i]));
    found[i] = {Slots::id_in(*slot), fresh};
  }
}

bool Matcher::remove(u32 index, u32 tuple, Values& values) {
  Relation& relation = relations_[index];
  if (!relation.read(tuple, values)) return false;
  relation.slots.vacate(relation.slot_of(values, relation.hash(values)));
  relation.values[tuple * relation.arity()] = kMissing;
  relation.vacant.push(tuple);
  if (relation.arity() == 1) return true;
  for (Column& column : relation.columns) {
    List& list = column.lists[values[column.variable]];
    const Span<Pair<u32, u32>> entries = column.entries[list];
    const u32 place = column.places[tuple];
    column.places[entries[entries.size - 1]._0] = place;  // The last entry fills the gap.
    column.entries.remove(list, entries[place]);
  }
  return true;
}

Array<u32> Matcher::tuples_with_first(u32 index, u32 value, size_t most) const {
  const Relation& relation = relations_[index];
  const Column& first = relation.columns[0];
  Array<u32> found;
  if (relation.size() == 0) return found;
  if (relation.arity() == 1) {
    Values values = {};
    values[first.variable] = value;
    if (const u64 slot = *relation.slot_of(values, relation.hash(values)))
      found.push(Slots::id_in(slot));
  } else if (value < first.lists.size()) {
    for (const Pair<u32, u32> entry : first.entries[first.lists[value]]) {
      if (found.size() > most) break;
      found.push(entry._0);
    }
  }
  return found;
}

void Matcher::renumber(u32 index) {
  relations_[index].values.clear();
  relations_[index].vacant.clear();
}

void Matcher::clear() {
  for (Relation& relation : relations_) {
    if (relation.values.empty()) continue;
    relation.slots.clear(relation.size());
    relation.values.clear();
    relation.vacant.clear();
    for (Column& column : relation.columns) {
      column.lists.clear();
      column.entries.clear();
      column.places.clear();
    }
  }
}

inline Matcher::Checks Matcher::newly_decided(Variables before, Variables after,
                                              u32 skipped) const {
  const auto decided = [&](Variables needed) {
    return u32{within(needed, after) && !within(needed, before)};
  };
  Checks checks = {};
  for (size_t i = 0; i < relations_.size(); ++i)
    checks.relations |= decided(relations_[i].variables) << i;
  for (size_t i = 0; i < tests_.size(); ++i) checks.tests |= decided(tests_[i]) << i;
  checks.relations &= ~(1U << skipped);
  return checks;
}

inline bool Matcher::holds(Checks checks) {
  for (u32 rest = checks.relations; rest != 0; rest &= rest - 1) {
    const int index = std::countr_zero(rest);
    const Relation& relation = relations_[index];
    const u64 slot = *relation.slot_of(values_, relation.hash(values_));
    if (slot == 0) return false;
    tuples_[index] = Slots::id_in(slot);
  }
  for (u32 rest = checks.tests; rest != 0; rest &= rest - 1) {
    if (!visitor_->passes(std::countr_zero(rest))) return false;
  }
  return true;
}

// Takes a candidate's values, unless it disagrees with those that are bound.
inline bool Matcher::bind(const Relation& relation, size_t column, Pair<u32, u32> entry,
                          Variables bound) {
  if (relation.arity() == 2) {
    values_[relation.columns[1 - column].variable] = entry._1;
    return true;
  }
  const u32* stored = &relation.values[entry._0 * relation.arity()];
  for (const Column& each : relation.columns) {
    if (!has_bit(bound, each.variable)) values_[each.variable] = *stored;
    if (values_[each.variable] != *stored++) return false;
  }
  return true;
}

void Matcher::search(u32 index, const Values& values, Visitor& visitor) {
  for (size_t other = 0; other < relations_.size(); ++other) {
    const Relation& relation = relations_[other];
    if (other != index && relation.values.size() == relation.vacant.size() * relation.arity())
      return;
  }
  visitor_ = &visitor;
  for (const Column& column : relations_[index].columns) {
    values_[column.variable] = values[column.variable];
  }
  const Variables bound = relations_[index].variables;
  if (holds(newly_decided(0, bound, index))) extend(bound);
}

void Matcher::extend(Variables bound) {
  if (bound == all_) return visitor_->matched();
  u32 fewest = kMissing, best_relation = 0, best_column = 0;
  for (u32 index = 0; index < relations_.size(); ++index) {
    const Relation& relation = relations_[index];
    if (within(relation.variables, bound)) continue;
    for (u32 i = 0; i < relation.arity(); ++i) {
      const Column& column = relation.columns[i];
      if (!has_bit(bound, column.variable)) continue;
      const u32 value = values_[column.variable];
      const u32 count = value < column.lists.size() ? column.lists[value].size : 0;
      if (count == 0) return;
      if (count >= fewest) continue;
      fewest = count;
      best_relation = index;
      best_column = i;
    }
  }
  scan(best_relation, best_column, bound);
}

// Takes the candidates in small batches, fetching the slots for their first lookup beforehand.
void Matcher::scan(u32 index, size_t column, Variables bound) {
  constexpr size_t kBatch = 16;
  const Relation& relation = relations_[index];
  const Column& by = relation.columns[column];
  const Span<Pair<u32, u32>> candidates = by.entries[by.lists[values_[by.variable]]];
  const Variables after = bound | relation.variables;
  const Checks checks = newly_decided(bound, after, index);
  work_ += candidates.size;
  for (size_t from = 0; from < candidates.size; from += kBatch) {
    const size_t to = std::min(from + kBatch, candidates.size);
    if (checks.relations != 0 && to - from > 1) {
      const Relation& checked = relations_[std::countr_zero(checks.relations)];
      for (size_t i = from; i < to; ++i) {
        if (!bind(relation, column, candidates[i], bound)) continue;
        fetch_ahead(checked.slots.view().home(checked.hash(values_)));
      }
    }
    for (size_t i = from; i < to; ++i) {
      if (!bind(relation, column, candidates[i], bound) || !holds(checks)) continue;
      tuples_[index] = candidates[i]._0;
      extend(after);
    }
  }
}

size_t Matcher::bytes() const {
  size_t total = 0;
  for (const Relation& relation : relations_) {
    total += relation.values.bytes() + relation.vacant.bytes() + relation.slots.bytes();
    for (const Column& column : relation.columns) {
      total += column.lists.bytes() + column.entries.bytes() + column.places.bytes();
    }
  }
  return total;
}

void Matcher::checkpoint_order(Stores& stores, u32 index) {
  Relation& relation = relations_[index];
  if (relation.arity() == 1) return;
  for (size_t i = 0; i < relation.arity(); ++i) {
    const Array<u32>& places = relation.columns[i].places;
    Array<u32> of_tuples;
    for (size_t tuple = 0; tuple < places.size(); ++tuple) {
      if (relation.values[tuple * relation.arity()] != kMissing) of_tuples.push(places[tuple]);
    }
    const Span<u32> stored = stores.hint({of_tuples.begin(), of_tuples.size()});
    if (stored.size == places.size() && relation.vacant.empty()) relation.rearrange(i, stored);
  }
}

// Each swap puts a tuple in its place, and leaves the lists sound whatever the places are.
void Matcher::Relation::rearrange(size_t index, Span<u32> places) {
  Column& column = columns[index];
  for (size_t tuple = 0; tuple < places.size; ++tuple) {
    const Span<Pair<u32, u32>> list = column.entries[column.lists[values[tuple * arity() + index]]];
    const u32 from = column.places[tuple], to = places[tuple];
    if (to >= list.size) continue;
    std::swap(column.places[tuple], column.places[list[to]._0]);
    std::swap(list[from], list[to]);
  }
}

}  // namespace hf
