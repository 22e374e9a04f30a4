#include "hf/datalog/database.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "hf/datalog/columns.h"
#include "hf/datalog/stratum.h"

namespace hf::datalog {
namespace {

// A relation without columns has one that is always 0.
template <class T>
std::vector<T> listed(Listed<T> items) {
  return {items.begin(), items.end()};
}

const u32* numbers_of(Listed<u32> tuple) {
  static constexpr u32 kOnlyZero = 0;
  return tuple.size == 0 ? &kOnlyZero : tuple.begin();
}

}  // namespace

struct Database::State {
  struct Stored {
    Relation relation;
    Columns columns;
    u32 traits, origin;
    Site site;
  };
  struct Values {
    Numbering* numbering;
    u32 origin;
    size_t kept = 0;  // By the last sweep.
  };
  // It waits for others, so that their cache misses overlap.
  struct Given {
    Stored* to;
    std::optional<i64> difference;
    u32 tuple[kMostColumns];
  };

  Atom atom(const AtomText& text) {
    return {&relations[text.relation].relation,
            text.variables.size == 0 ? std::vector{kZero} : listed(text.variables), text.negated};
  }
  void give(u32 relation, Listed<u32> tuple, std::optional<i64> difference);
  void store_given();
  void new_rank();
  void sweep(Values& of);

