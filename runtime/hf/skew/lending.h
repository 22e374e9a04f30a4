// Has all workers make the pairs of a key that gives one worker much of its work in a join.
//
// The key's rows stay with their owner. It sends out *tasks*: some rows that have just come, and
// some of those that they meet. So nothing outlasts a stage, and checkpoints need not know.
#pragma once

#include "hf/skew/hot_keys.h"
#include "hf/state/join.h"
#include "hf/state/monitor.h"
#include "hf/threads/pool.h"

namespace hf {

// The part that needs no types.
class Tasks {
 public:
  struct Tuning {
    size_t parts_for_hot_key = tuned(4, 2);
    HotKeys::Tuning sampling = {tuned(1 << 10, 1)};  // In pairs.
    size_t pairs_per_task = tuned(1 << 14, 2);
  };

  Tasks(Host& host, u32 number, Tuning tuning);
  ~Tasks();
  Transit& transit() { return transit_; }

 protected:
  void forget_earlier_ticks();

  // The caller packs a key and its `rows_`, and then each of their `partners_`.
  void start_key(size_t rows);
  void end_partner() {
    if (++partner_count_ == partners_per_task_) send();
  }
  void send();

  HotKeys hot_;
  Table<u64, Unit> spared_;
  Bytes rows_, partners_;

 private:
  Host& host_;
  Transit transit_;
  const Tuning tuning_;
  i64 tick_ = -1;
  size_t row_count_ = 0, partner_count_ = 0, partners_per_task_ = 0, pairs_sent_ = 0;
};

// For the rows that come to port P.
template <class Join, int P>
class Lending final : public Tasks, Join::template Lender<P> {
  using Change = typename Join::template Change<P>;
  using Key = typename Join::Key;
  template <int Port>
  using Side = typename Join::template Side<Port>;

 public:
  [[gnu::noinline]] Lending(Host& host, u32 number, Join& join)
      : Tasks(host, number, {}), join_(join) {
    if (transit().is_used()) join.template lend_to<P>(*this);
  }

  [[gnu::noinline]] ~Lending() = default;

  // Makes the pairs of the tasks that have arrived, in the time of an operator. `emit` is as for
  // the join.
  template <class Emit>
  void receive(Parcel& parcel, Profile& profile, size_t origin, const Emit& emit) {
    for_each_task(parcel, profile, origin, [&](size_t) {
      for (const auto& row : task_.rows) {
        for (const auto& partner : task_.partners)
          join_.template pair<P>(emit, task_.key, row._0, row._1, partner._0, partner._1);
      }
    });
  }

 private:
  template <int Port>
  using Rows = Array<Pair<typename Side<Port>::Value, typename Side<Port>::Weight>>;

  struct Unpacked {
    bool unpack(Reader& in) {
      if (in.done()) return false;
      const auto row_count = in.get<size_t>(), partner_count = in.get<size_t>();
      key = unpacked<Key>(in);
      unpack(in, row_count, rows);
      unpack(in, partner_count, partners);
      return true;
    }
    template <class Value, class Weight>
    static void unpack(Reader& in, size_t count, Array<Pair<Value, Weight>>& into) {
      for (into.truncate(0); count > 0; --count)
        into.push(Pair<Value, Weight>{unpacked<Value>(in), unpacked<Weight>(in)});
    }

    Key key = {};
    Rows<P> rows;
    Rows<1 - P> partners;
  };

  // Joins of one type share this, which keeps builds short.
  [[gnu::noinline]] void for_each_task(Parcel& parcel, Profile& profile, size_t origin,
                                       Task make_pairs) {
    const Profile::Scope timed(profile, origin);
    transit().note_strays();
    for (Reader in(parcel.bytes.view()); task_.unpack(in);) make_pairs(0);
  }

  // Of a key whose rows all workers have a share of already. Those that are equal still lie
  // together.
  static constexpr size_t kPartnersWorthLending = tuned(64, 3);

  size_t count_partners(const Change& change) const {
    return join_.template side<1 - P>().size(change.partners());
  }

  void spare(const Key& key) override {
    forget_earlier_ticks();
    spared_.add(hf::hash(key));
  }

  size_t lend(Span<Change> changes) override {
    forget_earlier_ticks();
    for (const Change& change : changes) {
      if (hot_.count(count_partners(change))) hot_.sample(hf::hash(change.row->key));
    }
    for (const Pair<u64, Unit>& hot : hot_.all()) {
      if (spared_.find(hot._0) != kMissing) continue;
      for (const Change& change : changes) {
        if (hf::hash(change.row->key) != hot._0) continue;
        if (!join_.is_scattered(change.row->key) || count_partners(change) >= kPartnersWorthLending)
          changes.size = lend_key(change.row->key, changes);
        break;
      }
    }
    return changes.size;
  }

  // Rows of one key have the same partners, unless those are found by an inequality.
  size_t lend_key(const Key& key, Span<Change> changes) {
    Change lent[kBlock];
    size_t kept = 0, count = 0;
    for (const Change& change : changes)
      (hf::equal(change.row->key, key) ? lent[count++] : changes[kept++]) = change;
    const size_t alike = Join::kIsOrdered ? 1 : count;
    for (size_t first = 0; first < count; first += alike) send_tasks({lent + first, alike});
    return kept;
  }

  void send_tasks(Span<Change> alike) {
    rows_.clear();
    pack(rows_, alike[0].row->key);
    for (const Change& change : alike) pack(rows_, change.row->value, change.weight);
    start_key(alike.size);
    join_.template for_each_partner<P>(alike[0], [&](const auto& value, const auto& weight) {
      pack(partners_, value, weight);
      end_partner();
    });
    send();
  }

  Join& join_;
  Unpacked task_;
};

}  // namespace hf
