#include "compiler/ir/text/expr_parser.h"

#include <fmt/core.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "compiler/ir/text/spelling.h"

namespace hfc::ir_text {

void FunctionParser::parse_signature() {
  in_.expect("(");
  in_.list(")", [&] { function().params.push_back(typed_pattern()); });
  in_.expect("->");
  function().result = in_.type();
  function().in_place = in_.accept("in_place");
  function().assumed_pure = in_.accept("pure");
  if (in_.accept("extern")) {
    if (in_.peek().text.empty()) in_.fail("a header's name");
    function().header = in_.string();
  } else {
    in_.expect("=");
    body_position_ = in_.position();
    for (int open = 0; (open > 0 || !in_.at(";")) && in_.peek().kind != Token::End; in_.take()) {
      open += static_cast<int>(in_.at("{")) - static_cast<int>(in_.at("}"));
    }
  }
  in_.expect(";");
}

void FunctionParser::parse_body() {
  if (!function().header.empty()) return;
  in_.seek(body_position_);
  function().body = expr();
  in_.expect(";");
}

std::optional<Literal> FunctionParser::literal() {
  const Token& token = in_.peek();
  if (token.kind == Token::String) return in_.string();
  if (in_.at("true") || in_.at("false")) return int64_t{in_.take().raw == "true"};
  if (token.kind == Token::Real || in_.at("nan") || in_.at("inf") || in_.at("-inf")) {
    char* end = nullptr;
    const double value = std::strtod(token.text.c_str(), &end);
    if (*end != '\0') in_.fail("a number");
    in_.take();
    return value;
  }
  if (token.kind != Token::Integer) return std::nullopt;
  int64_t value = 0;
  if (llvm::StringRef(token.text).getAsInteger(10, value)) {
    uint64_t bits = 0;
    if (llvm::StringRef(token.text).getAsInteger(10, bits)) in_.fail("a 64-bit integer");
    value = static_cast<int64_t>(bits);
  }
  in_.take();
  return value;
}

// The index of the field or variant that the next token names.
uint32_t FunctionParser::member(TypeId type) {
  const Type& owner = program_.types[type];
  const Token& token = in_.peek();
  const size_t index =
      owner.kind == TypeKind::Tuple
          ? in_.number()
          : std::ranges::find(owner.labels, in_.name().text) - owner.labels.begin();
  if (index >= owner.parts.size() || (owner.labels.empty() && owner.kind != TypeKind::Tuple)) {
    throw SyntaxError{token.range,
                      fmt::format("{} has no member {}", program_.types.spell(type), token.raw)};
  }
  return index;
}

Pattern FunctionParser::pattern() {
  const Reader::Nesting nesting(in_);
  Pattern p;
  const auto parts = [&] {
    if (in_.accept("(")) in_.list(")", [&] { p.parts.push_back(pattern()); });
  };
  if (in_.accept("_")) return p;
  if (std::optional<Literal> value = literal()) {
    p.kind = PatternKind::Literal;
    p.literal = std::move(*value);
  } else if (in_.at("(")) {
    p.kind = PatternKind::Record;
    parts();
  } else if (in_.at("range") || in_.at("or")) {
    p.kind = in_.take().raw == "or" ? PatternKind::Or : PatternKind::Range;
    parts();
  } else if (in_.at("None") || in_.at("Some")) {
    p.kind = PatternKind::Variant;
    p.index = in_.take().raw == "Some" ? 1 : 0;
    parts();
  } else if (in_.at("::", 1)) {
    p.kind = PatternKind::Variant;
    const TypeId type = in_.named_type();
    in_.expect("::");
    p.index = member(type);
    parts();
  } else {
    if (!in_.peek().is_name()) in_.fail("a pattern");
    const Token& name = in_.take();
    if (!locals_.has(name)) {  // The alternatives of an Or bind the same local again.
      locals_.define(name, function().locals.size());
      function().locals.push_back({name.text, {}});
    }
    p.kind = PatternKind::Bind;
    p.index = locals_.find(name);
    if (in_.accept("@")) p.parts.push_back(pattern());
  }
  return p;
}

Pattern FunctionParser::typed_pattern() {
  const SourceRange range = in_.peek().range;
  Pattern p = pattern();
  in_.expect(":");
  give_type(p, in_.type(), range);
  return p;
}

// The text gives only the type of a whole pattern; those of its parts and locals follow.
void FunctionParser::give_type(Pattern& pattern, TypeId type, SourceRange range) {
  const Type& whole = program_.types[type];
  pattern.type = type;
  std::vector<TypeId> parts(pattern.parts.size(), type);
  bool fits = true;
  if (pattern.kind == PatternKind::Bind) {
    function().locals[pattern.index].type = type;
  } else if (pattern.kind == PatternKind::Record) {
    fits = is_record(whole.kind);
    parts = whole.parts;
  } else if (pattern.kind == PatternKind::Variant && whole.kind == TypeKind::Option) {
    parts.assign(std::min(pattern.index, 2U), whole.parts[0]);
  } else if (pattern.kind == PatternKind::Variant) {
    fits = whole.kind == TypeKind::Enum && pattern.index < whole.parts.size();
    if (fits) parts = {whole.parts[pattern.index]};
  }
  if (!fits || parts.size() != pattern.parts.size()) {
    throw SyntaxError{range, "this pattern does not fit " + program_.types.spell(type)};
  }
  for (size_t at = 0; at < parts.size(); ++at) give_type(pattern.parts[at], parts[at], range);
}

void FunctionParser::settle_type(Expr& e) {
  if (in_.accept(":")) e.type = in_.type();
  if (!e.type) e.type = implied_type(e, function(), program_, program_.types);
  if (!e.type) in_.fail("':' and a type");
}

Expr FunctionParser::expr() {
  Reader::Nesting nesting(in_);
  Expr e = primary();
  for (settle_type(e); in_.accept("."); settle_type(e)) {
    nesting.deepen();
    Expr field{ExprKind::Field, {}, in_.peek().range};
    field.index = member(e.type);
    field.args.push_back(std::move(e));
    e = std::move(field);
  }
  return e;
}

void FunctionParser::arguments(Expr& e, std::string_view close) {
  in_.list(close, [&] { e.args.push_back(expr()); });
}

Builtin FunctionParser::builtin() {
  const std::optional<Builtin> found = find_builtin(in_.peek().raw);
  if (!found) in_.fail("a built-in function");
  in_.take();
  return *found;
}

Expr FunctionParser::primary() {
  if (in_.at("(")) return parenthesized();
  Expr e{ExprKind::Literal, {}, in_.peek().range};
  if (in_.at("true") || in_.at("false")) e.type = program_.types.get(TypeKind::Bool);
  if (std::optional<Literal> value = literal()) {
    e.literal = std::move(*value);
  } else if (in_.accept("$")) {
    e.kind = ExprKind::Global;
    e.index = globals_.find(in_.name());
  } else if (in_.accept("&")) {
    e.kind = ExprKind::Call;
    e.index = functions_.find(in_.label());
    in_.expect("(");
    arguments(e, ")");
  } else if (in_.accept("[")) {
    e.kind = ExprKind::List;
    arguments(e, "]");
  } else if (in_.accept("{")) {
    e.kind = ExprKind::Block;
    for (bool more = true; more; more = in_.accept(";")) e.args.push_back(expr());
    in_.expect("}");
  } else if (in_.accept("|")) {
    e.kind = ExprKind::Lambda;
    in_.list("|", [&] { e.patterns.push_back(typed_pattern()); });
    e.args.push_back(expr());
  } else if (!control(e)) {
    named(e);
  }
  return e;
}

// A tuple, or one expression in parentheses.
Expr FunctionParser::parenthesized() {
  Expr e{ExprKind::Record, {}, in_.take().range};
  if (in_.accept(")")) return e;
  e.args.push_back(expr());
  if (in_.accept(")")) return std::move(e.args[0]);
  in_.expect(",");
  arguments(e, ")");
  return e;
}

// What starts with a name: a variant, a struct, a built-in call or a local.
void FunctionParser::named(Expr& e) {
  if (!in_.peek().is_name()) in_.fail("an expression");
  if (in_.at("None") || in_.at("Some") || in_.at("::", 1)) {
    e.kind = ExprKind::Variant;
    if (in_.at("::", 1)) {
      e.type = in_.named_type();
      in_.expect("::");
      e.index = member(e.type);
    } else {
      e.index = in_.take().raw == "Some" ? 1 : 0;
    }
    if (in_.accept("(")) arguments(e, ")");
  } else if (in_.at("{", 1)) {
    e.kind = ExprKind::Record;
    e.type = in_.named_type();
    in_.expect("{");
    in_.list("}", [&] {
      const SourceRange range = in_.peek().range;
      if (member(e.type) != e.args.size()) throw SyntaxError{range, "fields are out of order"};
      in_.expect("=");
      e.args.push_back(expr());
    });
  } else if (in_.at("(", 1)) {
    e.kind = ExprKind::Builtin;
    e.builtin = builtin();
    in_.expect("(");
    arguments(e, ")");
  } else {
    e.kind = ExprKind::Local;
    e.index = locals_.find(in_.take());
  }
}

Expr FunctionParser::arm(TypeId subject) {
  Expr e{ExprKind::Arm, {}, in_.peek().range};
  give_type(e.patterns.emplace_back(pattern()), subject, e.range);
  if (in_.accept("if")) {
    e.args.push_back(expr());
  } else {
    e.args.push_back({ExprKind::Literal, program_.types.get(TypeKind::Bool), e.range});
    e.args.back().literal = int64_t{1};
  }
  in_.expect("=>");
  e.type = e.args.emplace_back(expr()).type;
  return e;
}

// What starts with a keyword. False if nothing does.
bool FunctionParser::control(Expr& e) {
  const auto starts = [&](std::string_view keyword, ExprKind kind) {
    if (in_.at(keyword)) e.kind = kind;
    return in_.accept(keyword);
  };
  const auto after = [&](std::string_view word) {
    in_.expect(word);
    e.args.push_back(expr());
  };
  if (starts("if", ExprKind::If)) {
    after("(");
    after(")");
    after("else");
  } else if (starts("match", ExprKind::Match)) {
    after("(");
    in_.expect(")");
    in_.expect("{");
    in_.list("}", [&] { e.args.push_back(arm(e.args[0].type)); });
  } else if (starts("let", ExprKind::Let)) {
    e.patterns.push_back(pattern());
    after("=");
    give_type(e.patterns[0], e.args[0].type, e.range);
  } else if (starts("set", ExprKind::Assign)) {
    e.args.push_back(expr());
    if (!in_.at("=")) {
      e.kind = ExprKind::Update;
      e.builtin = builtin();
    }
    after("=");
  } else if (starts("for", ExprKind::For)) {
    in_.expect("(");
    e.patterns.push_back(typed_pattern());
    after("in");
    after(")");
  } else if (starts("while", ExprKind::While)) {
    after("(");
    after(")");
  } else if (starts("return", ExprKind::Return)) {
    e.args.push_back(expr());
  } else {
    return starts("break", ExprKind::Break) || starts("continue", ExprKind::Continue);
  }
  return true;
}

Aggregation parse_aggregation(Reader& in, llvm::function_ref<FunctionId()> function) {
  Aggregation aggregation;
  in.expect("{");
  in.list("=>", [&] {
    AggregateCall& call = aggregation.calls.emplace_back();
    call.range = in.peek().range;
    if (in.accept("shifted")) call.precision = Precision::Shifted;
    if (in.accept("exact")) call.precision = Precision::Exact;
    call.kind = static_cast<AggregateKind>(in.choice(kAggregateNames));
    in.expect("(");
    if (!in.at(")")) call.argument = function();
    if (in.accept(",")) call.limit = function();
    in.expect(")");
    in.expect(":");
    call.result = in.type();
  });
  aggregation.finish = function();
  aggregation.emits_on_empty = in.accept("on_empty");
  in.expect("}");
  return aggregation;
}

}  // namespace hfc::ir_text
