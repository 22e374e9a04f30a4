#include "compiler/souffle/grounding.h"

#include <llvm/ADT/STLExtras.h>

namespace hfc::souffle {
namespace {

void match(const DatalogTerm& pattern, Variables& known) {
  if (pattern.kind == DatalogTerm::Kind::Variable) known.insert(pattern.text);
  if (!is_constructor(pattern) && pattern.kind != DatalogTerm::Kind::Cast) return;
  for (const DatalogTerm& part : pattern.args) match(part, known);
}

auto collector(Variables& found) {
  return [&found](const DatalogTerm& term) {
    if (term.kind == DatalogTerm::Kind::Variable) found.insert(term.text);
  };
}

void substitute(DatalogTerm& term, const std::map<std::string, DatalogTerm>& values) {
  for (DatalogTerm& arg : term.args) substitute(arg, values);
  for (Formula& body : term.body) substitute(body, values);
  if (term.kind == DatalogTerm::Kind::Variable && values.contains(term.text))
    term = values.at(term.text);
}

}  // namespace

void substitute(Formula& formula, const std::map<std::string, DatalogTerm>& values) {
  for (DatalogTerm& arg : formula.args) substitute(arg, values);
  for (Formula& part : formula.parts) substitute(part, values);
}

Variables variables_of(const DatalogTerm& term) {
  Variables found;
  walk_term(term, kIgnore, collector(found));
  return found;
}

Variables variables_of(const Formula& formula) {
  Variables found;
  walk_formula(formula, kIgnore, collector(found));
  return found;
}

bool has_blank(const DatalogTerm& term) {
  return term.kind == DatalogTerm::Kind::Blank || llvm::any_of(term.args, has_blank);
}

bool is_known(const DatalogTerm& term, const Variables& known) {
  if (term.kind == DatalogTerm::Kind::Aggregate) return true;
  if (term.kind == DatalogTerm::Kind::Variable) return known.contains(term.text);
  return term.kind != DatalogTerm::Kind::Blank &&
         llvm::all_of(term.args, [&](const DatalogTerm& arg) { return is_known(arg, known); });
}

Variables grounded(const Literals& literals, Variables known) {
  for (size_t before = SIZE_MAX; std::exchange(before, known.size()) != known.size();) {
    for (const Formula& literal : literals) {
      for (size_t i = 0; i < literal.args.size(); ++i) {
        if (literal.kind == Formula::Kind::Atom ||
            (is_equality(literal) && is_known(literal.args[1 - i], known)))
          match(literal.args[i], known);
      }
    }
  }
  return known;
}

}  // namespace hfc::souffle
