// One piece of state per key, for folds, aggregates, merges and their like. An operator without
// keys has the one key ().
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/inbox.h"
#include "hf/values/lattice.h"

namespace hf {

template <class K, class V, class W, class State>
class Groups {
 public:
  using Update = Row<K, V, W>;

  bool push(const K& key, const V& value, W weight = {}) { return inbox_.push(key, value, weight); }
  bool pending() const { return !inbox_.empty(); }

  // Calls add(state, value, weight, first) for each row that was pushed, in order.
  template <class Add>
  void absorb(const Add& add) {
    take(without_key(add), [](Found) {});
  }
  // Likewise step(state, key, value, first).
  template <class Step>
  void scan(const Step& step) {
    take([&](State& state, const Update& row,
             bool first) { step(state, row.key, row.value, first); },
         [](Found) {});
  }

  // With several workers, each may first reduce the rows that it has to partial results, and send
  // those to the owners of their keys. This makes absorb() do the first. If all rows but
  // `strays` come to their owners anyway, it does so only for those.
  void combine_for(Transit& transit, bool is_split, bool strays) {
    combines_for_ = transit.is_used() ? &transit : nullptr;
    is_split_ = is_split;
    only_for_strays_ = strays;
  }
  bool has_many_partials() const { return partials_.size() >= tuned(1 << 15, 3); }
  [[gnu::noinline]] void hand_over() {
    partials_.for_each([&](const K& key, const State& state) {
      is_split_ ? combines_for_->send_by(key, key, state)
                : combines_for_->send_by(Unit{}, key, state);
    });
    partials_.clear();
  }
  // Takes what has been handed over: merge(state, partial).
  template <class Merge>
  void adopt(Parcel& parcel, const Merge& merge) {
    adopt_touching(parcel, merge, [](Found) {});
  }

  // Makes the group of an operator without keys, if it has none: start(state).
  template <class Start>
  void seed(const Start& start) {
    if (groups_.empty()) start(groups_[groups_.add({}).id]);
  }

  // Calls visit(key, state), in the order in which the keys came.
  template <class Visit>
  void for_each(Visit visit) const {
    groups_.for_each(visit);
  }

  void clear() { groups_.clear(); }
  size_t bytes() const { return groups_.bytes(); }

  void checkpoint(Stores& stores) {
    stores.rows(
        "", Schema<K, State>{"key, state"}, [&](auto put) { for_each(put); },
        [&](const K& key, State& state) { groups_[groups_.add(key).id] = std::move(state); });
    groups_.checkpoint_gaps(stores);
  }

 protected:
  template <class Merge, class Touch>
  void adopt_touching(Parcel& parcel, const Merge& merge, const Touch& touch) {
    Array<Row<K, State>> rows;
    for (Reader in(parcel.bytes.view()); parcel.rows > 0; rows.truncate(0)) {
      for (; parcel.rows > 0 && rows.size() < kBlock; --parcel.rows)
        rows.push(Row<K, State>{unpacked<K>(in), unpacked<State>(in)});
      Found found[kBlock];
      groups_.add_all(Keys<K>(Span<Row<K, State>>{rows.begin(), rows.size()}), found);
      for (size_t i = 0; i < rows.size(); ++i) {
        touch(found[i]);
        State& state = groups_[found[i].id];
        found[i].fresh ? void(state = std::move(rows[i].value)) : void(merge(state, rows[i].value));
      }
    }
  }

  template <class Add>
  static auto without_key(const Add& add) {
    return [&add](State& state, const Update& row, bool first) {
      add(state, row.value, row.weight, first);
    };
  }

  template <class Add, class Touch>
  void take(const Add& add, const Touch& touch) {
    const auto take_into = [&](bool is_partial, Span<Update> rows) {
      Table<K, State>& table = is_partial ? partials_ : groups_;
      if constexpr (std::is_empty_v<K>) {
        const Found only = table.add({});
        if (!is_partial) touch(only);
        // In a local, the state can stay in registers.
        State state = std::move(table[only.id]);
        for (size_t i = 0; i < rows.size; ++i) add(state, rows[i], only.fresh && i == 0);
        table[only.id] = std::move(state);
      } else {
        Found found[kBlock];
        table.add_all(Keys<K>(rows), found);
        for (size_t i = 0; i < rows.size; ++i) {
          if (!is_partial) touch(found[i]);
          add(table[found[i].id], rows[i], found[i].fresh);
        }
      }
    };
    inbox_.drain([&](Span<Update> rows) {
      const size_t own = combines_for_ == nullptr ? rows.size : put_own_first(rows);
      for (size_t from = 0, to = 0; from < rows.size; from = to) {
        to = from < own ? own : rows.size;
        take_into(from >= own, {rows.first + from, to - from});
      }
    });
  }

