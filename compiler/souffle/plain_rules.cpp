#include "compiler/souffle/plain_rules.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

#include <deque>
#include <regex>

#include "compiler/souffle/aggregates.h"
#include "compiler/souffle/alternatives.h"

namespace hfc::souffle {
namespace {

using enum Formula::Kind;

constexpr size_t kMostTerms = 4096;

void check_relations(const Component& program) {
  std::map<std::string, size_t> arities;
  for (const Relation& relation : program.relations) {
    if (!arities.emplace(relation.name, relation.fields.size()).second)
      fail(relation.range, fmt::format("`{}` is declared twice", relation.name));
  }
  const auto arity_of = [&](const std::string& name, SourceRange at) {
    if (!arities.contains(name))
      fail(at, fmt::format("there is no relation `{}`", name), "declare it with `.decl`");
    return arities.at(name);
  };
  const auto check = [&](const Formula& atom) {
    if (atom.kind != Atom || arity_of(atom.name, atom.range) == atom.args.size()) return;
    fail(atom.range, fmt::format("`{}` has {} columns, not {}", atom.name, arities.at(atom.name),
                                 atom.args.size()));
  };
  for (const Directive& each : program.directives) arity_of(each.relation, each.range);
  for (const Clause& clause : program.clauses) {
    walk_formula(clause.head, check, kIgnore);
    walk_formula(clause.body, check, kIgnore);
  }
}

void close_equivalences(Component& program) {
  for (const Relation& relation : program.relations) {
    if (!relation.is_equivalence) continue;
    const SourceRange at = relation.range;
    if (relation.fields.size() != 2) fail(at, "an `eqrel` has two columns");
    const auto pair = [&](const char* a, const char* b) {
      return Formula{Atom, at, relation.name, {variable(a, at), variable(b, at)}};
    };
    program.clauses.push_back({pair("b", "a"), pair("a", "b")});
    program.clauses.push_back(
        {pair("a", "c"), {And, at, "", {}, {pair("a", "b"), pair("b", "c")}}});
  }
}

// A record that is only built and taken apart again needs no type, so it must not be given a
// variable. Gives the clause with one such variable less, if there is one.
std::vector<Clause> without_alias(const Formula& head, const Literals& body) {
  Variables in_atoms = variables_of(head);
  for (const Formula& literal : body) {
    if (literal.kind != Constraint) in_atoms.merge(variables_of(literal));
  }
  for (auto literal = body.begin(); literal != body.end(); ++literal) {
    for (size_t side = 0; side < 2 && is_equality(*literal); ++side) {
      const DatalogTerm &name = literal->args[side], &record = literal->args[1 - side];
      if (name.kind != DatalogTerm::Kind::Variable || record.kind != DatalogTerm::Kind::Record ||
          has_blank(record) || in_atoms.contains(name.text) ||
          variables_of(record).contains(name.text)) {
        continue;
      }
      Clause shorter = {head, {And, head.range, "", {}, body}};
      shorter.body.parts.erase(shorter.body.parts.begin() + (literal - body.begin()));
      substitute(shorter.body, {{name.text, record}});
      size_t terms = 0;
      walk_formula(shorter.body, kIgnore, [&](const DatalogTerm&) { ++terms; });
      if (terms > kMostTerms)
        fail(head.range, fmt::format("this rule has more than {} terms", kMostTerms));
      return {shorter};
    }
  }
  return {};
}

// Soufflé evaluates an aggregate anew for each match of its rule. Here it is a relation, which
// cannot need the rule's own results.
void refuse_recursive_aggregates(const Component& program) {
  std::map<std::string, std::set<std::string>> reads;
  for (const Clause& clause : program.clauses) {
    const auto note = [&](const Formula& each) {
      if (each.kind == Atom) reads[clause.head.name].insert(each.name);
    };
    walk_formula(clause.body, note, kIgnore);
  }
  for (const Clause& clause : program.clauses) {
    if (clause.head.args.empty() || clause.head.args.back().kind != DatalogTerm::Kind::Summary)
      continue;
    std::set<std::string> reached;
    for (std::vector work = {clause.head.name}; !work.empty();) {
      const std::string name = std::move(work.back());
      work.pop_back();
      llvm::copy_if(reads[name], std::back_inserter(work),
                    [&](const std::string& each) { return reached.insert(each).second; });
    }
    if (reached.contains(clause.head.name)) {
      refuse(clause.head.range, "an aggregate that needs the results of its own rule",
             "give its variables values in its own body, by relations that are not recursive with "
             "the rule");
    }
  }
}

// Soufflé warns of a pattern that this library rejects, and then takes even its negation for false.
void refuse_bad_pattern(const Formula& test) try {
  if (test.name == "match" && test.args[0].kind == DatalogTerm::Kind::Symbol) {
    if (test.args[0].text.size() > kMostTerms) fail(test.args[0].range, "this pattern is too long");
    [[maybe_unused]] const std::regex checked(test.args[0].text);
  }
} catch (const std::regex_error&) {
  refuse(test.args[0].range, "`match` with a pattern that is not valid");
}

class Simplifier {
 public:
  explicit Simplifier(Component& program) : program_(program), names_(program) {
    for (Clause& clause : std::exchange(program.clauses, {})) work_.push_back(std::move(clause));
  }

