#include "compiler/syntax/literals.h"

#include <fmt/core.h>
#include <llvm/ADT/StringExtras.h>

#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "compiler/support/utf8.h"
#include "compiler/syntax/diagnostic_kinds.h"

namespace hfc {
namespace {

using LiteralKind = ast::Literal::Kind;

[[noreturn]] void bad_literal(const ast::Name& token, std::string message, std::string fix = "") {
  throw SyntaxError{diag::kBadLiteral, token.range, std::move(message), std::move(fix)};
}

std::optional<uint64_t> nanoseconds_in(std::string_view unit) {
  constexpr uint64_t kSecond = 1'000'000'000;
  constexpr std::array<std::pair<std::string_view, uint64_t>, 7> kUnits = {
      {{"ns", 1},
       {"us", 1'000},
       {"ms", 1'000'000},
       {"s", kSecond},
       {"m", 60 * kSecond},
       {"h", 3'600 * kSecond},
       {"d", 86'400 * kSecond}}};
  for (const auto& [name, size] : kUnits) {
    if (name == unit) return size;
  }
  return std::nullopt;
}

bool is_integer_suffix(std::string_view suffix) {
  if (!suffix.starts_with('i') && !suffix.starts_with('u')) return false;
  const std::string_view bits = suffix.substr(1);
  return bits == "8" || bits == "16" || bits == "32" || bits == "64" || bits == "size";
}

[[noreturn]] void bad_suffix(const ast::Name& token, std::string_view suffix) {
  bad_literal(token, fmt::format("`{}` is not a suffix for this number", suffix),
              "a suffix is a type, such as u8 or f64, or one of the units ns, us, ms, s, m, h, d");
}

ast::Literal float_literal(const ast::Name& token, std::string_view digits) {
  ast::Literal literal{.kind = LiteralKind::Float};
  const char* const end = digits.data() + digits.size();
  const auto [rest, error] = std::from_chars(digits.data(), end, literal.real);
  if (error != std::errc()) bad_literal(token, "this number is out of range for f64");
  const std::string_view suffix(rest, end);
  if (suffix.empty()) literal.text = digits;
  if (suffix.empty() || suffix == "f64") return literal;
  const std::optional<uint64_t> unit = nanoseconds_in(suffix);
  if (!unit) bad_suffix(token, suffix);
  const double nanoseconds = std::round(literal.real * static_cast<double>(*unit));
  if (nanoseconds >= 0x1p63) bad_literal(token, "a Duration is at most 292 years");
  return {.kind = LiteralKind::Duration, .magnitude = static_cast<uint64_t>(nanoseconds)};
}

// Consumes what follows the backslash of a \x or \u escape.
char32_t numeric_escape(const ast::Name& token, std::string_view& rest) {
  const bool unicode = rest.starts_with("u{");
  const size_t end = unicode ? rest.find('}') : 3;
  uint32_t point = 0;
  const bool valid = (unicode || rest.starts_with('x')) && end <= rest.size() &&
                     llvm::to_integer(rest.substr(0, end).substr(unicode ? 2 : 1), point, 16);
  if (!valid || point > (unicode ? 0x10FFFFU : 0x7FU) || (point >= 0xD800 && point < 0xE000)) {
    bad_literal(token, "this literal has an unknown escape",
                R"(the escapes are \n \r \t \0 \\ \' \" \x7F and \u{10FFFF})");
  }
  rest.remove_prefix(unicode ? end + 1 : end);
  return point;
}

std::string unescape(const ast::Name& token) {
  constexpr std::string_view kEscapes = "nrt0\\'\"";
  constexpr std::string_view kMeanings("\n\r\t\0\\'\"", kEscapes.size());
  std::string_view rest = std::string_view(token.text).substr(1, token.text.size() - 2);
  std::string value;
  while (!rest.empty()) {
    const char c = rest.front();
    rest.remove_prefix(1);
    if (c != '\\') {
      if (c != '\r' || !rest.starts_with('\n')) value += c;
    } else if (rest.starts_with('\n') || rest.starts_with('\r')) {
      rest.remove_prefix(std::min(rest.find_first_not_of(" \t\r\n"), rest.size()));
    } else if (!rest.empty() && kEscapes.find(rest.front()) != std::string_view::npos) {
      value += kMeanings[kEscapes.find(rest.front())];
      rest.remove_prefix(1);
    } else {
      value += encode_utf8(std::u32string(1, numeric_escape(token, rest)));
    }
  }
  return value;
}

}  // namespace

ast::Literal number_literal(const ast::Name& token) {
  std::string text = token.text;
  std::erase(text, '_');
  const int base = text.starts_with("0x")   ? 16
                   : text.starts_with("0o") ? 8
                   : text.starts_with("0b") ? 2
                                            : 10;
  ast::Literal literal;
  const char* const end = text.data() + text.size();
  const auto [rest, error] =
      std::from_chars(text.data() + (base == 10 ? 0 : 2), end, literal.magnitude, base);
  const std::string_view suffix(rest, end);
  if (base == 10 && suffix.find_first_of(".eEf") == 0) return float_literal(token, text);
  if (error == std::errc::invalid_argument) bad_literal(token, "this number has no digits");
  if (error != std::errc()) bad_literal(token, "this integer does not fit in 64 bits");
  if (const std::optional<uint64_t> unit = nanoseconds_in(suffix)) {
    if (literal.magnitude > INT64_MAX / *unit)
      bad_literal(token, "a Duration is at most 292 years");
    return {.kind = LiteralKind::Duration, .magnitude = literal.magnitude * *unit};
  }
  if (!suffix.empty() && !is_integer_suffix(suffix)) bad_suffix(token, suffix);
  literal.text = suffix;
  return literal;
}

ast::Literal char_literal(const ast::Name& token) {
  const std::u32string value = decode_utf8(unescape(token));
  if (value.size() != 1) {
    bad_literal(token, "a char holds one character", "a String has double quotes");
  }
  return {.kind = LiteralKind::Char, .magnitude = value.front()};
}

std::string string_literal(const ast::Name& token) {
  if (!token.text.starts_with('r')) return unescape(token);
  const size_t fence = token.text.find('"');
  return token.text.substr(fence + 1, token.text.size() - 2 * fence - 1);
}

}  // namespace hfc
