// The plan: how a program runs, as plain data. It has every decision that affects speed or memory,
// and code generation only spells it out.
//
// A *store* is a named piece of state. A *path* is what happens to a row: a list of steps, each of
// which passes any number of rows on to the next. The *schedule* says when each path runs.
//
// Rows are flat: a step takes and gives variables, one for each column (ir/columns.h). The text of
// a plan is saved in checkpoints, so what a released word means must never change.
#pragma once

#include <algorithm>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "compiler/ir/program.h"

namespace hfc::plan {

template <class T, class Key = T>
using List = hfc::Store<T, Key>;

struct Origin;
struct Endpoint;
struct Store;
struct Path;
struct Column;
using OriginId = Id<Origin>;
using EndpointId = Id<Endpoint>;
using StoreId = Id<Store>;
using PathId = Id<Path>;
using Variable = Id<Column>;
using Variables = std::vector<Variable>;

// An operator of the graph that stores and steps serve. In a plan that the planner has just made,
// origin n is node n.
struct Origin {
  std::string name;  // An identifier, unique in its dataflow.
  std::string op;    // As the program writes it.
  SourceRange range = {};
  std::string reason = {};          // Why its work follows what is stored, if it does.
  std::string why_not_shared = {};  // Why only the first worker runs it, if that is so.
};

// What travels beside a row.
struct Weight {
  bool counted = false;  // A difference: how many copies come or go.
  bool ranked = false;   // With a rank or, on a timeline, a round.
  TypeId time = {};      // With a time of this type.

  friend bool operator==(const Weight&, const Weight&) = default;
};
inline constexpr Weight kDifference = {.counted = true};

// Where rows enter or leave.
enum class EndpointKind : uint8_t { Input, Timer, Output, Inlet, Outlet };

// Only so many of an input's first columns can be `unread`.
inline constexpr size_t kMostUnreadColumns = 64;

struct Endpoint {
  std::string name;
  EndpointKind kind = EndpointKind::Input;
  OriginId origin = {};
  TypeId row = {};
  Weight weight = {};
  uint32_t index = 0;        // Of the program's input or output, or of the channel.
  FunctionId interval = {};  // Of a timer.
  Columns key = {};          // Of an outlet: the columns that choose the instance, if any do.
  TypeId key_type = {};
  Columns unread = {};  // Of an input: text columns that are checked, and then left empty.
  bool dealt = false;   // Of an input: workers may each take a stretch of it.
  // An outlet tells its channel when all these have ended; see StepKind::IfEnded.
  std::vector<EndpointId> sources = {};
  std::vector<StoreId> deferrals = {};
};

enum class StoreKind : uint8_t {
  // The two sides of a join, which share one table of keys.
  Rows,    // Rows, indexed by their key.
  Probes,  // Nothing: its rows only look up the other side, which is complete by then.
  Absent,  // A count for each key. It shows one empty row under each key that it lacks.
  Facts,   // A set whose rows are all key: a cycle's unique(), which so needs no table of its own.
  // An input of a join of any number, indexed by each variable. If Passing, it only looks up.
  Relation,
  // The two sides of a sieve.
  Unmatched,  // Rows whose key has not come. If Passing, they are dropped.
  Keys,

  Set,       // Each row once. With a weight, also how often it is there.
  Counts,    // A count for each row.
  Sums,      // A sum of differences for each row, of which only the positive part shows.
  Changes,   // Differences that have yet to be passed on.
  Groups,    // A reducer's state for each key.
  Versions,  // For each key, the contributions to a merge and its versions, with their ranks.

  Accumulator,  // One value, for a scan.
  Counter,
  Flag,

  Log,       // Rows in the order in which they came.
  Buffer,    // The same, for one tick.
  Sorter,    // A buffer that is read in the order of its keys.
  Deferred,  // Rows for the next tick.
  Expiring,  // Rows by time, which is their key, until the clock passes it.
  Queue,     // Rows on their way round a cycle.
  Waiting,   // Rows that came before their path was opened.

  Rolling,   // The last rows of each key, and their aggregate.
  Hopping,   // Accumulators for each pane of time and key.
  Sessions,  // Accumulators for each open session.
  Align,     // The rows of whichever of two inputs runs ahead.
  ByTime,    // Each key's values, by time.
  Matched,   // The same, and the rows that each of those values holds for.
  Region,    // The frontiers of a timeline region, and the failures of its closures.
  History,   // Each row's differences, by time.