  void run() {
    constexpr size_t kMostRules = 1'000'000;
    while (!work_.empty()) {
      const Clause clause = std::move(work_.front());
      work_.pop_front();
      if (program_.clauses.size() + work_.size() > kMostRules)
        fail(clause.head.range,
             fmt::format("multiplied out, the program has more than {} rules", kMostRules));
      for (Literals& body : alternatives(clause.body)) {
        std::vector<Clause> moved = move_aggregates_out(clause.head, body, names_);
        if (moved.empty()) moved = without_alias(clause.head, body);
        moved.empty() ? finish(clause.head, std::move(body))
                      : void(work_.insert(work_.begin(), moved.begin(), moved.end()));
      }
    }
  }

 private:
  void finish(Formula head, Literals body) {
    Literals added;
    for (DatalogTerm& arg : head.args) name_ranges(arg, added);
    for (Formula& literal : body) {
      Formula& inner = literal.kind == Not ? literal.parts[0] : literal;
      for (DatalogTerm& arg : inner.args) name_ranges(arg, added);
      refuse_bad_pattern(inner);
      if (inner.kind != Atom) continue;
      literal.kind == Not ? project_blanks_away(inner) : name_patterns(inner, added);
    }
    llvm::append_range(body, added);
    Clause& made =
        program_.clauses.emplace_back(Clause{std::move(head), {And, {}, "", {}, std::move(body)}});
    require_values(made);
  }

  void name_ranges(DatalogTerm& term, Literals& added) {
    for (DatalogTerm& arg : term.args) name_ranges(arg, added);
    if (term.kind != DatalogTerm::Kind::Functor || term.text != "range") return;
    const DatalogTerm each = names_.variable("each", term.range);
    added.push_back(equality(each, std::exchange(term, each)));
  }

  void name_patterns(Formula& atom, Literals& added) {
    for (DatalogTerm& arg : atom.args) {
      if ((!is_constructor(arg) && arg.kind != DatalogTerm::Kind::Cast) || is_known(arg, {}))
        continue;
      const DatalogTerm whole = names_.variable("whole", arg.range);
      added.push_back(equality(whole, std::exchange(arg, whole)));
    }
  }

  // `!a([x, _])` negates a relation of the x's.
  void project_blanks_away(Formula& atom) {
    if (llvm::none_of(atom.args,
                      [](const DatalogTerm& arg) { return llvm::any_of(arg.args, has_blank); }))
      return;
    std::vector<DatalogTerm> values, columns;
    for (DatalogTerm& arg : atom.args) name_values(arg, values, columns);
    Formula head = names_.relation(atom.name + " parts", std::move(columns), atom.range);
    work_.push_back({head, atom});
    head.args = std::move(values);
    atom = std::move(head);
  }

  void name_values(DatalogTerm& term, std::vector<DatalogTerm>& values,
                   std::vector<DatalogTerm>& names) {
    if (!has_blank(term)) {
      values.push_back(
          std::exchange(term, names.emplace_back(names_.variable("part", term.range))));
    }
    for (DatalogTerm& arg : term.args) name_values(arg, values, names);
  }

  static void require_values(const Clause& clause) {
    const Variables known = grounded(clause.body.parts);
    const auto check = [&](const DatalogTerm& term) {
      if (term.kind == DatalogTerm::Kind::Variable && !known.contains(term.text)) {
        fail(term.range, fmt::format("nothing gives the variable `{}` a value",
                                     term.text.substr(0, term.text.find(' '))));
      }
      if (term.kind == DatalogTerm::Kind::Functor && has_blank(term))
        fail(term.range, "nothing can be computed from `_`");
    };
    walk_formula(clause.body, kIgnore, check);
    walk_formula(clause.head, kIgnore, check);
    for (const DatalogTerm& arg : clause.head.args) {
      if (has_blank(arg)) fail(arg.range, "a head cannot have `_`");
    }
    for (const Formula& literal : clause.body.parts) {
      const Formula& inner = literal.kind == Not ? literal.parts[0] : literal;
      if (inner.kind == Constraint &&
          llvm::count_if(inner.args, has_blank) > (is_equality(inner) ? 1 : 0))
        fail(inner.range, "`_` cannot be compared");
    }
  }

  Component& program_;
  MadeUp names_;
  std::deque<Clause> work_;
};

}  // namespace

void make_rules_plain(Component& program) {
  check_relations(program);
  close_equivalences(program);
  expand_open_relations(program);
  Simplifier(program).run();
  refuse_recursive_aggregates(program);
}

}  // namespace hfc::souffle
