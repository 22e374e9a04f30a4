// Any operator on a timeline that is not linear: unique, folds, aggregates, merges, and timeline()
// itself, which hides negative sums. It keeps each key's input and output history, and sweeps the
// keys that changed.
//
// In a cycle (M = N + 1) a key is swept once for each round in which its history has an entry, and
// the results go out one round later, so each round depends only on earlier ones.
#pragma once

#include "hf/state/inbox.h"
#include "hf/timeline/region.h"
#include "hf/timeline/sweep.h"
#include "hf/timeline/timed_rows.h"

namespace hf {

// For Sweep, from two lambdas.
template <class Add, class Results>
struct Logic {
  Add add;
  Results results;
};
template <class Add, class Results>
Logic(Add, Results) -> Logic<Add, Results>;

// What is due in each round of a cycle.
template <class T>
class Agenda {
 public:
  void push(i64 round, const T& item) {
    if (round < next_) next_ = round;
    if (round >= kEarlyRounds) [[unlikely]]
      return late_.push(round, item);
    const auto index = static_cast<size_t>(round);
    if (index >= rounds_.size()) rounds_.extend(index + 1 - rounds_.size());
    rounds_[index].push(item);
  }
  i64 next() const { return next_; }

  // Takes all that is due in the next round.
  Array<T> take() {
    Array<T> due;
    const auto end = static_cast<i64>(rounds_.size());
    if (next_ < end) due.swap(rounds_[next_]);
    while (!late_.empty() && late_.top()._0 == next_) due.push(late_.pop()._1);
    while (next_ < end && rounds_[next_].empty()) ++next_;
    if (next_ >= end) {
      next_ = late_.empty() ? TimedRounds::kNever : late_.top()._0;
      rounds_.clear();
    }
    return due;
  }

 private:
  // Only these have an array each, so that memory does not follow a round's number.
  static constexpr i64 kEarlyRounds = tuned(1 << 16, 3);

  Array<Array<T>> rounds_;
  Heap<i64, T> late_;
  i64 next_ = TimedRounds::kNever;
};

template <class K, class V, class State, class R, size_t N, size_t M>
class TimedReduce {
 public:
  explicit TimedReduce(Site site) : site_(site) {}

  bool push(const K& key, const V& value, const Timed<M>& weight) {
    return weight.diff != 0 && inbox_.push(key, value, weight);
  }
  i64 due() const { return inbox_.empty() ? agenda_.next() : TimedRounds::kInFlight; }

  [[gnu::noinline]] void absorb() {
    absorb([](const auto&...) { return false; });
  }

  // For an operator without keys that has a result even with no rows.
  void start() { note(keys_.add({}).id, {}); }

  // Sweeps the keys that are due in this round, calling emit(key, result, weight). That must not
  // run this operator.
  template <class Logic, class Emit>
  void run(i64 round, const Logic& logic, const Emit& emit) {
    absorb();
    sweep_due(round, logic, emit);
  }

  template <class Frontier>
  void end_tick(const Frontier& frontier) {
    end_tick(frontier, [](const K&) {});
  }

  size_t bytes() const { return keys_.bytes() + inputs_.bytes() + outputs_.bytes(); }
  void checkpoint(Stores& stores) {
    checkpoint_history(stores, "", inputs_, &History::inputs);
    checkpoint_history(stores, "results", outputs_, &History::outputs);
  }

 protected:
  // Makes a key known, with a history that may be empty.
  void add_key(const K& key) { keys_.add(key); }

  // An update is stored without a sweep if is_moot(history, its list there, weight).
  template <class IsMoot>
  void absorb(const IsMoot& is_moot) {
    inbox_.drain([&](Span<Update> rows) {
      Found found[kBlock];
      keys_.add_all(Keys<K>(rows), found);
      for (size_t i = 0; i < rows.size; ++i) inputs_.prefetch(keys_[found[i].id].inputs);
      for (size_t i = 0; i < rows.size; ++i) {
        List& updates = keys_[found[i].id].inputs;
        const bool moot = is_moot(inputs_, updates, rows[i].weight);
        inputs_.add(updates, rows[i].value, rows[i].weight, site_);
        if (Summary* summary = summary_of(found[i].id)) summary->fresh.push(rows[i]);
        if (!moot) note(found[i].id, rows[i].weight.time);
      }
    });
  }

