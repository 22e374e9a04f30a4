// How generated code shares its work among workers, which are threads or the ranks of MPI.
//
// Each worker has a copy of the flow, with its share of the stores that are split by key. The first
// worker, the *leader*, runs the tick, and has all of them run those parts of it that are *stages*.
// Rows go from one to another through a Transit, and a stage ends once none is under way.
#pragma once

#include "hf/host/flow.h"
#include "hf/state/stores.h"
#include "hf/values/tuning.h"

namespace hf {

// All workers run one executable, so what is plain can travel as it lies in memory.
template <class T>
constexpr size_t kPlainSize = std::is_empty_v<T> ? 0 : sizeof(T);
template <class T>
void pack(Bytes& out, const T& value) {
  if constexpr (!std::is_trivially_copyable_v<T>) {
    hf::encode(out, value);
  } else if constexpr (!std::is_empty_v<T>) {
    out.put(value);
  }
}
template <class T, class... More>
void pack(Bytes& out, const T& first, const More&... more) {
  pack(out, first), pack(out, more...);
}
template <class T>
T unpacked(Reader& in) {
  if constexpr (!std::is_trivially_copyable_v<T>) {
    return decoded<T>(in);
  } else if constexpr (!std::is_empty_v<T>) {
    return in.get<T>();
  } else {
    return {};
  }
}

// Comes before each packed row of a list, since a row may have no bytes.
inline constexpr bool kAnotherRow = true;

// Rows of one transit, from one worker to another.
struct Parcel {
  Bytes bytes;
  size_t rows = 0;
  u32 transit = 0;

  template <class T, class Weight = void, class Take>
  void for_each(const Take& take) {
    for (Reader in(bytes.view()); rows > 0; --rows) {
      const T row = unpacked<T>(in);
      if constexpr (std::is_void_v<Weight>) {
        take(row);
      } else {
        take(row, unpacked<Weight>(in));
      }
    }
  }
};

// A base of each flow that can have several workers.
class Stages {
 public:
  struct Tuning {
    size_t rows_worth_threads =
        tuned(8192, 12);  // Fewer are taken by one thread, worker by worker.
    size_t rows_between_trades = tuned(1 << 15, 5);
    size_t rows_between_counts = tuned(512, 2);
  };

  // Gives what least() asks for, if it is such a stage.
  virtual i64 run_stage(u32 stage, i64 argument) = 0;
  virtual void receive(u32 /*transit*/, Parcel& /*parcel*/) {}
  // After Transit::expect_hand_over().
  virtual void hand_over(u32 /*transit*/) {}
  virtual void checkpoint_share(u32 /*store*/, Stores& /*stores*/) {}

 protected:
  Stages(Host& host, Tuning tuning);
  Stages(const Stages&) = delete;
  ~Stages() = default;

  // The rest is for the leader. If it is alone these two give false, and leave the work to it.
  bool on_all(u32 stage, i64 argument = 0) {
    return worker_ != nullptr && perform(stage, argument);
  }
  // For the stage that reads an input, where workers may each take a stretch of it.
  bool dealt_to_all(u32 stage, size_t input) { return worker_ != nullptr && deal(stage, input); }
  // Of what the stage gives on each worker.
  i64 least(u32 stage) { return worker_ == nullptr ? run_stage(stage, 0) : ask_least(stage); }
  void checkpoint_shares(u32 store, Stores& stores);

  const bool is_leader_;

 private:
  bool perform(u32 stage, i64 argument);
  bool deal(u32 stage, size_t input);
  i64 ask_least(u32 stage);

  Worker* const worker_;
};

// Rows on their way to the worker that owns their key. The leader owns the key ().
class Transit {
 public:
  // Rows that are `in_order` arrive in the order of the input that was dealt out. Those for an
  // `output` stay where they are if each worker writes its own.
  Transit(Host& host, u32 number, bool in_order, size_t output = SIZE_MAX);
  Transit(const Transit&) = delete;
  ~Transit();

  bool is_used() const { return worker_ != nullptr; }
  size_t workers() const { return leaving_.size(); }
  // The rest needs it to be.
  size_t self() const { return self_; }
  template <class K>
  size_t owner_of_key(const K& key) const {
    return std::is_empty_v<K> ? 0 : owner_of(hf::hash(key), leaving_.size());
  }
  bool is_own(const auto& key) const { return owner_of_key(key) == self_; }

  // Sends a row, unless the caller is to go on with it. To pack a plain row costs less than to
  // guess wrongly whether it stays.
  template <class K, class T, class... Weight>
  bool keeps(const K& key, const T& row, Weight... weight) {
    if constexpr (std::is_empty_v<K> || !std::is_trivially_copyable_v<T>) {
      if (owner_of_key(key) == stays_at_) return count_row(), true;
    }
    send_by(key, row, weight...);
    return false;
  }
  // Even to this worker.
  template <class K, class... Ts>
  void send_by(const K& key, const Ts&... values) {
    put(owner_of_key(key), values...);
  }
  template <class... Ts>
  void send_to(size_t worker, const Ts&... values) {
    put(worker, values...);
  }
  // Gives where the caller is to pack so many rows.
  Bytes& add_rows(size_t worker, size_t count);
  // The same for a row that goes with the next trade, and leads to none.
  Bytes& add_row_quietly(size_t worker);
  // For a row that stays although another worker owns its key.
  bool keeps_anyway() { return count_row(), true; }
  // To each worker from that one on.
  template <class... Ts>
  void send_to_all(size_t first, const Ts&... values) {
    for (size_t worker = first; worker < leaving_.size(); ++worker) put(worker, values...);
  }

  // In the middle of a stage too, all that the other has brought so far is then delivered before
  // each parcel of this one.
  void deliver_after(Transit& other);
  // While an input is dealt out, rows that are in order wait until all workers have theirs ready.
  // hold_back() has the next rows wait likewise.
  bool is_held_back() const { return stays_at_ == SIZE_MAX; }
  void hold_back();
  // A *stray* is a row of a hot key that is worked on by another worker than its owner. These two
  // are about any operator on this worker, in this tick.
  void note_strays();
  bool has_strays() const { return *has_strays_; }
  // Says that a store has something to send before the stage ends.
  void expect_hand_over() {
    if (!expects_hand_over_) note_hand_over();
  }

 private:
  friend class Worker;

  // Plain values go from registers to their place.
  template <class... Ts>
  void put(size_t worker, const Ts&... values) {
    if constexpr ((std::is_trivially_copyable_v<Ts> && ...)) {
      char* at = add_row(worker, (kPlainSize<Ts> + ...));
      ((std::memcpy(at, &values, kPlainSize<Ts>), at += kPlainSize<Ts>), ...);
    } else {
      add_row(worker, 0);
      pack(leaving_[worker].bytes, values...);
    }
  }
  // Gives room for so many of its bytes.
  char* add_row(size_t worker, size_t size);
  // Comes before the row, since it may lead to a trade.
  void count_row() {
    while (--until_count_ == 0) report_rows();
  }
  void report_rows();
  void note_hand_over();

  Worker* const worker_;
  const u32 number_;
  const bool in_order_;
  const bool* has_strays_ = nullptr;
  Array<Transit*> go_first_;
  size_t self_ = 0, stays_at_ = 0;
  size_t until_count_ = 1, rows_ = 0;  // The first row since a trade is reported at once.
  bool expects_hand_over_ = false, is_delivering_ = false;
  Array<Parcel> leaving_;  // By worker.
  std::vector<Parcel> arrived_;
};

}  // namespace hf
