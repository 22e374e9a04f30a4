// Type inference: types with unknowns in them, unification, and work that waits for a type.
//
// A method, field or operator cannot be checked before its receiver's type is known, and around a
// cycle that may be later than anything else. Such work is a continuation, parked on the unknown
// and run once unification has given it a shape.
#pragma once

#include <array>
#include <deque>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "compiler/ir/types.h"
#include "compiler/sema/reporter.h"

namespace hfc::sema {

struct TypeNode;
using Ty = TypeNode*;

// A declared struct or enum.
struct Nominal {
  TypeKind kind = TypeKind::Struct;
  std::string name = {};
  SourceRange range = {};
  std::vector<Ty> parameters = {};  // Unknowns that stand for its type arguments in `members`.
  std::vector<std::string> labels = {};
  std::vector<SourceRange> label_ranges = {};
  std::vector<Ty> members = {};  // Fields, or the variants' payloads.
  // Of an enum: how many values each variant takes, or kBraced.
  std::vector<size_t> arities = {};
  bool is_row = false;      // A struct without a name, such as a query gives.
  bool positional = false;  // A tuple struct, which in the IR is a tuple.
  bool reverses = false;    // The built-in tuple struct `Reverse`.
  std::map<std::string, uint32_t, std::less<>> index = {};
  std::vector<std::string> json = {};  // As Shape::json.

  static constexpr size_t kBraced = SIZE_MAX;

  void add(const std::string& label, SourceRange at, Ty member) {
    index.emplace(label, labels.size());
    labels.push_back(label);
    label_ranges.push_back(at);
    members.push_back(member);
  }
};

struct TypeNode {
  enum class State : uint8_t { Unknown, SomeInteger, Known };
  State state = State::Unknown;
  TypeKind kind = TypeKind::I64;  // For SomeInteger, its default.
  const Nominal* nominal = nullptr;
  std::vector<Ty> args = {};
  Ty same_as = nullptr;
  Ty preferred = nullptr;  // Of an unknown: what any guess about it should be.
  std::vector<uint32_t> waiting = {};
  bool unsigned_in_rust = false;  // Such as a length, which is an i64 here.
  Digits digits = {};
};

// The letters of a type written in a table, such as "(K, Vec<V>)".
using Letters = std::map<char, Ty>;

inline constexpr size_t kMaxTypeDepth = 256;
inline constexpr size_t kMaxTypeSize = 20'000;

class Solver {
 public:
  // When no work can go on, a guess is made: the earliest of the first kind that has any.
  enum class Guess : uint8_t { Collection, Operand, Step };

  explicit Solver(Reporter& reporter) : reporter_(reporter) {}

  Ty unknown() { return &nodes_.emplace_back(); }
  Ty some_integer() { return &nodes_.emplace_back(TypeNode{TypeNode::State::SomeInteger}); }
  // An i64 that remembers that it stands for a `usize`.
  Ty usize();
  // The type of `a.abs_diff(b)` for a signed `a`: any integer that the context asks for, an i64
  // once it meets another open integer, and otherwise the unsigned type of the same width.
  Ty distance_between(TypeKind operands);
  Ty make(TypeKind kind, std::vector<Ty> args = {}, const Nominal* nominal = nullptr);
  Ty decimal(Digits digits) {
    return &nodes_.emplace_back(
        TypeNode{.state = TypeNode::State::Known, .kind = TypeKind::Decimal, .digits = digits});
  }
  Ty unit() { return make(TypeKind::Tuple); }
  Ty option(Ty inner) { return make(TypeKind::Option, {inner}); }
  Ty from_table(std::string_view text, Letters& letters);
  Ty substitute(Ty type, std::span<const Ty> parameters, std::span<const Ty> arguments);

  static Ty resolve(Ty type);
  static bool known(Ty type) { return resolve(type)->state != TypeNode::State::Unknown; }
  static bool is(Ty type, TypeKind kind) { return known(type) && resolve(type)->kind == kind; }
  static bool is_unit(Ty type) { return is(type, TypeKind::Tuple) && resolve(type)->args.empty(); }
  static bool is_reverse(Ty type) {
    return is(type, TypeKind::Struct) && resolve(type)->nominal->reverses;
  }
  static TypeKind kind(Ty type) { return resolve(type)->kind; }
  static bool has_named_fields(Ty type) {
    return is(type, TypeKind::Struct) && !resolve(type)->nominal->positional;
  }
  // The type itself, if it is no Option.
  static Ty inside_option(Ty type) { return is(type, TypeKind::Option) ? arg(type, 0) : type; }
  static Ty arg(Ty type, size_t index) { return resolve(type)->args.at(index); }
  // A tuple's or struct's fields, or an enum's payloads.
  static size_t member_count(Ty type);
  Ty member(Ty type, size_t index);
  static std::string spell(Ty type);
  // Equal for equal types; empty if the type has unknowns.
  static std::string fingerprint(Ty type);

  bool unify(Ty a, Ty b, SourceRange at);
  // Unifies, or else reports.
  bool expect(Ty expected, Ty found, SourceRange at);
  static std::string conversion_advice(Ty expected, Ty found);
  // Whether the last unification failed for making an infinite type.
  bool met_itself() const { return met_itself_; }

  // Calls `then` once the outermost shape of `type` is known, which may be at once.
  void when_known(Ty type, SourceRange at, std::function<void()> then);
  void when_all_known(std::vector<Ty> types, SourceRange at, std::function<void()> then);
  // Makes `type` be `likely` if nothing else decides it.
  void guess(Guess kind, Ty type, Ty likely, SourceRange at);
  // Overrides the other guesses about `type`, if `likely` is known when they are made.
  static void prefer(Ty type, Ty likely) { resolve(type)->preferred = likely; }
  // Calls `check` when all types are decided, unless there was an error.
  void finally(std::function<void()> check);
  // Runs the work that has become ready.
  void settle();
  void finish();

 private:
  struct Work {
    std::function<void()> run;
    const UseSite* site;
    SourceRange range;
  };
  struct Likely {
    Ty type;
    Ty likely;
    const UseSite* site;
    SourceRange range;
  };

  bool unify(Ty a, Ty b, SourceRange at, size_t depth);
  bool bind(Ty unknown, Ty type, SourceRange at);
  bool occurs(Ty unknown, Ty type, SourceRange at, size_t depth, size_t& size);
  Ty parse(std::string_view& text, Letters& letters);
  bool make_a_guess();
  void run(Work& work);

  Reporter& reporter_;
  std::deque<TypeNode> nodes_;
  std::array<Ty, static_cast<size_t>(TypeKind::Tuple) + 1> simple_ = {};
  std::deque<Work> parked_;
  std::deque<uint32_t> ready_;
  std::map<Guess, std::deque<Likely>> guesses_;
  std::deque<Work> final_checks_;
  bool settling_ = false;
  bool met_itself_ = false;
};

[[noreturn]] void type_too_large(Reporter& reporter, SourceRange at);

}  // namespace hfc::sema
