// The one table of operators: their names, ports, arguments and traits. The checker, the verifier
// and the reference in docs/ all read it.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace frozen {

// clang-format off
enum class Op : uint8_t {
  SourceStream, SourceBatch, SourceIter, RepeatIter, SourceInterval, DestSink, ForEach, Null,
  Map, Filter, FilterMap, FlatMap, Flatten, Inspect, Identity, Assert,
  Tee, Union, Chain, Unzip, Partition, Demux,
  Persist, Unpersist, Unique,
  Join, JoinMultiset, CrossJoin, CrossJoinMultiset, Difference, AntiJoin,
  Fold, Reduce, FoldKeyed, ReduceKeyed,
  Sort, SortByKey, Enumerate, Scan, ScanKeyed, Zip, DeferTick, DeferTickLazy, Seal,
  Changes, Integrate, Upsert, PersistUntil,
  LatticeMerge, LatticeMergeKeyed, Delta, Atoms, DeltaToAtoms,
  Aggregate, AggregateKeyed, Rolling, Tumbling, Hopping, Sessions, Align, AsofJoin,
  Timeline, AsOf,
  // Made only by passes.
  Added, Replay, Diff, Weigh, Enter, Leave, Sieve, MultiJoin, Grow, GrowKeyed, Send, Receive,
};
// clang-format on

constexpr bool reads_input(Op op) { return op == Op::SourceStream || op == Op::SourceBatch; }

// What 'static means on an operator's ports.
enum class StaticMeans : uint8_t {
  Persist,   // persist() just before the port.
  Remember,  // Memory is kept across ticks, and each item is seen once.
  Nothing,   // The operator looks across ticks anyway, or has no input.
};

enum class OutputOrder : uint8_t { Makes, Keeps, Loses };

struct PortInfo {
  std::string_view name;  // Empty for an only port.
  std::string_view type;  // Over one-letter variables; see OpInfo::arguments.
  bool monotone = false;  // More input can only add output, so a cycle may pass.
  bool optional = false;
};

enum class ArgumentKind : uint8_t {
  Stream,       // An input's or output's name: Node::stream.
  Constant,     // An expression: a function without parameters, in Node::functions.
  Closure,      // In Node::functions.
  Aggregation,  // Node::aggregation.
};

struct ArgumentInfo {
  ArgumentKind kind;
  std::string_view type;
};

// Traits, as bits.
enum OpTrait : uint8_t {
  kStateless = 1,      // Each item is handled on its own.
  kOnTimeline = 2,     // May stand inside a timeline region.
  kManyInputs = 4,     // Any number of inputs like the one listed.
  kManyOutputs = 8,    // Outputs by number or variant, like the one listed.
  kWaitsForEnd = 16,   // Acts when what is upstream has ended (for timeline: its frontier).
  kDefaultPorts = 32,  // The first input and output need not be named.
  kInternal = 64,      // Not for programs to write.
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::vector<std::string_view> aliases;
  // In their types, each capital letter is a type variable, and "[T]" is any collection of T.
  std::vector<ArgumentInfo> arguments;
  std::vector<PortInfo> inputs;
  std::vector<PortInfo> outputs;
  StaticMeans static_means;
  OutputOrder order;
  unsigned traits;
  std::string_view summary;

  bool has(OpTrait trait) const { return (traits & trait) != 0; }
  const PortInfo& input(size_t port) const { return inputs[has(kManyInputs) ? 0 : port]; }
};

std::span<const OpInfo> all_operators();
const OpInfo& info(Op op);
std::optional<Op> find_operator(std::string_view name_or_alias);

}  // namespace frozen
