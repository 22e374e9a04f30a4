// Takes rows to the windows of their keys on other workers. All keys share one clock, so a row
// takes along the latest time that came before it, and all workers get the very latest when a stage
// ends.
//
// The rows of a dealt input can be combined instead. But whether a row is late depends on the
// stretches before its own. So each worker first keeps its rows, and tells the later workers its
// latest time. It then runs them through windows of its own, which never close, and sends the
// *partial* states of those. Both go in the order of the stretches.
#pragma once

#include "hf/analytics/accumulators.h"
#include "hf/exchange/stages.h"

namespace hf {

template <class T, class Windows>
class WindowTransit : public Transit {
 public:
  // `arrivals` counts the rows, if an accumulator numbers them.
  WindowTransit(Host& host, u32 number, bool in_order, bool combines, Windows& windows,
                u64* arrivals = nullptr)
      : Transit(host, number, in_order),
        combines_(combines),
        windows_(windows),
        other_windows_(windows.blank()),
        arrivals_(arrivals == nullptr ? unused_arrivals_ : *arrivals) {}

  void send(const typename Windows::Key& key, const T& row) {
    if (combines_ && is_held_back()) {
      expect_hand_over();
      if (rows_to_move_ <= 0) return void(kept_.push(latest_, row));
      ++moved_;
    }
    send_by(key, latest_, Message::Row, row);
  }
  void advance(Timestamp time) {
    if (time.nanos > latest_.nanos) latest_ = time, expect_hand_over();
  }
  void hand_over() {
    if (!kept_.empty()) {
      send_to_all(self() + 1, latest_, Message::EarlierClock);
      send_to(self(), latest_, Message::Turn);
    } else if (moved_ != 0) {
      send_to_all(0, latest_, Message::Tally, -std::exchange(moved_, 0));
    } else {
      send_to_all(0, latest_, Message::Clock);
    }
  }

  // `advance(time)` and `take(row)` work on the windows.
  template <class Advance, class Take>
  void receive(Parcel& parcel, const Advance& advance, const Take& take) {
    for (Reader in(parcel.bytes.view()); !in.done();) {
      const auto clock = in.get<Timestamp>();
      const auto message = in.get<Message>();
      if (message == Message::EarlierClock) {
        other_windows_.skip_to(clock);
      } else if (message == Message::Turn) {
        combine(take);
      } else {
        advance(clock);
        message == Message::Row ? take(unpacked<T>(in)) : take_news(message, in);
      }
    }
  }

 private:
  // Each follows a time.
  enum class Message : u8 { Clock, Row, EarlierClock, Turn, Batch, Partial, Tally };
  using State = typename Windows::State;
  using Extent = typename Windows::Extent;

  // Meanwhile the two sets of windows change places, so that take() fills the partial ones.
  template <class Take>
  [[gnu::noinline]] void combine(const Take& take) {
    hold_back();
    other_windows_.catch_up_with(windows_);
    std::swap(windows_, other_windows_);
    Batch batch = {kept_[0]._0, arrivals_};
    size_t sent = 0;
    for (const Pair<Timestamp, T>& row : kept_) {
      if (windows_.closes_panes_at(row._0)) {
        sent += send_partials(batch);
        batch = {row._0, arrivals_};
      }
      windows_.skip_to(row._0);
      take(row._1);
    }
    sent += send_partials(batch);
    std::swap(windows_, other_windows_);
    // Where it has spared too little, all workers move many more rows as they are.
    const auto rows = static_cast<i64>(kept_.size());
    send_to_all(0, latest_, Message::Tally,
                kLeastRowsPerPartial * sent > kept_.size() ? kPatience * rows : i64{0});
    kept_.truncate(0);
  }

  static constexpr size_t kLeastRowsPerPartial = tuned(3, 1);
  static constexpr i64 kPatience = tuned(32, 1);

  // Rows between which no window has closed.
  struct Batch {
    Timestamp clock;
    u64 first_arrival;
  };

  // Gives how many messages that took.
  [[gnu::noinline]] size_t send_partials(Batch batch) {
    send_to_all(0, batch.clock, Message::Batch, batch.first_arrival, arrivals_);
    size_t sent = workers();
    windows_.drain([&](const auto& key, Extent extent, const State& state) {
      send_by(key, batch.clock, Message::Partial, key, extent, state);
      ++sent;
    });
    return sent;
  }

  [[gnu::noinline]] void take_news(Message message, Reader& in) {
    if (message == Message::Tally) {
      rows_to_move_ += in.get<i64>();
    } else if (message == Message::Batch) {
      delay_ = arrivals_ - in.get<u64>();
      arrivals_ = in.get<u64>() + delay_;
    } else if (message == Message::Partial) {
      const auto key = unpacked<typename Windows::Key>(in);
      const auto extent = in.get<Extent>();
      auto state = unpacked<State>(in);
      agg::delay(state, delay_);
      windows_.adopt(key, extent, state);
    }
  }

  const bool combines_;
  Windows& windows_;
  Windows other_windows_;
  u64 unused_arrivals_ = 0;
  u64& arrivals_;
  u64 delay_ = 0;  // From the sender's numbers of arrival to this worker's, in the latest batch.
  Timestamp latest_ = {INT64_MIN};
  Array<Pair<Timestamp, T>> kept_;
  i64 rows_to_move_ = 0;  // Before any are combined again. It is the same on all workers.
  i64 moved_ = 0;         // Since this one's last tally.
};

}  // namespace hf
