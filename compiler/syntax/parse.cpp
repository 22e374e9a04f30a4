// Runs the generated parser one item at a time, so that an error costs only its own item, and
// words its failures for people.
#include "compiler/syntax/parse.h"

#include <fmt/core.h>

#include <algorithm>

#include "compiler/support/utf8.h"
#include "compiler/syntax/builder.h"
#include "compiler/syntax/diagnostic_kinds.h"
#include "compiler/syntax/sql_hints.h"

namespace hfc {
namespace {

using antlr4::Token;
using hfc_grammar::HfLexer;
using hfc_grammar::HfParser;

constexpr size_t kMaxSyntaxErrors = 20;

int nesting_change(const Token* token) {
  switch (token->getType()) {
    case HfLexer::OPEN_PAREN:
    case HfLexer::OPEN_BRACKET:
    case HfLexer::OPEN_BRACE:
      return 1;
    case HfLexer::CLOSE_PAREN:
    case HfLexer::CLOSE_BRACKET:
    case HfLexer::CLOSE_BRACE:
      return -1;
    default:
      return 0;
  }
}

// Stops the parser's recursion where no bracket is involved, as in `return return return ...`.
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

// Where the parser gave up, and what would have let it go on.
struct Stuck {
  Token* token;
  antlr4::misc::IntervalSet expected;
  size_t rule;
  bool after_query = false;

  bool expects(size_t type) const { return expected.contains(type); }
};

class ThrowWhenStuck : public antlr4::DefaultErrorStrategy {
 public:
  void reportError(antlr4::Parser* parser, const antlr4::RecognitionException& error) override {
    // After looking ahead, the parser's state no longer describes the token that is at fault.
    Token* const token = error.getOffendingToken();
    throw Stuck{token,
                token == parser->getCurrentToken() ? parser->getExpectedTokens()
                                                   : antlr4::misc::IntervalSet(),
                parser->getContext()->getRuleIndex()};
  }
  Token* recoverInline(antlr4::Parser* parser) override {
    throw Stuck{parser->getCurrentToken(), parser->getExpectedTokens(),
                parser->getContext()->getRuleIndex(),
                parser->getContext()->getRuleContext<HfParser::QueryContext>(0) != nullptr};
  }
  void sync(antlr4::Parser* /*parser*/) override {}
};

class FileParser {
 public:
  FileParser(std::string_view text, AstBuilder builder, Diagnostics& diagnostics)
      : input_(std::string(text)), builder_(std::move(builder)), diagnostics_(diagnostics) {
    lexer_.removeErrorListeners();
    parser_.removeErrorListeners();
    parser_.setErrorHandler(std::make_shared<ThrowWhenStuck>());
    parser_.addParseListener(&depth_limit_);
    parser_.getInterpreter<antlr4::atn::ParserATNSimulator>()->setPredictionMode(
        antlr4::atn::PredictionMode::SLL);
  }

  ast::File parse() {
    ast::File file;
    try {
      check_tokens();
    } catch (const SyntaxError& error) {
      report(error);
      return file;
    }
    for (size_t start = tokens_.LT(1)->getTokenIndex(); errors_ < kMaxSyntaxErrors;) {
      parser_.reset();  // Frees the previous item's tree.
      depth_limit_.reset();
      tokens_.seek(start);
      if (tokens_.LA(1) == Token::EOF) break;
      parse_item(file);
      start = tokens_.index();
    }
    return file;
  }

 private:
  SourceRange range(const Token* token) const { return builder_.range(token, token); }

  void report(const SyntaxError& error) {
    ++errors_;
    diagnostics_.report(error.kind, error.range, error.message).help(error.fix);
  }

  // What makes all that follows meaningless: an open comment or string, or runaway brackets.
  void check_tokens() {
    tokens_.fill();
    std::vector<const Token*> comments;
    int depth = 0;
    for (const Token* token : tokens_.getTokens()) {
      depth = std::max(depth + nesting_change(token), 0);
      if (depth > static_cast<int>(ast::kMaxNesting)) nested_too_deeply(range(token));
      if (token->getType() == HfLexer::COMMENT_OPEN) comments.push_back(token);
      if (token->getType() == HfLexer::COMMENT_CLOSE) comments.pop_back();
      if (token->getType() == HfLexer::UNKNOWN && token->getText() == "\"") {
        throw SyntaxError{diag::kSyntax, range(token), "this string is never closed"};
      }
    }
    if (!comments.empty()) {
      throw SyntaxError{diag::kSyntax, range(comments.front()), "this comment is never closed",
                        "add `*/`; block comments nest"};
    }
  }

