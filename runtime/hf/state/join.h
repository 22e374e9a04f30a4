// Every join and anti-join: a symmetric hash join whose two sides share one table of keys, so that
// a row costs one lookup. join_sides.h has the ways in which a side may keep its rows.
//
// A row meets the rows that the other side holds when it is applied, so each pair arises once.
// `emit(key, left value, right value, weight)` must not run this operator.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/counts.h"
#include "hf/state/facts.h"
#include "hf/state/join_sides.h"

namespace hf {

template <class K, class Left, class Right>
class Join {
  using Heads = Pair<typename Left::Head, typename Right::Head>;

 public:
  using Key = K;
  template <int Port>
  using Side = std::conditional_t<Port == 0, Left, Right>;
  template <int Port>
  using Update = Row<K, typename Side<Port>::Value, typename Side<Port>::Weight>;

  static constexpr bool kIsOrdered = requires(Left left) { left.bounds; };

  // A row that changed what its side shows.
  template <int P>
  struct Change {
    const auto& partners() const { return half<1 - P>(*heads); }

    const Update<P>* row;
    const Heads* heads;
    [[no_unique_address]] typename Side<P>::Weight weight;
  };
  // Takes changes away, to have their pairs made elsewhere, and gives how many are left.
  template <int P>
  class Lender {
   public:
    virtual size_t lend(Span<Change<P>> changes) = 0;
    // For the rest of the tick, since all workers join their own rows of that key.
    virtual void spare(const K& key) = 0;

   protected:
    ~Lender() = default;
  };

  // For a join whose hot keys may be scattered; see skew/scattering.h.
  template <int P>
  class Router {
   public:
    virtual void watch(Span<Update<P>> rows) = 0;
    // Passes rows on before they are applied, and gives how many are left.
    virtual size_t route(Span<Update<P>> rows) = 0;
    virtual bool is_scattered(const K& key) const = 0;
    virtual bool has_scattered_any() const = 0;
    // Whether this port's rows under the key are those of another worker.
    virtual bool is_copy(const K& key) const = 0;
    virtual void checkpoint(Stores& stores) = 0;

   protected:
    ~Router() = default;
  };

  [[gnu::noinline]] explicit Join(Site site) : site_(site), ports_{Port<0>(site), Port<1>(site)} {}
  [[gnu::noinline]] ~Join() = default;

  // Gives whether this is a good moment to run the port.
  template <int P>
  bool push(const K& key, const typename Side<P>::Value& value,
            typename Side<P>::Weight weight = {}) {
    return half<P>(ports_).inbox.push(key, value, weight);
  }
  template <int P>
  Side<P>& side() {
    return half<P>(ports_).side;
  }
  bool pending() const { return !ports_._0.inbox.empty() || !ports_._1.inbox.empty(); }

  // Applies the rows that wait at a port. A side that stands for a unique() also passes on what
  // that would: distinct(key[, weight]).
  template <int P, class Emit, class Distinct = Unit>
  void run(const Emit& emit, const Distinct& distinct = {}) {
    half<P>(ports_).inbox.drain(
        [&](Span<Update<P>> rows) { apply<P>(routed<P>(rows), emit, distinct); });
  }
  // Does that for one block. This alone is compiled for each join, with what follows inlined. Joins
  // of one type share the rest.
  template <int P, class Emit, class Distinct = Unit>
  [[gnu::noinline]] void apply(Span<Update<P>> rows, const Emit& emit,
                               const Distinct& distinct = {}) {
    Heads* heads[kBlock];
    Change<P> changes[kBlock];
    Span<Change<P>> own = {changes, store<P>(rows, heads, changes)};
    if constexpr (std::is_same_v<Side<P>, Marks>) {
      for (const Change<P>& change : own) distinct(change.row->key);
    } else if constexpr (std::is_same_v<Side<P>, Facts>) {
      for (const Change<P>& change : own) distinct(change.row->key, change.weight);
    }
    if (Lender<P>* const lender = half<P>(ports_).lender) own.size = lender->lend(own);
    for (const Change<P>& change : own) {
      const Update<P>& row = *change.row;
      for_each_partner<P>(change, [&](const auto& value, auto weight) {
        pair<P>(emit, row.key, row.value, change.weight, value, weight);
      });
    }
    if constexpr (!std::is_same_v<typename Side<P>::Weight, One>) erase_vacant<P>(rows, heads);
  }

  void route_by(Router<0>& left, Router<1>& right) {
    ports_._0.router = &left, ports_._1.router = &right;
  }
  bool is_scattered(const K& key) const {
    return ports_._0.router != nullptr && ports_._0.router->is_scattered(key);
  }

