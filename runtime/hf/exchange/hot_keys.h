// Keeps one key from loading one worker, in a join whose one side only looks up the other.
//
// Each worker samples the rows that it sends to that side. If a key has a large share, it asks the
// owner for a copy of the other side's rows under that key, and from then on joins such rows
// itself. The copies go with the rest of the join at the end of the tick.
#pragma once

#include "hf/exchange/stages.h"
#include "hf/state/table.h"

namespace hf {

// `Built` is the side of the join that is looked up.
template <class K, int Built>
class HotKeys {
 public:
  // `rows` takes the rows to the join.
  HotKeys(Host& host, u32 number, Transit& rows) : transit_(host, number, /*in_order=*/false) {
    rows.deliver_after(transit_);
  }

  // Whether a row may stay with this worker. `is_built` says that the other side is complete.
  bool has_copy_for(const K& key, bool is_built) {
    if (--until_sample_ == 0) sample(key, is_built);
    return !copied_.empty() && copied_.find(key) != kMissing;
  }

  template <class Join>
  [[gnu::noinline]] void receive(Parcel& parcel, Join& join) {
    using Side = std::remove_reference_t<decltype(join.template side<Built>())>;
    for (Reader in(parcel.bytes.view()); !in.done();) {
      const auto message = in.get<Message>();
      const K key = unpacked<K>(in);
      if (message == Message::Request) {
        const auto asker = in.get<size_t>();
        join.template for_each_stored<Built>(key, [&](const auto& value, auto weight) {
          transit_.send_to(asker, Message::Row, key, value, weight);
        });
        transit_.send_to(asker, Message::End, key);
      } else if (message == Message::Row) {
        const auto value = unpacked<typename Side::Value>(in);
        join.template push<Built>(key, value, unpacked<typename Side::Weight>(in));
      } else {
        join.template load_pushed<Built>();
        copied_.add(key);
        transit_.note_strays();
      }
    }
  }

  void clear() {
    for (Table<K, u32>* const table : {&samples_, &asked_, &copied_}) table->clear();
    until_sample_ = kRowsPerSample;
    sampled_ = 0;
  }

 private:
  enum class Message : u8 { Request, Row, End };

  // The first is odd, so that keys which take turns are all seen.
  static constexpr u32 kRowsPerSample = tuned(61, 1), kSamplesPerCount = tuned(512, 8);

  // A key is hot if it is a quarter of a worker's fair share.
  [[gnu::noinline]] void sample(const K& key, bool is_built) {
    until_sample_ = kRowsPerSample;
    if (!is_built) return;
    if (++sampled_ % kSamplesPerCount == 0) samples_.clear();
    const size_t count = ++samples_[samples_.add(key).id];
    if (count < tuned(8, 1) || 4 * transit_.workers() * count < kSamplesPerCount) return;
    if (!transit_.is_own(key) && asked_.add(key).fresh)
      transit_.send_by(key, Message::Request, key, transit_.self());
  }

  Transit transit_;
  u32 until_sample_ = kRowsPerSample, sampled_ = 0;
  Table<K, u32> samples_, asked_, copied_;
};

}  // namespace hf
