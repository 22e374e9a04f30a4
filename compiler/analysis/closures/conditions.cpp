#include "compiler/analysis/closures/conditions.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

namespace hfc {
namespace {

TermId take_columns(Terms& terms, TypeId type, const TermId*& next) {
  const Types& types = terms.program().types;
  if (!is_record(types.kind(type))) return *next++;
  std::vector<TermId> fields;
  for (const TypeId part : types[type].parts) fields.push_back(take_columns(terms, part, next));
  return terms.record(type, std::move(fields));
}

void add_parameters(const Terms& terms, TermId term, std::set<uint32_t>& found) {
  if (terms[term].kind == TermKind::Parameter) found.insert(terms[term].index);
  for (const TermId arg : terms[term].args) add_parameters(terms, arg, found);
}

// Adds those of the condition or, unless it `holds`, of its negation.
void add_conjuncts(Terms& terms, TermId condition, bool holds, std::vector<TermId>& found) {
  using enum Builtin;
  const Term& term = terms[condition];
  const std::vector<TermId>& args = term.args;
  const auto compare = [&](Builtin how, TermId a, TermId b) {
    found.push_back(terms.test(how, {a, b}));
  };
  const bool rises = term.is(Lt) || term.is(Le);
  if (term.is(Not)) {
    add_conjuncts(terms, args[0], !holds, found);
  } else if (term.is(holds ? And : Or)) {
    for (const TermId arg : args) add_conjuncts(terms, arg, holds, found);
  } else if (term.is(holds ? Eq : Ne)) {
    const std::vector<TermId> left = column_terms(terms, args[0]);
    const std::vector<TermId> right = column_terms(terms, args[1]);
    if (left.size() != right.size()) return compare(Eq, args[0], args[1]);
    for (size_t i = 0; i < left.size(); ++i) compare(Eq, left[i], right[i]);
  } else if (rises || term.is(Gt) || term.is(Ge)) {
    const bool strict = (term.is(Lt) || term.is(Gt)) == holds;
    compare(strict ? Lt : Le, args[rises == holds ? 0 : 1], args[rises == holds ? 1 : 0]);
  } else if (holds && term.is(Contains) &&
             (terms[args[0]].is(Range) || terms[args[0]].is(RangeInclusive))) {
    const Term& range = terms[args[0]];
    compare(Le, range.args[0], args[1]);
    compare(range.is(Range) ? Lt : Le, args[1], range.args[1]);
  } else if (condition != terms.boolean(holds)) {
    found.push_back(holds ? condition : terms.negation(condition));
  }
}

}  // namespace

std::vector<TermId> column_terms(Terms& terms, TermId row) {
  const Types& types = terms.program().types;
  const TypeId type = terms[row].type;
  if (!type || !is_record(types.kind(type))) return {row};
  std::vector<TermId> columns;
  for (uint32_t i = 0; i < types[type].parts.size(); ++i) {
    llvm::append_range(columns, column_terms(terms, terms.field(row, i)));
  }
  return columns;
}

TermId row_term(Terms& terms, TypeId type, const std::vector<TermId>& columns) {
  const TermId* next = columns.data();
  return take_columns(terms, type, next);
}

TermId row_of_parameters(Terms& terms, TypeId type) {
  std::vector<TermId> columns;
  for (const TypeId column : column_types(terms.program().types, type)) {
    columns.push_back(terms.parameter(columns.size(), column));
  }
  return row_term(terms, type, columns);
}

Columns parameters_of(const Terms& terms, TermId term) {
  std::set<uint32_t> found;
  add_parameters(terms, term, found);
  return {found.begin(), found.end()};
}

std::vector<TermId> conjuncts(Terms& terms, TermId condition) {
  std::vector<TermId> found;
  add_conjuncts(terms, condition, true, found);
  return found;
}

bool is_harmless(const Terms& terms, TermId term) {
  return terms[term].spellable && !terms.can_fail(term) &&
         !has_kind(terms, term, TermKind::Payload);
}

bool has_kind(const Terms& terms, TermId term, TermKind kind) {
  return terms[term].kind == kind ||
         llvm::any_of(terms[term].args, [&](TermId arg) { return has_kind(terms, arg, kind); });
}

}  // namespace hfc
