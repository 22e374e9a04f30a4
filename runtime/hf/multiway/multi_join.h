// A join of several relations that stores nothing but their rows.
//
// Each variable numbers its values, the Matcher keeps each relation's tuples of those numbers, and
// the rows hang from their tuples. A row meets the rows that the others hold when it is applied, so
// each match arises once. If one port only probes, all others are applied first, and in silence.
//
// Workers share it by the first variable. A relation that lacks that one is copied to them all.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/multiway/matcher.h"
#include "hf/state/counts.h"
#include "hf/state/join_sides.h"
#include "hf/values/sort.h"

namespace hf {

// One input: its variables, and how it keeps its rows (see join_sides.h).
template <Matcher::Variables Set, class Rows>
struct Relation {
  static constexpr Matcher::Variables kVariables = Set;
  using Side = Rows;
};

template <class VariablesOf, class Passes, class Emit>
struct MatchRules {
  VariablesOf variables_of;  // For each port, a function from a row to a tuple of all variables.
  Passes passes;             // (test), which reads MultiJoin::bound().
  Emit emit;                 // (weight, row 0, row 1, ...). It must not run this operator.
};
template <class... Parts>
MatchRules(Parts...) -> MatchRules<Parts...>;

namespace detail {

template <size_t I>
auto& nth(auto& first, auto&... rest) {
  if constexpr (I == 0) {
    return first;
  } else {
    return nth<I - 1>(rest...);
  }
}

template <size_t I>
auto& field_of(auto& tuple) {
  return tuple.fields([](auto&... all) -> auto& { return nth<I>(all...); });
}

// Calls visit(i, field i) for each field, with i as a constant.
template <size_t I = 0, class... Ts>
void each_field(Tuple<Ts...>& tuple, const auto& visit) {
  if constexpr (I < sizeof...(Ts)) {
    visit(std::integral_constant<u32, I>(), field_of<I>(tuple));
    each_field<I + 1>(tuple, visit);
  }
}

}  // namespace detail

template <class Variables, class... Relations>
class MultiJoin;

template <class... Variables, class... Relations>
class MultiJoin<Tuple<Variables...>, Relations...> {
 public:
  MultiJoin(Site site, Listed<Matcher::Variables> tests)
      : site_(site),
        matcher_({Relations::kVariables...}, tests),
        ports_{Port<Relations>(site)...} {}

  // Gives whether this is a good moment to probe.
  template <u32 P>
  bool push(const auto& row, auto... weight) {
    auto& port = detail::field_of<P>(ports_);
    ++port.pushed;
    if constexpr (PortAt<P>::kCounts) {
      if (port.changes.push(row, weight...)) port.changes.absorb();
      return false;
    } else {
      return port.inbox.push(row, Unit{}, weight...);
    }
  }
  bool pending() const {
    return ports_.fields(
        [](const auto&... ports) { return (... || (ports.kTakesTurns && ports.pushed != 0)); });
  }

  // In a cycle with deletions: the next apply() also takes the rows of that sign from outside it.
  void release(Phase phase) { released_ = some(phase); }

  // Applies the rows of every port that keeps them: deletions first, so that each match is in the
  // old result or the new; then the largest port first, since in a first load only the last
  // searches.
  void apply(const auto& rules) {
    const Option<Phase> phase = kRanked ? std::exchange(released_, {}) : some(Phase::Delete);
    detail::each_field(ports_, [&](auto p, auto& port) {
      if constexpr (port_counts<p>()) {
        if (phase.has_value()) take_changes<p>(*phase, rules);
      } else if (port.kStores && !port.kTakesTurns && phase.has_value() &&
                 *phase == Phase::Insert) {
        take_insertions<p>(rules);
      }
    });
    for (u32 done = 0;;) {
      u32 next = 0;
      size_t most = 0;
      detail::each_field(ports_, [&](u32 p, auto& port) {
        if (!port.kStores || !port.kTakesTurns || (done >> p & 1) != 0 || port.pushed <= most)
          return;
        most = port.pushed;
        next = p;
      });
      if (most == 0) return;
      done |= 1U << next;
      detail::each_field(ports_, [&](auto p, auto&) {
        if (p == next) take_insertions<p>(rules);
      });
    }
  }

