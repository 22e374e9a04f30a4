// Runs the generated parser one item at a time, as far as the first error.
#include "format1/frozen/syntax/parse.h"

#include <algorithm>
#include <cassert>

#include "format1/frozen/support/utf8.h"
#include "format1/frozen/syntax/builder.h"
#include "format1/frozen/syntax/diagnostic_kinds.h"

namespace frozen {
namespace {

// Stops the parser's recursion.
class RuleDepthLimit : public antlr4::tree::ParseTreeListener {
 public:
  explicit RuleDepthLimit(const AstBuilder& builder) : builder_(builder) {}

  void enterEveryRule(antlr4::ParserRuleContext* rule) override {
    constexpr size_t kRulesPerLevel = 12;
    if (++depth_ > kRulesPerLevel * ast::kMaxNesting) {
      nested_too_deeply(builder_.range(rule->start, rule->start));
    }
  }
  void exitEveryRule(antlr4::ParserRuleContext* /*rule*/) override { --depth_; }
  void visitTerminal(antlr4::tree::TerminalNode* /*node*/) override {}
  void visitErrorNode(antlr4::tree::ErrorNode* /*node*/) override {}
  void reset() { depth_ = 0; }

 private:
  const AstBuilder& builder_;
  size_t depth_ = 0;
};

ast::File parse_items(std::string_view text, AstBuilder builder, Diagnostics& diagnostics) {
  antlr4::ANTLRInputStream input{std::string(text)};
  frozen_grammar::HfLexer lexer(&input);
  antlr4::CommonTokenStream tokens(&lexer);
  RuleDepthLimit depth_limit(builder);
  frozen_grammar::HfParser parser(&tokens);
  lexer.removeErrorListeners();
  parser.removeErrorListeners();
  parser.setErrorHandler(std::make_shared<antlr4::BailErrorStrategy>());
  parser.addParseListener(&depth_limit);
  parser.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
      antlr4::atn::PredictionMode::SLL);

  ast::File file;
  tokens.fill();
  try {
    for (size_t start = tokens.LT(1)->getTokenIndex();; start = tokens.index()) {
      parser.reset();  // Frees the previous item's tree.
      depth_limit.reset();
      tokens.seek(start);
      if (tokens.LA(1) == antlr4::Token::EOF) break;
      builder.item(parser.item(), file);
    }
  } catch (const SyntaxError& error) {
    diagnostics.report(error.kind, error.range, error.message);
  } catch (const antlr4::ParseCancellationException&) {
    const antlr4::Token* const token = parser.getCurrentToken();
    diagnostics.report(diag::kSyntax, builder.range(token, token), "this is not expected here");
  }
  return file;
}

}  // namespace

ast::File parse_file(std::string_view text, FileId file, Diagnostics& diagnostics) {
  text = without_byte_order_mark(text);
  if (valid_utf8_prefix(text) == text.size())
    return parse_items(text, AstBuilder(file), diagnostics);
  diagnostics.report(diag::kInvalidUtf8, {file, 1, 1, 1}, "the file is not valid UTF-8");
  return {};
}

ast::Function parse_builtin_function(std::string_view text, SourceRange use) {
  Diagnostics diagnostics;
  ast::File file = parse_items(text, AstBuilder(use), diagnostics);
  assert(!diagnostics.has_errors());
  return std::move(file.functions.at(0));
}

}  // namespace frozen
