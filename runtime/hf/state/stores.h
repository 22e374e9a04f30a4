// How a flow's state goes to a checkpoint and back: as rows of values, never as memory.
//
// A flow names each of its stores to Stores::add(). The structure behind a store then lists its
// rows, or takes them back one by one as it would any others. So indexes are rebuilt, and nothing
// that was stored is trusted as a size or a link. A structure must also bear rows that make no
// sense together, such as a deletion of what it never had: its results are then unspecified, but it
// stays within its memory. docs/checkpoints.md lists the rows of each kind of store.
#pragma once

#include <string>

#include "hf/state/array.h"
#include "hf/values/tuple.h"

namespace hf {

// The types of a section's columns, and their names with commas between.
template <class... Ts>
struct Schema {
  const char* names;
};

struct FirstColumn {
  const auto& operator()(const auto& row) const { return row._0; }
};

// In its place: every worker has all the rows.
struct OnAllWorkers {};

class Stores;

// The other workers' shares of a store that is split by key. A checkpoint has one store, so they
// are added to the first worker's on saving, and taken from its rows on loading.
class OtherShares {
 public:
  // Saving: adds their rows of the open section to `to`. Loading: gives them what give() has got.
  virtual void end_rows(Stores& to) = 0;
  virtual void give(size_t worker, std::string_view row) = 0;
  // Follows each of the first worker's hints with one of each other's.
  virtual void pass_hints(Stores& stores) = 0;

 protected:
  ~OtherShares() = default;
};

// Which of so many has a key. It is mixed again, or a worker's keys would crowd one end of a table.
inline size_t owner_of(u64 hash, size_t workers) { return (mix(hash, 0) >> 32) * workers >> 32; }

class Stores {
 public:
  // Whose share of a store is being moved. Only the first worker has `others`.
  struct Share {
    size_t worker = 0, workers = 1;
    OtherShares* others = nullptr;
  };
  Share share;

  // A structure with a member checkpoint(Stores&), or a plain value. The name is for people; the
  // identity finds the store again.
  template <class T>
  void add(const char* name, const char* identity, T& store) {
    select(name, identity);
    if constexpr (requires { store.checkpoint(*this); }) {
      store.checkpoint(*this);
    } else {
      value("", store);
    }
  }
  // One side of a structure that has a store for each of its inputs.
  template <int Side, class T, class... More>
  void add(const char* name, const char* identity, T& structure, const More&... more) {
    select(name, identity);
    structure.template checkpoint<Side>(*this, more...);
  }

  // The rest is for structures. A store has a section of rows, and may have further `part`s.

  bool loading() const { return loading_; }

  // Saving calls list(put), which calls put(columns...) for each row. Loading calls
  // take(columns...) for each, in the same order.
  // If the store is split, key_of(row) chooses the worker.
  template <class... Ts, class List, class Take, class KeyOf = FirstColumn>
  void rows(const char* part, Schema<Ts...> schema, const List& list, const Take& take,
            const KeyOf& key_of = {}) {
    open_columns(part, schema.names, {&shape_of<Ts>...});
    constexpr bool kIsCopied = std::is_same_v<KeyOf, OnAllWorkers>;
    if (!loading_ && (!kIsCopied || share.worker == 0)) list(Put<Ts...>{*this});
    while (loading_ && next_row()) {
      const char* const start = in_.rest().data();
      Tuple<Ts...> row{decoded<Ts>(in_)...};
      if constexpr (kIsCopied) {
        copy_to_others(start);
      } else if (share.others != nullptr && !keeps_row(hf::hash(key_of(row)), start)) {
        continue;
      }
      row.fields(take);
    }
    end_rows();
  }

  // A section of one row, which is the same on all workers.
  template <class T>
  void value(const char* part, T& value) {
    open_columns(part, "value", {&shape_of<T>});
    if (!loading_ && share.worker == 0) Put<T>{*this}(value);
    if (loading_) decode_for_all(value, /*is_first=*/true);
    end_rows();
  }
  // A section with a row for each worker. If their number has changed, each of them calls
  // merge(value, saved) for all rows.
  template <class T, class Merge>
  void value_of_each(const char* part, T& value, const Merge& merge) {
    open_columns(part, "value", {&shape_of<T>});
    if (!loading_) Put<T>{*this}(value);
    Array<T> saved;
    for (T next{}; loading_ && decode_for_all(next, saved.empty());) saved.push(next);
    for (size_t i = 0; i < saved.size(); ++i) {
      if (saved.size() != share.workers || i == share.worker) merge(value, saved[i]);
    }
    end_rows();
  }
  // The same for a number that only grows.
  void highest_of_each(const char* part, u64& value);
  // The same for a number within ±2^100.
  void wide_value(const char* part, i128& value);

  // A section of bytes, for state that is not the program's, such as the messages of a cluster.
  void bytes(const char* part, std::string& bytes);

  // After a section's rows: numbers that decide only an order which was never promised, so that a
  // resumed run can keep even that. Saving records them and gives nothing. Loading gives those of
  // the corresponding call, if there was one; the caller ignores any that do not fit.
  Span<u32> hint(Span<u32> numbers);

  // The same in steps, for rows whose types are known only at run time. `row` is a struct with a
  // field for each column. After open(), saving encodes each row into out() and calls end_row();
  // loading decodes a row from in() for as long as next_row() gives true.
  virtual void select(const char* name, const char* identity) = 0;
  virtual void open(const char* part, const Shape& row) = 0;
  Bytes& out() { return out_; }
  void end_row() {
    if (++rows_ == kMostRowsInBlock || out_.size() >= block_bytes_) next_block();
  }
  Reader& in() { return in_; }
  bool next_row();
  virtual Span<u32> move_hint(Span<u32> numbers) = 0;

  static constexpr size_t kMostRowsInBlock = 1 << 16;

 protected:
  explicit Stores(bool loading) : loading_(loading) {}
  ~Stores() = default;

  // Saving: writes the block in out_. Loading: puts the next in in_, or leaves rows_ at zero.
  virtual void next_block() = 0;

  Bytes out_;
  Reader in_{{}};
  size_t rows_ = 0;  // In out_, or left in in_.
  size_t block_bytes_ = 1 << 17;

 private:
  template <class... Ts>
  struct Put {
    Stores& stores;
    void operator()(const Ts&... columns) const {
      (hf::encode(stores.out_, columns), ...);
      stores.end_row();
    }
  };

  void open_columns(const char* part, const char* names, std::initializer_list<ShapeMaker> columns);
  void end_rows();
  // For the row from `start` to where in_ stands.
  bool keeps_row(u64 hash_of_key, const char* start);
  void copy_to_others(const char* start);

  // Gives whether there was a row. There must be a first.
  template <class T>
  bool decode_for_all(T& value, bool is_first) {
    const bool has_row = next_row();
    if (!has_row && is_first) fail_decoding("it has no value");
    if (!has_row) return false;
    const char* const start = in_.rest().data();
    hf::decode(in_, value);
    copy_to_others(start);
    return true;
  }

  const bool loading_;
};

}  // namespace hf
