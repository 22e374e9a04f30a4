#include "compiler/analysis/closures/item_columns.h"

namespace hfc {
namespace {

void add_column_terms(Terms& terms, TermId term, std::vector<TermId>& columns) {
  const Types& types = terms.program().types;
  const TypeId type = terms[term].type;
  if (!type || !is_record(types.kind(type))) return columns.push_back(term);
  for (uint32_t i = 0; i < types[type].parts.size(); ++i)
    add_column_terms(terms, terms.field(term, i), columns);
}

// Adds the columns of the parts of the parameter that are reached through terms that `passes`.
template <class Passes>
void add_reached_columns(const Terms& terms, TermId id, const Passes& passes, Columns& reached) {
  if (const std::optional<ParameterPart> part = as_parameter_part(terms, id)) {
    reached.insert(reached.end(), part->columns.begin(), part->columns.end());
  } else if (passes(terms[id])) {
    for (const TermId arg : terms[id].args) add_reached_columns(terms, arg, passes, reached);
  }
}

}  // namespace

std::vector<TermId> split_columns(Terms& terms, TermId term) {
  std::vector<TermId> columns;
  add_column_terms(terms, term, columns);
  return columns;
}

std::optional<ParameterPart> as_parameter_part(const Terms& terms, TermId id) {
  const Types& types = terms.program().types;
  const Term& term = terms[id];
  if (term.kind == TermKind::Parameter)
    return ParameterPart{term.index, all_columns(types, term.type)};
  if (term.kind != TermKind::Field) return std::nullopt;
  std::optional<ParameterPart> part = as_parameter_part(terms, term.args[0]);
  if (part)
    part->columns = pick(part->columns, field_columns(types, terms[term.args[0]].type, term.index));
  return part;
}

Columns columns_read(const Terms& terms, TermId term) {
  Columns read;
  add_reached_columns(
      terms, term, [](const Term&) { return true; }, read);
  return read;
}

Columns columns_held(const Terms& terms, TermId term) {
  const auto loses_nothing = [](const Term& outer) {
    return outer.kind == TermKind::Record || outer.kind == TermKind::Variant ||
           outer.kind == TermKind::List || outer.is(Builtin::Reversed) ||
           outer.is(Builtin::Unreversed) || outer.is(Builtin::Neg) || outer.is(Builtin::Not);
  };
  Columns held;
  add_reached_columns(terms, term, loses_nothing, held);
  return held;
}

std::vector<std::optional<uint32_t>> columns_copied(Terms& terms, TermId term) {
  std::vector<std::optional<uint32_t>> copied;
  for (const TermId column : split_columns(terms, term)) {
    const std::optional<ParameterPart> part = as_parameter_part(terms, column);
    copied.push_back(part ? std::optional(part->columns[0]) : std::nullopt);
  }
  return copied;
}

}  // namespace hfc
