// How a port's items split into a key and a value. An operator without keys uses the key ().
#pragma once

#include <string>

#include "compiler/analysis/families.h"
#include "compiler/codegen/node_emitter.h"

namespace hfc {

struct KeyedRows {
  std::string key_type, value_type;
  std::string arguments;  // The key and the value of `item`, and its weight if it has one.
};

inline KeyedRows keyed_rows(const NodeEmitter& e, size_t port) {
  const TypeId item = e.in(port).type;
  const std::string weight = has_weight(e.in(port)) ? ", weight" : "";
  if (e.node.op == Op::Difference || (e.node.op == Op::AntiJoin && port == 1)) {
    return {e.type(item), "hf::Unit", "item, {}" + weight};
  }
  if (!is_keyed(e.node.op)) return {"hf::Unit", e.type(item), "{}, item" + weight};
  return {e.part(item, 0), e.part(item, 1), "item._0, item._1" + weight};
}

// The item that a join gives for `key`, `left` and `right`.
inline std::string_view joined_item(Op op) {
  if (op == Op::Difference) return "key";
  if (op == Op::AntiJoin) return "{key, left}";
  return is_cross_join(op) ? "{left, right}" : "{key, {left, right}}";
}

// Defines the lambda that a join calls with each pair, and gives an expression for it.
inline std::string define_pairs(NodeEmitter& e, std::string_view statement) {
  Writer body;
  body.open("return [this](const auto& key, const auto& left, const auto& right, auto weight)");
  body.lines(statement);
  body.close(";");
  return e.method("pairs", body.text(), "", "auto") + "()";
}

// The type of a reduction's result for one key.
inline std::string reduced_type(const NodeEmitter& e) {
  return is_keyed(e.node.op) ? e.part(e.out().type, 1) : e.type(e.out().type);
}

// The item that a reduction gives for `key` and a result.
inline std::string reduced_item(Op op, std::string_view result) {
  return is_keyed(op) ? fmt::format("{{key, {}}}", result) : std::string(result);
}

}  // namespace hfc