  template <int P>
  void lend_to(Lender<P>& lender) {
    half<P>(ports_).lender = &lender;
  }
  // Calls visit(value, weight) for at least the rows of the other port that a change makes pairs
  // with.
  template <int P>
  [[gnu::always_inline]] void for_each_partner(const Change<P>& change, const auto& visit) {
    if constexpr (kIsOrdered) {
      const auto query = [&] { return side<P>().bounds(change.row->value); };
      side<1 - P>().for_each_overlapping(change.partners(), query, visit);
    } else {
      side<1 - P>().for_each(change.partners(), visit);
    }
  }
  // Emits what a row of port P makes with one of the other.
  template <int P>
  [[gnu::always_inline]] void pair(const auto& emit, const K& key, const auto& own,
                                   const auto& own_weight, const auto& other,
                                   const auto& other_weight) const {
    if constexpr (P == 0) {
      emit(key, own, other, times(own_weight, other_weight, site_));
    } else {
      emit(key, other, own, times(other_weight, own_weight, site_));
    }
  }

  // For a side of Facts, between the phases.
  template <int P>
  void restore() {
    for (const K& key : noted_) push<P>(key, {}, Facts::kReview);
    noted_.clear();
  }

  // For a port of unranked Δ±: sets the waiting rows aside until release(). While the other side
  // has no rows no pair can arise, so a first load goes straight in.
  template <int P, class Emit>
  void hold(const Emit& emit) {
    Port<P>& port = half<P>(ports_);
    const bool has_rows_elsewhere = port.router != nullptr && port.router->has_scattered_any();
    if (half<1 - P>(ports_).side.blank() && !has_rows_elsewhere) return run<P>(emit);
    port.inbox.drain([&](Span<Update<P>> rows) {
      if (port.router != nullptr) port.router->watch(rows);
      for (const Update<P>& row : rows) port.held.push({row.key, row.value}, row.weight);
      port.held.absorb();
    });
  }

  // Applies those of the held rows that take pairs away, or those that add some.
  template <int P, class Emit>
  void release(Phase phase, const Emit& emit) {
    Port<P>& port = half<P>(ports_);
    if constexpr (requires { requires Side<P>::kThreshold; }) {
      // Moves come after the other port's deletions, and before its insertions.
      if (phase == Phase::Delete) find_moves<P>();
      if (phase == (P == 0 ? Phase::Insert : Phase::Delete)) apply_moves<P>(emit);
    }
    port.held.for_each(Side<P>::phase_of(phase), [&](const auto& row, i64 diff) {
      if (port.inbox.push(row._0, row._1, diff)) run<P>(emit);
    });
    run<P>(emit);
    if (phase == Phase::Insert) port.held.clear();
  }

  // For a 'tick side beside a 'static one: forget() drops its rows under each key that was noted.
  void note(const K& key) { noted_.push(key); }
  template <int P>
  void forget() {
    for (const K& key : noted_) drop<P>(key);
    noted_.clear();
  }

  // Calls visit(key, value, count) for each row of a port that was deleted more often than added.
  template <int P, class Visit>
  void for_each_negative(Visit visit) {
    if (!half<P>(ports_).side.may_be_negative()) return;
    for (const auto& entry : keys_.entries()) {
      half<P>(ports_).side.for_each_negative(
          half<P>(entry._1), [&](const auto& value, i64 count) { visit(entry._0, value, count); });
    }
  }

  // These three are about a side's rows under one key.
  template <int P>
  size_t count_rows(const K& key) {
    const u32 id = keys_.find(key);
    return id == kMissing ? 0 : side<P>().size(half<P>(keys_[id]));
  }
  // Calls visit(value, weight) such that loading those gives another join the same rows.
  template <int P>
  void for_each_stored(const K& key, const auto& visit) {
    if (const u32 id = keys_.find(key); id != kMissing)
      side<P>().for_each_stored(half<P>(keys_[id]), visit);
  }
  template <int P>
  void drop(const K& key) {
    const u32 id = keys_.find(key);
    if (id == kMissing) return;
    side<P>().release(half<P>(keys_[id]));
    if (vacant(keys_[id])) keys_.erase(key);
  }

