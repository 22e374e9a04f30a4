// The AST of expressions. This is where operators get their precedence.
#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "compiler/syntax/builder.h"
#include "compiler/syntax/diagnostic_kinds.h"

namespace hfc {
namespace {

constexpr int kAssignment = 0;
constexpr int kComparison = 4;

// Rust's. What is not listed is an assignment.
int precedence(std::string_view op) {
  constexpr std::array kLevels = {" .. ..= ", " || ",    " && ",  " == != < <= > >= ", " | ", " ^ ",
                                  " & ",      " << >> ", " + - ", " * / % ",           " as "};
  const std::string word = fmt::format(" {} ", op);
  for (size_t level = 0; level < kLevels.size(); ++level) {
    if (std::string_view(kLevels[level]).find(word) != std::string_view::npos) {
      return static_cast<int>(level) + 1;
    }
  }
  return kAssignment;
}

// Blocks, arms and lets add no height: each needs a brace, and those are counted elsewhere.
ast::Expr make_expr(ast::Expr::Kind kind, SourceRange range, std::vector<ast::Expr> args = {}) {
  using enum ast::Expr::Kind;
  ast::Expr made{kind, range, std::move(args)};
  const uint32_t own = kind == Block || kind == Arm || kind == Let || kind == Closure ? 0 : 1;
  for (const ast::Expr& arg : made.args) made.height = std::max(made.height, arg.height + own);
  if (made.height > ast::kMaxNesting) nested_too_deeply(range);
  return made;
}

// An initializer list would copy them.
template <class... Exprs>
std::vector<ast::Expr> moved(Exprs... each) {
  std::vector<ast::Expr> all;
  all.reserve(sizeof...(each));
  (all.push_back(std::move(each)), ...);
  return all;
}

ast::Expr with_op(ast::Expr expr, ast::Name op) {
  expr.op = std::move(op);
  return expr;
}

ast::Expr literal_expr(SourceRange range, ast::Literal value) {
  return {.kind = ast::Expr::Kind::Literal, .range = range, .literal = std::move(value)};
}

}  // namespace

SourceRange AstBuilder::from_start_of(const ast::Expr& first, const antlr4::Token* last) const {
  if (!origins_.empty()) return range(last, last);
  SourceRange whole = first.range;
  const size_t start = line_starts_[whole.line] + whole.column - 1;
  whole.length = static_cast<uint32_t>(last->getStopIndex() + 1 - start);
  return whole;
}

ast::Literal AstBuilder::literal(P::LiteralContext* tree) {
  const ast::Name token = name(tree);
  switch (tree->start->getType()) {
    case P::INTEGER:
    case P::FLOAT:
      return number_literal(token);
    case P::CHAR:
      return char_literal(token);
    case P::STRING:
    case P::RAW_STRING:
      return {.kind = ast::Literal::Kind::String, .text = string_literal(token)};
    default:
      return {.kind = ast::Literal::Kind::Bool, .magnitude = token.text == "true" ? 1U : 0U};
  }
}

// Any of the grammar's three forms of expression.
ast::Expr AstBuilder::expr(Tree* tree) {
  const Level level(*this, tree);
  auto* first = static_cast<Tree*>(tree->children.front());
  if (first->getRuleIndex() == P::RuleClosure) {
    return closure(static_cast<P::ClosureContext*>(first));
  }
  if (first->getRuleIndex() == P::RuleJump) {
    auto* jump = static_cast<P::JumpContext*>(first);
    const Kind kind = jump->RETURN() != nullptr  ? Kind::Return
                      : jump->BREAK() != nullptr ? Kind::Break
                                                 : Kind::Continue;
    return make_expr(kind, range(jump),
                     jump->expr() != nullptr ? moved(expr(jump->expr())) : moved());
  }
  const std::vector<Operation> all = operations(tree);
  std::span<const Operation> rest = all;
  return climb(operand(first), rest, kAssignment);
}

std::vector<ast::Expr> AstBuilder::exprs(const std::vector<P::ExprContext*>& trees) {
  std::vector<ast::Expr> all;
  all.reserve(trees.size());
  for (P::ExprContext* tree : trees) all.push_back(expr(tree));
  return all;
}

std::vector<AstBuilder::Operation> AstBuilder::operations(Tree* tree) {
  std::vector<Operation> all;
  for (antlr4::tree::ParseTree* child : tree->children) {
    auto* step = static_cast<Tree*>(child);
    const size_t rule = step->getRuleIndex();
    if (rule != P::RuleOperation && rule != P::RuleConditionOperation) continue;
    auto* op = static_cast<Tree*>(step->children.front());
    if (op->getRuleIndex() == P::RuleCast) {
      all.push_back({name(op), nullptr, static_cast<P::CastContext*>(op)});
      continue;
    }
    ast::Name spelled{op->getText(), range(op)};
    if (origins_.empty() && spelled.range.length != spelled.text.size()) {
      throw SyntaxError{diag::kSyntax, spelled.range, "there is a space inside this operator",
                        fmt::format("write `{}`", spelled.text)};
    }
    all.push_back({std::move(spelled), static_cast<Tree*>(step->children.back()), nullptr});
  }
  return all;
}

// Applies to `left` the operations at the front of `rest` that bind at least as well as `weakest`.
ast::Expr AstBuilder::climb(ast::Expr left, std::span<const Operation>& rest, int weakest) {
  while (!rest.empty() && precedence(rest.front().op.text) >= weakest) {
    const Operation* const step = rest.data();
    rest = rest.subspan(1);
    if (step->cast != nullptr) {
      const SourceRange whole = from_start_of(left, step->cast->stop);
      const ast::Name target = name(step->cast->name());
      left = make_expr(Kind::Cast, whole, moved(std::move(left)));
      ast::Path arguments;
      type_arguments(step->cast->typeArguments(), arguments);
      left.type = {ast::Type::Kind::Named, target.range, target, std::move(arguments.types)};
      continue;
    }
    const int own = precedence(step->op.text);
    ast::Expr right = operand(step->operand);
    if (!rest.empty()) {
      const Level level(*this, step->operand);
      right = climb(std::move(right), rest, own == kAssignment ? own : own + 1);
    }
    if (own == kComparison && !rest.empty() && precedence(rest.front().op.text) == kComparison) {
      throw SyntaxError{diag::kSyntax, rest.front().op.range, "comparisons do not chain",
                        "write `a < b && b < c`; type arguments follow `::`, as in `f::<T>()`"};
    }
    const Operation& last = *(rest.data() - 1);
    const SourceRange whole =
        from_start_of(left, last.cast != nullptr ? last.cast->stop : last.operand->stop);
    left =
        with_op(make_expr(Kind::Binary, whole, moved(std::move(left), std::move(right))), step->op);
  }
  return left;
}

// Any of the grammar's three forms of operand: prefixes, something in the middle, and postfixes.
ast::Expr AstBuilder::operand(Tree* tree) {
  ast::Expr built;
  std::vector<P::PrefixContext*> prefixes;
  for (antlr4::tree::ParseTree* child : tree->children) {
    switch (static_cast<Tree*>(child)->getRuleIndex()) {
      case P::RulePrefix:
        prefixes.push_back(static_cast<P::PrefixContext*>(child));
        break;
      case P::RulePrimary:
        built = primary(static_cast<P::PrimaryContext*>(child));
        break;
      case P::RuleStructLiteral:
        built = struct_literal(static_cast<P::StructLiteralContext*>(child));
        break;
      case P::RuleBlockLike:
        built = block_like(static_cast<P::BlockLikeContext*>(child));
        break;
      case P::RulePostfix:
        built = postfixed(static_cast<P::PostfixContext*>(child), std::move(built));
        break;
      default:
        built = operand(static_cast<Tree*>(child));
    }
  }
  for (; !prefixes.empty(); prefixes.pop_back()) {
    built = prefixed(prefixes.back(), std::move(built));
    built.range = range(prefixes.back()->start, tree->stop);
  }
  return built;
}

ast::Expr AstBuilder::prefixed(P::PrefixContext* tree, ast::Expr inner) {
  using enum ast::Literal::Kind;
  ast::Name op = name(tree);
  if (op.text.starts_with('&')) {
    if (tree->MUT() == nullptr) return inner;
    op.text = "&mut";
  }
  // The least integer of a type has no positive counterpart, so the sign is part of a literal.
  const ast::Literal::Kind kind = inner.literal.kind;
  if (op.text == "-" && inner.kind == Kind::Literal && !inner.literal.negative &&
      (kind == Integer || kind == Float || kind == Duration)) {
    inner.literal.negative = true;
    return inner;
  }
  return with_op(make_expr(Kind::Unary, op.range, moved(std::move(inner))), op);
}

ast::Expr AstBuilder::postfixed(P::PostfixContext* tree, ast::Expr inner) {
  if (tree->member() != nullptr) return member(tree->member(), std::move(inner));
  const SourceRange whole = from_start_of(inner, tree->stop);
  std::vector<ast::Expr> args = moved(std::move(inner));
  P::SubscriptContext* subscript = tree->subscript();
  if (subscript == nullptr) {
    ast::Name op = name(tree);
    if (op.text == "?") return with_op(make_expr(Kind::Unary, whole, std::move(args)), op);
    op.text.erase(0, 1);
    return with_op(make_expr(Kind::Field, whole, std::move(args)), op);
  }
  ast::Name op{subscript->RANGE_INCLUSIVE() != nullptr ? "..="
               : subscript->RANGE() != nullptr         ? ".."
                                                       : "",
               whole};
  ast::Expr index = subscript->from != nullptr ? expr(subscript->from) : literal_expr(whole, {});
  if (op.empty() && index.kind == Kind::Binary && index.op.text.starts_with("..")) {
    op = index.op;
    for (ast::Expr& end : index.args) args.push_back(std::move(end));
  } else {
    args.push_back(std::move(index));
    if (subscript->to != nullptr) args.push_back(expr(subscript->to));
  }
  return with_op(make_expr(op.empty() ? Kind::Index : Kind::Slice, whole, std::move(args)), op);
}

ast::Expr AstBuilder::member(P::MemberContext* tree, ast::Expr inner) {
  const SourceRange whole = from_start_of(inner, tree->stop);
  if (tree->arguments() == nullptr) {
    return with_op(make_expr(Kind::Field, whole, moved(std::move(inner))), name(tree->label()));
  }
  std::vector<ast::Expr> args = exprs(tree->arguments()->expr());
  args.insert(args.begin(), std::move(inner));
  ast::Expr call = make_expr(Kind::Method, whole, std::move(args));
  call.path.names = {name(tree->label())};
  type_arguments(tree->typeArguments(), call.path);
  return call;
}

ast::Expr AstBuilder::chain(P::ChainContext* tree, ast::Expr inner) {
  if (tree == nullptr) return inner;
  inner = member(tree->member(), std::move(inner));
  for (P::PostfixContext* postfix : tree->postfix()) inner = postfixed(postfix, std::move(inner));
  const std::vector<Operation> all = operations(tree);
  std::span<const Operation> rest = all;
  return climb(std::move(inner), rest, kAssignment);
}

ast::Expr AstBuilder::primary(P::PrimaryContext* tree) {
  const SourceRange at = range(tree);
  if (tree->literal() != nullptr) return literal_expr(at, literal(tree->literal()));
  if (tree->list() != nullptr) return list(tree->list(), at);
  if (tree->keywordColumn() != nullptr) return keyword_column(tree->keywordColumn());
  if (tree->matches() != nullptr) return matches(tree->matches());
  if (tree->onlyItem() != nullptr) {
    reads_only_items_ = true;
    ast::Expr built = make_expr(Kind::Path, at, moved());
    built.path.names = {{"#" + name(tree->onlyItem()->name()).text, at}};
    return built;
  }
  if (P::MacroContext* macro = tree->macro()) {
    const ast::Name called = name(macro);
    ast::Expr built = macro->list() != nullptr
                          ? list(macro->list(), at)
                          : make_expr(Kind::List, at, exprs(macro->arguments()->expr()));
    if (called.text != "vec") built.kind = Kind::Macro;
    built.path.names = {called};
    return built;
  }
  P::ArgumentsContext* arguments = tree->arguments();
  std::vector<ast::Expr> args = arguments != nullptr ? exprs(arguments->expr()) : moved();
  if (tree->path() != nullptr) {
    ast::Expr built =
        make_expr(arguments != nullptr ? Kind::Call : Kind::Path, at, std::move(args));
    built.path = path(tree->path());
    return built;
  }
  if (args.size() != 1 || !arguments->COMMA().empty()) {
    return make_expr(Kind::Tuple, at, std::move(args));
  }
  args.front().range = at;
  return std::move(args.front());
}

ast::Expr AstBuilder::list(P::ListContext* tree, SourceRange at) {
  return make_expr(tree->SEMICOLON() != nullptr ? Kind::Repeat : Kind::List, at,
                   exprs(tree->expr()));
}

ast::Expr AstBuilder::matches(P::MatchesContext* tree) {
  const SourceRange at = range(tree);
  const auto arm = [&](ast::Pattern when, uint64_t answer, P::ExprContext* guard) {
    std::vector<ast::Expr> args = moved(literal_expr(at, {ast::Literal::Kind::Bool, answer}));
    if (guard != nullptr) args.push_back(expr(guard));
    ast::Expr built = make_expr(Kind::Arm, at, std::move(args));
    built.params.push_back({std::move(when)});
    return built;
  };
  return make_expr(Kind::Match, at,
                   moved(expr(tree->expr(0)), arm(pattern(tree->pattern()), 1, tree->expr(1)),
                         arm({.range = at}, 0, nullptr)));
}

ast::Expr AstBuilder::struct_literal(P::StructLiteralContext* tree) {
  std::vector<ast::Name> labels;
  std::vector<ast::Expr> values;
  for (P::FieldValueContext* field : tree->fieldValue()) {
    const ast::Name& label = labels.emplace_back(name(field->label()));
    values.push_back(field->expr() != nullptr
                         ? expr(field->expr())
                         : ast::Expr{.kind = Kind::Path, .range = label.range, .path = {{label}}});
  }
  const bool is_open = tree->base() != nullptr && tree->base()->expr() == nullptr;
  if (is_open && !in_rule_) {
    throw SyntaxError{diag::kSyntax, range(tree->base()),
                      "`..` needs a value for the other fields"};
  }
  if (tree->base() != nullptr && !is_open) values.push_back(expr(tree->base()->expr()));
  ast::Expr built = make_expr(Kind::Struct, range(tree), std::move(values));
  built.is_open = is_open;
  built.path = path(tree->path());
  built.labels = std::move(labels);
  return built;
}

ast::Expr AstBuilder::closure(P::ClosureContext* tree) {
  ast::Expr built =
      make_expr(Kind::Closure, range(tree),
                moved(tree->block() != nullptr ? block(tree->block()) : expr(tree->expr())));
  built.params = parameters(tree->parameter());
  built.type = type(tree->type());
  return built;
}

ast::Expr AstBuilder::block_like(P::BlockLikeContext* tree) {
  if (tree->block() != nullptr) return block(tree->block());
  if (tree->ifExpr() != nullptr) return if_expr(tree->ifExpr());
  if (tree->matchExpr() != nullptr) return match(tree->matchExpr());
  if (P::WhileExprContext* loop = tree->whileExpr()) {
    return conditional(Kind::While, loop, loop->test(), moved(block(loop->block())));
  }
  if (P::LoopExprContext* loop = tree->loopExpr()) {
    return make_expr(Kind::Loop, range(loop), moved(block(loop->block())));
  }
  P::ForExprContext* loop = tree->forExpr();
  ast::Expr built =
      make_expr(Kind::For, range(loop), moved(expr(loop->condition()), block(loop->block())));
  built.params.push_back({pattern(loop->pattern())});
  return built;
}

ast::Expr AstBuilder::block(P::BlockContext* tree) {
  std::vector<ast::Expr> all;
  bool has_value = false;
  for (P::StatementsContext* run : tree->statements()) {
    for (P::BlockLikeContext* statement : run->blockLike()) all.push_back(block_like(statement));
    if (run->chain() != nullptr) all.back() = chain(run->chain(), std::move(all.back()));
    if (run->openExpr() != nullptr) all.push_back(expr(run->openExpr()));
    if (run->letStatement() != nullptr) all.push_back(let(run->letStatement()));
    has_value = !run->children.empty() && run->letStatement() == nullptr;
  }
  ast::Expr built = make_expr(Kind::Block, range(tree), std::move(all));
  built.has_value = has_value;
  return built;
}

ast::Expr AstBuilder::let(P::LetStatementContext* tree) {
  std::vector<ast::Expr> args = moved(expr(tree->expr()));
  if (tree->block() != nullptr) args.push_back(block(tree->block()));
  ast::Expr built = make_expr(Kind::Let, range(tree), std::move(args));
  built.params.push_back({pattern(tree->pattern()), type(tree->type())});
  return built;
}

ast::Expr AstBuilder::conditional(Kind kind, Tree* tree, P::TestContext* test,
                                  std::vector<ast::Expr> bodies) {
  bodies.insert(bodies.begin(), expr(test->condition()));
  ast::Expr built = make_expr(kind, range(tree), std::move(bodies));
  if (test->pattern() != nullptr) built.params.push_back({pattern(test->pattern())});
  return built;
}

ast::Expr AstBuilder::if_expr(P::IfExprContext* tree) {
  std::vector<ast::Expr> branches;
  for (P::BlockContext* branch : tree->block()) branches.push_back(block(branch));
  if (tree->ifExpr() != nullptr) {
    const Level level(*this, tree);
    branches.push_back(if_expr(tree->ifExpr()));
  }
  return conditional(Kind::If, tree, tree->test(), std::move(branches));
}

ast::Expr AstBuilder::match(P::MatchExprContext* tree) {
  std::vector<ast::Expr> args = moved(expr(tree->condition()));
  for (P::ArmContext* run : tree->arm()) {
    for (P::ArmContext* arm = run; arm != nullptr; arm = arm->arm()) {
      std::vector<ast::Expr> parts =
          moved(arm->openExpr() != nullptr ? expr(arm->openExpr())
                                           : chain(arm->chain(), block_like(arm->blockLike())));
      if (arm->expr() != nullptr) parts.push_back(expr(arm->expr()));
      args.push_back(make_expr(Kind::Arm, range(arm->pattern()), std::move(parts)));
      args.back().params.push_back({pattern(arm->pattern())});
    }
  }
  return make_expr(Kind::Match, range(tree->start, tree->condition()->stop), std::move(args));
}

}  // namespace hfc
