#include "hf/exchange/stages.h"

#include "hf/workers/team.h"

namespace hf {

Stages::Stages(Host& host, Tuning tuning)
    : is_leader_(host.worker() == nullptr || host.worker()->index() == 0), worker_(host.worker()) {
  if (worker_ != nullptr) worker_->attach(*this, tuning);
}

bool Stages::perform(u32 stage, i64 argument) {
  worker_->team().perform({Order::Kind::Run, stage, argument});
  return true;
}

bool Stages::deal(u32 stage, size_t input) {
  worker_->team().deal(stage, input);
  return true;
}

i64 Stages::ask_least(u32 stage) { return worker_->team().least(stage); }

void Stages::checkpoint_shares(u32 store, Stores& stores) {
  worker_ == nullptr ? checkpoint_share(store, stores)
                     : worker_->team().checkpoint_shares(*this, store, stores);
}

Transit::Transit(Host& host, u32 number, bool in_order, size_t output)
    : worker_(output != SIZE_MAX && host.is_written_apart(output) ? nullptr : host.worker()),
      number_(number),
      in_order_(in_order) {
  if (worker_ != nullptr) worker_->attach(*this);
}

Transit::~Transit() = default;

char* Transit::add_row(size_t worker, size_t size) {
  count_row();
  ++leaving_[worker].rows;
  return leaving_[worker].bytes.extend(size);
}

Bytes& Transit::add_rows(size_t worker, size_t count) {
  for (size_t i = 0; i < count; ++i) count_row();
  leaving_[worker].rows += count;
  return leaving_[worker].bytes;
}

Bytes& Transit::add_row_quietly(size_t worker) {
  if (rows_ == 0) worker_->start_filling(*this);
  ++rows_;
  ++leaving_[worker].rows;
  return leaving_[worker].bytes;
}

void Transit::deliver_after(Transit& other) { go_first_.push(&other); }

void Transit::note_strays() { worker_->note_strays(); }

void Transit::hold_back() { worker_->set_holding_back(true); }

void Transit::report_rows() { worker_->count_rows(*this); }

void Transit::note_hand_over() { worker_->expect_hand_over(*this); }

}  // namespace hf
