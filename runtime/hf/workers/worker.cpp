#include "hf/workers/worker.h"

#include <algorithm>

#include "hf/workers/shares.h"
#include "hf/workers/team.h"

namespace hf {

Worker::Worker(Team& team, Transport& transport, size_t index, const Definition& definition,
               Host& host)
    : team_(team),
      transport_(transport),
      index_(index),
      mail_(transport.workers()),
      host_(definition, host, *this, index == 0),
      flow_(definition.make(host_)) {}

void Worker::attach(Stages& stages, Stages::Tuning tuning) {
  stages_ = &stages;
  tuning_ = tuning;
}

void Worker::attach(Transit& transit) {
  if (transits_.size() <= transit.number_) transits_.resize(transit.number_ + 1);
  transits_[transit.number_] = &transit;
  transit.leaving_.extend(mail_.size());
  transit.self_ = transit.stays_at_ = index_;
  transit.has_strays_ = &has_strays_;
  keeps_order_ |= transit.in_order_;
}

void Worker::start_filling(Transit& transit) {
  filled_.push_back(&transit);
  for (Parcel& parcel : transit.leaving_) {
    if (parcel.bytes.data() != nullptr || spare_buffers_.empty()) continue;
    parcel.bytes = std::move(spare_buffers_.back());
    spare_buffers_.pop_back();
  }
}

// Rows that stay count too, so that a worker which sends none still meets the others' trades.
void Worker::count_rows(Transit& transit) {
  constexpr size_t kMostBytes = 4 << 20;
  const size_t rows = transit.rows_ == 0 ? 1 : tuning_.rows_between_counts;
  if (transit.rows_ == 0) start_filling(transit);
  transit.rows_ += rows;
  traffic_ += rows;
  transit.until_count_ = tuning_.rows_between_counts;
  if (holds_back(transit)) return;
  size_t bytes = 0;
  for (const Parcel& parcel : transit.leaving_) bytes += parcel.bytes.size();
  if (transit.rows_ < tuning_.rows_between_trades && bytes < kMostBytes) return;
  team_.rouse_others(*this);
  trade(/*is_busy=*/true);
  // Another transit might lead into an operator that is running.
  deliver(transit);
}

void Worker::expect_hand_over(Transit& transit) {
  transit.expects_hand_over_ = true;
  owing_.push_back(&transit);
}

template <class Work>
void Worker::attempt(const Work& work) {
  try {
    if (!failure_) work();
  } catch (...) {
    failure_ = std::current_exception();
  }
}

void Worker::raise_failure() {
  if (failure_) std::rethrow_exception(failure_);
  if (reported_failure_) std::rethrow_exception(reported_failure_);
}

void Worker::begin(const Order& order, Stretches* stretches) {
  has_strays_ &= tick_ == host_.tick();
  tick_ = host_.tick();
  is_dealing_ = order.kind == Order::Kind::Deal;
  if (!is_dealing_) return attempt([&] { stages_->run_stage(order.number, order.argument); });
  DealtSource& source = host_.input(order.argument);
  source.stretches = share_extents(stretches) ? stretches : nullptr;
  source.stretch = index_;
  source.takes_stretch = true;
  source.items_of_stretch = 0;
  set_holding_back(true);
  attempt([&] { stages_->run_stage(order.number, 0); });
  source.takes_stretch = false;
}

// Gives whether this worker's stretch counts.
bool Worker::share_extents(Stretches* stretches) {
  const Stretches::Extent own =
      stretches == nullptr ? Stretches::Extent{} : stretches->parse(index_);
  for (Letter& each : mail_) each.news.clear(), each.news.put(own);
  transport_.trade(index_, mail_);
  dealt_ = {.whole = true};
  size_t counted = 0;
  for (; counted < mail_.size() && dealt_.whole; ++counted) {
    const auto more = Reader(mail_[counted].news.view()).get<Stretches::Extent>();
    dealt_ = {dealt_.items + more.items,
              dealt_.bytes + more.bytes,
              dealt_.lines + more.lines,
              std::max(dealt_.encoding, more.encoding),
              more.whole,
              dealt_.is_uncounted || more.is_uncounted};
  }
  return index_ < counted;
}

void Worker::set_holding_back(bool holds) {
  holds_back_ = holds;
  for (Transit* const transit : transits_) {
    if (transit != nullptr) transit->stays_at_ = holds_back(*transit) ? SIZE_MAX : index_;
  }
}

void Worker::settle() {
  for (u8 news = kHasSent; (news & (kIsBusy | kHasSent)) != 0;) {
    take_arrivals();
    news = trade(/*is_busy=*/false);
    if (holds_back_ && (news & kIsBusy) == 0) set_holding_back(false);
  }
}

void Worker::take_arrivals() {
  attempt([&] {
    // Both lists may grow meanwhile.
    for (size_t i = 0; i < reached_.size(); ++i) deliver(*reached_[i]);  // NOLINT
    reached_.clear();
    // While an input is dealt out, partial results may go on growing, unless their order matters.
    const auto is_due = [&](const Transit* transit) { return !is_dealing_ || transit->in_order_; };
    for (auto due = owing_.end(); (due = std::ranges::find_if(owing_, is_due)) != owing_.end();) {
      Transit& transit = **due;
      owing_.erase(due);
      transit.expects_hand_over_ = false;
      stages_->hand_over(transit.number_);
    }
  });
}

void Worker::deliver(Transit& transit) {
  if (std::exchange(transit.is_delivering_, true)) return;  // Or rows would overtake others.
  const auto deliver_others = [&] {
    for (Transit* const first : transit.go_first_) deliver(*first);
  };
  deliver_others();
  for (size_t i = 0; i < transit.arrived_.size(); ++i) {  // More may arrive meanwhile, for any.
    deliver_others();
    Parcel parcel = std::move(transit.arrived_[i]);
    stages_->receive(transit.number_, parcel);
    parcel.bytes.clear();
    if (spare_buffers_.size() < 4 * mail_.size()) spare_buffers_.push_back(std::move(parcel.bytes));
  }
  transit.arrived_.clear();
  transit.is_delivering_ = false;
}

u8 Worker::trade(bool is_busy) {
  pack_mail(is_busy);
  transport_.trade(index_, mail_);
  return unpack_mail();
}

void Worker::pack_mail(bool is_busy) {
  for (Letter& each : mail_) each.news.clear(), each.news.put<u8>(0);
  u8 news = is_busy ? kIsBusy : 0;
  if (failure_) {
    news |= kHasFailed;
    if (index_ != 0) put_failure(mail_[0].news, failure_);
    filled_.clear();
  } else if (!reached_.empty()) {
    news |= kIsBusy;
  }
  std::erase_if(filled_, [&](Transit* transit) {
    if (holds_back(*transit)) return news |= kHasSent, false;
    for (size_t to = 0; to < mail_.size(); ++to) {
      Parcel& parcel = transit->leaving_[to];
      if (parcel.rows == 0) continue;
      news |= kHasSent;
      mail_[to].parcels.push_back(
          {std::move(parcel.bytes), std::exchange(parcel.rows, 0), transit->number_});
    }
    traffic_ += tuning_.rows_between_counts - transit->until_count_;
    transit->until_count_ = 1;
    transit->rows_ = 0;
    return true;
  });
  for (Letter& each : mail_) each.news.data()[0] = static_cast<char>(news);
}

u8 Worker::unpack_mail() {
  u8 all_news = 0;
  for (size_t from = 0; from < mail_.size(); ++from) {
    Reader in(mail_[from].news.view());
    const u8 news = in.get<u8>();
    if ((news & kHasFailed) != 0 && index_ == 0 && from != 0 && (all_news & kHasFailed) == 0)
      reported_failure_ = take_failure(in);
    all_news |= news;
    for (Parcel& parcel : mail_[from].parcels) {
      if (failure_) break;
      Transit& transit = *transits_.at(parcel.transit);
      if (transit.arrived_.empty()) reached_.push_back(&transit);
      transit.arrived_.push_back(std::move(parcel));
    }
    mail_[from].parcels.clear();
  }
  return all_news;
}

Bytes Worker::answer(const Order& order, std::string_view data) {
  Bytes out;
  switch (order.kind) {
    case Order::Kind::Least:
      out.put(stages_->run_stage(order.number, 0));
      break;
    case Order::Kind::Dealt:
      out.put(host_.input(order.argument).items_of_stretch);
      break;
    case Order::Kind::Save:
      if (index_ != 0) out = save_share(*stages_, order.number, {index_, mail_.size()});
      break;
    case Order::Kind::Load:
      if (index_ != 0) load_share(*stages_, order.number, {index_, mail_.size()}, data);
      break;
    case Order::Kind::Stats:
      for (const OperatorStats& each :
           index_ == 0 ? std::vector<OperatorStats>() : flow_->stats()) {
        for (const u64 count : {u64{each.index}, each.items, each.state_bytes, each.nanos})
          out.put(count);
      }
      break;
    case Order::Kind::Finish:
      host_.holds_warnings = true;
      flow_->finish();
      for (const WorkerHost::Warning& warning : std::exchange(host_.warnings, {})) {
        put_sized(out, warning.site);
        put_sized(out, warning.message);
      }
      break;
    case Order::Kind::Run:
    case Order::Kind::Deal:
    case Order::Kind::OfHost:
      break;
  }
  return out;
}

}  // namespace hf