  // A set that rules read. It has rules of its own, or is given rows and, with a weight, counts
  // them.
  Tuples,

  // Rows on their way to the worker that owns their key. The first worker owns the key (). If it
  // has a `time`, its side 1 takes a clock to all workers, in turn with the rows.
  Transit,
};

enum class Lifetime : uint8_t {
  Passing,  // It empties itself within a tick.
  Tick,     // It is cleared at the end of each tick.
  Forever,  // It is saved in checkpoints.
};

// How the values of a group become its result.
enum class Reducer : uint8_t {
  None,
  Fold,       // Functions: the start, and the step.
  Reduce,     // Function: the step.
  Merge,      // Of lattice values.
  Aggregate,  // Store::aggregation.
  Latest,     // The last value, an Option; None ends the group.
  Scan,       // Functions: the start, and a step that gives a result for each value.
};

// What flushing groups gives, for each one whose result has changed.
enum class Report : uint8_t {
  Nothing,
  Changes,  // The old result, taken away, and the new one.
  Result,   // The new result.
  Growth,   // How the result has grown.
  Delta,    // The same, but nothing for a first result that is a bottom.
};

// As many inputs, variables and tests as hf::Matcher takes.
inline constexpr size_t kMostRelations = 16;

// A condition that an intersection tests as soon as it knows the variables.
struct Test {
  FunctionId function;
  Columns columns;  // Of the tuple of all variables.
};

// A rule's variables are numbers from 0, and each stands for one column.
struct Atom {
  StoreId store = {};
  Columns variables = {};
  // Then a match must have no such row. Its variables that no other atom has may be anything.
  bool negated = false;
};

struct Call {
  enum class Kind : uint8_t {
    EarlyTest,  // It cannot fail, and is made as soon as its arguments are known.
    // These are made for each match of all atoms, in their order.
    Test,
    Value,
    Each,  // The match goes on with each element of the result.
  };

  FunctionId function;
  Kind kind;
  Columns takes = {},
          arguments = {};            // The columns of its parameter that it reads, and from where.
  Columns gives = {}, results = {};  // Those of its result that are used, and as what.
};

// The order of its atoms means nothing: that of the joins is chosen from their sizes as it runs.
struct Rule {
  OriginId origin = {};  // Whose items its matches count as.
  Columns head = {};
  std::vector<Atom> body = {};
  std::vector<Call> calls = {};
};

struct Store {
  std::string name;  // An identifier, unique in its dataflow.
  // Equal for two stores only if they hold the same after the same input. It is a hash of all that
  // feeds the store, blind to the order of lines and to names.
  std::string identity = {};
  StoreKind kind = StoreKind::Rows;
  OriginId origin = {};
  Lifetime lifetime = Lifetime::Forever;

  // The rows that it is given. `key` lists columns of `row`, and the others are the value.
  TypeId row = {};
  Weight weight = {};
  Columns key = {};
  TypeId key_type = {}, value_type = {};
  TypeId time = {};    // For what is ordered by time, or lies on a timeline.
  TypeId result = {};  // Of a reducer, counter or lookup; for a Relation, the tuple of variables.

  StoreId beside = {};     // For each later side of a join or sieve: the first.
  StoreId region = {};     // On a timeline.
  OriginId warns = {};     // What the end of a run may warn of: negative sums, or late rows.
  uint32_t frontiers = 0;  // Of a Region.

  bool distinct = false;  // It shows each row at most once.
  bool split = false;     // Each worker has its share of the keys. Otherwise the first has all.
  bool copied = false;    // Of a Relation that is split, or a Transit: all workers get each row.
  // Of a Transit: a hot key's rows stay where they are, with a copy of what they look up or to be
  // combined there.
  bool evens_out = false;
  // Each worker reduces the rows that it has, and sends the results on. Of a Transit: for a window.
  bool combines = false;
  bool lends = false;     // A join's side: all workers make the pairs of its rows with a hot key.
  bool scatters = false;  // A join's first side: all workers store the rows of a hot key.
  // Its rows are with their owners, but for those of hot keys. It combines only those or, as a
  // Transit, is used only by a worker that has some.
  bool for_strays = false;
  bool in_order = false;    // What it gets from a dealt input comes in that input's order.
  bool seeded = false;      // It has a result even with no rows.
  bool keeps_rows = false;  // Its reducer cannot undo a value, and goes over the group again.
  bool stays = false;       // Its rows are Δ+: it holds rows once any has come.
  bool wakes = false;       // While it holds rows, another tick runs.
  bool ordered = false;     // A join's side whose rows are found by the intervals `low` to `high`.
  bool threshold =
      false;  // Such a side whose values show nowhere, so changes of them mostly cancel.
  bool best_first =
      false;             // A merge of Min or Max in a cycle, which passes better values on first.
  bool tallies = false;  // It keeps rows that are sets, and a count for each of their elements.
  FunctionId low = {}, high = {};  // Of a value. One that is missing, or fails, is an open end.

