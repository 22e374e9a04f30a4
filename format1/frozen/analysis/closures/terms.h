// What a function computes, as formulas over its parameters, with no locals, statements or
// patterns. Terms are interned and simplified as they are made, so equal IDs mean equal values.
// Evaluating a term, lazily under If, evaluates nothing that its function would not have.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "format1/frozen/ir/program.h"

namespace frozen {

enum class TermKind : uint8_t {
  Parameter,  // Number `index`.
  Bound,      // A Lambda's parameter; `index` is unique.
  Literal,
  Global,
  Record,
  Variant,
  List,
  Field,
  IsVariant,  // Whether args[0] is variant `index`.
  Payload,    // Of args[0], which is known to be variant `index`.
  If,
  Builtin,
  Changed,  // args[0] after the mutating `builtin`, whose result has the type numbered `index`.
  Stored,   // args[0] after args[0][args[1]] = args[2].
  Lambda,   // args: Bound terms, then the body.
  Call,     // A function that is not looked into.
  Loop,     // From args[0], steps from the Unknown args[1] to args[2] for each element of args[3].
  Unknown,  // Some function of args; `index` is unique.
};

struct Term;
using TermId = Id<Term>;

struct Term {
  TermKind kind = TermKind::Unknown;
  TypeId type = {};  // For a condition, none if the program has no use for bool.
  std::vector<TermId> args = {};
  uint32_t index = 0;
  Builtin builtin = Builtin::Add;
  Literal literal = {};
  SourceRange range = {};  // Of its first occurrence.

  // Filled in by Terms::make.
  uint32_t parameters = 0;  // Bit n: it reads parameter n.
  uint32_t size = 1;        // As a tree.
  bool spellable = true;    // Whether an expression can say it.

  bool is(Builtin which) const { return kind == TermKind::Builtin && builtin == which; }
};

class Terms {
 public:
  explicit Terms(const Program& program);

  const Program& program() const { return program_; }
  const Term& operator[](TermId id) const { return *terms_[id]; }  // Lasts as long as this.

  // A term too large to walk becomes Unknown, which bounds the work of every analysis.
  TermId make(Term term);

  TermId parameter(uint32_t index, TypeId type);
  TermId fresh(TermKind bound_or_unknown, TypeId type, std::vector<TermId> args = {});
  TermId literal(TypeId type, Literal value);
  TermId boolean(bool value) { return literal(bool_, int64_t{value}); }
  TermId record(TypeId type, std::vector<TermId> fields);
  TermId field(TermId record, uint32_t index);
  TermId variant(TypeId type, uint32_t index, std::vector<TermId> payload = {});
  TermId is_variant(TermId value, uint32_t index);
  TermId payload(TermId value, uint32_t index);
  TermId choose(TermId condition, TermId then, TermId otherwise);
  TermId apply(Builtin builtin, TypeId type, std::vector<TermId> args, SourceRange range = {});
  TermId test(Builtin builtin, std::vector<TermId> args);
  TermId both(TermId a, TermId b);
  TermId either(TermId a, TermId b);
  TermId negation(TermId condition);

  bool reads(TermId term, uint32_t parameter) const {
    return ((*this)[term].parameters >> parameter & 1U) != 0;
  }
  // Whether evaluating it might be a run-time error.
  bool can_fail(TermId term) const;

 private:
  TermId extremum(TermId condition, TermId then, TermId otherwise);

  struct Before {
    bool operator()(const Term& a, const Term& b) const;
  };

  const Program& program_;
  TypeId bool_;
  std::map<Term, TermId, Before> interned_;
  Store<const Term*, Term> terms_;
  std::map<uint32_t, TermId> parameters_;
  uint32_t fresh_ = 0;
};

// The term with each outermost occurrence of a key replaced by its value.
TermId substitute(Terms& terms, TermId term, const std::map<TermId, TermId>& replacements);

// What `function` gives for these arguments. Of an in-place fold step: the new accumulator.
TermId evaluate(Terms& terms, FunctionId function, const std::vector<TermId>& arguments);

// The same, for arguments that are Parameter terms 0, 1, ….
TermId evaluate(Terms& terms, FunctionId function);

}  // namespace frozen
