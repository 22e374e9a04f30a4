// The tokens of IR text, and the small phrases that every part of its parser needs.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/ir/program.h"

namespace hfc::ir_text {

struct SyntaxError {
  SourceRange range;
  std::string message;
};

struct Token {
  enum Kind : uint8_t { Word, QuotedName, Integer, Real, String, Symbol, End };

  Kind kind = End;
  std::string text;      // Without quotes, escapes or number.
  std::string_view raw;  // As written. For a name, this tells x from x#2.
  SourceRange range;

  bool is_name() const { return kind == Word || kind == QuotedName; }
};

// Every method may throw SyntaxError.
class Reader {
 public:
  // Reads program.sources' first file, and adds to program.types, whose names it knows.
  explicit Reader(Program& program);

  const Token& peek(size_t ahead = 0) const;
  const Token& take();
  size_t position() const { return position_; }
  void seek(size_t position) { position_ = position; }

  // These match a bare word or a symbol.
  bool at(std::string_view raw, size_t ahead = 0) const { return peek(ahead).raw == raw; }
  bool accept(std::string_view raw);
  void expect(std::string_view raw);
  // Says that `wanted` should have come next.
  [[noreturn]] void fail(std::string_view wanted) const;

  const Token& name();
  // A name or a number, as after & and %.
  const Token& label();
  std::string string();
  uint32_t number();
  size_t choice(std::span<const std::string_view> words);

  // Items separated by commas, up to and including `close`.
  template <class Item>
  void list(std::string_view close, const Item& item) {
    while (!accept(close)) {
      item();
      if (!at(close)) expect(",");
    }
  }

  TypeId type();
  // The struct or enum that the next token names.
  TypeId named_type();
  void declare_type(const Token& name, const Type& type);

  // Counts levels of nesting while it lives, and fails if there are too many.
  class Nesting {
   public:
    explicit Nesting(Reader& reader) : reader_(reader), outer_(reader.depth_) { deepen(); }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;
    ~Nesting() { reader_.depth_ = outer_; }
    void deepen();

   private:
    Reader& reader_;
    size_t outer_;
  };

 private:
  Types& types_;
  std::vector<Token> tokens_;
  size_t position_ = 0;
  size_t depth_ = 0;
  std::map<std::string, TypeId> named_types_;
};

// What labels of one kind stand for.
class LabelTable {
 public:
  explicit LabelTable(std::string_view kind) : kind_(kind) {}
  void define(const Token& label, size_t index);
  bool has(const Token& label) const { return indexes_.contains(label.raw); }
  uint32_t find(const Token& label) const;

 private:
  std::string_view kind_;
  std::map<std::string_view, uint32_t> indexes_;
};

}  // namespace hfc::ir_text
