// A pull parser for JSON that encodes values straight from the text, with no tree in between.
#pragma once

#include <string>
#include <string_view>
#include <utility>

#include "hf/formats/scalars/scalars.h"
#include "hf/values/error.h"

namespace hf::io {

constexpr size_t kMaxJsonDepth = 256;

class JsonError : public Error {
 public:
  JsonError(size_t at, std::string cause) : Error(std::move(cause)), offset(at) {}
  size_t offset;
};

// The field of a struct that a key names, if need be in another case or spacing; else their number.
size_t field_for_key(const Shape& shape, std::string_view key);

// Every method throws JsonError.
class JsonParser {
 public:
  // `input_name` is for messages that suggest an option.
  JsonParser(std::string_view text, Conventions& conventions, std::string_view input_name = {});

  // Appends the encoding of the next value.
  void value(const Shape& shape, std::string& out);
  // The same for an input's item, of which a table may get any number of copies. Gives the number.
  size_t rows(const Shape& shape, std::string& out);
  // Checks the next value and gives its text.
  std::string_view skip();
  // The result lasts until the next call of any method.
  std::string_view string() { return read_string(/*wanted=*/true); }
  // The next character that is not blank, or 0.
  char peek();
  // Requires that nothing is left.
  void finish();

  // `element()` must take one value.
  template <class Element>
  void array(Element element) {
    for (bool more = open('[', ']'); more; more = next(']')) element();
  }

  // `member(key)` must take one value.
  template <class Member>
  void object(Member member, bool keys_wanted = true) {
    for (bool more = open('{', '}'); more; more = next('}')) member(key(keys_wanted));
  }

  [[noreturn]] void fail(const std::string& cause) const { fail_at(at_, cause); }

 private:
  [[noreturn]] void fail_at(size_t offset, const std::string& cause) const;
  [[noreturn]] void unexpected(const std::string& wanted);
  [[noreturn]] void mismatch(const Shape& shape, size_t start);

  bool eat(char c);
  bool open(char opener, char closer);
  bool next(char closer);
  std::string_view key(bool wanted);
  std::string_view word();
  // Text that is not `wanted` may hold half of a surrogate pair, as JSON allows.
  std::string_view read_string(bool wanted);
  void unescape(bool wanted);
  char32_t hex_digits();

  void scalar(const Shape& shape, std::string& out);
  void compact(std::string& text);
  void tuple(const Shape& shape, std::string& out);
  void fields(const Shape& shape, std::string& out);
  int64_t diff_at(size_t offset);
  // styled_objects.cpp: those with a #[json].
  struct Object;
  void styled_object(const Shape& shape, std::string& out);
  void styled_fields(const Shape& shape, const Object& found, std::string& out);
  void tagged_variant(const Shape& shape, const Object& found, std::string& out);
  void variant(const Shape& shape, std::string& out);
  void map_key(const Shape& shape, std::string_view key, std::string& out);
  void collection(const Shape& shape, std::string& out);

  std::string_view text_;
  Conventions& conventions_;
  std::string_view input_name_;
  size_t at_ = 0, depth_ = 0;
  std::string_view field_;  // The innermost one being read.
  std::string unescaped_;
  size_t diff_offset_ = 0;  // Of the value of a table's `_diff`, if the latest row had one.
};

}  // namespace hf::io