  template <u32 P>
  void probe(const auto& rules) {
    auto& port = detail::field_of<P>(ports_);
    port.inbox.drain([&](auto rows) {
      number<P>(rows, rules);
      for (size_t i = 0; i < rows.size; ++i) search<P>(tuples_[i], rows[i].key, i64{1}, rules);
    });
  }

  // During a test: the value of one of its variables.
  template <u32 V>
  const auto& bound() {
    return detail::field_of<V>(domains_).uses.key(matcher_.value(V));
  }

  // Drops the rows of a 'tick port.
  template <u32 P>
  void forget() {
    auto& port = detail::field_of<P>(ports_);
    for (u32 tuple = 0; tuple < port.heads.size(); ++tuple) {
      port.side.release(port.heads[tuple]);
      remove<P>(tuple);
    }
    port.heads.clear();
    matcher_.renumber(P);
  }

  // If a port only probes, by the first variable; see skew/copies.h.
  size_t count_under(const auto& key, size_t most) {
    size_t count = 0;
    each_split_port([&](u32 p, auto& port) {
      for (const u32 tuple : tuples_under(p, key, most)) count += port.side.size(port.heads[tuple]);
    });
    return count;
  }
  void pack_copy(const auto& key, Bytes& out) {
    each_split_port([&](u32 p, auto& port) {
      for (const u32 tuple : tuples_under(p, key)) {
        port.side.for_each_stored(port.heads[tuple],
                                  [&](const auto&... row) { pack(out, kAnotherRow, row...); });
      }
      out.put(!kAnotherRow);
    });
  }
  void add_copy(const auto& /*key*/, Reader in, const auto& rules) {
    each_split_port([&](auto p, auto& port) {
      using Side = decltype(port.side);
      while (in.get<bool>()) {
        const auto row = unpacked<typename Side::Value>(in);
        port.inbox.push(row, Unit{}, unpacked<typename Side::Weight>(in));
      }
      take_inbox<p>(rules);
    });
  }
  // From the highest number down, so that later tuples get the numbers in their order.
  void drop_copies(auto keys) {
    each_split_port([&](auto p, auto& port) {
      Array<u32> tuples;
      for (const auto& key : keys) {
        for (const u32 tuple : tuples_under(p, key._0)) tuples.push(tuple);
      }
      hf::stable_sort(tuples.begin(), tuples.size(), [](u32 a, u32 b) { return a > b; });
      for (const u32 tuple : tuples) {
        port.side.release(port.heads[tuple]);
        remove<p>(tuple);
      }
    });
  }

  // On a timeline: merges the rows that the frontier cannot tell apart.
  template <class Frontier>
  void compact(const Frontier& frontier) {
    const auto is_due = [](auto& first, auto&... rest) {
      return first.side.needs_compacting(rest.side...);
    };
    if (!ports_.fields(is_due)) return;
    detail::each_field(ports_, [&](auto p, auto& port) {
      for (u32 tuple = 0; tuple < port.heads.size(); ++tuple) {
        port.side.compact(port.heads[tuple], frontier, site_);
        if (port.heads[tuple].size == 0) remove<p>(tuple);
      }
    });
  }

  void clear() {
    matcher_.clear();
    detail::each_field(domains_, [](u32, auto& domain) { domain.uses.clear(); });
    detail::each_field(ports_, [](u32, auto& port) {
      port.heads.clear();
      port.side.clear();
    });
  }
  size_t bytes() const {
    return matcher_.bytes() + domains_.fields([](const auto&... all) {
      return (... + all.uses.bytes());
    }) + ports_.fields([](const auto&... all) {
      return (... + (all.heads.bytes() + all.side.bytes()));
    });
  }

