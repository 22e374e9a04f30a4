// Keyed operators for --threads: a few copies per thread, each with its share of the keys.
//
// Only the work on tables is parallel. What the copies give is passed on by one thread at a time,
// copy after copy, so the operators downstream need no locks and every run is alike. With one
// thread, or few rows, the copies simply run in turn.
#pragma once

#include "hf/state/inbox.h"
#include "hf/threads/workers.h"

namespace hf {

// How many rows wait for shards that have outgrown the cache.
inline constexpr size_t kShardBatch = 1 << 16;

// More than there are threads, so that one that starts late or is held up delays no other.
inline size_t shards_for(Threads threads) {
  const size_t size = threads.workers ? threads.workers->size() : 1;
  return size == 1 ? 1 : 3 * size;
}

template <class Operator>
class Shards {
 public:
  Shards(Threads threads, size_t count, Site site) : threads_(threads), several_(count > 1) {
    while (shards_.size() < count) {
      if constexpr (std::is_default_constructible_v<Operator>) {
        shards_.push();
      } else {
        shards_.push(Operator(site));
      }
    }
  }

  bool pending() const {
    bool any = false;
    for (const Shard& shard : shards_) any |= shard.part.pending();
    return any;
  }
  void clear() {
    for (Shard& shard : shards_) shard.part.clear();
  }
  [[gnu::noinline]] size_t bytes() const {
    size_t total = 0;
    for (const Shard& shard : shards_) total += shard.part.bytes();
    return total;
  }

 protected:
  template <class K>
  Operator& part_for(const K& key) {
    return shards_[(mix(hf::hash(key), 0) >> 32) * shards_.size() >> 32].part;
  }

  // Counts rows that were pushed. Gives whether this is a good moment to run the port.
  bool count_waiting(size_t port, size_t rows) {
    return (waiting_[port] += rows) >= batch_ && !running_;
  }

  // Calls push(part, key, rest...) on the key's shard. Gives whether this is a good moment to run
  // the port.
  template <size_t P>
  bool route(const auto& push, const auto& key, const auto&... rest) {
    if (several_) [[unlikely]]
      return route_to_one_of_several<P>(push, key, rest...);
    return push(shards_[0].part, key, rest...);
  }

  // Gives whether the rows that wait at a port are worth threads. The caller then runs them.
  [[gnu::noinline]] bool start_run(size_t port) {
    // While the state fits the cache, handing it to another core costs more than it saves.
    if (++runs_ % 64 == 0) batch_ = bytes() > kCacheBytes ? kShardBatch : kBlock;
    return std::exchange(waiting_[port], 0) >= kWorthThreads && threads_.workers &&
           !threads_.workers->busy();
  }

  // When rows are run decides the order of the results.
  void checkpoint_pace(Stores& stores) {
    u32 pace[] = {static_cast<u32>(runs_), batch_ == kShardBatch};
    const Span<u32> stored = stores.hint({pace, 2});
    if (stored.size != 2) return;
    runs_ = stored[0];
    batch_ = stored[1] != 0 ? kShardBatch : kBlock;
  }

  Threads threads_;
  bool several_, running_ = false;
  size_t waiting_[2] = {}, batch_ = kBlock;

  // Padded, so that no two threads write to one cache line.
  struct Shard {
    Operator part;
    char padding[64] = {};
  };
  Array<Shard> shards_;

 private:
  static constexpr size_t kWorthThreads = tuned(kRowsWorthThreads, 2), kCacheBytes = 4 << 20;

  // By value, so that with one thread a row can stay in registers.
  template <size_t P>
  [[gnu::noinline]] bool route_to_one_of_several(auto push, auto key, auto... rest) {
    push(part_for(key), key, rest...);
    return count_waiting(P, 1);
  }

  size_t runs_ = 0;
};

// For operators that give results as they take rows. `Result` is a tuple of what they emit.
template <class Operator, class Result>
class StreamingShards : public Shards<Operator> {
 public:
  explicit StreamingShards(Threads threads, Site site = {})
      : Shards<Operator>(threads, shards_for(threads), site) {
    if (threads.in_lane) this->batch_ = kMostInLane;
  }

  // In a lane rows are only sorted into shards, which must be those of the flow that adopts them.
  bool suits_lanes() const {
    return this->several_ && this->shards_.size() == shards_for(this->threads_);
  }
  // Takes over the rows at a lane's port. Gives whether this is a good moment to run the port.
  template <int P>
  bool adopt(StreamingShards& lane) {
    for (size_t i = 0; i < this->shards_.size(); ++i) {
      this->shards_[i].part.template inbox<P>().adopt(lane.shards_[i].part.template inbox<P>());
    }
    return (this->waiting_[P] += std::exchange(lane.waiting_[P], 0)) >= kShardBatch / 4;
  }

  template <int P = 0, class Emit>
  void run(const Emit& emit) {
    if (this->several_ && !start<P>(unspooler(emit))) return;
    this->running_ = true;
    for (auto& shard : this->shards_) shard.part.template run<P>(emit);
    this->running_ = false;
  }

 private:
  static constexpr size_t kMostSpooled = tuned(4 * kShardBatch, 3),
                          kMostInLane = tuned(16 * kShardBatch, 8);

  // Passes on the results of one shard.
  template <class Emit>
  auto unspooler(const Emit& emit) {
    return [this, &emit](size_t shard) {
      for (const Result& result : spools_[shard].results) result.fields(emit);
    };
  }

  // Runs the port on threads if that is worth it, and gives whether it is still to be run.
  template <int P>
  [[gnu::noinline]] bool start(Task unspool_one) {
    // Its rows are then read again without it, a few at a time.
    if (this->threads_.in_lane) throw Error("a lane is full");
    if (!this->start_run(P)) return true;
    spools_.extend(this->shards_.size() - spools_.size());
    const auto unspool = [&](size_t count) {
      for (size_t i = 0; i < count; ++i) {
        unspool_one(i);
        spools_[i].results.truncate(0);
      }
    };
    this->running_ = true;
    // Each shard spools its results until all have ended. One that has too many waits for the
    // earlier ones, and then passes them on itself.
    this->threads_.workers->run(this->shards_.size(), [&](size_t i) {
      Array<Result>& results = spools_[i].results;
      this->shards_[i].part.template run<P>([&](const auto&... fields) {
        results.push(fields...);
        if (results.size() < kMostSpooled) [[likely]]
          return;
        this->threads_.workers->go_on_alone(i);
        unspool(i + 1);
      });
    });
    unspool(this->shards_.size());
    this->running_ = false;
    return false;
  }

  struct Spool {
    Array<Result> results;
    char padding[64];
  };
  Array<Spool> spools_;
};

}  // namespace hf
