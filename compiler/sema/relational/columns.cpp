#include "compiler/sema/relational/columns.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <map>

namespace hfc::sema {
namespace {

bool is_positional(const Column& column) { return llvm::isDigit(column.name.text.front()); }

std::string qualified(const Column& column) { return column.source + "." + column.name.text; }

// Those with a bare name, by it.
std::map<std::string, std::vector<const Column*>> by_name(const std::vector<Column>& columns) {
  std::map<std::string, std::vector<const Column*>> named;
  for (const Column& column : columns) {
    if (column.is_bare) named[column.name.text].push_back(&column);
  }
  return named;
}

std::vector<std::string> qualified_names(const std::vector<const Column*>& columns) {
  std::vector<std::string> names;
  for (const Column* column : columns) names.push_back(qualified(*column));
  return names;
}

}  // namespace

Pat* Columns::add_source(const ast::Name& alias, Ty item) {
  for (const Source& other : sources_) {
    if (other.alias.text != alias.text) continue;
    exprs_->error(diag::kDuplicateName, alias.range,
                  fmt::format("this query already has a source `{}`", alias.text),
                  fmt::format("give one another name, as in `{} as other`", alias.text));
  }
  const auto column = [&](const ast::Name& name, const std::string& source, Ty type) {
    const bool is_word = !llvm::isDigit(name.text.front());
    Variable* variable = exprs_->variable(is_word ? name.text : alias.text, type, name.range);
    variable->is_column = true;
    all.push_back({name, source, variable});
    return exprs_->binder(variable);
  };
  sources_.push_back({alias, item});
  // A stream of plain values has one column, which is named after it.
  if (!is_record(Solver::kind(item))) return column(alias, alias.text, item);
  const Nominal* const nominal = Solver::resolve(item)->nominal;
  std::vector<Pat*> fields;
  for (size_t i = 0; i < Solver::member_count(item); ++i) {
    const ast::Name name = nominal != nullptr
                               ? ast::Name{nominal->labels[i], nominal->label_ranges[i]}
                               : ast::Name{std::to_string(i), alias.range};
    fields.push_back(column(name, alias.text, exprs_->solver().member(item, i)));
  }
  return exprs_->make(PatternKind::Record, item, alias.range, std::move(fields));
}

Variable* Columns::add(const ast::Name& name, Ty type) {
  std::erase_if(all, [&](const Column& c) { return c.source.empty() && c.name.text == name.text; });
  for (Column& other : all) other.is_bare &= other.name.text != name.text;
  all.push_back({name, "", exprs_->variable(name.text, type, name.range)});
  all.back().variable->is_column = true;
  return all.back().variable;
}

std::vector<Padding> Columns::pad(size_t first) {
  Solver& solver = exprs_->solver();
  std::vector<Padding> padded;
  for (Column& column : std::span(all).subspan(first)) {
    Variable* const inner = column.variable;
    Ty held = solver.unknown();
    column.variable = exprs_->variable(inner->name, solver.option(held), inner->range);
    column.variable->is_column = true;
    padded.push_back({inner, column.variable});
    solver.guess(Solver::Guess::Step, inner->type, solver.unit(), inner->range);
    solver.when_known(inner->type, inner->range, [&solver, held, inner] {
      solver.expect(held, Solver::inside_option(inner->type), inner->range);
    });
    for (Source& source : sources_) {
      if (source.alias.text == column.source) source.item = nullptr;
    }
  }
  return padded;
}

void Columns::clear() {
  all.clear();
  sources_.clear();
}

Variables Columns::variables() const {
  Variables variables;
  for (const Column& column : all) variables.push_back(column.variable);
  return variables;
}

Column* Columns::find(const TypedExpr& typed) {
  const auto column = std::ranges::find(all, typed.variable, &Column::variable);
  return column != all.end() ? &*column : nullptr;
}

Scope Columns::scope(Scope outer) const {
  const Binding*& chain = outer.names;
  for (const Source& source : sources_) {
    chain = names_->bind(
        {.name = source.alias, .outer = chain, .argument = {row_of(source)}, .is_of_query = true});
  }
  const auto bind = [&](const std::string& name, const Column& column,
                        std::vector<std::string> clash = {}) {
    chain = names_->bind(
        {{name, column.name.range}, chain, column.variable, {}, true, std::move(clash)});
  };
  for (const Column& column : all) {
    if (!column.source.empty()) bind(qualified(column), column);
  }
  for (const auto& [name, columns] : by_name(all)) {
    if (is_positional(*columns.front())) continue;
    bind(name, *columns.front(),
         columns.size() > 1 ? qualified_names(columns) : std::vector<std::string>());
  }
  outer.dialect = Dialect::Query;
  return outer;
}

// With no `type`, it is a row, or a tuple if the fields are numbered.
TypedExpr* Columns::record(const std::vector<const Column*>& fields, Ty type,
                           SourceRange at) const {
  std::vector<TypedExpr*> values;
  std::vector<ast::Name> labels;
  std::vector<Ty> types;
  for (const Column* field : fields) {
    values.push_back(exprs_->local(field->variable, at));
    labels.push_back(field->name);
    types.push_back(field->variable->type);
  }
  if (type == nullptr) {
    type = fields.empty() || is_positional(*fields.front())
               ? exprs_->solver().make(TypeKind::Tuple, std::move(types))
               : names_->types().row(labels, std::move(types));
  }
  if (!is_record(Solver::kind(type))) return values.front();
  return exprs_->make(ExprKind::Record, type, at, std::move(values));
}

TypedExpr* Columns::row_of(const Source& source) const {
  std::vector<const Column*> fields;
  for (const Column& column : all) {
    if (column.source == source.alias.text) fields.push_back(&column);
  }
  return record(fields, source.item, source.alias.range);
}

TypedExpr* Columns::row(SourceRange at) const {
  const auto computed = [](const Column& column) { return column.source.empty(); };
  if (sources_.size() == 1 && std::ranges::none_of(all, computed)) return row_of(sources_.front());
  for (const auto& [name, columns] : by_name(all)) {
    if (is_positional(*columns.front())) {
      return exprs_->error(diag::kUnnamedColumn, at,
                           fmt::format("the column `{}` has no name", qualified(*columns.front())),
                           "end the query with a `select` that names its columns");
    }
    if (columns.size() == 1) continue;
    return exprs_->error(diag::kAmbiguousName, at,
                         fmt::format("the rows of this query would have {}, which share a name",
                                     list_of(qualified_names(columns))),
                         "end the query with a `select` that says which columns it gives");
  }
  std::vector<const Column*> fields;
  for (const Column& column : all) {
    if (column.is_bare) fields.push_back(&column);
  }
  return record(fields, nullptr, at);
}

}  // namespace hfc::sema
