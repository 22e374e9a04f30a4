// The IR: a graph of operators, with the types and functions that they use. Flows are expanded.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "format1/frozen/ir/expr.h"
#include "format1/frozen/ir/operators.h"

namespace frozen {

struct Node;
using NodeId = Id<Node>;

// One output of a node. Any number of inputs may read it.
struct Edge {
  NodeId node;
  uint32_t port = 0;

  explicit operator bool() const { return static_cast<bool>(node); }
  friend auto operator<=>(Edge, Edge) = default;
};

// An edge means a multiset in each tick. Its delivery is what travels along it instead.
enum class Delivery : uint8_t {
  Items,   // The whole multiset.
  Added,   // Δ+: what is new since the last tick; nothing ever leaves.
  Signed,  // Δ±: (item, difference). Each item named is in the old multiset or the new one.
  Growth,  // Δ⊔: values whose merge so far, per key, is what the edge means.
};

// As written, a port is 'tick or 'static. Once deliveries are chosen, a port's lifetime says what
// the operator keeps: this tick's items, everything that arrives, or ('live) Δ± added up.
enum class Lifetime : uint8_t { Tick, Static, Live };

struct Input {
  Edge from = {};  // False only for an optional port that is left open.
  Lifetime lifetime = Lifetime::Tick;
  bool distinct = false;    // Set by passes: the port has absorbed a unique().
  bool integrates = false;  // Set by passes: the port has absorbed an integrate().
};

struct Output {
  TypeId type = {};
  Delivery delivery = Delivery::Items;
  TypeId time = {};     // Inside a timeline region, the type of its times.
  bool ranked = false;  // Set by passes: Δ± inside a cycle, where each item has a rank.
};

// clang-format off
enum class AggregateKind : uint8_t {
  Count, Sum, Mean, Min, Max, Variance, Stddev, First, Last, CountDistinct, Median, Any, All,
  Collect, Top, Bottom,
};
// clang-format on

inline constexpr std::array<std::string_view, 16> kAggregateNames = {
    "count",          "sum",    "mean", "min", "max",     "variance", "stddev", "first", "last",
    "count_distinct", "median", "any",  "all", "collect", "top",      "bottom"};

// One accumulator. If the argument's type is an Option, None is skipped.
struct AggregateCall {
  AggregateKind kind = AggregateKind::Count;
  FunctionId argument = {};  // |row| value. None for count().
  FunctionId limit = {};     // The constant n of top and bottom.
  TypeId result = {};
  SourceRange range = {};
};

// An aggregate expression, with aggregate functions inlined and equal calls shared.
struct Aggregation {
  std::vector<AggregateCall> calls;
  FunctionId finish;            // The formula, with one parameter per call.
  bool emits_on_empty = false;  // Whether aggregate() has a value with no rows.
};

// What #[assume(...)] grants, or the compiler proves, of an operator's closure.
struct Laws {
  bool commutative = false;
  bool associative = false;
  bool idempotent = false;
  bool monotone = false;
};

inline constexpr std::array<std::pair<std::string_view, bool Laws::*>, 4> kLaws = {
    {{"commutative", &Laws::commutative},
     {"associative", &Laws::associative},
     {"idempotent", &Laws::idempotent},
     {"monotone", &Laws::monotone}}};

struct Part {
  std::string name;
  uint32_t instances = 1;
  SourceRange range = {};
};

// What of an item decides which instance of a part gets it.
enum class ShardKey : uint8_t { None, First, Whole };

struct Node {
  Op op = Op::Identity;
  SourceRange range = {};
  // In the order of the operator's ports. demux has an output per variant. partition has one for
  // each number up to the greatest that is read; an item for any other is a run-time error.
  std::vector<Input> inputs = {};
  std::vector<Output> outputs = {};
  std::vector<FunctionId> functions = {};  // Constant and closure arguments, as written.
  std::optional<Aggregation> aggregation = {};
  uint32_t stream = 0;        // For a source or sink: index in Program::inputs or outputs.
  std::string name = {};      // Of the named pipeline that it is in, if any. Not unique.
  SourceRange flow_use = {};  // If it comes from a flow's body: the outermost use of the flow.
  Id<Part> part = {};         // None for the part `main`.
  ShardKey shard_key = ShardKey::None;  // Of a send, whose `stream` numbers its channel.
  Laws assumed = {};
  std::vector<std::string> allowed = {};  // Names of silenced warnings.
  std::string reason = {};                // Set by passes: why work here repeats; see `explain`.
};

// Whether 'static on this port stands for a persist() before it.
bool persists(const Node& node, size_t port);

// Whether 'static makes the operator keep its memory across ticks.
bool remembers(const Node& node);

// Whether #[allow(warning)] stands before it.
bool allows(const Node& node, std::string_view warning);

// Every function that a node refers to, its aggregation's included.
std::vector<FunctionId> functions_of(const Node& node);

// From weakest to strongest.
enum class Verdict : uint8_t { Inconsistent, Convergent, Consistent, Deterministic };

inline constexpr std::array<std::string_view, 4> kVerdictNames = {"inconsistent", "convergent",
                                                                  "consistent", "deterministic"};

constexpr std::string_view verdict_name(Verdict verdict) {
  return kVerdictNames.at(static_cast<size_t>(verdict));
}

// Read by source_stream nodes or by source_batch nodes, never both.
struct InputStream {
  std::string name;
  TypeId type;
  SourceRange range = {};
  bool ordered = false;
  bool at_least_once = false;
};

// Fed by exactly one dest_sink.
struct OutputStream {
  std::string name;
  TypeId type;
  SourceRange range = {};
  Verdict required = Verdict::Inconsistent;
  bool allow_inconsistent = false;
};

// A const or param. Its value is pure, and reads only earlier globals.
struct Global {
  std::string name;
  FunctionId value;
  bool is_param = false;
};

struct Program {
  Sources sources;  // The first is the main file.
  Types types;
  Store<Function> functions;
  std::vector<Global> globals;
  std::vector<InputStream> inputs;
  std::vector<OutputStream> outputs;
  Store<Part> parts;
  Store<Node> nodes;       // In no particular order.
  bool delivered = false;  // Whether deliveries have been chosen; see Lifetime.

  const Output& operator[](Edge edge) const { return nodes[edge.node].outputs[edge.port]; }
  Output& operator[](Edge edge) { return nodes[edge.node].outputs[edge.port]; }
};

}  // namespace frozen
