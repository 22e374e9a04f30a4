// Parses one function of IR text, in two steps: a body may call a function that comes later.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include <optional>

#include "compiler/ir/text/reader.h"

namespace hfc::ir_text {

class FunctionParser {
 public:
  FunctionParser(Reader& reader, Program& program, FunctionId id, const LabelTable& functions,
                 const LabelTable& globals)
      : in_(reader), program_(program), id_(id), functions_(functions), globals_(globals) {}

  // From the parameters to the closing semicolon, skipping the body.
  void parse_signature();
  // Once every signature and global is known.
  void parse_body();

 private:
  Function& function() { return program_.functions[id_]; }

  std::optional<Literal> literal();
  uint32_t member(TypeId type);
  Pattern pattern();
  Pattern typed_pattern();
  void give_type(Pattern& pattern, TypeId type, SourceRange range);

  Expr expr();
  Expr primary();
  Expr parenthesized();
  bool control(Expr& e);
  void named(Expr& e);
  Expr arm(TypeId subject);
  void arguments(Expr& e, std::string_view close);
  Builtin builtin();
  void settle_type(Expr& e);

  Reader& in_;
  Program& program_;
  FunctionId id_;
  const LabelTable& functions_;
  const LabelTable& globals_;
  LabelTable locals_{"local"};
  size_t body_position_ = 0;
};

// "{sum(&1): i64 => &2}". `function` reads one "&1".
Aggregation parse_aggregation(Reader& in, llvm::function_ref<FunctionId()> function);

}  // namespace hfc::ir_text
