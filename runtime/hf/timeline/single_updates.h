// Most items on a timeline are added once and never touched again. Such an item passes a threshold
// as it is, so it needs no history, only its time. This keeps those, and lets the others through.
#pragma once

#include "hf/state/inbox.h"
#include "hf/timeline/point.h"
#include "hf/values/option.h"

namespace hf {

template <class T, size_t N>
class SingleUpdates {
 public:
  bool push(const T& item, const Timed<N>& weight) { return inbox_.push(item, Unit{}, weight); }

  // Calls pass(item, weight) with every update of an item that has more than one. If the first has
  // been given already, it goes to recall(item, weight) instead.
  template <class Pass, class Recall>
  void absorb(const Pass& pass, const Recall& recall) {
    inbox_.drain([&](Span<Row<T, Unit, Timed<N>>> rows) {
      Found found[kBlock];
      times_.add_all(Keys<T>(rows), found);
      stages_.extend(times_.entries().size - stages_.size());
      for (size_t i = 0; i < rows.size; ++i) {
        const u32 id = found[i].id;
        if (found[i].fresh && rows[i].weight.diff == 1) {
          times_[id] = rows[i].weight.time;
          stages_[id] = Stage::Waiting;
          waiting_.push(id);
          continue;
        }
        const Stage stage = std::exchange(stages_[id], Stage::Passed);
        if (stage == Stage::Waiting) pass(rows[i].key, Timed<N>{times_[id], 1});
        if (stage == Stage::Given) recall(rows[i].key, Timed<N>{times_[id], 1});
        pass(rows[i].key, rows[i].weight);
      }
    });
  }

  // Calls emit(item, weight) for the new items that have had one update.
  template <class Emit>
  void give(const Emit& emit) {
    for (const u32 id : waiting_) {
      if (stages_[id] != Stage::Waiting) continue;
      stages_[id] = Stage::Given;
      emit(times_.key(id), Timed<N>{times_[id], 1});
    }
    waiting_.clear();
  }

  // For an item that was passed on, once its history is empty.
  void forget(const T& item) { times_.erase(item); }

  size_t bytes() const { return times_.bytes() + stages_.bytes(); }
  // An item that has been passed on has no time. Loading calls passed(item) for those.
  void checkpoint(Stores& stores, const auto& passed) {
    const auto list = [&](auto put) {
      times_.for_each([&](const T& item, const Point<N>& time) {
        put(item, stages_[times_.id_of(item)] == Stage::Given ? some(time) : Option<Point<N>>());
      });
    };
    stores.rows("single", Schema<T, Option<Point<N>>>{"item, time"}, list,
                [&](const T& item, const Option<Point<N>>& time) {
                  if (!times_.add(item).fresh) fail_decoding("an item is listed twice");
                  times_[times_.size() - 1] = *time;
                  stages_.push(time.has_value() ? Stage::Given : Stage::Passed);
                  if (!time.has_value()) passed(item);
                });
  }

 private:
  enum class Stage : u8 { Passed, Waiting, Given };

  Inbox<Row<T, Unit, Timed<N>>> inbox_;
  Table<T, Point<N>> times_;
  Array<Stage> stages_;  // By entry.
  Array<u32> waiting_;
};

}  // namespace hf
