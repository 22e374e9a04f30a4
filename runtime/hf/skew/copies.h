// Keeps the rows of a hot key from their owner, where they only look up a store that is complete.
//
// A worker that has many of them asks the owner for a copy of what they look up, and puts it in its
// own share of the store until the tick ends. A copy is never much larger than the rows that have
// asked for it, so a long history is not sent again for each small tick. The store offers:
//
//   count_under(key, most)     How many rows a copy would have. It may stop counting past `most`.
//   pack_copy(key, out)
//   add_copy(key, in, ...)     Takes what that has packed.
//   drop_copies(keys)          Leaves no trace of them.
#pragma once

#include "hf/skew/hot_keys.h"

namespace hf {

template <class K>
class Copies {
 public:
  // `rows` takes the rows to the store.
  Copies(Host& host, u32 number, Transit& rows)
      : transit_(host, number, /*in_order=*/false),
        hot_(parts_for_hot_rows(rows), {kRowsPerSample}) {
    rows.deliver_after(transit_);
  }

  bool stays(const K& key, bool is_complete) {
    if (hot_.count(1)) sample(key, is_complete);
    return has(key);
  }

  template <class Store, class... More>
  [[gnu::noinline]] void receive(Parcel& parcel, Store& store, const More&... more) {
    for (Reader in(parcel.bytes.view()); !in.done();) {
      const auto message = in.get<Message>();
      const K key = unpacked<K>(in);
      if (message == Message::Request) {
        grant(key, in.get<Request>(), store);
      } else if (const Reader copy(in.take(in.get<size_t>())); copied_.add(key).fresh) {
        store.add_copy(key, copy, more...);
        staying_.add(key);
        transit_.note_strays();
      }
    }
  }

  template <class Store>
  [[gnu::noinline]] void end_tick(Store& store) {
    if (!copied_.empty()) store.drop_copies(copied_.entries());
    copied_.clear();
    staying_.clear();
    samples_.clear();
    hot_.restart();
  }

 private:
  enum class Message : u8 { Request, Copy };
  struct Request {
    size_t asker, most_rows;
  };

  bool has(const K& key) const { return !staying_.empty() && staying_.find(key) != kMissing; }

  // It asks again whenever a key's rows have doubled.
  [[gnu::noinline]] void sample(const K& key, bool is_complete) {
    hot_.sample(hf::hash(key));
    if (!is_complete || !hot_.has(hf::hash(key)) || transit_.is_own(key) || has(key)) return;
    const size_t count = ++samples_[samples_.add(key).id];
    if ((count & (count - 1)) != 0) return;
    transit_.send_by(key, Message::Request, key,
                     Request{transit_.self(), 4 * count * kRowsPerSample});
  }

  template <class Store>
  void grant(const K& key, Request request, Store& store) {
    if (store.count_under(key, request.most_rows) > request.most_rows) return;
    Bytes copy;
    store.pack_copy(key, copy);
    Bytes& out = transit_.add_rows(request.asker, 1);
    pack(out, Message::Copy, key, copy.size());
    out.append(copy.view());
    staying_.add(key);
  }

  Transit transit_;
  HotKeys hot_;
  Table<K, size_t> samples_;  // Since each became hot.
  Table<K, Unit> copied_;
  // Those and the keys that others have copied. If the owner's rows waited for the trade as usual,
  // it would work only while the others wait.
  Table<K, Unit> staying_;
};

}  // namespace hf
