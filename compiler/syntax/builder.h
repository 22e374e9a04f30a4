// From ANTLR's parse tree to the AST. Only this folder includes this header, as ANTLR's are heavy.
#pragma once

#include <HfLexer.h>
#include <HfParser.h>

#include <optional>
#include <span>
#include <vector>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/json_attributes.h"
#include "compiler/syntax/literals.h"

namespace hfc {

// Throws SyntaxError for what the grammar lets through.
class AstBuilder {
 public:
  using P = hfc_grammar::HfParser;

  explicit AstBuilder(FileId file) : file_(file) {}
  // Places all of each line at its origin. The last is for any further lines too.
  explicit AstBuilder(std::vector<SourceRange> origins) : origins_(std::move(origins)) {}

  void item(P::ItemContext* tree, ast::File& file, std::optional<size_t> part = {});
  SourceRange range(const antlr4::Token* first, const antlr4::Token* last) const;

 private:
  using Tree = antlr4::ParserRuleContext;
  using Kind = ast::Expr::Kind;

  // An operator and its right operand, or a cast.
  struct Operation {
    ast::Name op;
    Tree* operand;
    P::CastContext* cast;
  };

  // Counts a level of the builder's own recursion for as long as it lives.
  class Level {
   public:
    Level(AstBuilder& builder, Tree* tree);
    Level(const Level&) = delete;
    Level& operator=(const Level&) = delete;
    ~Level() { --depth_; }

   private:
    uint32_t& depth_;
  };

  // build_items.cpp
  SourceRange range(Tree* tree) const { return range(tree->start, tree->stop); }
  ast::Name name(const antlr4::Token* token) const;
  ast::Name name(Tree* tree) const { return name(tree->start); }
  ast::Attributes attributes(const std::vector<P::AttributeContext*>& trees);
  void declaration(P::ItemContext* tree, ast::File& file, const ast::Attributes& leading);
  ast::Use use(P::UseItemContext* tree);
  ast::Function signature(P::SignatureContext* tree);
  ast::Fields named_fields(const std::vector<P::FieldContext*>& trees,
                           const JsonSettings& outer = {});
  ast::Fields fields(P::FieldsContext* named, P::TypesContext* positional,
                     const JsonSettings& outer = {});
  std::vector<ast::Name> generics(P::GenericsContext* tree);
  std::vector<ast::Parameter> parameters(const std::vector<P::ParameterContext*>& trees);
  std::vector<ast::Slot> slots(const std::vector<P::ParameterContext*>& trees);
  ast::Relation relation(P::RelationItemContext* tree);
  ast::Flow flow(P::FlowItemContext* tree);
  ast::Pipeline pipeline(P::PipelineContext* tree, ast::Attributes leading);
  // A pipeline in parentheses gives several.
  void add_stages(P::StageContext* tree, ast::Attributes attributes, ast::Pipeline& pipeline);
  void check_block(P::CheckItemContext* tree, ast::File& file);
  ast::TypeDecl enumeration(P::EnumItemContext* tree, const ast::Attributes& leading);
  ast::Type type(P::TypeContext* tree);
  ast::Path path(P::PathContext* tree);
  void type_arguments(P::TypeArgumentsContext* tree, ast::Path& path);
  ast::Pattern pattern(P::PatternContext* tree);
  ast::Pattern pattern(P::SinglePatternContext* tree);
  ast::Pattern pattern(P::PatternValueContext* tree);
  ast::Pattern binding(P::NameContext* tree, bool is_ref, bool is_mut);
  ast::Pattern struct_pattern(P::SinglePatternContext* tree);

  // build_queries.cpp
  ast::Table table(P::TableItemContext* tree, ast::Attributes attributes);
  ast::Rule rule(P::RuleItemContext* tree);
  ast::Stage query(P::QueryContext* tree, ast::Attributes attributes);
  ast::Clause clause(P::ClauseContext* tree);
  void source(P::SourceContext* tree, ast::Clause& clause);
  std::vector<ast::Column> columns(P::ColumnsContext* tree);
  ast::Expr keyword_column(P::KeywordColumnContext* tree);
  void declare_quoted_tables(ast::File& file);

  // build_exprs.cpp
  ast::Literal literal(P::LiteralContext* tree);
  ast::Expr expr(Tree* tree);
  std::vector<ast::Expr> exprs(const std::vector<P::ExprContext*>& trees);
  std::vector<Operation> operations(Tree* tree);
  ast::Expr climb(ast::Expr left, std::span<const Operation>& rest, int weakest);
  ast::Expr operand(Tree* tree);
  ast::Expr prefixed(P::PrefixContext* tree, ast::Expr inner);
  ast::Expr postfixed(P::PostfixContext* tree, ast::Expr inner);
  ast::Expr member(P::MemberContext* tree, ast::Expr inner);
  ast::Expr chain(P::ChainContext* tree, ast::Expr inner);
  ast::Expr primary(P::PrimaryContext* tree);
  ast::Expr list(P::ListContext* tree, SourceRange at);
  ast::Expr matches(P::MatchesContext* tree);
  ast::Expr struct_literal(P::StructLiteralContext* tree);
  ast::Expr closure(P::ClosureContext* tree);
  ast::Expr block_like(P::BlockLikeContext* tree);
  ast::Expr block(P::BlockContext* tree);
  ast::Expr let(P::LetStatementContext* tree);
  ast::Expr conditional(Kind kind, Tree* tree, P::TestContext* test, std::vector<ast::Expr> bodies);
  ast::Expr if_expr(P::IfExprContext* tree);
  ast::Expr match(P::MatchExprContext* tree);
  SourceRange from_start_of(const ast::Expr& first, const antlr4::Token* last) const;

  FileId file_;
  std::vector<SourceRange> origins_;
  uint32_t depth_ = 0;
  bool in_query_ = false, in_rule_ = false, reads_only_items_ = false;
  std::vector<ast::Table> quoted_;  // The paths that the current item's queries name.
  // Where each line starts, in code points, for the lines on which a range has been made.
  mutable std::vector<size_t> line_starts_;
};

[[noreturn]] void nested_too_deeply(SourceRange range);

}  // namespace hfc
