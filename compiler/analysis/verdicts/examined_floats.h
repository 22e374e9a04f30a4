// Where the last bit of a float matters.
//
// A float that is only moved about, or put through `+`, `*` and the like, and then written out, is
// still right if it is rounded another way. One that is compared, used as a key, cast or turned
// into text is *examined*: another rounding can then change the result altogether.
#pragma once

#include <llvm/ADT/BitVector.h>

#include <vector>

#include "compiler/analysis/verdicts/row_keys.h"

namespace hfc {

bool holds_float(const Types& types, TypeId type);

// For a program as written. In doubt, a float counts as examined.
class ExaminedFloats {
 public:
  ExaminedFloats(const Program& program, const Graph& graph, const RowKeys& keys);

  // A bit for each column.
  const llvm::BitVector& operator[](Edge edge) const { return columns_[edge]; }
  // For each call of a node's aggregation, whether its result is examined.
  std::vector<bool> calls(NodeId node) const;
  // Whether it is a fold or reduce that adds or multiplies floats, in a way that would be blind to
  // order but for rounding, and whose result is examined.
  bool is_examined_fold(NodeId node) const;

 private:
  llvm::BitVector at_port(NodeId id, size_t port) const;
  llvm::BitVector at_stateless(NodeId id) const;
  llvm::BitVector at_join(NodeId id, size_t port) const;
  llvm::BitVector in_rows(NodeId reduction, TypeId row) const;
  llvm::BitVector in_result(NodeId node, TypeId result) const;
  llvm::BitVector in_any_output(NodeId node) const;
  llvm::BitVector floats_of(TypeId row) const;

  const Program& program_;
  const RowKeys& keys_;
  EdgeMap<llvm::BitVector> columns_;
};

}  // namespace hfc
