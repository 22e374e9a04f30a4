// Sharded<Operator> is used as the operator is, and splits it into shards (shards.h). A
// checkpoint has the rows of one operator, shard after shard, and loading shares them out again.
#pragma once

#include "hf/state/groups.h"
#include "hf/state/join.h"
#include "hf/state/shards.h"
#include "hf/state/unique.h"

namespace hf {

inline constexpr auto kPush = [](auto& part, const auto&... row) { return part.push(row...); };

template <class Operator>
class Sharded;

template <class T>
class Sharded<Unique<T>> : public StreamingShards<Unique<T>, Tuple<T>> {
 public:
  using StreamingShards<Unique<T>, Tuple<T>>::StreamingShards;

  bool push(const T& item) { return this->template route<0>(kPush, item); }

  void checkpoint(Stores& stores) {
    const auto list = [&](auto put) {
      for (const auto& shard : this->shards_) shard.part.list_rows(put);
    };
    stores.rows("", Unique<T>::kSchema, list,
                [&](const T& item) { this->part_for(item).load_row(item); });
    this->checkpoint_pace(stores);
  }
};

// For sides that only add rows, or only look them up.
template <class K, class Left, class Right>
class Sharded<Join<K, Left, Right>>
    : public StreamingShards<Join<K, Left, Right>,
                             Tuple<K, typename Left::Value, typename Right::Value, One>> {
 public:
  using Sharded::StreamingShards::StreamingShards;

  template <int P>
  bool push(const K& key, const typename std::conditional_t<P == 0, Left, Right>::Value& value) {
    return this->template route<P>(
        [](auto& part, const auto&... row) { return part.template push<P>(row...); }, key, value);
  }

  template <int P>
  void checkpoint(Stores& stores) {
    if constexpr (std::conditional_t<P == 0, Left, Right>::kStores) {
      const auto list = [&](auto put) {
        for (const auto& shard : this->shards_) shard.part.template list_rows<P>(put);
      };
      stores.rows("", Join<K, Left, Right>::template kSchema<P>, list,
                  [&](const K& key, const auto& value, One) {
                    auto& part = this->part_for(key);
                    if (part.template push<P>(key, value)) part.template load_pushed<P>();
                  });
      for (auto& shard : this->shards_) shard.part.template load_pushed<P>();
      this->checkpoint_pace(stores);
    }
  }
};

// For Groups and TrackedGroups whose closures are pure.
template <class Part>
class Sharded : public Shards<Part> {
  using Update = typename Part::Update;

 public:
  explicit Sharded(Threads threads)
      : Shards<Part>(threads, threads.in_lane ? 1 : shards_for(threads), {}) {}

  bool push(const decltype(Update::key)& key, const decltype(Update::value)& value,
            decltype(Update::weight) weight = {}) {
    return this->template route<0>(kPush, key, value, weight);
  }
  void absorb(const auto&... closures) {
    const auto absorb_one = [&](size_t i) __attribute__((noinline)) {
      this->shards_[i].part.absorb(closures...);
    };
    if (this->several_ && this->start_run(0))
      return this->threads_.workers->run(this->shards_.size(), absorb_one);
    for (size_t i = 0; i < this->shards_.size(); ++i) absorb_one(i);
  }
  void adopt(const decltype(Update::key)& key, auto& partial, const auto&... closures) {
    this->part_for(key).adopt(key, partial, closures...);
  }
  void flush(const auto&... closures) {
    for (auto& shard : this->shards_) shard.part.flush(closures...);
  }
  void for_each(const auto& visit) const {
    for (const auto& shard : this->shards_) shard.part.for_each(visit);
  }

  void checkpoint(Stores& stores) {
    stores.rows(
        "", Part::kSchema, [&](auto put) { for_each(put); },
        [&](const auto& key, auto& state) { this->part_for(key).load_row(key, state); });
    for (auto& shard : this->shards_) shard.part.checkpoint_gaps(stores);
    this->checkpoint_pace(stores);
  }
};

}  // namespace hf
