#include "compiler/syntax/lexemes.h"

#include <HfLexer.h>
#include <HfParser.h>

#include <algorithm>

namespace hfc {
namespace {

using Grammar = hfc_grammar::HfParser;
using Rule = antlr4::ParserRuleContext;

Rule* outer_rule(const Rule* rule) { return static_cast<Rule*>(rule->parent); }

// Whether a bracket goes with what is before it, as a call's and a subscript's do.
bool is_attached(Rule* rule) {
  Rule* const outer = outer_rule(rule);
  switch (rule->getRuleIndex()) {
    case Grammar::RuleAttribute:
    case Grammar::RuleMatches:
    case Grammar::RuleSubscript:
    case Grammar::RulePartItem:
    case Grammar::RuleRelationItem:
      return true;
    case Grammar::RulePipeline:
    case Grammar::RuleGroup:
    case Grammar::RulePorts:
    case Grammar::RuleType:
      return false;
    default:
      return outer->start != rule->start;
  }
}

void classify_bracket(antlr4::Token* token, Rule* rule, Lexeme& lexeme) {
  const size_t type = token->getType();
  const bool brace = type == Grammar::OPEN_BRACE || type == Grammar::CLOSE_BRACE;
  const bool tight = !brace || rule->getRuleIndex() == Grammar::RuleUseList;
  if (type == Grammar::OPEN_BRACE || type == Grammar::OPEN_PAREN || type == Grammar::OPEN_BRACKET) {
    lexeme.role = Lexeme::Role::Opens;
    lexeme.glues_left = !brace && is_attached(rule);
    lexeme.glues_right = tight;
    return;
  }
  lexeme.role = Lexeme::Role::Closes;
  lexeme.glues_left = tight;
  Rule* const outer = outer_rule(rule);
  lexeme.glues_right = rule->getRuleIndex() == Grammar::RulePort && outer->start == rule->start;
  lexeme.unfinished =
      rule->getRuleIndex() == Grammar::RuleAttribute && outer->getRuleIndex() == Grammar::RuleLink;
}

// The tokens whose meaning is their rule's.
void classify_by_rule(antlr4::Token* token, Rule* rule, Lexeme& lexeme) {
  const size_t type = token->getType();
  const bool range = type == Grammar::RANGE || type == Grammar::RANGE_INCLUSIVE;
  const bool refers = type == Grammar::AMPERSAND || type == Grammar::AND;
  switch (rule->getRuleIndex()) {
    case Grammar::RuleOnlyItem:
      lexeme.glues_right = true;
      break;
    case Grammar::RuleInfix:
      lexeme.glues_left = range || token != rule->start;
      lexeme.glues_right = range;
      lexeme.continues = lexeme.unfinished = true;
      break;
    case Grammar::RulePrefix:
      lexeme.glues_right = type != Grammar::MUT;
      break;
    case Grammar::RuleTypeArguments:
    case Grammar::RuleGenerics:
      lexeme.glues_left = type == Grammar::LESS || type == Grammar::GREATER;
      lexeme.glues_right = type == Grammar::LESS;
      break;
    case Grammar::RuleClosure:
      if (type == Grammar::BAR) {
        const bool opens =
            static_cast<Grammar::ClosureContext*>(rule)->BAR(0)->getSymbol() == token;
        (opens ? lexeme.glues_right : lexeme.glues_left) = true;
      }
      lexeme.unfinished = type == Grammar::OR || lexeme.glues_left;
      break;
    case Grammar::RuleSubscript:
    case Grammar::RuleSinglePattern:
      lexeme.glues_left = range && token != rule->start;
      lexeme.glues_right = refers || (range && token != rule->stop);
      break;
    case Grammar::RuleMacro:
    case Grammar::RuleMatches:
      lexeme.glues_left = type == Grammar::BANG;
      break;
    case Grammar::RuleBase:
    case Grammar::RulePatternValue:
      lexeme.glues_right = token != rule->stop;
      break;
    case Grammar::RuleType:
      lexeme.glues_right = refers;
      break;
    case Grammar::RuleCast:
    case Grammar::RuleClause:
      lexeme.continues = true;
      break;
    default:
      break;
  }
}

void classify(antlr4::Token* token, Rule* rule, Lexeme& lexeme) {
  const size_t type = token->getType();
  if (type >= Grammar::OPEN_PAREN && type <= Grammar::CLOSE_BRACE) {
    classify_bracket(token, rule, lexeme);
    return;
  }
  const auto among = [type](std::initializer_list<size_t> types) {
    return std::find(types.begin(), types.end(), type) != types.end();
  };
  if (rule->getRuleIndex() == Grammar::RuleRuleItem && type != Grammar::SEMICOLON) {
    lexeme.glues_left = among({Grammar::MINUS, Grammar::COMMA});
    lexeme.continues = type == Grammar::COLON;
    lexeme.unfinished = type != Grammar::RULE;
    return;
  }
  if (among({Grammar::COMMA, Grammar::SEMICOLON, Grammar::COLON, Grammar::QUESTION,
             Grammar::TUPLE_INDEX, Grammar::DOT, Grammar::PATH_SEPARATOR, Grammar::HASH})) {
    lexeme.glues_left = type != Grammar::HASH;
    lexeme.glues_right = among({Grammar::DOT, Grammar::PATH_SEPARATOR, Grammar::HASH});
    lexeme.continues = among({Grammar::DOT, Grammar::TUPLE_INDEX});
    return;
  }
  classify_by_rule(token, rule, lexeme);
  if (among({Grammar::ARROW, Grammar::FAT_ARROW, Grammar::ASSIGN})) {
    lexeme.continues = lexeme.unfinished = true;
  }
}

// The first token of the head that the brace of `rule` ends, if it ends one.
antlr4::Token* head_of(Rule* rule) {
  if (rule->getRuleIndex() != Grammar::RuleBlock) return rule->start;
  const size_t outer = outer_rule(rule)->getRuleIndex();
  const bool headed = outer == Grammar::RuleIfExpr || outer == Grammar::RuleForExpr ||
                      outer == Grammar::RuleWhileExpr || outer == Grammar::RuleFunctionItem;
  if (!headed) return rule->start;
  Rule* first = outer_rule(rule);
  while (outer_rule(first)->getRuleIndex() == Grammar::RuleIfExpr) first = outer_rule(first);
  return first->start;
}

// Marks the tokens of a clause after its first, except those that brackets indent.
void mark_inside(const Rule* clause, const std::vector<size_t>& lexeme_of,
                 std::vector<Lexeme>& all) {
  size_t depth = 0;
  for (size_t i = lexeme_of[clause->start->getTokenIndex()] + 1;
       i <= lexeme_of[clause->stop->getTokenIndex()]; ++i) {
    all[i].inside_clause = depth == 0;
    depth += all[i].role == Lexeme::Role::Opens ? 1 : 0;
    depth -= all[i].role == Lexeme::Role::Closes ? 1 : 0;
  }
}

// The first arrow of a pipeline, if `link` starts right under it.
antlr4::Token* arrow_above(Rule* link) {
  antlr4::Token* const first =
      static_cast<Grammar::PipelineContext*>(outer_rule(link))->link(0)->start;
  const bool under = first != link->start &&
                     first->getCharPositionInLine() == link->start->getCharPositionInLine();
  return under ? first : nullptr;
}

}  // namespace

std::vector<Lexeme> lexemes_of(std::string_view text) {
  antlr4::ANTLRInputStream input{std::string(text)};
  hfc_grammar::HfLexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  Grammar parser(&tokens);
  parser.removeErrorListeners();
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);
  Rule* const file = parser.file();

