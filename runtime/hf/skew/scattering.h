// Has all workers store the rows of a hot key, on one side of a join that keeps both.
//
// Once its owner has *scattered* a key, that side's rows go to workers by their values, and every
// worker has all of the other side's. Those still come to the owner, which passes them on, as it
// does any of the first side that come to it. So each worker joins its own rows with the same
// partners, and each pair arises once. A key stays scattered for as long as the join keeps rows.
//
// A checkpoint has each row once, and loading gives it to the key's owner. A hint has the owner
// scatter the same keys again, so that items keep their order.
#pragma once

#include "hf/skew/hot_keys.h"
#include "hf/state/join.h"
#include "hf/state/monitor.h"
#include "hf/threads/pool.h"

namespace hf {

// The part that needs no types.
class Scatterer {
 public:
  struct Tuning {
    size_t parts_for_hot_key = tuned(4, 2);
    HotKeys::Tuning sampling = {tuned(256, 1)};  // In rows.
    size_t most_partners = tuned(1024, 6);       // With more, lending pairs does as well.
    size_t most_keys = tuned(1024, 3);           // Of one owner.
  };

  Scatterer(Host& host, u32 number, Tuning tuning);
  ~Scatterer();
  Transit& transit() { return transit_; }

 protected:
  // Each but the first is followed by a key, a value and a weight.
  enum class Message : u8 {
    Scattered,
    Stored,  // Its pairs have been made.
    New,
  };

  void restart_sampling();
  // Gives the place of the row in a block that is to be sampled, or the block's size.
  size_t choose_sample(int side, size_t rows);
  // Gives whether the key is hot.
  bool sample(int side, u64 key);
  // The caller packs the rest. It never trades, since the join is running.
  Bytes& post(size_t worker, Message message, int side);
  // Saves the encoded keys that a side has scattered, or loads them into `to_restore_`.
  void checkpoint_keys(Stores& stores, int side, std::string_view keys);

  const Tuning tuning_;
  Transit transit_;
  Bytes to_restore_[2];

 private:
  HotKeys hot_[2];
  u64 samples_ = 0;
};

template <class Join>
class Scattering final : public Scatterer {
  using Key = typename Join::Key;
  template <int P>
  using Side = typename Join::template Side<P>;
  template <int P>
  using Update = typename Join::template Update<P>;

 public:
  [[gnu::noinline]] Scattering(Host& host, u32 number, Join& join)
      : Scatterer(host, number, {}), join_(join) {
    if (transit_.is_used()) join.route_by(left_, right_);
  }

  [[gnu::noinline]] ~Scattering() = default;

  // As Transit::keeps(), for a row on its way to side P.
  template <int P, class T, class... Weight>
  [[gnu::noinline]] bool keeps(Transit& rows, const Key& key, const typename Side<P>::Value& value,
                               const T& row, Weight... weight) {
    return side_of(key) == P ? rows.keeps(value, row, weight...) : rows.keeps(key, row, weight...);
  }

  [[gnu::noinline]] void start_tick(bool keeps_rows) {
    restart_sampling();
    if (!keeps_rows) sides_.clear(), own_keys_ = 0;
    restore<0>();
    restore<1>();
  }

  // As Lending::receive(), with an `emit` for each port.
  template <class EmitLeft, class EmitRight>
  void receive(Parcel& parcel, Profile& profile, size_t origin, const EmitLeft& emit_left,
               const EmitRight& emit_right) {
    for_each_block(parcel, profile, origin, [&](size_t side) {
      side == 0 ? join_.template apply<0>(left_.rows(), emit_left)
                : join_.template apply<1>(right_.rows(), emit_right);
    });
  }

 private:
  static constexpr int kNoSide = 2;

  template <int P>
  struct Port final : Join::template Router<P> {
    explicit Port(Scattering& all) : all(all) {}
    void watch(Span<Update<P>> rows) override { all.template watch<P>(rows); }
    size_t route(Span<Update<P>> rows) override { return all.template route<P>(rows); }
    bool is_scattered(const Key& key) const override { return all.side_of(key) != kNoSide; }
    bool has_scattered_any() const override { return all.own_keys_ != 0; }
    bool is_copy(const Key& key) const override {
      return all.side_of(key) == 1 - P && !all.transit_.is_own(key);
    }
    void checkpoint(Stores& stores) override { all.checkpoint(stores, P); }

    Span<Update<P>> rows() { return {block.begin(), block.size()}; }

    Scattering& all;
    Array<Update<P>> block;  // That has arrived.
  };

