#include "compiler/sema/relational/table.h"

#include <algorithm>

#include "compiler/sema/attributes.h"
#include "compiler/sema/schemas.h"
#include "compiler/syntax/parse.h"

namespace hfc::sema {

Ty with_diff(Ty row, Ty diff, Names& names, Solver& solver) {
  const Nominal& nominal = *Solver::resolve(row)->nominal;
  std::vector<ast::Name> labels;
  std::vector<Ty> types;
  for (size_t i = 0; i < nominal.labels.size(); ++i) {
    labels.push_back({nominal.labels[i], nominal.label_ranges[i]});
    types.push_back(solver.member(row, i));
  }
  labels.push_back({"_diff"});
  types.push_back(diff);
  std::vector<std::string> json = nominal.json;
  if (!json.empty()) json.emplace_back("0_diff");
  return names.types().row(labels, std::move(types), json);
}

Table::Table(Declared<ast::Table> decl, const std::string& file, const SemaOptions& options,
             Checker& checker)
    : Sugar(checker),
      decl_(decl),
      exprs_(checker.exprs()),
      names_(checker.names()),
      input_{.name = decl->name.text,
             .type = {},
             .range = decl->name.range,
             .table = TableKind::Grows,
             .path = file},
      input_item_(item = row_type(file, options)),
      is_batch_(options.batch_tables.contains(decl->name.text)) {
  if (is_batch_) bulk = options.batch_tables.at(input_.name);
  for (const ast::Attribute& attribute : decl->attributes) apply(attribute);
  if (!Solver::known(item)) return;
  const Nominal* const record =
      Solver::has_named_fields(item) ? Solver::resolve(item)->nominal : nullptr;
  if (record != nullptr && record->index.contains("_diff")) {
    exprs_.error(
        diag::kDuplicateName, decl->name.range, "a table cannot have a field `_diff`",
        "leave it out: in the input, `_diff` says how many copies of a row to add or remove");
  } else if (input_.table == TableKind::Changes && record == nullptr) {
    exprs_.error(
        diag::kInvalidType, decl->name.range,
        fmt::format("a table with deletions needs named fields, not `{}`", Solver::spell(item)),
        fmt::format("write `table {}(a: A, b: B);`", decl->name.text));
  } else if (input_.table == TableKind::Changes) {
    Solver& solver = exprs_.solver();
    input_item_ = with_diff(item, solver.option(solver.make(TypeKind::I64)), names_, solver);
  }
}

Ty Table::row_type(const std::string& file, const SemaOptions& options) {
  if (decl_->path.range.file) return inferred_type(file, options);
  TypeNames& types = names_.types();
  if (decl_->fields.braced) return types.row(decl_->fields, *decl_.module);
  types.require_complete(decl_->type, *decl_.module);
  return types.resolve(decl_->type, *decl_.module, nullptr);
}

Ty Table::inferred_type(const std::string& file, const SemaOptions& options) {
  const SourceRange at = decl_->path.range;
  const Schemas::Found& found = options.schemas->find(input_.name, file);
  if (!found.error.empty()) {
    exprs_.error(diag::kNoSchema, at,
                 fmt::format("cannot find the fields of `{}`: {}", input_.name, found.error),
                 fmt::format("the path is relative to the program; or declare the fields: "
                             "`table {}(a: A, b: B);`",
                             input_.name));
    return item;
  }
  inferred_.file = parse_generated(found.source, at);
  inferred_.layers = {{&inferred_}};
  if (inferred_.file.inputs.empty()) {
    exprs_.error(diag::kNoSchema, at,
                 fmt::format("the saved fields of `{}` are damaged", input_.name));
    return item;
  }
  const ast::Type& row = inferred_.file.inputs.front().type;
  for (const ast::TypeDecl& decl : inferred_.file.types) inferred_.types[decl.name.text] = &decl;
  const auto record = inferred_.types.find(row.name.text);
  if (record == inferred_.types.end()) return names_.types().resolve(row, inferred_, nullptr);
  ast::Fields fields = record->second->fields;
  const auto diff = std::ranges::find(fields.labels, "_diff", &ast::Name::text);
  if (diff != fields.labels.end()) {
    fields.types.erase(fields.types.begin() + (diff - fields.labels.begin()));
    fields.labels.erase(diff);
  }
  return names_.types().row(fields, inferred_);
}

void Table::apply(const ast::Attribute& attribute) {
  Reporter& reporter = exprs_.reporter();
  const std::string& name = attribute.name.text;
  if (!is_one_of(attribute.name,
                 {"deletions", "key", "batch", "no_history", "volatile", "ordered", "at_least_once",
                  "allow"},
                 "an attribute of tables", reporter)) {
    return;
  }
  if (name == "deletions" || name == "key" || name == "batch" || name == "no_history" ||
      name == "volatile") {
    require_arguments(attribute, name == "key", reporter);
  } else {
    apply_input_attribute(attribute, input_, reporter);
  }
  is_batch_ |= name == "batch";
  is_volatile_ |= name == "volatile";
  input_.no_history |= name == "no_history" || name == "volatile";
  if (name == "deletions" || name == "key") input_.table = TableKind::Changes;
  if (name != "key" || !Solver::known(item)) return;
  input_.ordered = true;
  require_distinct(reporter, attribute.args);
  for (const ast::Name& field : attribute.args) {
    if (const std::optional<uint32_t> index = names_.find_field(item, field))
      input_.key.push_back(*index);
  }
}

Stream Table::write(PipelineWriter& out) {
  const Stream arrivals = feeds.front().stream;
  if (input_.table == TableKind::Grows)
    return remembers_ ? out.add(Op::Persist, arrivals) : arrivals;
  Rows rows{arrivals, exprs_.make(PatternKind::Record, input_item_, out.at)};
  const Nominal& nominal = *Solver::resolve(input_item_)->nominal;
  Variables fields;
  for (size_t i = 0; i < nominal.labels.size(); ++i) {
    fields.push_back(
        exprs_.variable(nominal.labels[i], exprs_.solver().member(input_item_, i), out.at));
    rows.pattern->parts.push_back(exprs_.binder(fields.back()));
  }
  TypedExpr* one = exprs_.literal(TypeKind::I64, int64_t{1}, out.at);
  TypedExpr* copies =
      exprs_.make(Builtin::UnwrapOr, one->type, out.at, {out.local(fields.back()), one});
  fields.pop_back();
  if (!input_.key.empty()) return write_keyed(rows, fields, copies, out);
  return out.add(Op::Integrate, {out.map(rows, out.tuple({out.record(item, fields), copies}))},
                 item);
}

Stream Table::write_keyed(const Rows& rows, const Variables& fields, TypedExpr* copies,
                          PipelineWriter& out) {
  Variables key;
  Variables others;
  for (size_t i = 0; i < fields.size(); ++i)
    (std::ranges::count(input_.key, i) != 0 ? key : others).push_back(fields[i]);
  const auto compared = [&](Builtin op) {
    return exprs_.make(op, exprs_.solver().make(TypeKind::Bool), out.at,
                       {copies, exprs_.literal(TypeKind::I64, int64_t{0}, out.at)});
  };
  TypedExpr* value = exprs_.some(out.value_of(others));
  TypedExpr* update =
      exprs_.make(ExprKind::If, value->type, out.at,
                  {compared(Builtin::Gt), value, exprs_.variant(value->type, 0, nullptr, out.at)});
  const Stream updates =
      out.map(out.filter(rows, compared(Builtin::Ne)), out.tuple({out.value_of(key), update}));
  Pat* latest = out.tuple({out.pattern_of(key), out.pattern_of(others)});
  return out.map({out.add(Op::Upsert, {updates}, latest->type), latest}, out.record(item, fields));
}

}  // namespace hfc::sema