  // If one side only probes; see skew/copies.h.
  size_t count_under(const K& key, size_t /*most*/) { return count_rows<kProbed>(key); }
  void pack_copy(const K& key, Bytes& out) {
    for_each_stored<kProbed>(key, [&](const auto&... row) { pack(out, kAnotherRow, row...); });
    out.put(!kAnotherRow);
    stop_lending(key);
  }
  void add_copy(const K& key, Reader in) {
    while (in.get<bool>()) {
      const auto value = unpacked<typename Side<kProbed>::Value>(in);
      push<kProbed>(key, value, unpacked<typename Side<kProbed>::Weight>(in));
    }
    load_pushed<kProbed>();
    stop_lending(key);
  }
  void drop_copies(Span<Pair<K, Unit>> keys) {
    for (const Pair<K, Unit>& key : keys) drop<kProbed>(key._0);
  }

  // For sides that keep times: merges the rows that the frontier cannot tell apart.
  template <class Frontier>
  void compact(const Frontier& frontier) {
    if (!ports_._0.side.needs_compacting(ports_._1.side)) return;
    keys_.for_each([&](const K& key, Heads& heads) {
      ports_._0.side.compact(heads._0, frontier, site_);
      ports_._1.side.compact(heads._1, frontier, site_);
      if (vacant(heads)) noted_.push(key);
    });
    for (const K& key : noted_) keys_.erase(key);
    noted_.clear();
  }

  void clear() {
    keys_.clear();
    ports_._0.side.clear();
    ports_._1.side.clear();
  }
  size_t bytes() const { return keys_.bytes() + ports_._0.side.bytes() + ports_._1.side.bytes(); }

  template <int P>
  static constexpr Schema<K, typename Side<P>::Value, typename Side<P>::Weight> kSchema = {
      "key, value, weight"};
  // A place that is vacant has no rows.
  template <int P>
  void list_rows(const auto& put) const {
    const Side<P>& side = half<P>(ports_).side;
    const Router<P>* const router = half<P>(ports_).router;
    const Span<Pair<K, Heads>> entries = keys_.entries();
    for (size_t i = 0; i < entries.size; ++i) {
      if (i + kAhead < entries.size) side.prefetch(half<P>(entries[i + kAhead]._1));
      if (router != nullptr && router->is_copy(entries[i]._0)) continue;
      side.for_each_stored(half<P>(entries[i]._1), [&](const auto& value, const auto& weight) {
        put(entries[i]._0, value, weight);
      });
    }
  }
  // Gives a block of rows to their side, and makes no pairs.
  template <int P>
  void load(Span<Update<P>> rows) {
    Heads* heads[kBlock];
    Change<P> changes[kBlock];
    store<P>(rows, heads, changes);
  }
  template <int P>
  [[gnu::noinline]] void load_pushed() {
    half<P>(ports_).inbox.drain([&](Span<Update<P>> rows) { load<P>(rows); });
  }
  template <int P>
  void checkpoint(Stores& stores) {
    Side<P>& side = half<P>(ports_).side;
    if constexpr (std::is_same_v<Side<P>, Facts>) {
      const auto list = [&](auto put) {
        for (const Pair<K, Heads>& entry : keys_.entries()) {
          if (!Facts::vacant(half<P>(entry._1))) put(entry._0, half<P>(entry._1));
        }
      };
      side.template checkpoint<K>(
          stores, list, [&](const K& key) -> Fact& { return half<P>(keys_[keys_.add(key).id]); });
    } else if constexpr (Side<P>::kStores) {
      stores.rows(
          "", kSchema<P>, [&](auto put) { list_rows<P>(put); },
          [&](const auto&... row) {
            if (push<P>(row...)) load_pushed<P>();
          });
      load_pushed<P>();
      side.checkpoint(stores);
      if (Router<P>* const router = half<P>(ports_).router) router->checkpoint(stores);
    }
  }

 private:
  static constexpr int kProbed = Left::kStores ? 0 : 1;
  template <int P>
  static constexpr bool kHolds = std::is_same_v<typename Side<P>::Weight, i64>;
  struct NothingHeld {
    explicit NothingHeld(Site) {}
  };

  template <int P>
  struct Port {
    explicit Port(Site site) : held(site) {}

    Side<P> side;
    Inbox<Update<P>> inbox;
    Lender<P>* lender = nullptr;
    Router<P>* router = nullptr;
    std::conditional_t<kHolds<P>, Counts<Pair<K, typename Side<P>::Value>>, NothingHeld> held;
    // For a threshold: a key, a value that goes, and the value that takes its place.
    Array<Tuple<K, typename Side<P>::Value, typename Side<P>::Value>> moves;
  };

  template <int P>
  static auto& half(auto& pair) {
    if constexpr (P == 0) {
      return pair._0;
    } else {
      return pair._1;
    }
  }
  static bool vacant(const Heads& heads) {
    return Left::vacant(heads._0) && Right::vacant(heads._1);
  }