  Reducer reducer = Reducer::None;
  Report report = Report::Nothing;
  // A reducer's; or a window's or rolling's constants; or a Relation's computed columns.
  std::vector<FunctionId> functions = {};
  std::optional<Aggregation> aggregation = {};

  // Of a Relation: which variables its key, with any computed columns after its own, gives.
  Columns variables = {};
  std::vector<Test> tests = {};  // Of the first Relation.

  // Of Tuples: its columns as they are kept. The values of the last lie together, as bitmaps.
  Columns layout = {};
  std::vector<Rule> rules = {};
};

// plan/signature.cpp says what each takes and gives, and on which stores it works.
enum class StepKind : uint8_t {
  Evaluate,         // Calls a function.
  Filter,           // Goes on if a variable is true.
  Require,          // Fails unless it is.
  Each,             // Goes on with each element of a collection.
  Atoms,            // Sends each atom of a lattice value to a path.
  BranchOnNumber,   // Sends a row to the path of that number.
  BranchOnVariant,  // Sends an enum's payload to the path of its variant.
  Send,             // Gives a row to another path, and then goes on.
  Count,            // Counts a row as an item of the step's origin, for --stats.

  Weigh,    // Changes the kind of weight; a difference may come from a variable.
  Negate,   // Changes the sign of the difference.
  Repeat,   // Goes on as often as a positive difference says.
  Unweigh,  // Puts the difference in a variable.
  Admit,    // Puts a row on a timeline, at a time that the frontier allows.

  Read,         // Goes on with each row of an input, a timer or an inlet.
  Emit,         // Writes to an output.
  Exchange,     // Sends a row to the owner of its key: to a worker's path, or through an outlet.
  IfFirstTick,  // Goes on in tick 0.
  IfEnded,      // Goes on if its endpoints have ended, and its stores hold no rows.
  Once,         // Goes on the first time.

  Insert,      // Adds a row to a store, and goes on with what that changes.
  Append,      // Adds a row to a store, and goes on.
  Probe,       // Goes on with each value under a key.
  Intersect,   // Goes on with each new or lost match of a join's Relations.
  Accumulate,  // Takes a value into its group.
  Advance,     // Moves a store's clock, and goes on with any windows that close.
  Flush,       // Goes on with what a store has to pass on.
  Scan,        // Goes on with each row of a store.
  Zip,         // Goes on with the rows of two buffers, in pairs.
  Derive,      // Brings stores up to date with what their rules read, as a least fixed point.
};

// What one change costs, beside the rows that come out.
enum class Cost : uint8_t { Constant, Logarithmic, Group, All };

struct Step {
  StepKind kind = StepKind::Evaluate;
  OriginId origin = {};
  FunctionId function = {};
  std::vector<StoreId> stores = {};
  std::vector<EndpointId> endpoints = {};
  std::vector<PathId> paths = {};
  uint32_t side = 0;  // Of a store that has several inputs.
  Variables in = {};
  Variables out = {};
  Weight weight = {};  // Of the rows that go on.
  Cost cost = Cost::Constant;
};

// When a path takes the rows that wait for it, apart from when the schedule runs it.
enum class Pace : uint8_t {
  Blocks,  // As soon as there is a block of them.
  Rounds,  // Never: they come round a cycle.
  Opened,  // As Blocks, once the schedule has opened the path.
};

// The schedule runs a path that has no `row`. One with a `queue` works on blocks of rows, so that
// its first step can overlap their lookups. Any other is run for each row that is sent to it.
struct Path {
  std::string name;  // An identifier, unique in its dataflow.
  OriginId origin = {};
  TypeId row = {};  // Its columns are the first variables.
  Weight weight = {};
  StoreId queue = {};
  Pace pace = Pace::Blocks;
  bool phased = false;  // Its rows wait for a stratum that takes deletions before insertions.
  bool on_all_workers = false;  // For one without a row. Otherwise only the first runs it.
  List<TypeId, Column> variables = {};
  std::vector<Step> steps = {};
};

// One after another: `runs`, and then the paths that it `opens`.
//
// If it is phased, all that happens twice: for deletions and then for insertions, each time after
// the `releases` have given their rows of that sign. In a cycle, `runs` repeats until nothing is
// left.
struct Stratum {
  OriginId origin = {};
  bool is_cycle = false;
  bool phased = false;
  bool timed = false;  // A cycle on a timeline, whose rounds are part of the time.
  std::vector<PathId> releases = {};
  std::vector<PathId> runs = {};
  std::vector<PathId> opens = {};
};

// What one process, or one fragment of a cluster, runs.
struct Dataflow {
  List<Origin> origins;
  List<Endpoint> endpoints;
  List<Store> stores;
  List<Path> paths;
  std::vector<Stratum> schedule;

