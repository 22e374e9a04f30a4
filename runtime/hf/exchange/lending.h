// Has all workers make the pairs of a key that gives one worker much of its work in a join.
//
// The key's rows stay with their owner. It sends out *tasks*: some rows that have just come, and
// some of those that they meet. So nothing outlasts a stage, and checkpoints need not know.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/join.h"

namespace hf {

// The part that needs no types. It knows keys by their hashes, and forgets them with each tick.
class Tasks {
 public:
  struct Tuning {
    size_t pairs_per_sample = tuned(1 << 10, 1);
    size_t samples_per_choice = tuned(64, 2);
    size_t pairs_per_task = tuned(1 << 14, 2);
  };

  Tasks(Host& host, u32 number, Tuning tuning);
  ~Tasks();
  Transit& transit() { return transit_; }

 protected:
  void start_block();
  // Gives whether sample() must follow.
  bool count(size_t pairs) { return (until_sample_ -= static_cast<i64>(pairs)) <= 0; }
  void sample(u64 key);
  // Those that have had a quarter of the latest pairs.
  Span<u64> hot_keys();

  // The caller packs a key and its `rows_`, and then each of their `partners_`.
  void start_key(size_t rows);
  void end_partner() {
    if (++partner_count_ == partners_per_task_) send();
  }
  void send();

  Bytes rows_, partners_;

 private:
  Host& host_;
  Transit transit_;
  const Tuning tuning_;
  i64 tick_ = -1, until_sample_ = 0;
  Table<u64, size_t> samples_;
  size_t sample_count_ = 0;
  Array<u64> hot_;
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
  Lending(Host& host, u32 number, Join& join) : Tasks(host, number, {}), join_(join) {
    if (transit().is_used()) join.template lend_to<P>(*this);
  }

  // Makes the pairs of the tasks that have arrived. `emit` is as for the join.
  template <class Emit>
  [[gnu::noinline]] void receive(Parcel& parcel, const Emit& emit) {
    transit().note_strays();
    Task task;
    for (Reader in(parcel.bytes.view()); task.unpack(in);) {
      for (const auto& row : task.rows) {
        for (const auto& partner : task.partners)
          join_.template pair<P>(emit, task.key, row._0, row._1, partner._0, partner._1);
      }
    }
  }

 private:
  template <int Port>
  using Rows = Array<Pair<typename Side<Port>::Value, typename Side<Port>::Weight>>;

  struct Task {
    [[gnu::noinline]] bool unpack(Reader& in) {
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

  size_t lend(Span<Change> changes) override {
    start_block();
    for (const Change& change : changes) {
      if (count(other().size(change.partners()))) sample(hf::hash(change.row->key));
    }
    for (const u64 hot : hot_keys()) {
      for (const Change& change : changes) {
        if (hf::hash(change.row->key) != hot) continue;
        changes.size = lend_key(change, changes);
        break;
      }
    }
    return changes.size;
  }

  size_t lend_key(const Change first, Span<Change> changes) {
    rows_.clear();
    pack(rows_, first.row->key);
    size_t kept = 0;
    for (const Change& change : changes) {
      if (hf::equal(change.row->key, first.row->key)) {
        pack(rows_, change.row->value), pack(rows_, change.weight);
      } else {
        changes[kept++] = change;
      }
    }
    start_key(changes.size - kept);
    other().for_each(first.partners(), [&](const auto& value, const auto& weight) {
      pack(partners_, value), pack(partners_, weight);
      end_partner();
    });
    send();
    return kept;
  }

  const auto& other() const { return join_.template side<1 - P>(); }

  Join& join_;
};

}  // namespace hf
