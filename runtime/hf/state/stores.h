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

class Stores {
 public:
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
  template <class... Ts, class List, class Take>
  void rows(const char* part, Schema<Ts...> schema, const List& list, const Take& take) {
    open_columns(part, schema.names, {&shape_of<Ts>...});
    if (loading_) {
      while (next_row()) Tuple<Ts...>{decoded<Ts>(in_)...}.fields(take);
    } else {
      list(Put<Ts...>{*this});
    }
  }

  // A section of one row.
  template <class T>
  void value(const char* part, T& value) {
    open_columns(part, "value", {&shape_of<T>});
    if (!loading_) return Put<T>{*this}(value);
    expect_one_row();
    hf::decode(in_, value);
  }
  // The same for a number within ±2^100.
  void wide_value(const char* part, i128& value);

  // A section of bytes, for state that is not the program's, such as the messages of a cluster.
  void bytes(const char* part, std::string& bytes);

  // After a section's rows: numbers that decide only an order which was never promised, so that a
  // resumed run can keep even that. Saving records them and gives nothing. Loading gives those of
  // the corresponding call, if there was one; the caller ignores any that do not fit.
  virtual Span<u32> hint(Span<u32> numbers) = 0;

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
  void expect_one_row();

  const bool loading_;
};

}  // namespace hf
