// One copy of a flow, and its part in moving rows.
//
// Workers *trade* in step: all of them send what their transits hold, and get what is for them. One
// that has gathered many rows asks for a trade in the middle of a stage, and so waits for the
// others, which bounds its memory. Nothing depends on timing, so each run gives the same order.
#pragma once

#include <vector>

#include "hf/exchange/stages.h"
#include "hf/workers/order.h"
#include "hf/workers/transport.h"
#include "hf/workers/worker_host.h"

namespace hf {

class Team;

// On cache lines of its own.
class alignas(128) Worker {
 public:
  // The references are kept.
  Worker(Team& team, Transport& transport, size_t index, const Definition& definition, Host& host);

  Team& team() const { return team_; }
  size_t index() const { return index_; }
  WorkerHost& host() { return host_; }
  Flow& flow() const { return *flow_; }
  bool has_stages() const { return stages_ != nullptr; }
  bool keeps_order() const { return keeps_order_; }  // Whether any transit does.
  const Stages::Tuning& tuning() const { return tuning_; }

  // For the flow and its transits.
  void attach(Stages& stages, Stages::Tuning tuning);
  void attach(Transit& transit);
  void start_filling(Transit& transit);
  void count_rows(Transit& transit);
  void expect_hand_over(Transit& transit);
  void set_holding_back(bool holds);
  void note_strays() { has_strays_ = true; }

  // An order that all carry out together has these two parts. They keep the flow's failure, so that
  // the others are not left waiting. `stretches` is for a Deal, and null if this worker lacks them.
  void begin(const Order& order, Stretches* stretches = nullptr);
  void settle();
  // Throws that failure, or that of the first other worker that has told of one.
  void raise_failure();
  // Of the latest Deal.
  const Stretches::Extent& dealt() const { return dealt_; }

  // The steps of settle(), for a thread that takes the workers in turn.
  bool has_failed() const { return failure_ != nullptr; }
  bool has_work() const { return !reached_.empty() || !owing_.empty() || !filled_.empty(); }
  void take_arrivals();
  void pack_mail(bool is_busy);
  std::vector<Letter>& mail() { return mail_; }
  u8 unpack_mail();

  // How many rows have gone through its transits since the last call.
  size_t take_traffic() { return std::exchange(traffic_, 0); }

  // Any other order.
  Bytes answer(const Order& order, std::string_view data);

 private:
  // What a worker says of itself in a trade.
  enum News : u8 { kIsBusy = 1, kHasSent = 2, kHasFailed = 4 };

  template <class Work>
  void attempt(const Work& work);
  u8 trade(bool is_busy);
  void deliver(Transit& transit);
  bool holds_back(const Transit& transit) const { return transit.in_order_ && holds_back_; }
  bool share_extents(Stretches* stretches);

  Team& team_;
  Transport& transport_;
  const size_t index_;
  Stages* stages_ = nullptr;
  Stages::Tuning tuning_;
  std::vector<Transit*> transits_;  // By number.
  // Those with rows to send, with rows that have arrived, and whose stores have something to send.
  std::vector<Transit*> filled_, reached_, owing_;
  std::vector<Letter> mail_;
  std::vector<Bytes> spare_buffers_;  // Of parcels that have been delivered.
  size_t traffic_ = 0;
  i64 tick_ = -1;
  bool has_strays_ = false, is_dealing_ = false, keeps_order_ = false;
  bool holds_back_ = false;  // Rows that must arrive in order wait until no worker is busy.
  Stretches::Extent dealt_;
  std::exception_ptr failure_, reported_failure_;
  WorkerHost host_;
  std::unique_ptr<Flow> flow_;
};

}  // namespace hf