  // Stores an update that has been passed on as it was.
  void recall(const K& key, const Timed<M>& weight) {
    History& history = keys_[keys_.add(key).id];
    inputs_.add(history.inputs, {}, weight, site_);
    outputs_.add(history.outputs, {}, weight, site_);
  }

  template <class Logic, class Emit>
  void sweep_due(i64 round, const Logic& logic, const Emit& emit) {
    if (agenda_.next() != round) return;
    const Array<u32> due = agenda_.take();
    for (size_t i = 0; i < due.size(); ++i) {
      if (i + 3 * kStage < due.size()) fetch_ahead(&visits_[due[i + 3 * kStage]]);
      if (i + 2 * kStage < due.size()) fetch_ahead(&keys_[visits_[due[i + 2 * kStage]].id]);
      if (i + kStage < due.size()) inputs_.prefetch(keys_[visits_[due[i + kStage]].id].inputs);
      if (stamp(visits_[due[i]].swept, round)) sweep(due[i], round, logic, emit);
    }
  }

  // Calls forgotten(key) for each key whose history is compacted away.
  template <class Frontier, class Forgotten>
  void end_tick(const Frontier& frontier, const Forgotten& forgotten) {
    for (const Visit& visit : visits_) keys_[visit.id].visit = 0;
    visits_.clear();
    seeds_.clear();
    if (!frontier.compacts() || !inputs_.needs_compacting(outputs_)) return;
    Array<K> vacant;
    keys_.for_each([&](const K& key, History& history) {
      inputs_.compact(history.inputs, frontier, site_);
      outputs_.compact(history.outputs, frontier, site_);
      if (history.inputs.size == 0 && history.outputs.size == 0) vacant.push(key);
    });
    for (const K& key : vacant) {
      if constexpr (kSummarises) summaries_.erase(keys_.find(key));
      keys_.erase(key);
      forgotten(key);
    }
  }

  // The sum of a key's differences up to a time.
  i64 sum(const K& key, const Point<M>& time) const {
    const u32 id = keys_.find(key);
    i64 total = 0;
    inputs_.for_each(id == kMissing ? List{} : keys_[id].inputs,
                     [&](const V&, const Timed<M>& weight) {
                       if (weight.time.precedes(time))
                         total = add_counts(total, weight.diff, site_);
                     });
    return total;
  }
  // The key that is being swept.
  const K& current() const { return keys_.key(current_); }

 private:
  static constexpr size_t kStage = kAhead / 4;
  using Update = Row<K, V, Timed<M>>;
  struct History {
    List inputs, outputs;
    u32 visit;  // Index in visits_, plus one.
  };
  // A key that has changed in this tick. Rounds are stored plus one.
  struct Visit {
    Point<N> seed;
    u32 id;
    u32 scheduled = 0, swept = 0;
    List more_seeds = {};
  };

  // What a long history adds up to. An update that follows all of it needs no more than this.
  struct Summary {
    State state;
    typename Sweep<V, State, R, N>::Results results;
    Point<M> reach;       // No time in the history is beyond it.
    Array<Update> fresh;  // Not yet in the state.
  };
  static constexpr bool kSummarises = M == N && !std::is_same_v<R, Unit>;
  static constexpr size_t kLongHistory = tuned(32, 2);

  Summary* summary_of(u32 key) {
    if constexpr (kSummarises) {
      if (const u32 id = summaries_.find(key); id != kMissing) return &summaries_[id];
    }
    return nullptr;
  }

  static bool only_extends(const Summary& summary) {
    bool all = true;
    for (const Update& update : summary.fresh) all &= summary.reach.precedes(update.weight.time);
    return all;
  }

  // After a key's sweep.
  template <class Logic>
  void summarise(const History& history, const Logic& logic) {
    if (inputs_.size(history.inputs) <= kLongHistory && !summary_of(current_)) return;
    const Found found = summaries_.add(current_);
    Summary& summary = summaries_[found.id];
    if (found.fresh) {
      inputs_.for_each_stored(history.inputs, [&](const V& value, const Timed<M>& weight) {
        summary.fresh.push(current(), value, weight);
      });
      outputs_.for_each_stored(history.outputs, [&](const R& result, const Timed<M>& weight) {
        add_result(summary, result, weight);
      });
    }
    for (const bool insertions : {true, false}) {
      for (const Update& update : summary.fresh) {
        if ((update.weight.diff > 0) != insertions) continue;
        logic.add(summary.state, update.value, update.weight.diff);
        summary.reach = summary.reach.join(update.weight.time);
      }
    }
    summary.fresh = {};
  }