  template <int P>
  [[gnu::noinline]] Span<Update<P>> routed(Span<Update<P>> rows) {
    Router<P>* const router = half<P>(ports_).router;
    if (router == nullptr) return rows;
    router->watch(rows);
    return {rows.first, router->route(rows)};
  }
  void stop_lending(const K& key) {
    if (auto* const lender = half<1 - kProbed>(ports_).lender) lender->spare(key);
  }
  template <int P>
  static constexpr bool kIsUnique =
      std::is_same_v<Side<P>, Marks> || std::is_same_v<Side<P>, Facts>;

  // Takes from the held rows each deletion that has an insertion under the same key.
  template <int P>
  [[gnu::noinline]] void find_moves() {
    Port<P>& port = half<P>(ports_);
    Table<K, typename Side<P>::Value> leaving;
    port.held.for_each(Phase::Delete,
                       [&](const auto& row, i64) { leaving[leaving.add(row._0).id] = row._1; });
    if (leaving.empty()) return;
    port.held.for_each(Phase::Insert, [&](const auto& row, i64) {
      const u32 id = leaving.find(row._0);
      if (id == kMissing) return;
      port.moves.push(row._0, leaving[id], row._1);
      leaving.erase(row._0);
    });
    for (const auto& move : port.moves) {
      port.held.push({move._0, move._1}, 1);
      port.held.push({move._0, move._2}, -1);
    }
  }

  // A row on the same side of the old threshold and the new would give results that cancel.
  template <int P, class Emit>
  void apply_moves(const Emit& emit) {
    for (const auto& move : half<P>(ports_).moves) {
      Heads& heads = keys_[keys_.add(move._0).id];
      side<P>().apply(half<P>(heads), move._2, 1, site_, [](i64) {});
      side<P>().apply(half<P>(heads), move._1, -1, site_, [](i64) {});
      side<1 - P>().for_each_between(half<1 - P>(heads), side<P>().bounds(move._1),
                                     side<P>().bounds(move._2), [&](const auto& value, i64 count) {
                                       pair<P>(emit, move._0, move._1, One{}, value,
                                               wrapping_negate(count));
                                       pair<P>(emit, move._0, move._2, One{}, value, count);
                                     });
    }
    half<P>(ports_).moves.clear();
  }

  // Gives the rows to their own side, and lists the changes from which something follows.
  template <int P>
  [[gnu::noinline]] size_t store(Span<Update<P>> rows, Heads** heads, Change<P>* changes) {
    if (rows.size == 0) return 0;
    Side<P>& own = half<P>(ports_).side;
    const Side<1 - P>& other = half<1 - P>(ports_).side;
    Found found[kBlock];
    if constexpr (Side<P>::kStores) {
      keys_.add_all(Keys<K>(rows), found);
    } else {
      keys_.find_all(Keys<K>(rows), found);
    }
    const auto fetch_rows = [&](size_t i) __attribute__((always_inline)) {
      heads[i] = Side<P>::kStores || found[i].id != kMissing ? &keys_[found[i].id] : &no_rows_;
      own.prefetch(half<P>(*heads[i]), rows[i].value);
    };
    size_t count = 0;
    for (size_t i = 0; i < rows.size && i < kAhead; ++i) fetch_rows(i);
    for (size_t i = 0; i < rows.size; ++i) {
      if (i + kAhead < rows.size) fetch_rows(i + kAhead);
      auto& own_head = half<P>(*heads[i]);
      own.apply(own_head, rows[i].value, rows[i].weight, site_, [&](auto weight) {
        if constexpr (std::is_same_v<Side<P>, Facts>) {
          if (weight.diff < 0 && !Facts::vacant(own_head)) noted_.push(rows[i].key);
        }
        other.prefetch(half<1 - P>(*heads[i]));
        changes[count] = {&rows[i], heads[i], weight};
        count += kIsUnique<P> || Side<1 - P>::shows_rows(half<1 - P>(*heads[i]));
      });
    }
    return count;
  }

  template <int P>
  [[gnu::noinline]] void erase_vacant(Span<Update<P>> rows, Heads* const* heads) {
    for (size_t i = 0; i < rows.size; ++i) {
      if (vacant(*heads[i])) keys_.erase(rows[i].key);
    }
  }

  Site site_;
  Table<K, Heads> keys_;
  Pair<Port<0>, Port<1>> ports_;
  Array<K> noted_;
  Heads no_rows_ = {};  // For a probe whose key is absent.
};

}  // namespace hf
