#include "compiler/souffle/alternatives.h"

#include <fmt/core.h>
#include <llvm/ADT/STLExtras.h>

namespace hfc::souffle {
namespace {

using enum Formula::Kind;

constexpr size_t kMostAlternatives = 4096, kMostExpansions = 100'000, kDeepestExpansion = 64;

std::vector<Literals> multiply_out(const Formula& formula, bool negated);

std::vector<Literals> of_constraint(Formula constraint, bool negated) {
  static const std::map<std::string, std::string> kOpposites = {
      {"=", "!="}, {"!=", "="}, {"<", ">="}, {">=", "<"}, {">", "<="}, {"<=", ">"}};
  if (negated && !kOpposites.contains(constraint.name)) return {{negation(constraint)}};
  if (negated) constraint.name = kOpposites.at(constraint.name);
  const DatalogTerm &left = constraint.args[0], &right = constraint.args[1];
  if (!is_equality(constraint) || !is_constructor(left) || left.kind != right.kind)
    return {{constraint}};
  if (left.text != right.text) return {};
  if (left.args.size() != right.args.size())
    fail(constraint.range, "these records differ in length");
  Formula all = {And, constraint.range};
  for (const auto [a, b] : llvm::zip(left.args, right.args)) all.parts.push_back(equality(a, b));
  return multiply_out(all, false);
}

std::vector<Literals> multiply_out(const Formula& formula, bool negated) {
  if (formula.kind == Atom) return {{negated ? negation(formula) : formula}};
  if (formula.kind == Constraint) return of_constraint(formula, negated);
  if (formula.kind == Not) return multiply_out(formula.parts[0], !negated);
  const bool needs_all = (formula.kind == And) != negated;
  std::vector<Literals> all(needs_all ? 1 : 0);
  for (const Formula& part : formula.parts) {
    const std::vector<Literals> choices = multiply_out(part, negated);
    if ((needs_all ? all.size() * choices.size() : all.size() + choices.size()) > kMostAlternatives)
      fail(formula.range,
           fmt::format("multiplied out, this is more than {} rules", kMostAlternatives));
    if (!needs_all) {
      llvm::append_range(all, choices);
      continue;
    }
    for (const Literals& start : std::exchange(all, {})) {
      for (const Literals& choice : choices) llvm::append_range(all.emplace_back(start), choice);
    }
  }
  return all;
}

bool leaves_variable_open(const Clause& clause) {
  return llvm::any_of(alternatives(clause.body), [&](const Literals& body) {
    return !std::ranges::includes(grounded(body), variables_of(clause.head));
  });
}

class Expander {
 public:
  explicit Expander(Component& program) : program_(program) {}

  // A relation that is given another's rules may become open itself.
  void run() {
    for (bool again = true; std::exchange(again, false);) {
      for (const Relation& relation : program_.relations) {
        if (!relation.is_inline || open_.contains(relation.name)) continue;
        const auto defines = [&](const Clause& each) { return each.head.name == relation.name; };
        const auto is_open = [&](const Clause& each) {
          return defines(each) && leaves_variable_open(each);
        };
        if (llvm::none_of(program_.clauses, is_open)) continue;
        llvm::copy_if(program_.clauses, std::back_inserter(open_[relation.name]), defines);
        std::erase_if(program_.clauses, defines);
        again = true;
      }
      for (Clause& clause : program_.clauses)
        expand(clause.head, false, 0), expand(clause.body, false, 0);
    }
    for (const Directive& each : program_.directives) {
      if (open_.contains(each.relation))
        fail(each.range,
             fmt::format("`{}` is inline, so it has no rows of its own", each.relation));
    }
  }

 private:
  void expand(Formula& formula, bool negated, size_t depth) {
    for (DatalogTerm& arg : formula.args) expand(arg, depth);
    for (Formula& part : formula.parts) expand(part, negated != (formula.kind == Not), depth);
    if (formula.kind != Atom || !open_.contains(formula.name)) return;
    if (depth > kDeepestExpansion || ++expansions_ > kMostExpansions)
      fail(formula.range,
           fmt::format("the inline relation `{}` needs itself, or is too large", formula.name));
    Formula any = {Or, formula.range};
    for (const Clause& clause : open_.at(formula.name))
      any.parts.push_back(applied(clause, formula, negated));
    formula = std::move(any);
    expand(formula, negated, depth + 1);
  }

  void expand(DatalogTerm& term, size_t depth) {
    for (DatalogTerm& arg : term.args) expand(arg, depth);
    for (Formula& body : term.body) expand(body, false, depth);
  }

  Formula applied(Clause clause, const Formula& atom, bool negated) {
    std::map<std::string, DatalogTerm> values;
    Formula all = {And, atom.range};
    std::vector<size_t> tested;
    for (size_t i = 0; i < atom.args.size(); ++i) {
      const DatalogTerm& parameter = clause.head.args[i];
      if (atom.args[i].kind == DatalogTerm::Kind::Blank) continue;
      if (parameter.kind != DatalogTerm::Kind::Variable ||
          !values.emplace(parameter.text, atom.args[i]).second)
        tested.push_back(i);
    }
    Variables own = variables_of(clause.body);
    own.merge(variables_of(clause.head));
    for (const std::string& name : own) {
      const bool is_new =
          values.emplace(name, variable(fmt::format("{} {}", name, ++expansions_), atom.range))
              .second;
      if (is_new && negated)
        refuse(atom.range, "negating an inline relation that has variables of its own");
    }
    substitute(clause.head, values);
    substitute(clause.body, values);
    for (const size_t i : tested) all.parts.push_back(equality(atom.args[i], clause.head.args[i]));
    all.parts.push_back(std::move(clause.body));
    return all;
  }

  Component& program_;
  std::map<std::string, std::vector<Clause>> open_;
  size_t expansions_ = 0;
};

}  // namespace

std::vector<Literals> alternatives(const Formula& body) { return multiply_out(body, false); }

void expand_open_relations(Component& program) { Expander(program).run(); }

}  // namespace hfc::souffle
