#include "compiler/sema/exprs/macros.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringRef.h>

#include <algorithm>

#include "compiler/sema/exprs/decimals.h"
#include "compiler/support/utf8.h"

namespace hfc::sema {

// `{name:fill align + 0 width .precision ?}`, and the text before it.
struct Macros::FormatField {
  std::string before = {};
  std::string name = {};
  char32_t fill = U' ';
  char align = 0;
  bool signs = false;
  int64_t width = 0;
  std::optional<int64_t> precision = {};
  bool debug = false;

  bool parse(llvm::StringRef inside) {
    constexpr int64_t kMaxWidth = 10'000;
    constexpr int64_t kMaxPrecision = 100;
    auto [argument, spec] = inside.split(':');
    name = argument.trim().str();
    const std::u32string start = decode_utf8(spec);
    const auto aligns = [&](size_t i) {
      return i < start.size() && std::u32string_view(U"<^>").find(start[i]) != std::u32string::npos;
    };
    if (aligns(1)) {
      fill = start[0];
      spec = spec.drop_front(encode_utf8(start.substr(0, 1)).size());
    }
    if (aligns(0) || aligns(1)) {
      align = spec.front();
      spec = spec.drop_front();
    }
    signs = spec.consume_front("+");
    spec.consume_front("#");
    if (spec.consume_front("0")) align = '0';
    if (!spec.empty() && llvm::isDigit(spec.front()) && spec.consumeInteger(10, width))
      return false;
    if (spec.consume_front(".") && spec.consumeInteger(10, precision.emplace())) return false;
    debug = spec.consume_front("?");
    const int64_t digits = precision.value_or(0);
    return spec.empty() && width <= kMaxWidth && digits >= 0 && digits <= kMaxPrecision;
  }