  template <int P>
  void checkpoint(Stores& stores, const auto& rules) {
    using Side = typename PortAt<P>::Side;
    if constexpr (Side::kStores) {
      auto& port = detail::field_of<P>(ports_);
      const auto list = [&](auto put) {
        for (const List head : port.heads) port.side.for_each_stored(head, put);
      };
      loading_ = true;
      const auto take = [&](const auto& row, auto weight) {
        if (port.inbox.push(row, Unit{}, weight)) take_inbox<P>(rules);
      };
      const Schema<typename Side::Value, typename Side::Weight> schema = {"item, weight"};
      if constexpr (PortAt<P>::kVariables % 2 == 0) {
        stores.rows("", schema, list, take, OnAllWorkers());
      } else {
        stores.rows("", schema, list, take, [&](const auto& row) {
          return detail::field_of<P>(rules.variables_of)(row._0)._0;
        });
      }
      take_inbox<P>(rules);
      loading_ = false;
      if constexpr (PortAt<P>::kLosesRows) matcher_.checkpoint_order(stores, P);
      port.side.checkpoint(stores);
    }
  }

 private:
  static constexpr bool kProbed = (... || !Relations::Side::kStores);
  static constexpr bool kRanked = (... || std::is_same_v<typename Relations::Side::Weight, Ranked>);

  template <class K>
  struct Domain {
    Table<K, u32> uses;  // A value's number is its entry's. It goes when no tuple uses it.
    Array<Row<K>> block;
  };

  template <class R>
  struct Port {
    using Side = typename R::Side;
    using Update = Row<typename Side::Value, Unit, typename Side::Weight>;
    static constexpr Matcher::Variables kVariables = R::kVariables;
    static constexpr bool kStores = Side::kStores;
    static constexpr bool kCounts = std::is_same_v<typename Side::Weight, i64>;
    static constexpr bool kLosesRows = !std::is_same_v<typename Side::Weight, One>;
    // Otherwise its rows wait for release().
    static constexpr bool kTakesTurns = !kRanked || std::is_same_v<typename Side::Weight, Ranked>;

    explicit Port(Site site) : changes(site) {}

    Side side;
    Array<List> heads;  // By tuple.
    Inbox<Update> inbox;
    Counts<std::conditional_t<kCounts, typename Side::Value, u8>> changes;  // Of this tick.
    size_t pushed = 0;
  };
  using Ports = Tuple<Port<Relations>...>;
  template <u32 P>
  using PortAt = std::remove_reference_t<decltype(detail::field_of<P>(std::declval<Ports&>()))>;
  template <u32 P>
  static constexpr bool port_counts() {
    return PortAt<P>::kCounts;
  }

  template <u32 P>
  void each_variable(const auto& visit) {
    detail::each_field(domains_, [&](auto v, auto& domain) {
      if constexpr ((PortAt<P>::kVariables >> v & 1) != 0) visit(v, domain);
    });
  }

  void each_split_port(const auto& visit) {
    detail::each_field(ports_, [&](auto p, auto& port) {
      if constexpr (PortAt<p>::kStores && PortAt<p>::kVariables % 2 != 0) visit(p, port);
    });
  }
  Array<u32> tuples_under(u32 port, const auto& key, size_t most = SIZE_MAX) {
    const u32 value = domains_._0.uses.find(key);
    return value == kMissing ? Array<u32>() : matcher_.tuples_with_first(port, value, most);
  }

  template <u32 P>
  void take_insertions(const auto& rules) {
    auto& port = detail::field_of<P>(ports_);
    port.pushed = 0;
    if constexpr (PortAt<P>::kCounts) {
      take_changes<P>(Phase::Insert, rules);
    } else if constexpr (PortAt<P>::kStores) {
      take_inbox<P>(rules);
    }
  }

  template <u32 P>
  void take_changes(Phase phase, const auto& rules) {
    auto& port = detail::field_of<P>(ports_);
    port.changes.release(phase, [&](const auto& row, i64 diff) {
      if (port.inbox.push(row, Unit{}, diff)) take_inbox<P>(rules);
    });
    take_inbox<P>(rules);
  }