  void parse_item(ast::File& file) {
    const size_t start = tokens_.index();
    try {
      builder_.item(parser_.item(), file);
    } catch (const SyntaxError& error) {
      report(error);
      skip_item(start, tokens_.LT(-1)->getTokenIndex());
    } catch (const Stuck& stuck) {
      report(explain(stuck, start));
      skip_item(start, std::max(stuck.token->getTokenIndex(), start + 1) - 1);
    }
  }

  // Moves past `last_good` to where the next item seems to start: a first column that is not in
  // the middle of an expression, or a semicolon or brace outside all brackets.
  void skip_item(size_t start, size_t last_good) {
    tokens_.seek(start);
    for (int depth = 0; tokens_.LA(1) != Token::EOF;) {
      const Token* const token = tokens_.LT(1);
      depth += nesting_change(token);
      tokens_.consume();
      if (token->getTokenIndex() < last_good) continue;
      const Token* const next = tokens_.LT(1);
      const bool ends = token->getType() == HfLexer::SEMICOLON ||
                        (token->getType() == HfLexer::CLOSE_BRACE && depth == 0);
      const bool at_margin = next->getCharPositionInLine() == 0 && nesting_change(next) >= 0 &&
                             next->getType() != HfLexer::ARROW;
      if ((ends && depth <= 0) || (at_margin && (ends || depth <= 0))) return;
    }
  }

  std::string expectation(const Stuck& stuck) const {
    if (stuck.expects(HfLexer::FLOAT) && stuck.expects(HfLexer::MATCH)) return "an expression";
    if (stuck.expects(HfLexer::EXTERN) && stuck.expects(HfLexer::OPEN_BRACKET)) return "an item";
    if (stuck.expects(HfLexer::EXTERN)) return "a field's name";
    if (stuck.expects(HfLexer::IMPL)) return "a type";
    if (stuck.expects(HfLexer::UNDERSCORE)) return "a pattern";
    if (stuck.expects(HfLexer::IDENTIFIER)) return "a name";
    if (stuck.expects(HfLexer::SEMICOLON)) return "`;`";
    if (stuck.expected.size() > 3) return "";
    std::string all;
    for (const auto type : stuck.expected.toList()) {
      const std::string quoted(parser_.getVocabulary().getDisplayName(static_cast<size_t>(type)));
      const bool is_literal = quoted.starts_with('\'');
      all += (all.empty() ? "" : " or ") +
             (is_literal ? "`" + quoted.substr(1, quoted.size() - 2) + "`" : "a " + quoted);
    }
    return all;
  }

  // The item that starts at token `start`, as far as one token past `last`.
  std::vector<ast::Name> words(size_t start, const Token* last) {
    std::vector<ast::Name> all;
    for (tokens_.seek(start); tokens_.LA(1) != Token::EOF; tokens_.consume()) {
      const Token* const token = tokens_.LT(1);
      all.push_back({token->getText(), range(token)});
      if (token->getTokenIndex() > last->getTokenIndex()) return all;
    }
    all.resize(all.size() + (last->getType() == Token::EOF ? 2 : 1));
    return all;
  }

