// The columns that tell an edge's items apart, as a primary key does in a table: after
// aggregate_keyed(), no two items of a tick have the same first field.
#pragma once

#include <optional>

#include "compiler/analysis/graph.h"
#include "compiler/ir/columns.h"

namespace hfc {

// None if no such columns are known. An edge with at most one item in a tick needs no column.
using RowKey = std::optional<Columns>;

// For a program as written.
class RowKeys {
 public:
  RowKeys(const Program& program, const Graph& graph);

  const RowKey& operator[](Edge edge) const { return keys_[edge]; }
  // Of what a port sees: with 'static, a key may come again in a later tick.
  RowKey seen_by(const Node& node, size_t port) const;
  // Whether the node's first closure gives different results for items that differ.
  bool closure_tells_apart(const Node& node) const;

 private:
  RowKey key_of(const Node& node) const;
  RowKey mapped(const Node& map) const;
  RowKey joined(const Node& join) const;

  const Program& program_;
  EdgeMap<RowKey> keys_;
};

}  // namespace hfc
