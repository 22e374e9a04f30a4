#include "compiler/souffle/build_clauses.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

namespace hfc::souffle {
namespace {

constexpr size_t kDeepestTerm = 100;

class ClauseBuilder {
 public:
  explicit ClauseBuilder(const Places& places) : places_(places) {}

  Formula atom(Grammar::AtomContext* tree) {
    return {Formula::Kind::Atom, places_.of(tree), tree->name()->getText(),
            terms(tree->terms()->term())};
  }

  Formula disjunction(Grammar::DisjunctionContext* tree) {
    Formula any = {Formula::Kind::Or, places_.of(tree)};
    for (Grammar::ConjunctionContext* choice : tree->conjunction()) {
      Formula& all = any.parts.emplace_back(Formula{Formula::Kind::And, places_.of(choice)});
      for (Grammar::LiteralContext* each : choice->literal()) all.parts.push_back(literal(each));
    }
    return any;
  }

 private:
  Formula literal(Grammar::LiteralContext* tree) {
    using enum Formula::Kind;
    const SourceRange at = places_.of(tree);
    if (tree->literal() != nullptr) return {Not, at, "", {}, {literal(tree->literal())}};
    if (tree->atom() != nullptr) return atom(tree->atom());
    if (tree->disjunction() != nullptr) return disjunction(tree->disjunction());
    if (tree->TRUTH() != nullptr) return {tree->getText() == "true" ? And : Or, at};
    return {Constraint, at, (tree->TEST() != nullptr ? tree->start : tree->comparison)->getText(),
            terms(tree->term())};
  }

  std::vector<DatalogTerm> terms(const std::vector<Grammar::TermContext*>& trees) {
    if (++depth_ > kDeepestTerm && !trees.empty())
      fail(places_.of(trees[0]), fmt::format("this is nested more than {} deep", kDeepestTerm));
    std::vector<DatalogTerm> all;
    all.reserve(trees.size());
    for (Grammar::TermContext* each : trees) all.push_back(term(each));
    --depth_;
    return all;
  }

  DatalogTerm term(Grammar::TermContext* tree) {
    if (tree->primary() != nullptr) return primary(tree->primary());
    DatalogTerm made = {DatalogTerm::Kind::Functor, places_.of(tree->op), tree->op->getText(),
                        terms(tree->term())};
    if (made.text != "-" || made.args.size() == 2) return made;
    DatalogTerm& operand = made.args[0];
    const bool is_number =
        operand.kind == DatalogTerm::Kind::Integer || operand.kind == DatalogTerm::Kind::Float;
    if (is_number && !operand.text.starts_with('-') && !operand.text.ends_with('u'))
      return {operand.kind, made.range, "-" + operand.text};
    made.text = "neg";
    return made;
  }

  static std::string decimal(llvm::StringRef digits, SourceRange at) {
    const bool is_unsigned = digits.consume_back("u");
    const unsigned radix = digits.consume_front("0x") ? 16 : digits.consume_front("0b") ? 2 : 10;
    uint64_t value = 0;
    if (digits.getAsInteger(radix, value)) fail(at, "this number is too large");
    return fmt::format("{}{}", value, is_unsigned ? "u" : "");
  }

  static std::string address(llvm::StringRef parts, SourceRange at) {
    uint32_t value = 0;
    for (; !parts.empty(); parts = parts.split('.').second) {
      uint8_t part = 0;
      if (parts.split('.').first.getAsInteger(10, part)) fail(at, "this is no IP address");
      value = value << 8 | part;
    }
    return std::to_string(static_cast<int32_t>(value));
  }

  DatalogTerm primary(Grammar::PrimaryContext* tree) {
    using enum DatalogTerm::Kind;
    if (tree->aggregate() != nullptr) return aggregate(tree->aggregate());
    const SourceRange at = places_.of(tree);
    const std::string first = tree->start->getText();
    const auto arguments = [&] {
      return tree->terms() != nullptr ? terms(tree->terms()->term()) : std::vector<DatalogTerm>();
    };
    switch (tree->start->getType()) {
      case Grammar::IDENTIFIER:
        return {Variable, at, first};
      case Grammar::UNDERSCORE:
        return {Blank, at};
      case Grammar::NUMBER:
        return {Integer, at, decimal(first, at)};
      case Grammar::ADDRESS:
        return {Integer, at, address(first, at)};
      case Grammar::FLOAT:
        return {Float, at, first};
      case Grammar::STRING:
        return {Symbol, at, unquoted(tree->start, places_)};
      case Grammar::NIL:
        return {Nil, at};
      case Grammar::OPEN_BRACKET:
        return {Record, at, "", arguments()};
      case Grammar::DOLLAR:
        if (tree->name() == nullptr) refuse(at, "the counter `$`");
        return {Branch, at, tree->name()->getText(), arguments()};
      case Grammar::OPEN_PAREN:
        return terms({tree->term()})[0];
      case Grammar::AS:
        return {Cast, at, tree->name()->getText(), terms({tree->term()})};
      default:
        return {Functor, at, first, arguments()};
    }
  }

  DatalogTerm aggregate(Grammar::AggregateContext* tree) {
    DatalogTerm made = {DatalogTerm::Kind::Aggregate, places_.of(tree), tree->start->getText()};
    if (tree->term() != nullptr) made.args = terms({tree->term()});
    made.body = {tree->atom() != nullptr ? atom(tree->atom()) : disjunction(tree->disjunction())};
    return made;
  }

  const Places& places_;
  size_t depth_ = 0;
};

}  // namespace

SourceRange Places::of(const antlr4::Token* token) const {
  SourceRange range = lines[std::min(token->getLine(), lines.size()) - 1];
  range.column = static_cast<uint32_t>(token->getCharPositionInLine() + 1);
  range.length = static_cast<uint32_t>(token->getStopIndex() + 1 - token->getStartIndex());
  return range;
}

std::string unquoted(const antlr4::Token* token, const Places& places) {
  constexpr std::string_view kLetters = "\"'\\abfnrtv", kMeanings = "\"'\\\a\b\f\n\r\t\v";
  const std::string written = token->getText();
  std::string text;
  for (size_t at = 1; at + 1 < written.size(); ++at) {
    if (written[at] != '\\') {
      text += written[at];
    } else if (const size_t known = kLetters.find(written[++at]); known != kLetters.npos) {
      text += kMeanings[known];
    } else {
      fail(places.of(token), "this string has an unknown escape", "write a backslash as `\\\\`");
    }
  }
  return text;
}

std::vector<Clause> build_clauses(Grammar::ClauseContext* tree, const Places& places) {
  if (tree->subsumes != nullptr) refuse(places.of(tree->subsumes), "subsumption");
  ClauseBuilder builder(places);
  const Formula body = tree->disjunction() != nullptr
                           ? builder.disjunction(tree->disjunction())
                           : Formula{Formula::Kind::And, places.of(tree)};
  std::vector<Clause> clauses;
  for (Grammar::AtomContext* head : tree->atom()) clauses.push_back({builder.atom(head), body});
  return clauses;
}

}  // namespace hfc::souffle
