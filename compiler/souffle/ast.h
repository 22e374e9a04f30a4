// A Soufflé program as written.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "compiler/support/diagnostics.h"

namespace hfc::souffle {

inline constexpr DiagnosticKind kInvalid{"invalid_datalog", Severity::Error};
inline constexpr DiagnosticKind kUnsupported{"unsupported", Severity::Error};

// The first mistake ends a translation.
[[noreturn]] inline void fail(SourceRange at, std::string message, std::string help = "") {
  throw Diagnostic{kInvalid, at, std::move(message), {}, std::move(help)};
}
[[noreturn]] inline void refuse(SourceRange at, const std::string& what, std::string help = "") {
  throw Diagnostic{kUnsupported, at, "hfc does not support " + what, {}, std::move(help)};
}

struct Formula {
  // It stands here since each of the two holds the other.
  struct DatalogTerm {
    enum class Kind : uint8_t {
      Variable,
      Blank,
      Integer,  // `text` is its decimal digits, with any sign, and `u` after those of an unsigned.
      Float,
      Symbol,
      Nil,
      Record,
      Branch,     // $text(args)
      Functor,    // Also an operator; "neg" for the unary minus.
      Cast,       // as(args[0], text)
      Aggregate,  // text args[0] : { body[0] }
      Summary,    // An aggregate of the matches of the rule in whose head it stands.
    };
    Kind kind;
    SourceRange range;
    std::string text = {};
    std::vector<DatalogTerm> args = {};
    std::vector<Formula> body = {};
    uint32_t type = 0;  // Once types are inferred.
  };

  enum class Kind : uint8_t { Atom, Constraint, Not, And, Or };
  Kind kind;
  SourceRange range;
  std::string name = {};  // Of a relation; or a comparison, "match" or "contains".
  std::vector<DatalogTerm> args = {};
  std::vector<Formula> parts = {};
};
using DatalogTerm = Formula::DatalogTerm;

struct Clause {
  Formula head;
  Formula body;
  bool is_of_instance = false;  // Then `.override` leaves it.
};

struct Field {
  std::string name, type;
  SourceRange range;
};

struct Relation {
  std::string name;
  SourceRange range;
  std::vector<Field> fields;
  bool is_inline = false, is_equivalence = false, is_overridable = false;
  bool is_made_up = false;  // By the translation. Its fields have no types.
};

struct TypeDeclaration {
  struct Branch {
    std::string name;
    std::vector<Field> fields;
  };
  std::string name;
  SourceRange range;
  std::vector<std::string> bases = {};  // Of a subtype or a union.
  std::vector<Branch> branches = {};    // A record has one, without a name.
};

struct Directive {
  std::string kind;  // "input", "output" or "printsize".
  std::string relation;
  SourceRange range;
  std::map<std::string, std::string> options = {};
};

// Of a component: in its declaration with parameters, and elsewhere with arguments.
struct ComponentType {
  std::string name;
  SourceRange range;
  std::vector<std::string> args;
};

struct Instance {
  std::string name;
  ComponentType type;
};

// A whole program is one, too.
struct Component {
  ComponentType type = {};
  std::vector<ComponentType> bases = {};
  std::vector<Field> overrides = {};
  std::vector<TypeDeclaration> types = {};
  std::vector<Relation> relations = {};
  std::vector<Directive> directives = {};
  std::vector<Clause> clauses = {};
  std::vector<Instance> instances = {};
  std::vector<Component> components = {};
};

// Calls on_formula and on_term for it and all that is in it, outer ones first.
template <class FormulaOrConst, class OnFormula, class OnTerm>
void walk_formula(FormulaOrConst& formula, const OnFormula& on_formula, const OnTerm& on_term);

template <class TermOrConst, class OnFormula, class OnTerm>
void walk_term(TermOrConst& term, const OnFormula& on_formula, const OnTerm& on_term) {
  on_term(term);
  for (auto& arg : term.args) walk_term(arg, on_formula, on_term);
  for (auto& body : term.body) walk_formula(body, on_formula, on_term);
}

template <class FormulaOrConst, class OnFormula, class OnTerm>
void walk_formula(FormulaOrConst& formula, const OnFormula& on_formula, const OnTerm& on_term) {
  on_formula(formula);
  for (auto& arg : formula.args) walk_term(arg, on_formula, on_term);
  for (auto& part : formula.parts) walk_formula(part, on_formula, on_term);
}

inline constexpr auto kIgnore = [](const auto&) {};

}  // namespace hfc::souffle
