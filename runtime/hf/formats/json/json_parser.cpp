#include "hf/formats/json/json_parser.h"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <vector>

#include "hf/formats/json/json_style.h"
#include "hf/formats/table_rows.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/values/text.h"

namespace hf::io {
namespace {

bool is_json_number(std::string_view word) {
  size_t at = word.starts_with('-');
  const auto digits = [&] {
    const size_t start = at;
    while (at < word.size() && word[at] >= '0' && word[at] <= '9') ++at;
    return at > start;
  };
  const auto eat = [&](char c) { return at < word.size() && word[at] == c && ++at; };
  if (!eat('0') && !digits()) return false;
  if (eat('.') && !digits()) return false;
  if (eat('e') || eat('E')) {
    if (!eat('+')) eat('-');
    if (!digits()) return false;
  }
  return at == word.size();
}

// Python and JavaScript write these without quotes.
bool is_nonfinite_word(std::string_view word) {
  return word == "NaN" || word == "Infinity" || word == "-Infinity";
}

}  // namespace

size_t field_for_key(const Shape& shape, std::string_view key) {
  if (const size_t exact = find_json_name(shape, key); exact < shape.labels.size()) return exact;
  const std::string folded = fold_name(key);
  // A table's `_diff` is spelled exactly.
  const auto same = [&](const std::string& label) {
    return fold_name(label) == folded &&
           (shape.table == Shape::Table::None || (label != kDiff && key != kDiff));
  };
  return std::find_if(shape.labels.begin(), shape.labels.end(), same) - shape.labels.begin();
}

JsonParser::JsonParser(std::string_view text, Conventions& conventions, std::string_view input_name)
    : text_(text), conventions_(conventions), input_name_(input_name) {
  if (const size_t valid = text::valid_utf8_prefix(text); valid < text.size()) {
    fail_at(valid, "invalid UTF-8 at " + excerpt(text.substr(valid)));
  }
}

void JsonParser::fail_at(size_t offset, const std::string& cause) const {
  throw JsonError(offset, field_.empty() ? cause : "field " + std::string(field_) + ": " + cause);
}

void JsonParser::unexpected(const std::string& wanted) {
  peek();
  fail("invalid JSON: expected " + wanted +
       (at_ < text_.size() ? " at " + excerpt(text_.substr(at_)) : " after " + excerpt(text_)));
}

void JsonParser::mismatch(const Shape& shape, size_t start) {
  at_ = start;
  const std::string_view found = skip();
  const std::string shown = excerpt(found);
  const bool cut = shown.back() == '.';
  fail_at(start, "expected " + spell(shape) + ", found " + (cut ? shown : printable(found)));
}

char JsonParser::peek() {
  for (; at_ < text_.size(); ++at_) {
    const char c = text_[at_];
    if (c != ' ' && c != '\t' && c != '\r' && c != '\n') return c;
  }
  return 0;
}

bool JsonParser::eat(char c) { return peek() == c && ++at_; }

void JsonParser::finish() {
  peek();
  if (at_ < text_.size()) unexpected("nothing more");
}

bool JsonParser::open(char opener, char closer) {
  if (!eat(opener)) unexpected(opener == '[' ? "an array" : "an object");
  if (eat(closer)) return false;
  if (++depth_ > kMaxJsonDepth) {
    fail("JSON nesting is deeper than the limit of " + std::to_string(kMaxJsonDepth));
  }
  return true;
}

bool JsonParser::next(char closer) {
  if (eat(',')) return true;
  if (!eat(closer)) unexpected(std::string("',' or '") + closer + "'");
  --depth_;
  return false;
}

std::string_view JsonParser::key(bool wanted) {
  const std::string_view name = read_string(wanted);
  if (!eat(':')) unexpected("':'");
  return name;
}

std::string_view JsonParser::word() {
  const auto inside = [](char c) {
    return (c >= '0' && c <= '9') || ((c | 0x20) >= 'a' && (c | 0x20) <= 'z') || c == '.' ||
           c == '-' || c == '+';
  };
  peek();
  const size_t start = at_;
  while (at_ < text_.size() && inside(text_[at_])) ++at_;
  return text_.substr(start, at_ - start);
}

std::string_view JsonParser::read_string(bool wanted) {
  if (!eat('"')) unexpected("a string");
  const size_t opened = at_ - 1;
  unescaped_.clear();
  for (size_t run = at_; at_ < text_.size();) {
    const uint8_t c = text_[at_++];
    if (c < 0x20) fail("invalid JSON: a raw control character in " + excerpt(text_.substr(opened)));
    if (c != '"' && c != '\\') continue;
    const std::string_view plain = text_.substr(run, at_ - 1 - run);
    if (c == '"' && unescaped_.empty()) return plain;
    unescaped_ += plain;
    if (c == '"') return unescaped_;
    unescape(wanted);
    run = at_;
  }
  fail_at(opened, "invalid JSON: the quote is never closed in " + excerpt(text_.substr(opened)));
}

char32_t JsonParser::hex_digits() {
  const std::string_view digits = text_.substr(at_, 4);
  uint32_t value = 0;
  if (std::from_chars(digits.begin(), digits.end(), value, 16).ptr - digits.begin() != 4) {
    unexpected("four hexadecimal digits");
  }
  at_ += 4;
  return value;
}

void JsonParser::unescape(bool wanted) {
  const size_t start = at_ - 1;
  const char letter = at_ < text_.size() ? text_[at_++] : '?';
  if (const size_t known = std::string_view("\"\\/bfnrt").find(letter); known != text_.npos) {
    unescaped_ += "\"\\/\b\f\n\r\t"[known];
    return;
  }
  char32_t c = letter == 'u' ? hex_digits() : kNotUtf8;
  if (c >= 0xd800 && c < 0xdc00 && text_.substr(at_).starts_with("\\u")) {
    at_ += 2;
    const char32_t low = hex_digits();
    if (low >= 0xdc00 && low < 0xe000) c = 0x10000 + ((c - 0xd800) << 10) + (low - 0xdc00);
  }
  if (!wanted && c >= 0xd800 && c < 0xe000) c = U'\ufffd';
  if (c == kNotUtf8 || (c >= 0xd800 && c < 0xe000)) {
    fail_at(start, "invalid JSON: bad escape " + excerpt(text_.substr(start, at_ - start)));
  }
  append_character(unescaped_, c);
}

std::string_view JsonParser::skip() {
  const char first = peek();
  const size_t start = at_;
  if (first == '"') {
    read_string(/*wanted=*/false);
  } else if (first == '[') {
    array([&] { skip(); });
  } else if (first == '{') {
    object([&](std::string_view) { skip(); }, /*keys_wanted=*/false);
  } else if (const std::string_view w = word(); !is_json_number(w) && w != "true" && w != "false" &&
                                                w != "null" && !is_nonfinite_word(w)) {
    at_ = start;
    unexpected("a value");
  }
  return text_.substr(start, at_ - start);
}

void JsonParser::value(const Shape& shape, std::string& out) {
  const char first = peek();
  switch (shape.kind) {
    case Kind::String:
      if (first != '"') break;
      return put_text(out, string());
    case Kind::Json: {
      std::string text;
      compact(text);
      return put_text(out, text == "null" ? "" : text);
    }
    case Kind::Option:
      if (text_.substr(at_).starts_with("null")) {
        skip();
        return put_bits(out, 0, 1);
      }
      put_bits(out, 1, 1);
      return value(shape.parts[0], out);
    case Kind::Tuple:
      return tuple(shape, out);
    case Kind::Struct:
      if (first != '{') break;
      return shape.json.empty() ? fields(shape, out) : styled_object(shape, out);
    case Kind::Enum:
      if (first == '{' && !json_tag(shape).empty()) return styled_object(shape, out);
      if (first != '{' && first != '"') break;
      return variant(shape, out);
    case Kind::Vec:
    case Kind::Set:
    case Kind::Map:
      if (first != '[' && (first != '{' || shape.kind != Kind::Map)) break;
      return collection(shape, out);
    default:
      return scalar(shape, out);
  }
  mismatch(shape, at_);
}

void JsonParser::scalar(const Shape& shape, std::string& out) {
  const Kind kind = shape.kind;
  const size_t start = at_;
  const bool quoted = peek() == '"';
  const std::string_view text = quoted ? string() : word();
  const bool counts = is_number(kind) || kind == Kind::Decimal;
  bool right_form;
  if (quoted) {
    right_form =
        kind == Kind::Char || kind == Kind::Timestamp || kind == Kind::Duration ||
        kind == Kind::Date || (counts && is_json_number(text)) ||
        (kind == Kind::F64 && (is_nonfinite_word(text) || text == "inf" || text == "-inf"));
  } else if (kind == Kind::Bool) {
    right_form = text == "true" || text == "false";
  } else {
    right_form = ((counts || kind == Kind::Timestamp) && is_json_number(text)) ||
                 (kind == Kind::F64 && is_nonfinite_word(text));
  }
  if (!right_form) mismatch(shape, start);

  uint64_t bits = 0;
  conventions_.decimal = Decimal::Point;
  const Fit fit = kind == Kind::Decimal ? read_decimal(shape, text, conventions_, out)
                                        : read_scalar(kind, text, conventions_, bits);
  if (fit != Fit::Yes) fail_at(start, explain(fit, text, shape, input_name_));
  if (kind != Kind::Decimal) put_bits(out, bits, width_of(kind));
}

// Appends the next value without its blanks.
void JsonParser::compact(std::string& text) {
  const char first = peek();
  if (first == '"') return append_json_string(text, string());
  if (first != '[' && first != '{') {
    const std::string_view word = skip();
    return is_nonfinite_word(word) ? append_json_string(text, word) : void(text += word);
  }
  const size_t start = (text += first).size();
  const auto separate = [&] { text.append(text.size() > start, ','); };
  if (first == '[') {
    array([&] { separate(), compact(text); });
  } else {
    object([&](std::string_view name) {
      separate();
      append_json_string(text, name);
      compact(text += ':');
    });
  }
  text += first == '[' ? ']' : '}';
}

// Also one entry of a Map.
void JsonParser::tuple(const Shape& shape, std::string& out) {
  const bool bracket = peek() == '[';
  const size_t start = at_;
  size_t count = 0;
  if (bracket) {
    array([&] {
      if (count < shape.parts.size()) {
        value(shape.parts[count], out);
      } else {
        skip();
      }
      ++count;
    });
  }
  if (!bracket || count != shape.parts.size()) mismatch({Kind::Tuple, shape.parts}, start);
}

// While keys come in the order of the fields, values are encoded in place. After that their
// positions are noted, and they are read once the object has been seen whole.
size_t JsonParser::rows(const Shape& shape, std::string& out) {
  const size_t start = out.size();
  diff_offset_ = 0;
  value(shape, out);
  if (shape.table != Shape::Table::Grows) return 1;
  const int64_t copies = diff_at(diff_offset_);
  if (const std::string cause = check_copies(copies, out.size() - start); !cause.empty())
    fail_at(diff_offset_, cause);
  repeat_row(out, start, copies);
  return copies;
}

int64_t JsonParser::diff_at(size_t offset) {
  if (offset == 0) return 1;
  const size_t resume = std::exchange(at_, offset);
  const std::string_view outer = std::exchange(field_, kDiff);
  std::string encoded;
  value({Kind::Option, {{Kind::I64}}}, encoded);
  at_ = resume;
  field_ = outer;
  ByteReader in(encoded);
  return in.bits(1) != 0 ? static_cast<int64_t>(in.bits(sizeof(int64_t))) : 1;
}

void JsonParser::fields(const Shape& shape, std::string& out) {
  struct Found {
    size_t at = 0;
    bool exact = false;
  };
  const size_t start = at_, count = shape.parts.size();
  const std::string_view outer = field_;
  const auto read_field = [&](size_t index) {
    field_ = shape.labels[index];
    value(shape.parts[index], out);
    field_ = outer;
  };
  size_t done = 0;
  std::vector<Found> later;
  object(
      [&](std::string_view name) {
        if (shape.table != Shape::Table::None && name == kDiff) diff_offset_ = at_;
        if (done < count && name == shape.labels[done] && (later.empty() || !later[done].exact)) {
          return read_field(done++);
        }
        size_t index = find_json_name(shape, name);
        const bool exact = index < count;
        if (!exact && done < count) index = field_for_key(shape, name);
        if (index < count) {
          later.resize(count);
          if (exact && (index < done || later[index].exact)) {
            fail("the key " + excerpt(name) + " occurs twice");
          }
          if (!later[index].exact) later[index] = {at_, exact};
        }
        skip();
      },
      /*keys_wanted=*/false);
  const size_t end = at_;
  for (; done < count; ++done) {
    if (!later.empty() && later[done].at) {
      at_ = later[done].at;
      read_field(done);
    } else if (shape.parts[done].kind == Kind::Option) {
      put_bits(out, 0, 1);
    } else if (is_beside_key(shape, done) && diff_at(diff_offset_) < 0) {
      put_filler(shape.parts[done], out);
    } else {
      fail_at(start, "the field " + shape.labels[done] + " of " + shape.name + " is missing from " +
                         excerpt(text_.substr(start, end - start)));
    }
  }
  at_ = end;
}

void JsonParser::variant(const Shape& shape, std::string& out) {
  const size_t start = at_;
  const auto choose = [&](std::string_view name) -> const Shape& {
    const size_t index = find_json_name(shape, name);
    if (index == shape.labels.size()) {
      fail_at(start, excerpt(name) + " is not a variant of " + shape.name);
    }
    put_bits(out, index, 4);
    return shape.parts[index];
  };
  if (peek() == '"') {
    const std::string_view name = string();
    if (!is_unit(choose(name))) fail_at(start, "the variant " + excerpt(name) + " needs a value");
    return;
  }
  size_t members = 0;
  object([&](std::string_view name) {
    if (++members > 1) fail_at(start, "a value of " + shape.name + " has only one variant");
    value(choose(name), out);
  });
  if (members == 0) mismatch(shape, start);
}

// An object's keys are always strings, whatever they stand for.
void JsonParser::map_key(const Shape& shape, std::string_view key, std::string& out) {
  if (shape.kind == Kind::String) return put_text(out, key);
  if (shape.kind == Kind::Enum) {
    const size_t index = find_json_name(shape, key);
    if (index == shape.labels.size() || !is_unit(shape.parts[index]))
      fail("the key " + excerpt(key) + " is not a plain variant of " + shape.name);
    return put_bits(out, index, 4);
  }
  uint64_t bits = 0;
  conventions_.decimal = Decimal::Point;
  const Fit fit = read_scalar(shape.kind, key, conventions_, bits);
  if (fit != Fit::Yes) fail("the key " + explain(fit, key, shape, input_name_));
  put_bits(out, bits, width_of(shape.kind));
}

void JsonParser::collection(const Shape& shape, std::string& out) {
  const size_t count_at = out.size();
  uint32_t count = 0;
  put_bits(out, 0, 4);
  if (peek() == '[') {
    array([&] {
      ++count;
      shape.kind == Kind::Map ? tuple(shape, out) : value(shape.parts[0], out);
    });
  } else {
    if (!is_scalar(shape.parts[0].kind) && shape.parts[0].kind != Kind::Enum) mismatch(shape, at_);
    object([&](std::string_view name) {
      ++count;
      map_key(shape.parts[0], name, out);
      value(shape.parts[1], out);
    });
  }
  std::memcpy(out.data() + count_at, &count, sizeof count);
}

}  // namespace hf::io
