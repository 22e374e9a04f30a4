// A query: its clauses are checked into steps.
#pragma once

#include <optional>
#include <vector>

#include "compiler/sema/relational/columns.h"
#include "compiler/sema/relational/sugar.h"

namespace hfc::sema {

// It has a feed for each clause with a source.
class Query final : public Sugar {
 public:
  Query(const ast::Query& clauses, const Scope& scope, Checker& checker)
      : Sugar(checker),
        clauses_(clauses),
        outer_(scope),
        checker_(checker),
        exprs_(checker.exprs()),
        columns_(checker.exprs(), checker.names()) {}

  void check() override;
  Stream write(PipelineWriter& out) override;
  const Ordering* ordering() const override { return ordering_ ? &*ordering_ : nullptr; }

 private:
  void check_clause(const ast::Clause& clause);
  void check_join(const ast::Clause& clause, QueryStep::Kind kind);
  void add_conditions(const ast::Expr& expr, const Scope& scope, std::vector<Condition>& all);
  void add_filters(const std::vector<Condition>& conditions);
  void merge_equal_columns(const QueryStep& join, size_t first_new);
  void check_asof(const QueryStep& join, Variables left) const;
  void check_select(const ast::Clause& clause);
  void check_group(const ast::Clause& clause);
  void check_sort(const ast::Clause& clause);
  void check_limit(const ast::Clause& clause);
  Variable* compute(const std::string& name, TypedExpr* value);
  std::vector<ast::Name> column_names(const ast::Clause& select, const Scope& scope);
  ast::Name first_column_in(const ast::Expr& expr, const Scope& scope);
  bool has_aggregate(const ast::Expr& expr, const Scope& scope);

  const ast::Query& clauses_;
  Scope outer_;
  Checker& checker_;
  ExprBuilder& exprs_;
  Columns columns_;
  std::vector<QueryStep> steps_;
  size_t next_feed_ = 0;
  Variables order_;  // What the rows are sorted by, if they are.
  TypedExpr* result_ = nullptr;
  std::optional<Ordering> ordering_;
};

}  // namespace hfc::sema