  Host& host;
  Tuning tuning;
  Workshop workshop;
  u32 next_renumbering = tuning.worth_renumbering;
  std::deque<Stored> relations = {};
  std::deque<Stratum> strata = {};
  std::vector<Values> values = {};
  std::array<Given, 16> given = {};
  size_t given_count = 0;
  // Whether any run of this tick gives each value the same number. A checkpoint does not keep them,
  // and rules find their own values in an order that depends on timing.
  bool numbers_repeat = true;
};

void Database::State::give(u32 relation, Listed<u32> tuple, std::optional<i64> difference) {
  Given& next = given[given_count++];
  next.to = &relations[relation];
  next.difference = difference;
  for (u32 i = 0; i < next.to->relation.arity(); ++i) next.tuple[i] = numbers_of(tuple)[i];
  next.to->relation.all().prefetch(next.tuple);
  if (given_count == given.size()) store_given();
}

void Database::State::store_given() {
  for (const Given& each : std::span(given).first(std::exchange(given_count, 0))) {
    each.difference ? each.to->relation.change_count(each.tuple, *each.difference, each.to->site)
                    : each.to->relation.insert(each.tuple);
  }
}

// Only the order of ranks counts, so they are moved together before they would run out.
void Database::State::new_rank() {
  if (++workshop.last_rank < next_renumbering) return;
  std::vector<u32> ranks;
  for (const Stored& each : relations) each.relation.list_ranks(ranks);
  std::sort(ranks.begin(), ranks.end());
  ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
  if (2 * ranks.size() >= Relation::kRankLimit) {
    throw Error("error: the facts of cycles come from more than 67 million different rounds");
  }
  for (Stored& each : relations) each.relation.renumber_ranks(ranks);
  workshop.last_rank = static_cast<u32>(ranks.size());
  next_renumbering = std::max(tuning.worth_renumbering, 2 * workshop.last_rank);
}

// It waits until enough values have come to pay for going over all tuples.
void Database::State::sweep(Values& of) {
  const size_t least = 2 * of.kept + tuning.worth_sweeping;
  if (of.numbering->size() < least) return;
  size_t tuples = 0;
  for (const Stored& each : relations) tuples += each.relation.size();
  if (of.numbering->size() < least + tuples / 16) return;
  Array<bool> used;
  used.extend(of.numbering->places());
  for (const Stored& each : relations) {
    mark_values(each.relation, each.columns, *of.numbering, used.begin());
  }
  of.numbering->keep_only(used.begin());
  of.kept = of.numbering->size();
}

Database::Database(Host& host, u64* items, Tuning tuning)
    : state_(new State{host, tuning, {host.threads(), tuning.worth_threads, {}, 0, items}}) {
  const size_t count = host.threads() == nullptr ? 1 : host.threads()->size();
  for (size_t i = 0; i < count; ++i) {
    state_->workshop.searches.emplace_back(*this, host.wants_stats(), tuning.worth_merging);
  }
}

Database::~Database() { delete state_; }

void Database::add_relation(Listed<Numbering*> columns, u32 traits, u32 origin, Site site) {
  const Columns all = columns.size == 0 ? Columns(1) : listed(columns);
  Relation relation(static_cast<u32>(all.size()), (traits & kRanked) != 0,
                    state_->relations.size());
  state_->relations.push_back({std::move(relation), all, traits, origin, site});
}

void Database::add_values(Numbering& numbering, u32 origin) {
  state_->values.push_back({&numbering, origin});
}

void Database::add_stratum(Listed<u32> relations) {
  Stratum& added =
      state_->strata.emplace_back(state_->workshop, state_->relations[*relations.begin()].site);
  for (const u32 index : relations) {
    added.add_relation(state_->relations[index].relation, state_->relations[index].origin);
  }
}

void Database::add_rule(u32 origin, AtomText head, Listed<AtomText> body, Listed<CallText> calls) {
  Rule rule = {state_->atom(head), {}, {}, origin};
  for (const AtomText& atom : body) rule.body.push_back(state_->atom(atom));
  for (const CallText& call : calls) {
    state_->numbers_repeat &= call.results.size == 0;
    rule.calls.push_back(
        {call.function, listed(call.arguments), listed(call.results), call.is_harmless_test});
  }
  state_->strata.back().add_rule(std::move(rule));
}

void Database::insert(u32 relation, Listed<u32> tuple) {
  state_->give(relation, tuple, std::nullopt);
}

void Database::change(u32 relation, Listed<u32> tuple, i64 difference) {
  state_->give(relation, tuple, difference);
}

void Database::derive(u32 stratum) {
  state_->store_given();
  state_->strata[stratum].update(state_->host, [&](size_t) { state_->new_rank(); });
}

void Database::flush(u32 relation, TupleVisitor visit) {
  state_->store_given();
  const State::Stored& stored = state_->relations[relation];
  visit_in_order(stored.relation.removed(), stored.columns, -1, visit);
  const SetsByKey& added = stored.relation.added();
  const bool by_number =
      state_->numbers_repeat && added.size() >= state_->tuning.worth_not_comparing;
  visit_in_order(added, by_number ? Columns(stored.columns.size()) : stored.columns, 1, visit);
}

void Database::end_tick() {
  state_->numbers_repeat = false;
  state_->store_given();
  for (State::Stored& each : state_->relations) {
    each.relation.end_tick((each.traits & kForgets) != 0);
  }
  for (State::Values& each : state_->values) state_->sweep(each);
}

void Database::for_each(u32 relation, TupleVisitor visit) const {
  const Relation& listed = state_->relations[relation].relation;
  listed.all().for_each_tuple([&](const u32* tuple) {
    if (listed.counts_but_one().count(tuple) == 0) {
      visit(tuple, listed.ranked() ? listed.rank(tuple) : 1);
    }
  });
  for_each_count(relation, visit);
}

void Database::for_each_count(u32 relation, TupleVisitor visit) const {
  state_->relations[relation].relation.counts_but_one().for_each(visit);
}

void Database::load(u32 relation, Listed<u32> tuple, i64 rank_or_count) {
  State::Stored& stored = state_->relations[relation];
  const bool ranked = stored.relation.ranked();
  state_->numbers_repeat = false;
  if (ranked && static_cast<u64>(rank_or_count) >= Relation::kRankLimit) {
    fail_decoding("a rank is out of range");
  }
  const u32 rank = ranked ? static_cast<u32>(rank_or_count) : 0;
  const bool counted = !ranked && (stored.traits & kCounted) != 0;
  stored.relation.load(numbers_of(tuple), counted ? rank_or_count : 1, rank);
  state_->workshop.last_rank = std::max(state_->workshop.last_rank, rank);
}

void Database::measure(u64* bytes) const {
  for (const State::Stored& each : state_->relations) bytes[each.origin] += each.relation.bytes();
  for (const State::Values& each : state_->values) bytes[each.origin] += each.numbering->bytes();
}

}  // namespace hf::datalog