  void add_result(Summary& summary, const R& result, const Timed<M>& weight) {
    sweep_.count(summary.results, result, weight.diff, site_);
    summary.reach = summary.reach.join(weight.time);
  }

  template <class Value>
  void checkpoint_history(Stores& stores, const char* part, TimedRows<Value, M>& rows,
                          List History::*list_of) {
    const auto list = [&](auto put) {
      for (const Pair<K, History>& key : keys_.entries()) {
        rows.for_each_stored(key._1.*list_of,
                             [&](const auto&... update) { put(key._0, update...); });
      }
    };
    stores.rows(part, Schema<K, Value, Timed<M>>{"key, value, weight"}, list,
                [&](const K& key, const Value& value, const Timed<M>& weight) {
                  rows.add(keys_[keys_.add(key).id].*list_of, value, weight, site_);
                });
    rows.checkpoint(stores);
  }

  static i64 round_of(const Point<M>& time) { return M > N ? time.at[M - 1] : 0; }

  // Records a round, and gives whether it is another than before.
  static bool stamp(u32& last, i64 round) {
    const auto stored = static_cast<u32>(round) + 1;
    return std::exchange(last, stored) != stored;
  }

  void note(u32 id, const Point<M>& time) {
    const Point<N> seed = time.template resized<N>();
    u32& index = keys_[id].visit;
    if (index == 0) {
      visits_.push(seed, id);
      index = static_cast<u32>(visits_.size());
    } else if (Visit& visit = visits_[index - 1]; !visit.seed.precedes(seed)) {
      if (!seed.precedes(visit.seed)) seeds_.append(visit.more_seeds, visit.seed);
      visit.seed = seed;
    }
    schedule(index - 1, round_of(time));
  }

  void schedule(u32 visit, i64 round) {
    if (stamp(visits_[visit].scheduled, round)) agenda_.push(round, visit);
  }

  template <class Logic, class Emit>
  void sweep(u32 visit, i64 round, const Logic& logic, const Emit& emit) {
    current_ = visits_[visit].id;
    History& history = keys_[current_];
    i64 next_round = TimedRounds::kNever;
    const auto reached = [&](const Timed<M>& weight) {
      const i64 its_round = round_of(weight.time);
      if (its_round > round && its_round < next_round) next_round = its_round;
      return its_round <= round;
    };
    sweep_.seed(visits_[visit].seed);
    for (const auto& seed : seeds_[visits_[visit].more_seeds]) sweep_.seed(seed._0);
    const auto input = [&](const V& value, const Timed<M>& weight) {
      if (reached(weight)) sweep_.input(value, weight.time.template resized<N>(), weight.diff);
    };
    Summary* const summary = summary_of(current_);
    if (summary && only_extends(*summary)) {
      sweep_.resume(summary->state, summary->results);
      for (const Update& update : summary->fresh) input(update.value, update.weight);
    } else {
      inputs_.for_each(history.inputs, input);
      outputs_.for_each(history.outputs, [&](const R& result, const Timed<M>& weight) {
        if (reached(weight)) sweep_.output(result, weight.time.template resized<N>(), weight.diff);
      });
    }
    const auto correct = [&](const R& result, const Point<N>& time, i64 diff) {
      Timed<M> weight = {time.template resized<M>(), diff};
      if constexpr (M > N) weight.time.at[N] = round;
      outputs_.add(history.outputs, result, weight, site_);
      if (summary) add_result(*summary, result, weight);
      if constexpr (M > N) weight.time.at[N] = round + 1;
      emit(keys_.key(current_), result, weight);
    };
    sweep_.run(logic, correct, site_);
    if constexpr (kSummarises) summarise(history, logic);
    if (next_round != TimedRounds::kNever) schedule(visit, next_round);
  }

  Site site_;
  Inbox<Update> inbox_;
  Table<K, History> keys_;
  TimedRows<V, M> inputs_;
  TimedRows<R, M> outputs_;
  Array<Visit> visits_;
  Lists<Point<N>, Unit> seeds_;
  Agenda<u32> agenda_;
  Sweep<V, State, R, N> sweep_;
  std::conditional_t<kSummarises, Table<u32, Summary>, Unit> summaries_;
  u32 current_ = 0;
};

}  // namespace hf