  Id<Part> part = {};    // On a cluster: none for `main`.
  bool sharded = false;  // Whether it runs on every instance of the part.
  bool teamed = false;   // Or on the first, with the others as its workers.
};

// As hf::Route and hf::Metadata, in hf/host/parts.h.
enum class Route : uint8_t { Gather, Deal, ByKey, Stay };
enum class Metadata : uint8_t { None, Numbers, Positions };

struct Channel {
  uint32_t from = 0, to = 0;  // Dataflows; `from` is the earlier.
  Route route = Route::Stay;
  Metadata metadata = Metadata::Numbers;
  bool sealed = true;
  std::string producer, consumer;  // Operators and their lines, for people.
};

struct Plan {
  Program declarations;  // Types, streams, parts, constants and functions. It has no nodes.
  // Equal for two plans only if each can go on from the other's state, with the same outputs. Like
  // a store's identity, it is blind to the order of lines and to names.
  std::string digest;
  std::vector<bool> batch_inputs;  // For each input: whether all of it comes in tick 0.
  bool waits_for_end = false;
  bool for_cluster = false;
  std::vector<Dataflow> dataflows;  // One, unless it is for a cluster.
  std::vector<Channel> channels;
};

inline bool is_side_of_join(const Store& store) {
  return store.kind == StoreKind::Rows || store.kind == StoreKind::Probes ||
         store.kind == StoreKind::Absent || store.kind == StoreKind::Facts;
}
// Of a join, an intersection or a sieve.
inline bool is_side(const Store& store) {
  return is_side_of_join(store) || store.kind == StoreKind::Relation ||
         store.kind == StoreKind::Unmatched || store.kind == StoreKind::Keys;
}

// The store that shares a table of keys or variables with others, and stands for them all.
inline StoreId first_side(const Dataflow& flow, StoreId id) {
  return flow.stores[id].beside ? flow.stores[id].beside : id;
}
// All of those, in order; or just the one. They follow each other.
inline std::vector<StoreId> sides_of(const Dataflow& flow, StoreId id) {
  std::vector<StoreId> sides = {first_side(flow, id)};
  for (size_t at = sides[0].index + 1;
       at < flow.stores.size() && flow.stores[StoreId(at)].beside == sides[0]; ++at) {
    sides.emplace_back(at);
  }
  return sides;
}
inline uint32_t side_of(const Dataflow& flow, StoreId id) {
  return id.index - first_side(flow, id).index;
}

// Those that one of the first Relation's tests reads.
inline Columns variables_of(const Types& types, const Store& first, const Test& test) {
  Columns variables;
  for (uint32_t v = 0; v < types[first.result].parts.size(); ++v) {
    const Columns its = field_columns(types, first.result, v);
    if (std::ranges::find_first_of(its, test.columns) != its.end()) variables.push_back(v);
  }
  return variables;
}

// The values whose columns a call may give.
inline std::vector<TypeId> values_given(const Program& program, const Call& call) {
  const TypeId result = program.functions[call.function].result;
  return call.kind == Call::Kind::Each ? program.types[result].parts : std::vector{result};
}

// Those of a path's row.
inline Variables first_variables(size_t count) {
  Variables variables;
  for (size_t index = 0; index < count; ++index) variables.emplace_back(index);
  return variables;
}

// The number of coordinates of a time.
inline size_t coordinates(const Types& types, TypeId time) {
  return std::max<size_t>(types[time].parts.size(), 1);
}

// A text that is no plan, or a plan that could not run.
class PlanError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace hfc::plan