  int side_of(const Key& key) const {
    const u32 id = sides_.empty() ? kMissing : sides_.find(key);
    return id == kMissing ? kNoSide : sides_[id];
  }

  template <int P>
  void watch(Span<Update<P>> rows) {
    if constexpr (!std::is_empty_v<typename Side<P>::Value>) {
      const size_t chosen = choose_sample(P, rows.size);
      if (chosen == rows.size) return;
      const Key& key = rows[chosen].key;
      if (sample(P, hf::hash(key)) && own_keys_ < tuning_.most_keys &&
          join_.template count_rows<1 - P>(key) <= tuning_.most_partners) {
        scatter<P>(key);
      }
    }
  }

  template <int P>
  [[gnu::noinline]] void scatter(const Key& key) {
    if (!transit_.is_own(key) || side_of(key) != kNoSide) return;
    sides_[sides_.add(key).id] = P;
    ++own_keys_;
    post_to_others(Message::Scattered, P, key);
    join_.template for_each_stored<1 - P>(
        key, [&](const auto&... row) { post_to_others(Message::Stored, 1 - P, key, row...); });
    Array<Update<P>> own;
    join_.template for_each_stored<P>(key, [&](const auto& value, const auto& weight) {
      if (transit_.is_own(value)) return void(own.push(Update<P>{key, value, weight}));
      pack(post(transit_.owner_of_key(value), Message::Stored, P), key, value, weight);
    });
    join_.template drop<P>(key);
    for (size_t at = 0; at < own.size(); at += kBlock)
      join_.template load<P>({&own[at], own.size() - at < kBlock ? own.size() - at : kBlock});
  }

  void post_to_others(Message message, int side, const auto&... values) {
    for (size_t worker = 0; worker < transit_.workers(); ++worker) {
      if (worker != transit_.self()) pack(post(worker, message, side), values...);
    }
  }

  template <int P>
  size_t route(Span<Update<P>> rows) {
    if (!sides_.empty()) transit_.note_strays();
    if (own_keys_ == 0) return rows.size;
    size_t kept = 0;
    for (Update<P>& row : rows) {
      const int side = side_of(row.key);
      if (side == P && !transit_.is_own(row.value)) {
        pack(post(transit_.owner_of_key(row.value), Message::New, P), row.key, row.value,
             row.weight);
        continue;
      }
      if (side == 1 - P) post_to_others(Message::New, P, row.key, row.value, row.weight);
      if (&rows[kept] != &row) rows[kept] = std::move(row);
      ++kept;
    }
    return kept;
  }

  [[gnu::noinline]] void for_each_block(Parcel& parcel, Profile& profile, size_t origin,
                                        Task apply) {
    const Profile::Scope timed(profile, origin);
    transit_.note_strays();
    for (Reader in(parcel.bytes.view()); !in.done();) {
      Reader ahead = in;
      const auto message = ahead.get<Message>();
      const int side = ahead.get<u8>();
      if (message == Message::Scattered) {
        in = ahead;
        sides_[sides_.add(unpacked<Key>(in)).id] = side;
      } else {
        side == 0 ? take_block(in, message, left_, apply) : take_block(in, message, right_, apply);
      }
    }
  }

  template <int P>
  void take_block(Reader& in, Message message, Port<P>& port, Task apply) {
    for (Reader ahead = in; port.block.size() < kBlock && !ahead.done() &&
                            ahead.get<Message>() == message && ahead.get<u8>() == P;
         in = ahead) {
      port.block.push(Update<P>{unpacked<Key>(ahead), unpacked<typename Side<P>::Value>(ahead),
                                unpacked<typename Side<P>::Weight>(ahead)});
    }
    message == Message::New ? apply(P) : join_.template load<P>(port.rows());
    port.block.truncate(0);
  }

  void checkpoint(Stores& stores, int side) {
    Bytes keys;
    sides_.for_each([&](const Key& key, int scattered) {
      if (scattered == side && transit_.is_own(key)) hf::encode(keys, key);
    });
    checkpoint_keys(stores, side, keys.view());
  }

  template <int P>
  void restore() {
    if constexpr (!std::is_empty_v<typename Side<P>::Value>) {
      for (Reader in(to_restore_[P].view()); !in.done();) scatter<P>(decoded<Key>(in));
    }
    to_restore_[P].clear();
  }

  Join& join_;
  Port<0> left_{*this};
  Port<1> right_{*this};
  Table<Key, int> sides_;  // That each key is scattered on.
  size_t own_keys_ = 0;
};

}  // namespace hf
