// The AST of tables, queries and rules.
#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <algorithm>
#include <filesystem>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/diagnostic_kinds.h"

namespace hfc {
namespace {

// "data/2024 trades.csv.gz" is the table `_2024_trades`.
std::string table_name(const std::string& path) {
  if (path == "-") return "stdin";
  const std::string file = std::filesystem::path(path).filename().string();
  std::string name = file.substr(0, file.find('.', 1));
  std::ranges::replace_if(
      name, [](char c) { return !llvm::isAlnum(c); }, '_');
  if (name.find_first_not_of('_') == std::string::npos) return "files";
  return llvm::isDigit(name.front()) ? "_" + name : name;
}

ast::Clause::Kind kind_of(const antlr4::Token* keyword) {
  using enum ast::Clause::Kind;
  using P = AstBuilder::P;
  switch (keyword->getType()) {
    case P::WHERE:
      return Where;
    case P::LET:
      return Let;
    case P::SELECT:
      return Select;
    case P::SORT:
      return Sort;
    case P::LIMIT:
      return Limit;
    case P::LEFT:
      return LeftJoin;
    case P::FULL:
      return FullJoin;
    case P::SEMI:
      return SemiJoin;
    case P::ANTI:
      return AntiJoin;
    case P::ASOF:
      return AsofJoin;
    default:
      return Join;
  }
}

}  // namespace

ast::Table AstBuilder::table(P::TableItemContext* tree, ast::Attributes attributes) {
  ast::Table built{name(tree->name()), std::move(attributes), type(tree->type())};
  if (tree->tableFields() != nullptr) built.fields = named_fields(tree->tableFields()->field());
  if (tree->STRING() != nullptr) {
    const ast::Name quoted = name(tree->STRING()->getSymbol());
    built.path = {string_literal(quoted), quoted.range};
  }
  return built;
}

ast::Rule AstBuilder::rule(P::RuleItemContext* tree) {
  in_rule_ = true;
  ast::Rule built = {name(tree->name()), exprs(tree->arguments()->expr())};
  if (tree->COLON() != nullptr && tree->COLON()->getSymbol()->getStopIndex() + 1 !=
                                      tree->MINUS()->getSymbol()->getStartIndex()) {
    throw SyntaxError{diag::kSyntax, name(tree->COLON()->getSymbol()).range,
                      "`:-` has no space in it"};
  }
  for (P::PremiseContext* each : tree->premise()) {
    ast::Premise& premise = built.body.emplace_back(ast::Premise{expr(each->expr())});
    if (each->pattern() != nullptr) premise.pattern = pattern(each->pattern());
    premise.takes_each = each->IN() != nullptr;
    if (premise.value.kind == Kind::Binary && premise.value.op.text == "=") {
      throw SyntaxError{diag::kSyntax, premise.value.op.range, "a rule cannot assign",
                        "to compare, write `==`; to give a variable a value, `let x = value`"};
    }
  }
  return built;
}

ast::Stage AstBuilder::query(P::QueryContext* tree, ast::Attributes attributes) {
  const ast::Name from = name(tree);
  ast::Stage built{from.range, std::move(attributes), {}, {}, {{from}}, true};
  in_query_ = true;
  source(tree->source(),
         built.query.emplace_back(ast::Clause{ast::Clause::Kind::From, from.range}));
  for (P::ClauseContext* each : tree->clause()) built.query.push_back(clause(each));
  in_query_ = false;
  return built;
}

ast::Clause AstBuilder::clause(P::ClauseContext* tree) {
  ast::Clause built{kind_of(tree->start), range(tree->start, tree->start)};
  if (tree->source() != nullptr) source(tree->source(), built);
  if (tree->expr() != nullptr) built.value = expr(tree->expr());
  for (P::ColumnsContext* list : tree->columns())
    (list == tree->keys ? built.by : built.columns) = columns(list);
  for (P::SortKeyContext* key : tree->sortKey())
    built.columns.push_back({{}, expr(key->expr()), key->DESC() != nullptr});
  built.distinct = tree->DISTINCT() != nullptr;
  for (const ast::Column& column : built.columns) {
    if (built.kind == ast::Clause::Kind::Let && column.name.empty()) {
      throw SyntaxError{diag::kSyntax, column.value.range, "a `let` gives each column a name",
                        "write `let name = value`"};
    }
  }
  return built;
}

void AstBuilder::source(P::SourceContext* tree, ast::Clause& clause) {
  clause.source = name(tree);
  if (tree->STRING() != nullptr) {
    const ast::Name path{string_literal(clause.source), clause.source.range};
    clause.source.text = table_name(path.text);
    quoted_.push_back({.name = clause.source, .path = path, .declared = false});
  }
  clause.alias = tree->alias != nullptr ? name(tree->alias) : clause.source;
}

std::vector<ast::Column> AstBuilder::columns(P::ColumnsContext* tree) {
  std::vector<ast::Column> all;
  for (ast::Expr& value : exprs(tree->expr())) {
    const bool named = value.kind == Kind::Binary && value.op.text == "=";
    if (named && (value.args[0].kind != Kind::Path || value.args[0].path.names.size() != 1)) {
      throw SyntaxError{diag::kSyntax, value.args[0].range, "this cannot name a column",
                        "write `name = value`; to compare, write `==`"};
    }
    all.push_back(named ? ast::Column{value.args[0].path.last(), std::move(value.args[1])}
                        : ast::Column{{}, std::move(value)});
  }
  return all;
}

ast::Expr AstBuilder::keyword_column(P::KeywordColumnContext* tree) {
  const ast::Name word = name(tree);
  if (word.text == "_" ? in_rule_ : in_query_)
    return {.kind = Kind::Path, .range = word.range, .path = {{word}}};
  throw SyntaxError{diag::kSyntax, word.range,
                    fmt::format("expected an expression, found `{}`", word.text)};
}

// A path that is named again is the same table.
void AstBuilder::declare_quoted_tables(ast::File& file) {
  for (ast::Table& quoted : std::exchange(quoted_, {})) {
    const auto same = [&](const ast::Table& other) {
      return other.name.text == quoted.name.text && other.path.text == quoted.path.text;
    };
    if (std::ranges::none_of(file.tables, same)) file.tables.push_back(std::move(quoted));
  }
}

}  // namespace hfc
