#include "compiler/ir/text/spelling.h"

#include <fmt/core.h>

#include <algorithm>

namespace hfc::ir_text {
namespace {

constexpr std::array<std::string_view, 20> kReservedWords = {
    "_",   "None", "Some",  "break", "continue", "else",  "false",  "for", "if",   "in",
    "inf", "let",  "match", "nan",   "or",       "range", "return", "set", "true", "while"};

TypeId implied_builtin_type(const Expr& expr, Types& types) {
  switch (expr.builtin) {
    using enum Builtin;
    // clang-format off
    case Eq: case Ne: case Lt: case Le: case Gt: case Ge: case StartsWith: case EndsWith:
    case IsSome: case IsNone: case IsEmpty: case Contains: case ContainsKey: case Any: case All:
    case AtLeast: case AtMost:
      return types.get(TypeKind::Bool);
    case Len: case Hash:
      return types.get(TypeKind::I64);
    case ToString: case Debug:
      return types.get(TypeKind::String);
    // clang-format on
    default:
      return expr.args.empty() ? TypeId() : expr.args[0].type;
  }
}

}  // namespace

std::string quote(std::string_view text, char mark) {
  std::string quoted(1, mark);
  for (const char c : text) {
    if (c == mark || c == '\\') {
      quoted += {'\\', c};
    } else if (c == '\n') {
      quoted += "\\n";
    } else if (static_cast<unsigned char>(c) < ' ' || c == '\x7f') {
      quoted += fmt::format("\\x{:02x}", static_cast<int>(c));
    } else {
      quoted += c;
    }
  }
  return quoted + mark;
}

std::string spell_name(std::string_view name) {
  const bool bare = !name.empty() && !is_digit(name[0]) && std::ranges::all_of(name, is_word_char);
  return bare ? std::string(name) : quote(name, '`');
}

std::string spell_unreserved(std::string_view name) {
  const bool reserved = std::ranges::count(kReservedWords, name) != 0 || find_type_kind(name);
  return reserved ? quote(name, '`') : spell_name(name);
}

std::string spell_type(const Types& types, TypeId id) {
  const Type& type = types[id];
  if (type.kind == TypeKind::Struct || type.kind == TypeKind::Enum) {
    return spell_unreserved(type.name);
  }
  std::string parts;
  for (const TypeId part : type.parts) {
    parts += (parts.empty() ? "" : ", ") + spell_type(types, part);
  }
  if (type.kind == TypeKind::Tuple) return "(" + parts + (type.parts.size() == 1 ? ",)" : ")");
  return std::string(type_kind_name(type.kind)) +
         (parts.empty() ? type.digits.spell() : "<" + parts + ">");
}

TypeId implied_type(const Expr& expr, const Function& function, const Program& program,
                    Types& types) {
  switch (expr.kind) {
    case ExprKind::Literal:
      if (std::holds_alternative<double>(expr.literal)) return types.get(TypeKind::F64);
      if (std::holds_alternative<int64_t>(expr.literal)) return types.get(TypeKind::I64);
      return types.get(TypeKind::String);
    case ExprKind::Local:
      return function.locals[expr.index].type;
    case ExprKind::Global:
      return program.functions[program.globals[expr.index].value].result;
    case ExprKind::Call:
      return program.functions[FunctionId(expr.index)].result;
    case ExprKind::Record: {
      std::vector<TypeId> parts;
      for (const Expr& arg : expr.args) parts.push_back(arg.type);
      return types.tuple(std::move(parts));
    }
    case ExprKind::Variant:
      return expr.args.empty() ? TypeId() : types.get(TypeKind::Option, {expr.args[0].type});
    case ExprKind::List:
      return expr.args.empty() ? TypeId() : types.get(TypeKind::Vec, {expr.args[0].type});
    case ExprKind::Field:
      return types.part(expr.args[0].type, expr.index);
    case ExprKind::Builtin:
      return implied_builtin_type(expr, types);
    case ExprKind::Match:
      return expr.args.size() > 1 ? expr.args[1].type : TypeId();
    case ExprKind::Lambda:
    case ExprKind::If:
    case ExprKind::Arm:
    case ExprKind::Block:
      return expr.args.back().type;
    default:
      return types.unit();
  }
}

}  // namespace hfc::ir_text
