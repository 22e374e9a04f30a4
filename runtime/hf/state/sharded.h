// Keyed operators for --threads: one copy per thread, each with its share of the keys.
//
// Only the work on tables is parallel. What the copies give is passed on by one thread at a time,
// copy after copy, so the operators downstream need no locks and every run is alike. With one
// thread, or few rows, the copies simply run in turn.
#pragma once

#include "hf/state/groups.h"
#include "hf/state/join.h"
#include "hf/state/unique.h"
#include "hf/state/workers.h"

namespace hf {

template <class Operator>
class Shards {
 public:
  // `site` is for operators that take one.
  template <class... Sites>
  explicit Shards(Workers& workers, Sites... site) : workers_(workers), site_{site...} {
    resize(workers.size());
  }

  bool pending() const {
    bool any = false;
    for (const Shard& shard : shards_) any |= shard.part.pending();
    return any;
  }
  void clear() {
    for (Shard& shard : shards_) shard.part.clear();
  }
  size_t bytes() const {
    size_t total = 0;
    for (const Shard& shard : shards_) total += shard.part.bytes();
    return total;
  }
  // Stored state keeps its number of shards, however many threads there are now.
  void archive(Archive& archive) {
    resize(archive.length(shards_.size(), 1));
    for (Shard& shard : shards_) archive(shard.part);
  }

 protected:
  // Calls push(part) on the key's shard. Gives whether this is a good moment to run the port.
  template <class K, class Push>
  bool route(size_t port, const K& key, const Push& push) {
    Shard* shard = shards_.begin();
    if (several_) [[unlikely]]
      shard += (mix(hf::hash(key), 0) >> 32) * shards_.size() >> 32;
    const bool block_ready = push(shard->part);
    return several_ ? ++waiting_[port] >= batch_ && !running_ : block_ready;
  }

  // Calls work(part, index) for each shard.
  template <class Work>
  void for_each_shard(size_t port, const Work& work) {
    const auto task = [&](size_t i) __attribute__((noinline)) { work(shards_[i].part, i); };
    parallel_ = std::exchange(waiting_[port], 0) >= kWorthThreads && !workers_.busy();
    if (parallel_) {
      workers_.run(shards_.size(), task);
    } else {
      for (size_t i = 0; i < shards_.size(); ++i) task(i);
    }
    // While the state fits the cache, handing it to another core costs more than it saves.
    if (several_ && ++runs_ % 64 == 0) batch_ = bytes() > kCacheBytes ? kBatch : kBlock;
  }

  // The same for work that gives results: run(part, give). Each shard spools its Results until all
  // have ended. One that has too many waits for the earlier ones, and then passes them on itself.
  template <class Result, class Run, class Emit>
  void gather(size_t port, Array<Array<Result>>& spools, const Run& run, const Emit& emit) {
    const auto unspool = [&](size_t count) __attribute__((noinline)) {
      for (size_t i = 0; i < count; ++i) {
        for (const Result& result : spools[i * kApart]) result.fields(emit);
        spools[i * kApart].truncate(0);
      }
    };
    if (spools.empty()) spools.extend(shards_.size() * kApart);
    running_ = true;
    for_each_shard(port, [&](Operator& part, size_t i) {
      Array<Result>* spool = parallel_ ? &spools[i * kApart] : nullptr;
      run(part, [&](const auto&... fields) {
        if (spool == nullptr) return emit(fields...);
        spool->push(fields...);
        if (spool->size() < 16 * kBatch) return;
        workers_.go_on_alone(i);
        unspool(i + 1);
        spool = nullptr;
      });
    });
    if (parallel_) unspool(shards_.size());
    running_ = false;
  }

  // Padded, so that no two threads write to one cache line.
  struct Shard {
    Operator part;
    char padding[64] = {};
  };
  Array<Shard> shards_;

 private:
  static constexpr size_t kApart = 4;  // Likewise for spools.
  static constexpr size_t kBatch = 1 << 16, kWorthThreads = 1 << 11, kCacheBytes = 4 << 20;

  void resize(size_t count) {
    if (count == 0) fail_decoding("an operator has no shards");
    if (count < shards_.size()) shards_.truncate(count);
    while (shards_.size() < count) {
      if constexpr (std::is_default_constructible_v<Operator>) {
        shards_.push();
      } else {
        shards_.push(Operator(site_));
      }
    }
    several_ = count > 1;
  }

  Workers& workers_;
  Site site_;
  bool several_ = false, parallel_ = false, running_ = false;
  size_t waiting_[2] = {}, batch_ = kBlock, runs_ = 0;
};

template <class Operator>
class Sharded;

template <class T>
class Sharded<Unique<T>> : public Shards<Unique<T>> {
 public:
  using Shards<Unique<T>>::Shards;

  bool push(const T& item) {
    return this->route(0, item, [&](Unique<T>& part) { return part.push(item); });
  }
  template <class Emit>
  void run(const Emit& emit) {
    this->gather(
        0, spools_, [](Unique<T>& part, const auto& give) { part.run(give); }, emit);
  }

 private:
  Array<Array<Tuple<T>>> spools_;
};

// For sides that only add rows, or only look them up.
template <class K, class Left, class Right>
class Sharded<Join<K, Left, Right>> : public Shards<Join<K, Left, Right>> {
  using Part = Join<K, Left, Right>;

 public:
  using Shards<Part>::Shards;

  template <int P>
  bool push(const K& key, const typename std::conditional_t<P == 0, Left, Right>::Value& value) {
    return this->route(P, key, [&](Part& part) { return part.template push<P>(key, value); });
  }
  template <int P, class Emit>
  void run(const Emit& emit) {
    this->gather(
        P, spools_, [](Part& part, const auto& give) { part.template run<P>(give); }, emit);
  }

 private:
  Array<Array<Tuple<K, typename Left::Value, typename Right::Value, One>>> spools_;
};

// For Groups and TrackedGroups whose closures are pure.
template <class Part>
class Sharded : public Shards<Part> {
  using Update = typename Part::Update;

 public:
  using Shards<Part>::Shards;

  bool push(const decltype(Update::key)& key, const decltype(Update::value)& value,
            decltype(Update::weight) weight = {}) {
    return this->route(0, key, [&](Part& part) { return part.push(key, value, weight); });
  }
  void absorb(const auto&... closures) {
    this->for_each_shard(0, [&](Part& part, size_t) { part.absorb(closures...); });
  }
  void flush(const auto&... closures) {
    for (auto& shard : this->shards_) shard.part.flush(closures...);
  }
  void for_each(const auto& visit) const {
    for (const auto& shard : this->shards_) shard.part.for_each(visit);
  }
};

}  // namespace hf