  std::vector<Lexeme> all;
  std::vector<size_t> lexeme_of;  // By token.
  size_t line = 1;
  size_t offset = 0;
  size_t open_comments = 0;
  for (antlr4::Token* token : tokens.getTokens()) {
    if (token->getType() == antlr4::Token::EOF) break;
    const std::string spelling = token->getText();
    if (open_comments != 0) {
      all.back().text += spelling;
    } else {
      const bool comment = token->getChannel() != antlr4::Token::DEFAULT_CHANNEL;
      all.push_back({spelling, comment ? Lexeme::Role::Comment : Lexeme::Role::Plain,
                     token->getLine() - line, token->getStartIndex() - offset});
    }
    lexeme_of.push_back(all.size() - 1);
    if (token->getType() == Grammar::COMMENT_OPEN) ++open_comments;
    if (token->getType() == Grammar::COMMENT_CLOSE) --open_comments;
    line = token->getLine() + static_cast<size_t>(std::ranges::count(spelling, '\n'));
    offset = token->getStopIndex() + 1;
  }

  std::vector<const Rule*> clauses;
  for (std::vector<Rule*> todo = {file}; !todo.empty();) {
    Rule* const rule = todo.back();
    todo.pop_back();
    if (rule->getRuleIndex() == Grammar::RuleClause) clauses.push_back(rule);
    for (antlr4::tree::ParseTree* child : rule->children) {
      auto* const leaf = dynamic_cast<antlr4::tree::TerminalNode*>(child);
      if (leaf == nullptr) {
        todo.push_back(static_cast<Rule*>(child));
      } else if (antlr4::Token* token = leaf->getSymbol(); token->getType() != antlr4::Token::EOF) {
        Lexeme& lexeme = all[lexeme_of[token->getTokenIndex()]];
        classify(token, rule, lexeme);
        if (token->getType() == Grammar::OPEN_BRACE)
          lexeme.head = lexeme_of[head_of(rule)->getTokenIndex()];
        const antlr4::Token* const above =
            rule->getRuleIndex() == Grammar::RuleLink ? arrow_above(rule) : nullptr;
        if (above != nullptr) lexeme.under = lexeme_of[above->getTokenIndex()];
      }
    }
  }
  for (const Rule* clause : clauses) mark_inside(clause, lexeme_of, all);
  return all;
}

}  // namespace hfc