  template <u32 P>
  void take_inbox(const auto& rules) {
    auto& port = detail::field_of<P>(ports_);
    port.inbox.drain([&](auto rows) {
      Found found[kBlock];
      number<P>(rows, rules);
      matcher_.add_all(P, {tuples_, rows.size}, found);
      for (size_t i = 0; i < rows.size; ++i) {
        if (found[i].id == port.heads.size()) port.heads.push();
        if (found[i].fresh)
          each_variable<P>([&](u32 v, auto& domain) { ++domain.uses[tuples_[i][v]]; });
        port.side.apply(port.heads[found[i].id], rows[i].key, rows[i].weight, site_,
                        [&](auto change) {
                          if constexpr (!kProbed) {
                            if (!loading_)
                              search<P>(tuples_[i], rows[i].key, as_difference(change), rules);
                          }
                        });
      }
      for (size_t i = 0; i < rows.size && PortAt<P>::kLosesRows; ++i) {
        if (port.heads[found[i].id].size == 0) remove<P>(found[i].id);
      }
    });
  }

  // Fills tuples_ for a block of rows. For a probe, a value that no relation has is kMissing.
  template <u32 P>
  void number(auto rows, const auto& rules) {
    for (const auto& row : rows) {
      const auto values = detail::field_of<P>(rules.variables_of)(row.key);
      each_variable<P>(
          [&](auto v, auto& domain) { domain.block.push(detail::field_of<v>(values)); });
    }
    each_variable<P>([&]<class K>(u32 v, Domain<K>& domain) {
      Found found[kBlock];
      const Keys<K> keys(Span<Row<K>>{domain.block.begin(), rows.size});
      PortAt<P>::kStores ? domain.uses.add_all(keys, found) : domain.uses.find_all(keys, found);
      for (size_t i = 0; i < rows.size; ++i) tuples_[i][v] = found[i].id;
      domain.block.truncate(0);
    });
  }

  template <u32 P>
  void remove(u32 tuple) {
    Matcher::Values values;
    if (!matcher_.remove(P, tuple, values)) return;
    each_variable<P>([&](u32 v, auto& domain) {
      if (--domain.uses[values[v]] == 0) domain.uses.erase(domain.uses.key(values[v]));
    });
  }

  static i64 as_difference(One) { return 1; }
  static auto as_difference(auto weight) { return weight; }

  template <u32 P, class Item, class Weight, class Rules>
  void search(const Matcher::Values& values, const Item& row, Weight weight, const Rules& rules) {
    struct Visitor final : Matcher::Visitor {
      Visitor(MultiJoin& join, const Item& row, Weight weight, const Rules& rules)
          : join(join), row(row), weight(weight), rules(rules) {}
      bool passes(u32 test) override { return rules.passes(test); }
      void matched() override { join.template combine<P>(row, weight, rules); }

      MultiJoin& join;
      const Item& row;
      Weight weight;
      const Rules& rules;
    } visitor(*this, row, weight, rules);
    bool known = true;
    each_variable<P>([&](u32 v, auto&) { known &= values[v] != kMissing; });
    if (known) matcher_.search(P, values, visitor);
  }

  // Emits `row`, of port P, with each choice of rows from the other ports' matched tuples.
  template <u32 P, class... Chosen>
  void combine(const auto& row, auto weight, const auto& rules, const Chosen&... chosen) {
    constexpr u32 kNext = sizeof...(Chosen);
    if constexpr (kNext == sizeof...(Relations)) {
      rules.emit(weight, chosen...);
    } else if constexpr (kNext == P) {
      combine<P>(row, weight, rules, chosen..., row);
    } else {
      auto& port = detail::field_of<kNext>(ports_);
      port.side.for_each(port.heads[matcher_.tuple(kNext)], [&](const auto& other, auto count) {
        combine<P>(row, times(weight, count, site_), rules, chosen..., other);
      });
    }
  }

  Site site_;
  Matcher matcher_;
  Tuple<Domain<Variables>...> domains_;
  Ports ports_;
  Option<Phase> released_;
  bool loading_ = false;            // Rows from a checkpoint have made their matches already.
  Matcher::Values tuples_[kBlock];  // Of the block of rows under way.
};

}  // namespace hf
