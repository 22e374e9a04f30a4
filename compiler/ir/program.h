// The IR: a graph of operators, with the types and functions that they use. Flows are expanded.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <vector>

#include "compiler/ir/columns.h"
#include "compiler/ir/expr.h"
#include "compiler/ir/operators.h"

namespace hfc {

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
  bool negated = false;     // Of an equijoin: a match must have no row of this input.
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
  Collect, Top, Bottom, Covariance, Correlation,
};
// clang-format on

inline constexpr std::array<std::string_view, 18> kAggregateNames = {
    "count", "sum",    "mean",           "min",           "max", "variance", "stddev",
    "first", "last",   "count_distinct", "median",        "any", "all",      "collect",
    "top",   "bottom", "covariance_of",  "correlation_of"};

// How an accumulator of floats rounds while rows only arrive. Under deletions, none rounds.
enum class Precision : uint8_t {
  Plain,    // After each row.
  Shifted,  // Likewise, but on distances from the first row, which a large mean cannot swamp.
  Exact,    // Only when it is read, so the order of the rows leaves no trace.
};

// One accumulator. If the argument's type is an Option, None is skipped.
struct AggregateCall {
  AggregateKind kind = AggregateKind::Count;
  FunctionId argument = {};  // |row| value. None for count().
  FunctionId limit = {};     // The constant n of top and bottom.
  TypeId result = {};
  SourceRange range = {};
  Precision precision = Precision::Plain;
};

// An aggregate expression, with aggregate functions inlined and equal calls shared.
struct Aggregation {
  std::vector<AggregateCall> calls;
  FunctionId finish;            // The formula, with one parameter per call.
  bool emits_on_empty = false;  // Whether aggregate() has a value with no rows.
};

// Whether a result depends on the order in which rows came.
bool depends_on_arrival(const Aggregation& aggregation);

// What #[assume(...)] grants, or the compiler proves, of an operator's closure.
struct Laws {
  bool commutative = false;
  bool associative = false;
  bool idempotent = false;
  bool monotone = false;
  bool consistent = false;  // Of the output of a flow, and not of a closure.
};

inline constexpr std::array<std::pair<std::string_view, bool Laws::*>, 5> kLaws = {
    {{"commutative", &Laws::commutative},
     {"associative", &Laws::associative},
     {"idempotent", &Laws::idempotent},
     {"monotone", &Laws::monotone},
     {"consistent", &Laws::consistent}}};

struct Part {
  std::string name;
  uint32_t instances = 1;
  SourceRange range = {};
};

// A column of one of a join's inputs.
struct JoinColumn {
  uint32_t input = 0;
  uint32_t index = 0;

  friend auto operator<=>(JoinColumn, JoinColumn) = default;
};
using JoinColumns = std::vector<JoinColumn>;

// A test of a match. The columns make up its arguments.
struct JoinCondition {
  FunctionId test;
  JoinColumns columns;
};

// What an equijoin matches, and what it gives.
struct JoinShape {
  enum class Method : uint8_t {
    Lookup,     // Of two inputs: each row looks up the other's. Each class has one column of each.
    Intersect,  // Of any number: a match is extended through the shortest list of candidates.
  };

  std::vector<JoinColumns> equal = {};         // Classes of columns that must be equal.
  std::vector<JoinCondition> conditions = {};  // Tested in this order.
  JoinColumns result = {};
  Method method = Method::Lookup;
  // For Intersect; empty, or one for each input. From a row, it computes more columns, which follow
  // the row's own. They are not stored, and may stand only in classes and conditions.
  std::vector<FunctionId> computed = {};
};

struct Node {
  Op op = Op::Identity;
  SourceRange range = {};
  // In the order of the operator's ports. demux has an output per variant. partition has one for
  // each number up to the greatest that is read; an item for any other is a run-time error.
  std::vector<Input> inputs = {};
  std::vector<Output> outputs = {};
  std::vector<FunctionId> functions = {};  // Constant and closure arguments, as written.
  std::optional<Aggregation> aggregation = {};
  std::optional<JoinShape> join = {};  // Of an equijoin.
  // Of a project: the input's columns that it gives. Of a send: those that choose the instance.
  Columns columns = {};
  uint32_t stream = 0;             // For a source or sink: which input, output or channel.
  std::string name = {};           // Of the named pipeline that it is in, if any. Not unique.
  SourceRange flow_use = {};       // If it comes from a flow's body: the outermost use of the flow.
  Id<Part> part = {};              // None for the part `main`.
  std::optional<Op> written = {};  // Set by passes: the operator that it was, for messages.
  Laws assumed = {};
  std::vector<std::string> allowed = {};  // Names of silenced warnings.
  std::string reason = {};                // Set by passes: why work here repeats; see `explain`.
  bool in_rule = false;                   // Set by passes; see passes/find_rules.h.
  bool is_volatile = false;  // Its state is emptied at a restart; see passes/volatile_state.h.
};

