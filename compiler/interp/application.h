// One application of one operator: its whole input in a tick, and what it remembers.
#pragma once

#include <string_view>
#include <vector>

#include "compiler/interp/evaluator.h"
#include "compiler/interp/memory.h"

namespace hfc::interp {

struct Application {
  Evaluator& evaluator;
  const Node& node;
  Memory& memory;
  std::vector<Items> inputs;
  // For an operator that waits for the end: whether everything upstream of each input has ended.
  std::vector<bool> ended;
  size_t max_items;

  const Types& types() const { return evaluator.program().types; }
  TypeId input_type(size_t port) const { return evaluator.program()[node.inputs[port].from].type; }
  // Calls the node's constant or closure number `index`.
  Value call(size_t index, Items arguments = {}) const {
    return evaluator.call(node.functions[index], std::move(arguments));
  }
  [[noreturn]] void fail(std::string_view cause) const { evaluator.fail(node.range, cause); }
  // Refuses to go on if an edge would have to hold this many items.
  void check_size(Wide items) const;

  // Adds to an item's count in `counts`, which holds no zeros.
  void add(Table& counts, const Value& item, Wide difference) const;
  // Each item as often as its count, if that is positive.
  Items expand(const Table& counts) const;
};

// The items on each output of an operator; for dest_sink(), those to write. Not for sources,
// defer_tick() or the two ends of a timeline region.
std::vector<Items> apply(Application& step);

// What inspect() or assert() passes on, without calling its closure.
std::vector<Items> pass_through(Application& step);

}  // namespace hfc::interp
