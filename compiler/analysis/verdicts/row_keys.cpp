#include "compiler/analysis/verdicts/row_keys.h"

#include <llvm/ADT/STLExtras.h>

#include "compiler/analysis/closures/item_columns.h"
#include "compiler/analysis/families.h"

namespace hfc {

RowKeys::RowKeys(const Program& program, const Graph& graph) : program_(program), keys_(program) {
  for (const Component& component : graph.components()) {
    const NodeId id = component.nodes[0];
    if (!component.is_cycle && !program.nodes[id].outputs.empty())
      keys_[{id, 0}] = key_of(program.nodes[id]);
  }
}

RowKey RowKeys::seen_by(const Node& node, size_t port) const {
  return persists(node, port) ? std::nullopt : keys_[node.inputs[port].from];
}

bool RowKeys::closure_tells_apart(const Node& node) const {
  Terms terms(program_);
  const Columns held = columns_held(terms, evaluate(terms, node.functions[0]));
  const Columns needed =
      seen_by(node, 0).value_or(all_columns(program_.types, program_[node.inputs[0].from].type));
  return llvm::all_of(needed, [&](uint32_t column) { return llvm::is_contained(held, column); });
}

RowKey RowKeys::key_of(const Node& node) const {
  const OpInfo& op = info(node.op);
  if (op.has(kGivesOne)) return Columns();
  if (is_keyed_reduction(node.op) || op.family == Family::Upsert)
    return field_columns(program_.types, node.outputs[0].type, 0);
  if (op.family == Family::Window)
    return column_range(0, field_columns(program_.types, node.outputs[0].type, 0).size() + 1);
  if (node.op == Op::Map) return mapped(node);
  if (is_join(node.op)) return joined(node);
  const bool passes_some = (op.has(kKeepsSet) && node.op != Op::Demux && !defers(node.op)) ||
                           node.op == Op::Unique || node.op == Op::Seal || node.op == Op::Unpersist;
  return passes_some ? seen_by(node, 0) : std::nullopt;
}

RowKey RowKeys::mapped(const Node& map) const {
  RowKey key = seen_by(map, 0);
  if (!key || key->empty()) return key;
  Terms terms(program_);
  const auto copied = columns_copied(terms, evaluate(terms, map.functions[0]));
  for (uint32_t& column : *key) {
    const auto at = llvm::find(copied, column);
    if (at == copied.end()) return std::nullopt;
    column = static_cast<uint32_t>(at - copied.begin());
  }
  return key;
}

// A join gives the columns of its left item, then those of its right that it does not join on.
RowKey RowKeys::joined(const Node& join) const {
  RowKey key = seen_by(join, 0);
  const RowKey right = seen_by(join, 1);
  if (!key || !right) return std::nullopt;
  const TypeId left = program_[join.inputs[0].from].type;
  const size_t shared = is_keyed(join.op) ? field_columns(program_.types, left, 0).size() : 0;
  const size_t shift = column_count(program_.types, left) - shared;
  for (const uint32_t column : *right) {
    if (column >= shared) key->push_back(static_cast<uint32_t>(column + shift));
  }
  return key;
}

}  // namespace hfc