  SyntaxError explain(const Stuck& stuck, size_t start) {
    if (auto sql = explain_sql(words(start, stuck.token))) return *sql;
    const Token* const token = stuck.token;
    const size_t type = token->getType();
    const std::string found =
        type == Token::EOF ? "the end of the file" : "`" + token->getText().substr(0, 40) + "`";
    tokens_.seek(token->getTokenIndex());
    const Token* const previous = tokens_.LT(-1);
    const bool new_line = previous != nullptr && previous->getLine() < token->getLine();
    const bool in_block = stuck.rule == HfParser::RuleBlock &&
                          stuck.expects(HfLexer::CLOSE_BRACE) && type != Token::EOF &&
                          nesting_change(token) >= 0;
    const std::string wanted = in_block ? "`;`" : expectation(stuck);
    if (wanted == "`;`" && previous != nullptr && (new_line || type == Token::EOF)) {
      SourceRange after = range(previous);
      after.column += std::exchange(after.length, 1);
      return {diag::kSyntax, after, "expected `;` before " + found, "add `;` here"};
    }
    const std::string message = wanted.empty()
                                    ? fmt::format("{} is not expected here", found)
                                    : fmt::format("expected {}, found {}", wanted, found);
    return {diag::kSyntax, range(token), message, advice(stuck, wanted)};
  }

  static std::string advice(const Stuck& stuck, const std::string& wanted) {
    const size_t type = stuck.token->getType();
    if (wanted == "a field's name" && stuck.rule == HfParser::RuleLabel &&
        type >= HfLexer::OPEN_PAREN) {
      return "if this is a float, it needs a digit after its dot";
    }
    if (type == HfLexer::IMPL) return "types have no methods of their own: write a plain `fn`";
    if (type == HfLexer::LET && wanted == "an item") return "outside a function, use `const`";
    if (type == HfLexer::LIFETIME && wanted == "an expression") return "a String has double quotes";
    if (type == HfLexer::LESS && stuck.rule == HfParser::RulePipeline) {
      return "lifetimes follow `::`, as in `join::<'static>()`";
    }
    if (type == HfLexer::ASSIGN && wanted == "a name") return "a keyword cannot name a pipeline";
    if (stuck.after_query) return "the clauses are where, let, join, select, sort by and limit";
    if (stuck.rule == HfParser::RuleTableItem) {
      return "write `table t: Struct;`, `table t(a: A, b: B);` or `table t = \"t.csv\";`";
    }
    if (stuck.rule == HfParser::RuleRuleItem) return "write `rule head(x) :- atom(x), …;`";
    if (stuck.rule == HfParser::RulePipeline) return "stages are joined by `->`";
    if (stuck.rule == HfParser::RuleLetStatement) return "a `let` needs a value";
    if (stuck.rule == HfParser::RuleInputItem) return "an input needs a type: `input name: T;`";
    if (wanted == "a name" && type >= HfLexer::AS && type <= HfLexer::WHILE) {
      return fmt::format("`{}` is a keyword: choose another name", stuck.token->getText());
    }
    return "";
  }

  antlr4::ANTLRInputStream input_;
  HfLexer lexer_{&input_};
  antlr4::CommonTokenStream tokens_{&lexer_};
  AstBuilder builder_;
  RuleDepthLimit depth_limit_{builder_};
  HfParser parser_{&tokens_};
  Diagnostics& diagnostics_;
  size_t errors_ = 0;
};

}  // namespace

ast::File parse_file(std::string_view text, FileId file, Diagnostics& diagnostics) {
  text = without_byte_order_mark(text);
  const std::string_view valid = text.substr(0, valid_utf8_prefix(text));
  if (valid.size() == text.size()) return FileParser(text, AstBuilder(file), diagnostics).parse();
  const auto line = static_cast<uint32_t>(std::ranges::count(valid, '\n') + 1);
  const auto column =
      static_cast<uint32_t>(decode_utf8(valid.substr(valid.rfind('\n') + 1)).size());
  diagnostics
      .report(diag::kInvalidUtf8, {file, line, column + 1, 1},
              fmt::format("byte 0x{:02X} is not valid UTF-8",
                          static_cast<unsigned char>(text[valid.size()])))
      .help("save the file as UTF-8");
  return {};
}

ast::File parse_translation(const SourceFile& file, Diagnostics& diagnostics) {
  return FileParser(file.translation, AstBuilder(file.origins), diagnostics).parse();
}

ast::File parse_generated(std::string_view text, SourceRange use) {
  Diagnostics diagnostics;
  ast::File file = FileParser(text, AstBuilder(std::vector{use}), diagnostics).parse();
  return diagnostics.has_errors() ? ast::File() : std::move(file);
}

}  // namespace hfc
