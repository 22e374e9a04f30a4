// Expressions other than builtins, and the order in which operands are evaluated.
#include <llvm/Support/SaveAndRestore.h>

#include <algorithm>

#include "compiler/codegen/value_emitter.h"
#include "compiler/codegen/values/encoded_constant.h"
#include "compiler/codegen/values/function_emitter.h"

namespace hfc::values {
namespace {

constexpr size_t kLongestInlineString = 15;  // hf::String::kMaxShort.

bool is_written_out(const Expr& expr) {
  const bool builds = expr.kind == ExprKind::Literal || expr.kind == ExprKind::Record ||
                      expr.kind == ExprKind::Variant || expr.kind == ExprKind::List;
  return builds && std::all_of(expr.args.begin(), expr.args.end(), is_written_out);
}

}  // namespace

FunctionEmitter::Code FunctionEmitter::expression(const Expr& expr, Use use) {
  switch (expr.kind) {
    case ExprKind::Literal:
      return literal(expr.type, expr.literal);
    case ExprKind::Local:
    case ExprKind::Field:
      return path(expr, use);
    case ExprKind::Global:
      if (!members_.is_inline(expr.index)) return {members_.global(expr.index)};
      return {members_[program_.globals[expr.index].value].name + "()"};
    case ExprKind::Record:
    case ExprKind::Variant:
    case ExprKind::List:
      return construct(expr, use);
    case ExprKind::Call:
      return call(expr);
    case ExprKind::Builtin:
      if (expr.is(Builtin::Panic)) break;
      return builtin(expr, use);
    case ExprKind::Lambda:
      return lambda(expr);
    case ExprKind::If:
      return conditional(expr, use);
    case ExprKind::Match:
      return through_variable(expr.type, [&](const Target& target) { match(expr, target); });
    case ExprKind::Block:
      for (size_t i = 0; i + 1 < expr.args.size(); ++i) statement(expr.args[i], {Target::Discard});
      return expression(expr.args.back(), use);
    default:
      break;
  }
  // It gives () or jumps away; after a jump, any value of the right type will do.
  statement(expr, {Target::Discard});
  return {type(expr.type) + "{}"};
}

// Spells operands so that they act as if evaluated from left to right. With `apart_from`, none that
// can fail or involves that local is left to be evaluated while a part of the local is being
// changed. Between braces, C++ itself keeps the order.
FunctionEmitter::Codes FunctionEmitter::operands(const std::vector<Operand>& operands,
                                                 std::optional<uint32_t> apart_from,
                                                 bool in_braces) {
  std::vector<Fragment> fragments;
  for (const Operand& operand : operands) fragments.push_back(capture(*operand.expr, operand.use));

  std::vector<bool> saved(operands.size());
  Footprint later;
  bool later_statements = false;
  for (size_t i = operands.size(); i-- > 0;) {
    const Footprint& own = fragments[i].footprint;
    if (operands[i].expr->kind == ExprKind::Lambda) {  // It runs after all the others.
      later.writes |= own.writes;
      continue;
    }
    const bool touches = own.mentions.anyCommon(later.writes) ||
                         own.mentions.anyCommon(later.moves) ||
                         own.writes.anyCommon(later.mentions);
    saved[i] = (own.effects && later_statements) || (touches && (!in_braces || later_statements)) ||
               (own.effects && later.effects && !in_braces) ||
               (apart_from && (own.effects || own.mentions[*apart_from]));
    later |= own;
    later_statements |= saved[i] || !fragments[i].statements.empty();
  }

  Codes codes;
  for (size_t i = 0; i < operands.size(); ++i) {
    codes.push_back(place(fragments[i]));
    if (!saved[i]) continue;
    const std::string variable = save(codes[i]);
    codes[i] =
        operands[i].use == Use::Consume ? taken(variable, operands[i].expr->type) : Code{variable};
  }
  return codes;
}

FunctionEmitter::Codes FunctionEmitter::braced_operands(const Expr& expr) {
  std::vector<Operand> parts;
  for (const Expr& arg : expr.args) parts.push_back({&arg, Use::Consume});
  return operands(parts, {}, true);
}

FunctionEmitter::Code FunctionEmitter::taken(const std::string& variable, TypeId type) const {
  return {speller_.owners(type) > 0 ? "std::move(" + variable + ")" : variable};
}

FunctionEmitter::Code FunctionEmitter::literal(TypeId id, const Literal& value) {
  const std::string text = speller_.literal(id, value);
  const auto* string = std::get_if<std::string>(&value);
  if (string && string->size() > kLongestInlineString) return {constants_.add(type(id), text)};
  return {text, text.starts_with('-')};
}

FunctionEmitter::Code FunctionEmitter::path(const Expr& expr, Use use) {
  std::string text;
  if (expr.kind == ExprKind::Local) {
    footprint_.mentions.set(expr.index);
    text = variables_[expr.index].name;
  } else {
    const Expr& record = expr.args[0];
    text = expression(record, Use::Read).operand() + "." + speller_.field(record.type, expr.index);
  }
  if (use != Use::Consume || !usage_.last_uses.contains(&expr)) return {text};
  const uint32_t local = path_root(expr).index;
  if (!variables_[local].owned) return {text};
  footprint_.moves.set(local);
  return taken(text, expr.type);
}

FunctionEmitter::Code FunctionEmitter::construct(const Expr& expr, Use use) {
  const std::string& name = type(expr.type);
  if (kind(expr) == TypeKind::Enum) {
    if (expr.args.empty() || types_.is_unit(expr.args[0].type)) {
      for (const Expr& arg : expr.args) statement(arg, {Target::Discard});
      return {fmt::format("{}{{.tag = {}}}", name, expr.index)};
    }
    return {fmt::format("{}{{.tag = {}, .{} = {}}}", name, expr.index,
                        speller_.field(expr.type, expr.index), list(braced_operands(expr)))};
  }
  const std::optional<std::string> bytes = encode_constant(types_, expr);
  if (bytes && !needs_no_vec(expr)) {
    return {constants_.add(
        name, fmt::format("[] {{ hf::Reader in({{{}, {}}}); return hf::decoded<{}>(in); }}()",
                          cpp_literal(*bytes), bytes->size(), name))};
  }
  const std::string parts = list(braced_operands(expr));
  if (expr.kind == ExprKind::Variant) return {fmt::format("{}({})", name, parts)};
  if (expr.kind == ExprKind::List && use == Use::Iterate && needs_no_vec(expr)) {
    const std::string& item = type(types_.part(expr.type, 0));
    return {fmt::format("hf::FixedList<{}, {}>{{{{{}}}}}", item, expr.args.size(), parts)};
  }
  const std::string text = fmt::format("{}{{{}}}", name, parts);
  const bool pooled = expr.kind == ExprKind::List && !expr.args.empty() && is_written_out(expr);
  return {pooled ? constants_.add(name, text) : text};
}

FunctionEmitter::Code FunctionEmitter::call(const Expr& expr) {
  const Signature& callee = members_[FunctionId(expr.index)];
  std::vector<Operand> arguments;
  for (size_t i = 0; i < expr.args.size(); ++i) {
    const bool owned = callee.params[i] == Passing::Owned;
    arguments.push_back({&expr.args[i], owned ? Use::Consume : Use::Read});
  }
  const Codes codes = operands(arguments);
  footprint_.effects = true;
  return {fmt::format("{}({})", callee.name, list(codes))};
}

FunctionEmitter::Code FunctionEmitter::lambda(const Expr& expr) {
  const llvm::SaveAndRestore<bool> inside(in_lambda_, true);
  std::string param;
  const Fragment body = capture([&] {
    param = parameter(expr.patterns[0], Passing::Borrowed);
    statement(expr.args[0], {Target::Return});
    return Code{};
  });
  const std::string head = fmt::format("[&]({}) -> {}", param, type(expr.type));
  const std::string_view first =
      std::string_view(body.statements).substr(0, body.statements.find('\n'));
  if (first.size() + 1 == body.statements.size()) return {fmt::format("{} {{ {} }}", head, first)};
  Writer text;
  text.open("{}", head);
  text.lines(body.statements);
  return {text.text() + "}"};
}

FunctionEmitter::Code FunctionEmitter::conditional(const Expr& expr, Use use) {
  if (types_.is_unit(expr.type)) {
    return through_variable(expr.type, [&](const Target& target) { statement(expr, target); });
  }
  const Code condition = expression(expr.args[0], Use::Read);
  if (use == Use::Iterate) use = Use::Read;  // Both branches must have one C++ type.
  const Fragment yes = capture(expr.args[1], use);
  const Fragment no = capture(expr.args[2], use);
  if (yes.statements.empty() && no.statements.empty()) {
    return {fmt::format("{} ? {} : {}", condition.operand(), yes.code.operand(), no.code.text),
            true};
  }
  return through_variable(expr.type, [&](const Target& target) {
    out_.open("if ({})", condition.text);
    deliver(yes, target);
    out_.reopen("else");
    deliver(no, target);
    out_.close();
  });
}

FunctionEmitter::Code FunctionEmitter::short_circuit(const Expr& expr) {
  const bool is_and = expr.is(Builtin::And);
  const Code left = expression(expr.args[0], Use::Read);
  const Fragment right = capture(expr.args[1], Use::Read);
  if (right.statements.empty()) {
    const std::string first = expr.args[0].is(expr.builtin) ? left.text : left.operand();
    return {fmt::format("{} {} {}", first, is_and ? "&&" : "||", right.code.operand()), true};
  }
  const std::string result = save(left, "holds");
  out_.open("if ({}{})", is_and ? "" : "!", result);
  deliver(right, {Target::Variable, result});
  out_.close();
  return {result};
}

// The value of statements that put it in a target.
FunctionEmitter::Code FunctionEmitter::through_variable(
    TypeId id, llvm::function_ref<void(const Target&)> fill) {
  if (types_.is_unit(id)) {
    fill({Target::Discard});
    return {"hf::Unit{}"};
  }
  const std::string result = names_.local("result");
  out_.line("{} {}{{}};", type(id), result);
  fill({Target::Variable, result});
  return taken(result, id);
}

}  // namespace hfc::values