  // The last entry has only its text. Nothing, if the format is malformed.
  static std::optional<std::vector<FormatField>> parse_all(llvm::StringRef text) {
    std::vector<FormatField> fields(1);
    while (!text.empty()) {
      const char c = text.front();
      if (text.consume_front("{{") || text.consume_front("}}")) {
        fields.back().before += c;
      } else if (c == '{' || c == '}') {
        const size_t end = text.find('}');
        if (c == '}' || end == llvm::StringRef::npos || !fields.back().parse(text.slice(1, end))) {
          return std::nullopt;
        }
        fields.emplace_back();
        text = text.drop_front(end + 1);
      } else {
        fields.back().before += c;
        text = text.drop_front();
      }
    }
    return fields;
  }
};

TypedExpr* Macros::format_field(TypedExpr* value, const FormatField& field, SourceRange at) {
  Ty string = solver_.make(TypeKind::String);
  TypedExpr* text =
      exprs_.make(field.debug ? Builtin::Debug : Builtin::ToString, string, at, {value});
  if (field.precision && Decimals::is(value->type)) {
    text->args = {
        Decimals(exprs_).round(value, *exprs_.literal(TypeKind::I64, *field.precision, at))};
  } else if (field.precision) {
    solver_.expect(solver_.make(TypeKind::F64), value->type, value->range);
    text = exprs_.make(Builtin::Fixed, string, at,
                       {value, exprs_.literal(TypeKind::I64, *field.precision, at)});
  }
  if (field.signs) {
    text = functions_.expand(
        R"(fn signed(text) { if text.starts_with("-") { text } else { "+" + text } })", {{text}},
        at, {});
  }
  if (field.width == 0) return text;
  TypedExpr* align = exprs_.literal(TypeKind::Char, int64_t{field.align}, at);
  if (field.align == 0) {
    solver_.finally([align, type = value->type] {
      align->literal = int64_t{is_number(Solver::kind(type)) || Decimals::is(type) ? '>' : '<'};
    });
  }
  return exprs_.make(
      Builtin::Pad, string, at,
      {text, exprs_.literal(TypeKind::I64, field.width, at),
       exprs_.literal(TypeKind::Char, int64_t{field.align == '0' ? U'0' : field.fill}, at), align});
}

TypedExpr* Macros::check_format(std::span<const ast::Expr> args, SourceRange at,
                                const Scope& scope) {
  if (args.empty()) return exprs_.literal(TypeKind::String, std::string(), at);
  const ast::Expr& format = args.front();
  if (format.kind != ast::Expr::Kind::Literal ||
      format.literal.kind != ast::Literal::Kind::String) {
    return exprs_.error(diag::kBadFormat, format.range, "a format is a string literal",
                        "put \"{}\" before this argument");
  }
  const auto fields = FormatField::parse_all(format.literal.text);
  if (!fields) {
    return exprs_.error(
        diag::kBadFormat, format.range, "this format is not understood",
        "fields are like {}, {name}, {0}, {:?}, {:.2}, {:>8} and {:03}; `{{` is a brace");
  }
  // Unless each argument is shown once and in order, each is first given a name.
  const bool in_order = std::ranges::all_of(*fields, [](const FormatField& field) {
    return field.name.empty() || !llvm::isDigit(field.name.front());
  });
  std::vector<TypedExpr*> steps;
  std::vector<TypedExpr*> values;
  Scope named = scope;
  for (const ast::Expr& arg : args.subspan(1)) {
    if (arg.op.text == "=" && arg.args[0].kind == ast::Expr::Kind::Path) {
      const ast::Name& name = arg.args[0].path.last();
      TypedExpr* value = exprs_.local(
          exprs_.name_value(name.text, inner_.check(arg.args[1], scope), steps), arg.range);
      named.names = names_.bind(name, {value}, named.names);
    } else {
      TypedExpr* value = inner_.check(arg, scope);
      values.push_back(
          in_order ? value : exprs_.local(exprs_.name_value("shown", value, steps), arg.range));
    }
  }
  std::vector<bool> shown(values.size());
  std::vector<TypedExpr*> pieces;
  size_t next = 0;
  for (const FormatField& field : *fields) {
    if (!field.before.empty()) pieces.push_back(exprs_.literal(TypeKind::String, field.before, at));
    if (&field == &fields->back()) break;
    size_t index = field.name.empty() ? next++ : 0;
    if (!field.name.empty() && !llvm::to_integer(field.name, index, 10)) {
      const ast::Expr name{.kind = ast::Expr::Kind::Path,
                           .range = format.range,
                           .path = {{{field.name, format.range}}}};
      TypedExpr* value = inner_.check(name, named);
      pieces.push_back(format_field(value, field, at));
    } else if (index < values.size()) {
      shown[index] = true;
      pieces.push_back(format_field(values[index], field, at));
    } else {
      return exprs_.error(
          diag::kBadFormat, format.range,
          fmt::format("this format needs more than {}", count_of(values.size(), "argument")));
    }
  }
  if (const auto unused = std::find(shown.begin(), shown.end(), false); unused != shown.end()) {
    return exprs_.error(diag::kBadFormat,
                        values[static_cast<size_t>(unused - shown.begin())]->range,
                        "the format has no field for this argument", "add a `{}`");
  }
  if (pieces.empty()) pieces.push_back(exprs_.literal(TypeKind::String, std::string(), at));
  steps.push_back(pieces.size() == 1
                      ? pieces.front()
                      : exprs_.make(Builtin::Concat, solver_.make(TypeKind::String), at, pieces));
  return exprs_.sequence(std::move(steps), at);
}

TypedExpr* Macros::check_macro(const ast::Expr& expr, const Scope& scope) {
  const ast::Name& name = expr.path.last();
  const SourceRange at = expr.range;
  const std::span<const ast::Expr> args = expr.args;
  if (name.text == "format") return check_format(args, at, scope);
  if (name.text == "println" || name.text == "eprintln") {
    return exprs_.make(name.text == "println" ? Builtin::Print : Builtin::PrintError,
                       solver_.unit(), at, {check_format(args, at, scope)});
  }

  const auto failure = [&](const char* message, std::span<const ast::Expr> format) {
    TypedExpr* typed = exprs_.panic(message, at);
    if (!format.empty()) typed->args = {check_format(format, at, scope)};
    return typed;
  };
  if (name.text == "panic") return failure("explicit panic", args);
  if (name.text == "unreachable") return failure("unreachable code was reached", args);
  if (name.text == "unimplemented" || name.text == "todo") return failure("not implemented", args);
  const bool compares = name.text == "assert_eq" || name.text == "assert_ne";
  if (!compares && name.text != "assert") {
    return exprs_.error(
        diag::kUnknownName, name.range, fmt::format("there is no macro `{}!`", name.text),
        suggest(name.text, {"format", "println", "eprintln", "vec", "panic", "assert", "matches"},
                "there are format!, println!, eprintln!, vec!, matches!, panic! and assert!"));
  }
  const size_t needed = compares ? 2 : 1;
  if (args.size() < needed && !exprs_.require_count(needed, args.size(), name))
    return exprs_.placeholder(at);
  TypedExpr* holds =
      inner_.check(args[0], scope, compares ? solver_.unknown() : solver_.make(TypeKind::Bool));
  if (compares) {
    holds = exprs_.make(name.text == "assert_eq" ? Builtin::Eq : Builtin::Ne,
                        solver_.make(TypeKind::Bool), at,
                        {holds, inner_.check(args[1], scope, holds->type)});
  }
  TypedExpr* fails = failure("assertion failed", args.subspan(needed));
  fails->type = solver_.unit();
  return exprs_.make(ExprKind::If, solver_.unit(), at, {holds, exprs_.unit(at), fails});
}

}  // namespace hfc::sema
