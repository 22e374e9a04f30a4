#include "compiler/ir/text/reader.h"

#include <fmt/format.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>
#include <llvm/Support/ConvertUTF.h>

#include <algorithm>
#include <utility>

#include "compiler/ir/text/spelling.h"

namespace hfc::ir_text {
namespace {

constexpr size_t kDeepestNesting = 2048;
constexpr std::array<std::string_view, 7> kLongSymbols = {"->", "=>", "::",  "Δ+",
                                                          "Δ±", "Δ⊔", "-inf"};

class Lexer {
 public:
  explicit Lexer(std::string_view text) : rest_(text) {}

  std::vector<Token> run() {
    const auto* valid = reinterpret_cast<const llvm::UTF8*>(rest_.data());
    const auto* start = valid;
    if (llvm::isLegalUTF8String(&valid, start + rest_.size()) == 0) {
      advance(valid - start);
      throw SyntaxError{here_, "the text is not valid UTF-8"};
    }
    std::vector<Token> tokens;
    do {
      skip_blanks();
      const std::string_view from = rest_;
      Token token{Token::End, "", "", here_};
      if (!rest_.empty()) scan(token, !tokens.empty() && tokens.back().raw == ".");
      token.raw = from.substr(0, from.size() - rest_.size());
      token.range.length = here_.column - token.range.column;
      tokens.push_back(std::move(token));
    } while (tokens.back().kind != Token::End);
    return tokens;
  }

 private:
  char at(size_t ahead) const { return ahead < rest_.size() ? rest_[ahead] : '\0'; }

  size_t span(size_t from, bool (*belongs)(char)) const {
    while (belongs(at(from))) ++from;
    return from;
  }

  std::string_view advance(size_t size) {
    const std::string_view passed = rest_.substr(0, size);
    for (const char c : passed) {
      if (c == '\n') here_ = {here_.file, here_.line + 1, 0, 1};
      if ((c & 0xc0) != 0x80) ++here_.column;
    }
    rest_.remove_prefix(passed.size());
    return passed;
  }

  void skip_blanks() {
    while (llvm::isSpace(at(0)) || rest_.starts_with("//")) {
      advance(at(0) == '/' ? rest_.find('\n') : 1);
    }
  }

  void scan(Token& token, bool after_dot) {
    const char first = at(0);
    if (is_digit(first) || (first == '-' && is_digit(at(1)))) return scan_number(token, after_dot);
    if (first == '"' || first == '`') {
      token.kind = first == '"' ? Token::String : Token::QuotedName;
      token.text = scan_quoted(first);
    } else if (is_word_char(first)) {
      token.kind = Token::Word;
      token.text = advance(span(0, is_word_char));
    } else {
      token.kind = Token::Symbol;
      size_t size = first == '\'' ? span(1, is_word_char) : llvm::getNumBytesForUTF8(first);
      for (const std::string_view symbol : kLongSymbols) {
        if (rest_.starts_with(symbol)) size = symbol.size();
      }
      token.text = advance(size);
    }
    if (token.is_name() && at(0) == '#') advance(span(1, is_digit));
  }

  // In x.0.1 the numbers are fields, not a fraction.
  void scan_number(Token& token, bool after_dot) {
    const size_t whole = span(1, is_digit);
    size_t size = whole;
    if (!after_dot && at(size) == '.' && is_digit(at(size + 1))) size = span(size + 1, is_digit);
    if (at(size) == 'e' && at(size + 1) != '\n') size = span(size + 2, is_digit);
    token.kind = size == whole ? Token::Integer : Token::Real;
    token.text = advance(size);
  }

  std::string scan_quoted(char mark) {
    const SourceRange start = here_;
    std::string text;
    for (advance(1); at(0) != mark; advance(1)) {
      if (rest_.empty() || at(0) == '\n') throw SyntaxError{start, "this quote is never closed"};
      if (at(0) != '\\') {
        text += at(0);
      } else if (at(1) == 'x' && at(2) >= '0' && at(2) <= '7' && llvm::isHexDigit(at(3))) {
        text += static_cast<char>(llvm::hexFromNibbles(at(2), at(3)));
        advance(3);
      } else if (at(1) == 'n' || at(1) == '\\' || at(1) == mark) {
        text += at(1) == 'n' ? '\n' : at(1);
        advance(1);
      } else {
        throw SyntaxError{here_, "unknown escape"};
      }
    }
    advance(1);
    return text;
  }

