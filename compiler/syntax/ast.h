// A file as written: names are unresolved, and nothing has a type yet. No expression, pattern or
// type is more than kMaxNesting deep.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/support/source.h"

namespace hfc::ast {

inline constexpr uint32_t kMaxNesting = 256;

struct Name {
  std::string text = {};
  SourceRange range = {};

  bool empty() const { return text.empty(); }
};

struct Type {
  enum class Kind : uint8_t { Inferred, Named, Tuple };
  Kind kind = Kind::Inferred;
  SourceRange range = {};
  Name name = {};
  std::vector<Type> args = {};
  bool mutable_reference = false;
};

// `a::b::<'static, T>::c`.
struct Path {
  std::vector<Name> names = {};
  std::vector<Name> lifetimes = {};
  std::vector<Type> types = {};

  const Name& last() const { return names.back(); }
};

struct Literal {
  enum class Kind : uint8_t { Bool, Char, Integer, Float, String, Duration };
  Kind kind = Kind::Integer;
  uint64_t magnitude = 0;  // A bool, code point, integer, or number of nanoseconds.
  bool negative = false;
  double real = 0;
  std::string text = {};  // A string's value, an integer's suffix, or a bare float's digits.
};

struct Pattern {
  enum class Kind : uint8_t {
    Wildcard,
    Rest,     // `..`
    Name,     // A binding (`x @ p` has a part), or else a constant or a variant without payload.
    Literal,  // `literal`
    Range,    // Two parts; a Wildcard for an open end.
    Tuple,    // (parts)
    Call,     // path(parts)
    Struct,   // path { labels: parts }, perhaps with a Rest as a last part.
    Or,
    // Made for an atom of the stream `path`: its rows' fields by `labels` as in Struct, or else by
    // position. Of a row without fields, one part is the whole.
    Row,
  };
  Kind kind = Kind::Wildcard;
  SourceRange range = {};
  Path path = {};
  Literal literal = {};
  std::vector<Pattern> parts = {};
  std::vector<Name> labels = {};
  bool is_mut = false;
  bool is_ref = false;
  bool inclusive = false;
};

struct Parameter {
  Pattern pattern = {};
  Type type = {};
};

struct Expr {
  enum class Kind : uint8_t {
    Literal,
    Path,
    Call,     // path(args)
    Method,   // args[0].path(args[1], ...)
    Macro,    // path!(args)
    Field,    // args[0].op
    Index,    // args[0][args[1]]
    Slice,    // args[0][args[1]..args[2]]; without args[2], to the end. op is ".." or "..=".
    Unary,    // op is "-", "!", "*", "&mut" or "?".
    Binary,   // args[0] op args[1], ranges and assignments included.
    Cast,     // args[0] as type
    Tuple,    // (args)
    List,     // [args]
    Repeat,   // [args[0]; args[1]]
    Struct,   // path { labels: args }; one more argument is `..base`.
    Closure,  // |params| -> type args[0]
    Block,    // { args }: statements, then a value if `has_value`.
    Let,      // let params[0] = args[0], perhaps `else args[1]`.
    If,       // if args[0] args[1] else args[2]; with params[0], `if let`.
    Match,    // match args[0] { Arms }
    Arm,      // params[0] => args[0], perhaps with the guard args[1].
    For,      // for params[0] in args[0] args[1]
    While,    // while args[0] args[1]; with params[0], `while let`.
    Loop,     // loop args[0]
    Break,    // Perhaps with a value, like Return.
    Continue,
    Return,
    // Made for rules.
    Typed,  // args[0], which must be a `type`.
    Row,    // A struct without a name: { labels: args }.
  };
  Kind kind = Kind::Tuple;
  SourceRange range = {};
  std::vector<Expr> args = {};
  Name op = {};
  Path path = {};
  Literal literal = {};
  std::vector<Name> labels = {};
  std::vector<Parameter> params = {};
  Type type = {};
  bool has_value = false;
  bool is_open = false;  // Of a Struct in a rule: it ends with `..` alone.
  uint32_t height = 0;
};

struct Attribute {
  Name name;
  std::vector<Name> args;
  std::optional<std::string> text = {};                 // In the place of those.
  std::vector<std::optional<std::string>> values = {};  // Of each argument, after its `=`.
};
using Attributes = std::vector<Attribute>;

struct Stream {
  Name name;
  Type type;
  Attributes attributes;
};

struct Constant {
  Name name;
  Type type;
  Expr value;
  bool is_param = false;
};

// A struct's or variant's contents. Those given by position have no labels.
struct Fields {
  std::vector<Name> labels = {};
  std::vector<Type> types = {};
  bool braced = false;
  std::vector<std::string> json = {};  // As Shape::json.
};

struct Variant {
  Name name;
  Fields fields;
};

struct TypeDecl {
  enum class Kind : uint8_t { Struct, Enum, Alias, Lattice };
  Kind kind;
  Name name;
  std::vector<Name> generics;
  Fields fields = {};
  std::vector<Variant> variants = {};
  Type target = {};                    // Of an alias; what a lattice reveals.
  std::vector<std::string> json = {};  // Of an enum.
};

struct Function {
  Name name = {};
  std::vector<Name> generics = {};
  std::vector<Parameter> params = {};
  Type result = {};
  Expr body = {};
  bool is_aggregate = false;
  Name header = {};  // Of an extern function, which has no body.
  Attributes attributes = {};
};

// `name = value` in a query, or the value alone.
struct Column {
  Name name;
  Expr value;
  bool descending = false;  // Of a `sort by`.
};

struct Clause {
  // clang-format off
  enum class Kind : uint8_t {
    From, Join, LeftJoin, FullJoin, SemiJoin, AntiJoin, AsofJoin, Where, Let, Select, Sort, Limit,
  };
  // clang-format on
  Kind kind;
  SourceRange range;               // Of its keywords.
  Name source = {};                // Of `from` or a join.
  Name alias = {};                 // The source's own name, unless there is an `as`.
  std::optional<Expr> value = {};  // After `where`, `on` or `limit`.
  std::vector<Column> columns = {};
  std::vector<Column> by = {};
  bool distinct = false;
};

// Starts with its `from`.
using Query = std::vector<Clause>;

// `[in]path(args)[out]`: an operator or flow if it is called, else the name of a stream. Or a
// query, whose path is the word `from`.
struct Stage {
  SourceRange range = {};
  Attributes attributes = {};
  Name in = {};
  Name out = {};
  Path path = {};
  bool is_call = false;
  std::vector<Expr> args = {};
  Query query = {};
  // For messages, if it is made for a rule: what it is, and what its inputs must agree on.
  std::string label = {}, subject = {};
};

struct Pipeline {
  Name name = {};
  std::vector<Stage> stages = {};
  std::optional<size_t> part = {};  // Index in File::parts.
  std::string relation = {};        // If it is made for one.
};

// An atom, which may be negated; a condition; or `let pattern = value`.
struct Premise {
  Expr value;
  std::optional<Pattern> pattern = {};
  bool takes_each = false;  // `let pattern in value`
};

struct Rule {
  Name name;
  std::vector<Expr> head;
  std::vector<Premise> body = {};
  std::optional<size_t> part = {};
};

struct Relation {
  Name name;
  Fields fields;
};

// A flow's parameter or port.
struct Slot {
  Name name;
  Type type;
};

struct Flow {
  Name name;
  std::vector<Name> generics;
  std::vector<Slot> params;
  std::vector<Slot> inputs;
  std::vector<Slot> outputs;
  std::vector<Pipeline> pipelines = {};
  std::vector<Relation> relations = {};
  std::vector<Rule> rules = {};
  bool assumed_consistent = false;
};

// The `check` blocks are a part too, of this name, until hfc simulate takes them out.
inline constexpr std::string_view kCheckPart = "check blocks";

struct Part {
  Name name;
  std::optional<Expr> instances;
};

// Its rows have a type, or fields that are written in place, or are those of a file.
struct Table {
  Name name;
  Attributes attributes = {};
  Type type = {};
  Fields fields = {};
  Name path = {};
  bool declared = true;  // Else a query names the path.
};

// The query of `view v = QUERY;` is among the file's pipelines.
struct View {
  Name name;
  Attributes attributes;
};

// `use "file";` or `use names[0]::names[1];`, with any members that it lists after those.
struct Use {
  SourceRange range;
  std::string file;
  std::vector<Name> names;
};

struct File {
  std::vector<Use> uses;
  std::vector<Stream> inputs;
  std::vector<Stream> outputs;
  std::vector<Stream> networks;
  std::vector<Table> tables;
  std::vector<View> views;
  std::vector<Relation> relations;
  std::vector<Rule> rules;
  std::vector<Constant> constants;
  std::vector<TypeDecl> types;
  std::vector<Function> functions;
  std::vector<Flow> flows;
  std::vector<Part> parts;
  std::vector<Pipeline> pipelines;
  bool reads_only_items = false;  // Whether an expression has a `#name`.
};

}  // namespace hfc::ast
