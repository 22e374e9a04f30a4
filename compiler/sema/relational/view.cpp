#include "compiler/sema/relational/view.h"

#include <algorithm>

#include "compiler/sema/attributes.h"
#include "compiler/sema/relational/table.h"

namespace hfc::sema {
namespace {

int64_t bit_of(Emit mode) { return int64_t{1} << static_cast<int>(mode); }

}  // namespace

View::View(const ast::View& decl, const SemaOptions& options, Checker& checker)
    : Sugar(checker),
      exprs_(checker.exprs()),
      names_(checker.names()),
      output_{.name = decl.name.text,
              .type = {},
              .range = decl.name.range,
              .emit = options.default_emit},
      mode_decl_{{mode_param_name(decl.name.text), decl.name.range}, {}, {}, true} {
  Reporter& reporter = exprs_.reporter();
  const std::vector<std::string> modes = {"final", "changes", "full"};
  for (const ast::Attribute& attribute : decl.attributes) {
    if (!is_one_of(attribute.name, {"emit", "require", "allow"}, "an attribute of views", reporter))
      continue;
    if (attribute.name.text != "emit") {
      apply_output_attribute(attribute, output_, reporter);
    } else if (attribute.args.size() != 1) {
      reporter.report(diag::kBadAttribute, attribute.name.range, "#[emit] takes one mode")
          .help("they are " + list_of(modes));
    } else if (is_one_of(attribute.args[0], modes, "a way to emit a view", reporter)) {
      output_.emit = find_emit(attribute.args[0].text).value_or(Emit::Final);
    }
  }
  if (const auto given = options.emit.find(decl.name.text); given != options.emit.end())
    output_.emit = given->second;
}

void View::check() {
  Ty row = feeds.front().stream.item;
  exprs_.solver().finally([this, row] {
    if (!Solver::has_named_fields(row) || !Solver::resolve(row)->nominal->index.contains("_diff"))
      return;
    exprs_.error(diag::kDuplicateName, output_.range, "a view cannot have a column `_diff`",
                 "that name is for the count of a change: choose another");
  });
}

Stream View::write(PipelineWriter& out) {
  if (output_.emit == Emit::Changes) return write_changes(out);
  if (output_.emit == Emit::Full) return write_full(out);
  if (output_.emit != Emit::Chosen) return write_final(out);
  mode_ = {&mode_decl_, out.constant(exprs_.literal(TypeKind::I64, bit_of(Emit::Final), out.at))};
  changes_ = write_changes(out);
  full_ = write_full(out);
  return write_final(out);
}

// None of `rows`, unless that mode is chosen.
Rows View::rows_for(Emit mode, const Rows& rows, PipelineWriter& out) {
  if (output_.emit != Emit::Chosen) return rows;
  TypedExpr* chosen = exprs_.make(ExprKind::Global, mode_.value->result, out.at);
  chosen->global = &mode_;
  TypedExpr* bit = exprs_.literal(TypeKind::I64, bit_of(mode), out.at);
  return out.filter(
      rows, exprs_.make(Builtin::Eq, exprs_.solver().make(TypeKind::Bool), out.at,
                        {exprs_.make(Builtin::BitAnd, bit->type, out.at, {chosen, bit}), bit}));
}

Stream View::write_changes(PipelineWriter& out) {
  Solver& solver = exprs_.solver();
  const Stream rows = rows_for(Emit::Changes, out.items(feeds.front().stream), out).stream;
  Variable* row = exprs_.variable("row", rows.item, out.at);
  Variable* diff = exprs_.variable("diff", solver.make(TypeKind::I64), out.at);
  Pat* change = out.pattern_of({row, diff});
  const Stream pairs = out.add(Op::Changes, {rows}, change->type);
  if (!Solver::has_named_fields(rows.item)) return pairs;
  std::vector<TypedExpr*> fields;
  for (size_t i = 0; i < Solver::member_count(rows.item); ++i)
    fields.push_back(exprs_.field(out.local(row), i, out.at));
  fields.push_back(out.local(diff));
  return out.map({pairs, change},
                 exprs_.make(ExprKind::Record, with_diff(rows.item, diff->type, names_, solver),
                             out.at, std::move(fields)));
}

Stream View::write_final(PipelineWriter& out) {
  const Feed& feed = feeds.front();
  const Ordering* const ordering = feed.maker != nullptr ? feed.maker->ordering() : nullptr;
  Rows rows =
      rows_for(Emit::Final, ordering != nullptr ? ordering->rows : out.items(feed.stream), out);
  rows.stream = out.add(Op::Seal, rows.stream);
  return ordering != nullptr ? write_sorted(*ordering, rows, out) : rows.stream;
}

// The rows, joined with one item that comes in each tick in which any of them changed.
Stream View::write_full(PipelineWriter& out) {
  Solver& solver = exprs_.solver();
  const Feed& feed = feeds.front();
  const Ordering* const ordering = feed.maker != nullptr ? feed.maker->ordering() : nullptr;
  const Stream all = rows_for(Emit::Full, out.items(feed.stream), out).stream;
  const Stream changes = out.add(
      Op::Changes, {all}, solver.make(TypeKind::Tuple, {all.item, solver.make(TypeKind::I64)}));
  TypedExpr* unit = exprs_.unit(out.at);
  const Stream changed = out.add(Op::Unique, out.map(out.items(changes), unit));
  Rows rows = ordering != nullptr ? rows_for(Emit::Full, ordering->rows, out) : out.items(all);
  if (feed.is_sorted) {
    // A join would lose the order.
    TypedExpr* once =
        exprs_.make(ExprKind::List, solver.make(TypeKind::Vec, {unit->type}), out.at, {unit});
    const Stream quiet = out.add(
        Op::Difference, {out.add(Op::RepeatIter, {}, unit->type, {out.constant(once)}), changed},
        unit->type);
    TypedExpr* row = out.local(rows.pattern->variable);
    const Stream keyed = out.map(rows, out.tuple({unit, row}));
    return out.map({out.add(Op::AntiJoin, {keyed, quiet}, keyed.item),
                    out.tuple({out.anything(unit->type), rows.pattern})},
                   row);
  }
  Pat* pair = out.tuple({rows.pattern, out.anything(unit->type)});
  const Rows due{out.add(Op::CrossJoinMultiset, {rows.stream, changed}, pair->type), pair};
  return ordering != nullptr ? write_sorted(*ordering, due, out)
                             : out.map(due, out.local(rows.pattern->variable));
}

}  // namespace hfc::sema
