// The one table of operators: their names, ports, arguments, families and traits. The checker, the
// analyses, the planner and the reference in docs/ all read it.
//
// Code that treats operators differently asks for a trait, or switches over a family with no
// `default:`, so that the C++ compiler finds every place that a new family must reach.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

namespace hfc {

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
  Project, Equijoin, Added, Replay, Diff, Weigh, Enter, Leave, Sieve, Grow, GrowKeyed, Send,
  Receive,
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

enum class Family : uint8_t {
  Source,
  Sink,
  Stateless,   // Handles each item on its own; see PerItem.
  Chain,       // One input after the other.
  Persist,     // Changes only whether items stay: persist, added.
  Difference,  // Adds up a tick's changes: unpersist, changes, diff, enter.
  Unique,
  Join,  // With negation.
  Sieve,
  Reduction,  // One item for all of its input, or for each key.
  Grow,       // Each successive value of a merge.
  Delta,
  Running,  // Its results for a prefix of its input are a prefix of its results.
  Sort,
  Zip,
  Defer,
  Replay,  // Gives all that its input means: replay, seal.
  Integrate,
  Upsert,
  Expire,
  Window,
  Align,
  AsofJoin,
  Timeline,
  AsOf,
};

// What a stateless operator does with its subject: its closure's result, or else the item.
enum class PerItem : uint8_t {
  Give,
  GiveEach,        // Every element of it.
  GiveAtoms,       // Every atom of a lattice value.
  KeepIf,          // The item, if it is true.
  Require,         // The item; it is an error if it is false.
  Ignore,          // The item.
  RouteByNumber,   // The item, to the output of that number.
  RouteByVariant,  // Its payload, to the output of its variant.
};

enum OpTrait : uint32_t {
  kStateless = 1 << 0,      // Each item is handled on its own.
  kOnTimeline = 1 << 1,     // May stand inside a timeline region.
  kManyInputs = 1 << 2,     // Any number of inputs like the one listed.
  kManyOutputs = 1 << 3,    // Outputs by number or variant, like the one listed.
  kWaitsForEnd = 1 << 4,    // Acts when what is upstream has ended (for timeline: its frontier).
  kDefaultPorts = 1 << 5,   // The first input and output need not be named.
  kInternal = 1 << 6,       // Not for programs to write.
  kSugar = 1 << 7,          // The pass `desugar` spells it with other operators.
  kKeyed = 1 << 8,          // The items on its first port are (key, value) pairs.
  kSetInputs = 1 << 9,      // A join that takes each side as a set.
  kNegates = 1 << 10,       // A join that gives the rows of [pos] without a partner.
  kMerges = 1 << 11,        // A reduction that merges lattice values.
  kGivesOne = 1 << 12,      // At most one item in a tick.
  kGivesSet = 1 << 13,      // Never two equal items in a tick.
  kKeepsSet = 1 << 14,      // Two equal items only if its first input has two.
  kLastsAsInput = 1 << 15,  // Keeps its state for as long as its input's delivery requires.
  // The only delivery that it takes or gives, once deliveries are chosen.
  kTakesItems = 1 << 16,
  kTakesAdded = 1 << 17,
  kTakesSigned = 1 << 18,
  kGivesItems = 1 << 19,
  kGivesAdded = 1 << 20,
  kGivesSigned = 1 << 21,
};

struct OpInfo {
  Op op;
  std::string_view name;
  std::vector<std::string_view> aliases;
  // In their types, each capital letter is a type variable, and "[T]" is any collection of T.
  std::vector<ArgumentInfo> arguments;
  std::vector<PortInfo> inputs;
  std::vector<PortInfo> outputs;
  Family family;
  StaticMeans static_means;
  OutputOrder order;
  uint32_t traits;
  std::string_view summary;
  PerItem per_item = PerItem::Give;  // For the family Stateless.

  bool has(OpTrait trait) const { return (traits & trait) != 0; }
  const PortInfo& input(size_t port) const { return inputs[has(kManyInputs) ? 0 : port]; }
};

std::span<const OpInfo> all_operators();
const OpInfo& info(Op op);
inline Family family(Op op) { return info(op).family; }
// Whether the items on a port are (key, value) pairs.
inline bool takes_pairs(Op op, size_t port) { return info(op).input(port).type.starts_with("(K,"); }
std::optional<Op> find_operator(std::string_view name_or_alias);

}  // namespace hfc
