// A rule whose names are resolved: which are streams, which variables, and which aggregates.
#pragma once

#include <map>
#include <optional>

#include "compiler/sema/modules.h"
#include "compiler/sema/rules/syntax.h"

namespace hfc::sema::rules {

// A relation that rules define, or any other stream.
struct StreamShape {
  const ast::Relation* declared = nullptr;
  std::optional<size_t> arity = {};  // Of a relation.
};
// Those of one file.
using Streams = std::map<std::string, StreamShape>;
using StreamsByFile = std::map<const Module*, Streams>;

// Where a rule stands. In a flow it sees no streams but the flow's own.
struct Surroundings {
  const Module& module;
  const StreamsByFile& streams_by_file;
  const Streams& own_streams;
  const ast::Flow* flow = nullptr;
};

// Each of its columns goes to a variable of its own, or to none.
struct Atom {
  ast::Name stream;
  StreamShape shape;
  NameList columns = {};
  std::vector<ast::Name> labels = {};
  std::string whole_row = {};  // A variable for it, if matches must tell all rows apart.
  bool is_open = false;
  // Of a negated one: what each column must equal. Its variables are then no other atom's.
  std::vector<ast::Expr> values = {};
};

struct Clause {
  const ast::Rule* rule;
  std::vector<Atom> atoms = {}, negations = {};
  std::vector<ast::Expr> conditions = {};
  std::vector<ast::Premise> lets = {};
  NameSet variables = {};
  std::vector<bool> aggregated = {};  // For each column of the head.
  bool counts_matches = false;        // Whether an aggregate can tell how many there are.
  // In a cycle: the variables that hold a `min` or `max` which may yet improve, as a Min or Max.
  std::map<std::string, std::string> lattices = {};

  // With the plain values of those.
  ast::Expr revealed(ast::Expr expr) const;
  NameSet reads(const ast::Expr& expr) const;
  // The variables of a `let`'s pattern.
  NameSet binds(const ast::Premise& let) const;
  std::string fresh_variable();
};

// Nothing, if it has reported an error.
std::optional<Clause> resolve(const ast::Rule& rule, const Surroundings& around,
                              Reporter& reporter);

}  // namespace hfc::sema::rules