// The limits of the runtime's relations and rules.
inline constexpr size_t kMostRuleColumns = 32, kMostRuleVariables = 255;

// Whether its ports are part of a rule, and so are sent no items.
inline bool reads_relations(const Node& node) { return node.in_rule && node.op != Op::Integrate; }

// Whether 'static on this port stands for a persist() before it.
bool persists(const Node& node, size_t port);

// Whether 'static makes the operator keep its memory across ticks.
bool remembers(const Node& node);

// Whether it is an equijoin with a negated input, which is then its second and last.
inline bool negates(const Node& node) { return node.join && node.inputs.back().negated; }
inline bool is_inner_join(const Node& node) { return node.join && !negates(node); }
inline bool is_lookup_join(const Node& node) {
  return node.join && node.join->method == JoinShape::Method::Lookup;
}

// What messages call it.
inline std::string_view name_of(const Node& node) {
  return info(node.written.value_or(node.op)).name;
}

// Whether #[allow(warning)] stands before it.
bool allows(const Node& node, std::string_view warning);

// Every function that a node refers to, those of its aggregation or join included.
std::vector<FunctionId> functions_of(const Node& node);

// From weakest to strongest.
enum class Verdict : uint8_t { Inconsistent, Convergent, Consistent, Deterministic };

inline constexpr std::array<std::string_view, 4> kVerdictNames = {"inconsistent", "convergent",
                                                                  "consistent", "deterministic"};

constexpr std::string_view verdict_name(Verdict verdict) {
  return kVerdictNames.at(static_cast<size_t>(verdict));
}

// For the input of a table: whether its items can remove rows. Those that can end with a field
// `_diff`.
enum class TableKind : uint8_t { None, Grows, Changes };

// For the output of a view: what it gets. One whose mode is Chosen when the program starts also has
// a param with a bit for each mode that is wanted, and an output each for Changes and Full.
enum class Emit : uint8_t { None, Final, Changes, Full, FinalByDefault, Chosen };

inline constexpr std::array<std::string_view, 6> kEmitNames = {
    "none", "final", "changes", "full", "final_by_default", "chosen"};

// One of the three that users can ask for.
std::optional<Emit> find_emit(std::string_view name);
inline std::string mode_param_name(const std::string& view) { return "_emit_" + view; }
inline std::string mode_output_name(Emit mode, const std::string& view) {
  return (mode == Emit::Changes ? "_changes_" : "_full_") + view;
}

// Read by source_stream nodes or by source_batch nodes, never both.
struct InputStream {
  std::string name;
  TypeId type;
  SourceRange range = {};
  bool ordered = false;
  bool at_least_once = false;
  TableKind table = TableKind::None;
  std::vector<uint32_t> key = {};  // A keyed table's fields that every item has.
  std::string path = {};           // The default for --in.
  bool lines = false;              // Whether that is a file of plain lines, in the folder of -F.
  bool no_history = false;         // Of a table: its rows are not kept for an upgrade.
  bool is_network = false;         // It gets what other nodes give to the output of its name.
};

// Fed by exactly one dest_sink.
struct OutputStream {
  std::string name;
  TypeId type;
  SourceRange range = {};
  Verdict required = Verdict::Inconsistent;
  bool allow_inconsistent = false;
  Emit emit = Emit::None;
  std::string path = {};  // With `lines`: the default for --out, in the folder of -D.
  bool lines = false;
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
  Store<Node> nodes;          // In no particular order.
  bool delivered = false;     // Whether deliveries have been chosen; see Lifetime.
  bool skips_errors = false;  // See passes/skip_errors.h.
  bool for_ranks = false;     // Whether stores that ranks can share come before compact ones.

  const Output& operator[](Edge edge) const { return nodes[edge.node].outputs[edge.port]; }
  Output& operator[](Edge edge) { return nodes[edge.node].outputs[edge.port]; }
};

// Whether any of its functions has that builtin.
bool uses_builtin(const Program& program, Builtin builtin);
// Whether it has an `extern` function, which only a built program can call.
bool calls_cpp(const Program& program);

// The types of the columns of a join's input, with those that are computed.
std::vector<TypeId> join_column_types(const Program& program, const Node& join, size_t input);

// The columns by which a keyed operator or a join of two inputs finds the rows of a port.
Columns key_columns(const Program& program, const Node& node, size_t port);

}  // namespace hfc