  std::string_view rest_;
  SourceRange here_ = {FileId(0), 1, 1, 1};
};

}  // namespace

Reader::Reader(Program& program)
    : types_(program.types), tokens_(Lexer(program.sources[FileId(0)].text).run()) {
  for (const TypeId id : types_.ids()) {
    if (!types_[id].name.empty()) named_types_.emplace(types_[id].name, id);
  }
}

const Token& Reader::peek(size_t ahead) const {
  return tokens_[std::min(position_ + ahead, tokens_.size() - 1)];
}

const Token& Reader::take() {
  if (peek().kind == Token::End) fail("more");
  return tokens_[position_++];
}

bool Reader::accept(std::string_view raw) {
  if (!at(raw)) return false;
  ++position_;
  return true;
}

void Reader::expect(std::string_view raw) {
  if (!accept(raw)) fail(fmt::format("'{}'", raw));
}

void Reader::fail(std::string_view wanted) const {
  const Token& found = peek();
  throw SyntaxError{found.range,
                    fmt::format("expected {}, found {}", wanted,
                                found.kind == Token::End ? "the end" : quote(found.raw, '\''))};
}

const Token& Reader::name() {
  if (!peek().is_name()) fail("a name");
  return take();
}

const Token& Reader::label() { return peek().kind == Token::Integer ? take() : name(); }

std::string Reader::string() {
  if (peek().kind != Token::String) fail("a string");
  return take().text;
}

uint32_t Reader::number() {
  uint32_t value = 0;
  if (llvm::StringRef(peek().raw).getAsInteger(10, value)) fail("a small whole number");
  take();
  return value;
}

size_t Reader::choice(std::span<const std::string_view> words) {
  for (size_t index = 0; index < words.size(); ++index) {
    if (accept(words[index])) return index;
  }
  fail(fmt::format("one of {}", fmt::join(words, ", ")));
}

TypeId Reader::type() {
  const Nesting nesting(*this);
  std::vector<TypeId> parts;
  if (accept("(")) {
    list(")", [&] { parts.push_back(type()); });
    return types_.tuple(std::move(parts));
  }
  const std::optional<TypeKind> kind = find_type_kind(peek().raw);
  if (!kind) return named_type();
  const SourceRange at = take().range;
  if (kind == TypeKind::Decimal) {
    const auto number_after = [&](std::string_view symbol) {
      expect(symbol);
      return static_cast<int>(std::min<uint32_t>(number(), Digits::kMost + 1));
    };
    const Digits digits{number_after("<"), number_after(",")};
    expect(">");
    if (!digits.valid()) throw SyntaxError{at, "no Decimal has such digits"};
    return types_.intern({.kind = *kind, .digits = digits});
  }
  while (parts.size() < type_argument_count(*kind)) {
    expect(parts.empty() ? "<" : ",");
    parts.push_back(type());
  }
  if (!parts.empty()) expect(">");
  return types_.get(*kind, std::move(parts));
}

TypeId Reader::named_type() {
  const auto found = named_types_.find(peek().text);
  if (!peek().is_name() || found == named_types_.end()) fail("a type");
  take();
  return found->second;
}

void Reader::declare_type(const Token& name, const Type& type) {
  if (name.text.empty() || !named_types_.emplace(name.text, types_.intern(type)).second) {
    throw SyntaxError{name.range, "a type needs a name of its own"};
  }
}

void Reader::Nesting::deepen() {
  if (++reader_.depth_ <= kDeepestNesting) return;
  throw SyntaxError{reader_.peek().range,
                    fmt::format("nested more than {} levels deep", kDeepestNesting)};
}

void LabelTable::define(const Token& label, size_t index) {
  if (indexes_.emplace(label.raw, index).second) return;
  throw SyntaxError{label.range, fmt::format("the {} {} is defined twice", kind_, label.raw)};
}

uint32_t LabelTable::find(const Token& label) const {
  if (has(label)) return indexes_.at(label.raw);
  throw SyntaxError{label.range, fmt::format("there is no {} {}", kind_, label.raw)};
}

}  // namespace hfc::ir_text
