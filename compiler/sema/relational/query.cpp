#include "compiler/sema/relational/query.h"

#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <array>

#include "compiler/sema/exprs/query_aggregates.h"
#include "compiler/sema/relational/joins.h"
#include "compiler/sema/relational/write_steps.h"

namespace hfc::sema {
namespace {

// The operator of a comparison that a join could use, or "".
std::string comparison_in(const ast::Expr& expr) {
  if (expr.args.size() != 2) return "";
  if (expr.kind == ast::Expr::Kind::Method && expr.path.last().text == "same_as") return "same_as";
  constexpr std::array kComparisons = {"==", "<", "<=", ">", ">="};
  const auto is_none = [](const ast::Expr& side) {
    return side.kind == ast::Expr::Kind::Path && side.path.last().text == "None";
  };
  const bool compares = expr.kind == ast::Expr::Kind::Binary &&
                        std::ranges::count(kComparisons, expr.op.text) != 0 &&
                        std::ranges::none_of(expr.args, is_none);
  return compares ? expr.op.text : "";
}

}  // namespace

// Which columns there are depends on the sources' types.
void Query::check() {
  std::vector<Ty> items;
  for (const Feed& feed : feeds) items.push_back(feed.stream.item);
  const SourceRange at = clauses_.front().range;
  exprs_.solver().when_all_known(items, at, [this, at] {
    for (const ast::Clause& clause : clauses_) check_clause(clause);
    result_ = columns_.row(at);
    exprs_.solver().expect(item, result_->type, at);
  });
}

Stream Query::write(PipelineWriter& out) {
  std::vector<Stream> sources;
  for (const Feed& feed : feeds) {
    sources.push_back(feed.stream);
    if (feed.maker != nullptr) sources.back().bulk = feed.maker->bulk;
  }
  VariableSet wanted(order_.begin(), order_.end());
  add_reads(*result_, wanted);
  Rows rows = write_steps(steps_, sources, wanted, checker_.names(), out);
  bulk = rows.stream.bulk;
  if (!order_.empty()) {
    rows = out.project(rows, among(rows.variables(), wanted));
    ordering_ = {rows, order_, result_};
  }
  return out.map(rows, result_);
}

void Query::check_clause(const ast::Clause& clause) {
  using enum ast::Clause::Kind;
  switch (clause.kind) {
    case From:
    case Join:
      return check_join(clause, QueryStep::Kind::Join);
    case LeftJoin:
      return check_join(clause, QueryStep::Kind::LeftJoin);
    case FullJoin:
      return check_join(clause, QueryStep::Kind::FullJoin);
    case SemiJoin:
      return check_join(clause, QueryStep::Kind::SemiJoin);
    case AntiJoin:
      return check_join(clause, QueryStep::Kind::AntiJoin);
    case AsofJoin:
      return check_join(clause, QueryStep::Kind::AsofJoin);
    case Where: {
      std::vector<Condition> conditions;
      if (clause.value) add_conditions(*clause.value, columns_.scope(outer_), conditions);
      return add_filters(conditions);
    }
    case Let:
      for (const ast::Column& column : clause.columns) {
        TypedExpr* value = checker_.check(column.value, columns_.scope(outer_));
        steps_.push_back({.kind = QueryStep::Kind::Let,
                          .range = clause.range,
                          .values = {{columns_.add(column.name, value->type), value}}});
      }
      return;
    case Select:
      return check_select(clause);
    case Sort:
      return check_sort(clause);
    case Limit:
      return check_limit(clause);
  }
}

void Query::add_conditions(const ast::Expr& expr, const Scope& scope, std::vector<Condition>& all) {
  const bool is_binary = expr.kind == ast::Expr::Kind::Binary;
  if (is_binary && expr.op.text == "&&") {
    for (const ast::Expr& side : expr.args) add_conditions(side, scope, all);
    return;
  }
  if (is_binary && expr.op.text == "=") {
    exprs_.error(diag::kInvalidOperand, expr.op.range, "`=` does not compare", "write `==`");
    return;
  }
  Condition made{nullptr, comparison_in(expr)};
  if (made.op.empty()) {
    made.test = checker_.check(expr, scope);
  } else {
    made.left = checker_.check(expr.args[0], scope);
    made.right = checker_.check(expr.args[1], scope);
    made.test = checker_.query_dialect().binary(made.op, made.left, made.right, expr.range);
  }
  made.test = Conversions(exprs_).truth(made.test, Dialect::Query);
  all.push_back(std::move(made));
}

void Query::add_filters(const std::vector<Condition>& conditions) {
  for (const Condition& condition : conditions) {
    steps_.push_back({.kind = QueryStep::Kind::Where,
                      .range = condition.test->range,
                      .conditions = {condition}});
  }
}

void Query::check_join(const ast::Clause& clause, QueryStep::Kind kind) {
  const Columns before = columns_;
  const size_t first_new = before.all.size();
  QueryStep join{kind, clause.range, next_feed_++};
  join.pattern = columns_.add_source(clause.alias, feeds[join.feed].stream.item);
  if (clause.value) add_conditions(*clause.value, columns_.scope(outer_), join.conditions);
  order_.clear();
  if (kind == QueryStep::Kind::SemiJoin || kind == QueryStep::Kind::AntiJoin) {
    columns_ = before;
    steps_.push_back(std::move(join));
    return;
  }
  if (kind == QueryStep::Kind::AsofJoin) check_asof(join, before.variables());
  if (kind != QueryStep::Kind::Join)
    join.padded = columns_.pad(kind == QueryStep::Kind::FullJoin ? 0 : first_new);
  steps_.push_back(join);
  if (kind == QueryStep::Kind::Join) add_filters(std::exchange(steps_.back().conditions, {}));
  merge_equal_columns(join, first_new);
}

// Fields of one name that a join makes equal count as one.
void Query::merge_equal_columns(const QueryStep& join, size_t first_new) {
  const auto index_of = [&](const TypedExpr* side) {
    const auto padding = std::ranges::find(join.padded, side->variable, &Padding::inner);
    const Variable* const now = padding != join.padded.end() ? padding->outer : side->variable;
    return static_cast<size_t>(std::ranges::find(columns_.all, now, &Column::variable) -
                               columns_.all.begin());
  };
  std::vector<Column>& all = columns_.all;
  std::vector<std::pair<size_t, Column>> merged;
  for (const Condition& condition : join.conditions) {
    if (condition.op != "==" && condition.op != "same_as") continue;
    const auto [left, right] = std::minmax({index_of(condition.left), index_of(condition.right)});
    if (left >= first_new || right < first_new || right == all.size() || !all[right].is_bare ||
        all[left].name.text != all[right].name.text) {
      continue;
    }
    all[right].is_bare = false;
    if (join.kind != QueryStep::Kind::FullJoin) continue;
    const ast::Name name = all[left].name;
    const auto bare = std::ranges::find_if(
        all, [&](const Column& column) { return column.is_bare && column.name.text == name.text; });
    if (bare == all.end()) continue;
    const auto place = static_cast<size_t>(bare - all.begin());
    const auto was_optional = [&](size_t i) {
      return Solver::is(join.padded[i].inner->type, TypeKind::Option);
    };
    std::array sides = {exprs_.local(bare->variable, join.range),
                        exprs_.local(all[right].variable, join.range)};
    Ty type = Conversions(exprs_).fit_branches(sides, Dialect::Query);
    TypedExpr* either =
        exprs_.make(ExprKind::If, type, join.range, {exprs_.is_some(sides[0]), sides[0], sides[1]});
    if (!was_optional(place) && !was_optional(right)) either = exprs_.unwrap(either);
    bare->is_bare = false;
    merged.emplace_back(place, Column{name, "", compute(name.text, either)});
  }
  std::ranges::sort(merged, std::greater(), &std::pair<size_t, Column>::first);
  for (const auto& [place, column] : merged)
    all.insert(all.begin() + static_cast<ptrdiff_t>(place), column);
}

void Query::check_asof(const QueryStep& join, Variables left) const {
  exprs_.solver().finally([&exprs = exprs_, join, left = std::move(left)] {
    const Variables right = Rows{{}, join.pattern}.variables();
    size_t inequalities = 0;
    for (const Condition& condition : join.conditions) {
      const Comparison comparison = comparison_across(condition, left, right);
      inequalities += !comparison.op.empty() && !comparison.is_equality() ? 1 : 0;
      VariableSet reads;
      add_reads(*condition.test, reads);
      if (!comparison.op.empty() || among(left, reads).empty()) continue;
      exprs.error(diag::kBadJoin, condition.test->range, "an `asof join` cannot use this condition",
                  "it takes comparisons of one side with the other, and tests of its own source");
    }
    if (inequalities == 1) return;
    exprs.error(
        diag::kBadJoin, join.range,
        fmt::format("an `asof join` needs one inequality between its sides, not {}", inequalities),
        "write it like `on t.symbol == q.symbol && q.time <= t.time`");
  });
}

// A new variable, which has no name in the query.
Variable* Query::compute(const std::string& name, TypedExpr* value) {
  Variable* variable = exprs_.variable(name, value->type, value->range);
  variable->is_column = true;
  steps_.push_back(
      {.kind = QueryStep::Kind::Let, .range = value->range, .values = {{variable, value}}});
  return variable;
}

bool Query::has_aggregate(const ast::Expr& expr, const Scope& scope) {
  return (expr.kind == ast::Expr::Kind::Call &&
          checker_.names().is_aggregate(expr.path, expr.args.size(), scope)) ||
         std::ranges::any_of(expr.args,
                             [&](const ast::Expr& arg) { return has_aggregate(arg, scope); });
}

ast::Name Query::first_column_in(const ast::Expr& expr, const Scope& scope) {
  const ast::Expr* root = &expr;
  while (root->kind == ast::Expr::Kind::Field) root = root->args.data();
  if (root->kind == ast::Expr::Kind::Path) {
    const Binding* const binding = checker_.names().find_binding(root->path, scope, false);
    const ast::Name& name = root == &expr ? expr.path.last() : expr.op;
    if (binding != nullptr && binding->is_of_query && !llvm::isDigit(name.text.front()))
      return name;
  }
  for (const ast::Expr& arg : expr.args) {
    const bool is_source = root != &expr && &arg == root && root->kind == ast::Expr::Kind::Path;
    if (ast::Name name = is_source ? ast::Name() : first_column_in(arg, scope); !name.empty())
      return name;
  }
  return {};
}

// Those of the `by` columns, then the others.
std::vector<ast::Name> Query::column_names(const ast::Clause& select, const Scope& scope) {
  std::vector<ast::Name> names;
  for (const auto* list : {&select.by, &select.columns}) {
    for (const ast::Column& column : *list) {
      const ast::Expr& value = column.value;
      ast::Name name = column.name.empty() ? first_column_in(value, scope) : column.name;
      if (name.empty() && !value.path.names.empty()) name = value.path.last();
      if (name.empty()) {
        exprs_.error(diag::kUnnamedColumn, value.range, "this column needs a name",
                     "write `name = ...`");
        name = {fmt::format("column {}", names.size()), value.range};
      }
      const auto same = std::ranges::find(names, name.text, &ast::Name::text);
      if (same != names.end()) {
        const bool repeats_key =
            same - names.begin() < std::ssize(select.by) && value.kind == ast::Expr::Kind::Path;
        exprs_.error(diag::kDuplicateName, name.range,
                     fmt::format("two columns are called `{}`", name.text),
                     repeats_key ? "leave it out here: the `by` columns come first by themselves"
                                 : "give one a name: `name = ...`");
        name.text += fmt::format(" {}", names.size());
      }
      names.push_back(std::move(name));
    }
  }
  return names;
}

void Query::check_select(const ast::Clause& clause) {
  const Scope scope = columns_.scope(outer_);
  const auto aggregates = [&](const ast::Column& column) {
    return has_aggregate(column.value, scope);
  };
  if (!clause.by.empty() || std::ranges::any_of(clause.columns, aggregates))
    return check_group(clause);
  const std::vector<ast::Name> names = column_names(clause, scope);
  columns_.clear();
  for (size_t i = 0; i < names.size(); ++i) {
    TypedExpr* value = checker_.check(clause.columns[i].value, scope);
    columns_.all.push_back({names[i], "", compute(names[i].text, value)});
  }
  if (!clause.distinct) return;
  steps_.push_back(
      {.kind = QueryStep::Kind::Distinct, .range = clause.range, .keys = columns_.variables()});
  order_.clear();
}

// The other columns see a key by its name, unless a column of the rows has that, and they see a
// column that is a key as the key.
void Query::check_group(const ast::Clause& clause) {
  const Scope rows = columns_.scope(outer_);
  const std::vector<ast::Name> names = column_names(clause, rows);
  QueryStep group{
      .kind = QueryStep::Kind::Group, .range = clause.range, .order = std::exchange(order_, {})};
  std::vector<Column> results;
  for (const ast::Column& key : clause.by) {
    const ast::Name& name = names[results.size()];
    TypedExpr* value = checker_.check(key.value, rows);
    Variable* variable = group.keys.emplace_back(compute(name.text, value));
    variable->is_column = false;
    results.push_back({name, "", variable});
    if (Column* same = columns_.find(*value)) same->variable = variable;
    const auto has_name = [&](const Column& column) { return column.name.text == name.text; };
    if (std::ranges::none_of(columns_.all, has_name)) columns_.all.push_back(results.back());
  }
  Scope scope = columns_.scope(outer_);
  scope.aggregates = Scope::Aggregates::Allowed;
  scope.rows.may_be_none = clause.by.empty();
  for (const ast::Column& column : clause.columns) {
    const ast::Name& name = names[results.size()];
    TypedExpr* value = checker_.check(column.value, scope);
    if (clause.by.empty())
      value = QueryAggregates(exprs_, checker_.names(), checker_).or_none(value, nullptr);
    group.values.push_back({exprs_.variable(name.text, value->type, name.range), value});
    results.push_back({name, "", group.values.back().variable});
  }
  for (const Column& column : results) column.variable->is_column = true;
  columns_.clear();
  columns_.all = std::move(results);
  steps_.push_back(std::move(group));
}

// Ties go by the whole row.
void Query::check_sort(const ast::Clause& clause) {
  const Scope scope = columns_.scope(outer_);
  Variables tied = columns_.variables();
  order_.clear();
  for (const ast::Column& key : clause.columns) {
    TypedExpr* value = checker_.check(key.value, scope);
    if (value->kind == ExprKind::Literal) {
      exprs_.error(diag::kBadArgument, value->range, "a constant gives no order",
                   "name the column to sort by");
    }
    const bool is_column = columns_.find(*value) != nullptr;
    if (is_column) std::erase(tied, value->variable);
    order_.push_back(key.descending ? compute("key", reversed(value, checker_.names(), exprs_))
                     : is_column    ? value->variable
                                    : compute("key", value));
  }
  order_.insert(order_.end(), tied.begin(), tied.end());
}

void Query::check_limit(const ast::Clause& clause) {
  QueryStep limit{.kind = QueryStep::Kind::Limit, .range = clause.range};
  limit.order = order_.empty() ? columns_.variables() : order_;
  if (clause.value) {
    limit.count = checker_.check(*clause.value, outer_, exprs_.solver().make(TypeKind::I64));
    if (limit.count->negative)
      exprs_.error(diag::kBadArgument, limit.count->range, "a limit cannot be negative");
  }
  const Scope scope = columns_.scope(outer_);
  for (const ast::Column& key : clause.by)
    limit.keys.push_back(compute("key", checker_.check(key.value, scope)));
  steps_.push_back(std::move(limit));
}

}  // namespace hfc::sema