  // Gives how many rows go straight into their groups.
  [[gnu::noinline]] size_t put_own_first(Span<Update> rows) {
    if (only_for_strays_ && !combines_for_->has_strays()) return rows.size;
    size_t own = 0;
    for (size_t i = 0; only_for_strays_ && i < rows.size; ++i) {
      if (combines_for_->is_own(rows[i].key)) std::swap(rows[own++], rows[i]);
    }
    if (own < rows.size) combines_for_->expect_hand_over();
    return own;
  }

  Inbox<Update> inbox_;
  Table<K, State> groups_, partials_;
  Transit* combines_for_ = nullptr;
  bool is_split_ = false;  // If not, the leader owns all keys.
  bool only_for_strays_ = false;
};

// Groups that report how their results changed. `result(state)` gives an Option<Result>, and a
// group whose result is None is forgotten.
template <class K, class V, class W, class State, class Result>
class TrackedGroups : public Groups<K, V, W, State> {
  using Base = Groups<K, V, W, State>;

 public:
  bool pending() const { return Base::pending() || !touched_.empty(); }

  // Just ahead of a group's first change, before(key, state) gives what flush() will compare with.
  template <class Add, class Before>
  void absorb(const Add& add, const Before& before) {
    Base::take(Base::without_key(add), [&](Found found) { touch(found, before); });
  }

  template <class Merge, class Before>
  void adopt(Parcel& parcel, const Merge& merge, const Before& before) {
    Base::adopt_touching(parcel, merge, [&](Found found) { touch(found, before); });
  }

  template <class Start>
  void seed(const Start& start) {
    if (!this->groups_.empty()) return;
    Base::seed(start);
    if (const u32 id = this->groups_.find({}); mark(id)) touched_.push(id);
  }

  // Calls changed(key, before, after) for each group whose result is not what it was last time.
  // That must not run this operator.
  template <class ResultOf, class Changed>
  void flush(const ResultOf& result, const Changed& changed) {
    for (const Touched& group : touched_) {
      marks_[group.id] = false;
      const Option<Result> after = result(this->groups_[group.id]);
      if (!hf::equal(group.before, after))
        changed(this->groups_.key(group.id), group.before, after);
      if (!after.has_value()) this->groups_.erase(this->groups_.key(group.id));
    }
    touched_.clear();
  }

  void clear() {
    Base::clear();
    marks_.clear();
    touched_.clear();
  }

 private:
  struct Touched {
    u32 id;
    Option<Result> before = {};
  };

  template <class Before>
  void touch(Found found, const Before& before) {
    if (!mark(found.id)) return;
    touched_.push(found.id, found.fresh
                                ? Option<Result>()
                                : before(this->groups_.key(found.id), this->groups_[found.id]));
  }
  bool mark(u32 id) {
    if (id >= marks_.size()) marks_.extend(id + kBlock - marks_.size());
    return !std::exchange(marks_[id], true);
  }

  Array<bool> marks_;
  Array<Touched> touched_;
};

// integrate(): the sum of each item's differences, of which only the positive part shows.
template <class T, bool Distinct>
class Integral : public TrackedGroups<T, Unit, i64, i64, i64> {
  using Base = TrackedGroups<T, Unit, i64, i64, i64>;

 public:
  explicit Integral(Site site) : site_(site) {}

  void absorb() {
    Base::absorb([&](i64& sum, Unit, i64 diff, bool) { sum = add_counts(sum, diff, site_); },
                 [](const T&, i64 sum) { return unless_zero(sum); });
  }

  // Calls emit(item, difference).
  template <class Emit>
  void flush(const Emit& emit) {
    absorb();
    Base::flush(unless_zero, [&](const T& item, Option<i64> before, Option<i64> after) {
      const i64 diff = visible<Distinct>(*after) - visible<Distinct>(*before);
      if (diff != 0) emit(item, diff);
    });
  }

 private:
  static constexpr auto unless_zero = [](i64 sum) { return sum == 0 ? Option<i64>() : some(sum); };

  Site site_;
};

// delta(): how a lattice value has grown. The first value is all growth, unless it is a bottom.
template <class L>
Option<L> delta_since(const Option<L>& before, const L& after) {
  if (before.has_value()) return hf::delta(after, *before);
  L cleared = after;
  return detail::clear(cleared) && hf::equal(cleared, after) ? Option<L>() : some(after);
}

}  // namespace hf
