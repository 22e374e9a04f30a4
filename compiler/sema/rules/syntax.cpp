#include "compiler/sema/rules/syntax.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <array>

namespace hfc::sema::rules {
namespace {

using Kind = ast::Expr::Kind;

void hide(std::vector<ast::Parameter> params, NameSet& hidden) {
  for (ast::Parameter& param : params) {
    for (const ast::Name* name : names_in(param.pattern)) hidden.insert(name->text);
  }
}

// `{x}` and `{x:.2}` in a format read x.
void add_formatted(const ast::Expr& format, const NameSet& hidden, std::vector<ast::Name>& found) {
  for (llvm::StringRef rest = format.literal.text; !(rest = rest.split('{').second).empty();) {
    if (rest.consume_front("{")) continue;
    const std::string name =
        rest.take_until([](char c) { return c == '}' || c == ':'; }).trim().str();
    if (name.find_first_not_of("0123456789") != name.npos && !hidden.contains(name))
      found.push_back({name, format.range});
  }
}

void add_free_names(const ast::Expr& expr, NameSet hidden, std::vector<ast::Name>& found) {
  if (const std::string* name = bare_name(expr); name != nullptr && !hidden.contains(*name))
    found.push_back(expr.path.last());
  if (expr.kind == Kind::Macro && expr.path.last().text == "format" && !expr.args.empty())
    add_formatted(expr.args[0], hidden, found);
  // Otherwise the first argument is what the pattern matches.
  const bool binds_at_once = expr.kind == Kind::Closure || expr.kind == Kind::Arm;
  for (size_t i = 0; i < expr.args.size(); ++i) {
    NameSet inner = hidden;
    if (binds_at_once || (i == 1 && expr.kind != Kind::Let)) hide(expr.params, inner);
    add_free_names(expr.args[i], std::move(inner), found);
    if (expr.args[i].kind == Kind::Let) hide(expr.args[i].params, hidden);
  }
}

}  // namespace

const std::string* bare_name(const ast::Expr& expr) {
  return expr.kind == Kind::Path && expr.path.names.size() == 1 ? &expr.path.last().text : nullptr;
}

std::vector<ast::Name> free_names(const ast::Expr& expr) {
  std::vector<ast::Name> found;
  add_free_names(expr, {}, found);
  return found;
}

std::vector<ast::Name*> names_in(ast::Pattern& pattern) {
  std::vector<ast::Name*> found;
  if (pattern.kind == ast::Pattern::Kind::Name && pattern.path.names.size() == 1)
    found.push_back(pattern.path.names.data());
  for (ast::Pattern& part : pattern.parts) llvm::append_range(found, names_in(part));
  return found;
}

bool is_harmless(const ast::Expr& expr) {
  constexpr std::array<std::string_view, 9> kSafe = {"==", "!=", "<",  "<=", ">",
                                                     ">=", "&&", "||", "!"};
  const bool applies = expr.kind == Kind::Binary || expr.kind == Kind::Unary;
  const bool arranges = expr.kind == Kind::Path || expr.kind == Kind::Literal ||
                        expr.kind == Kind::Tuple || expr.kind == Kind::Field;
  return (arranges || (applies && llvm::is_contained(kSafe, expr.op.text))) &&
         llvm::all_of(expr.args, is_harmless);
}

ast::Expr Syntax::name(const std::string& text) const {
  return {.kind = Kind::Path, .range = at, .path = {{{text, at}}}};
}

ast::Expr Syntax::tuple(std::vector<ast::Expr> parts) const {
  return parts.size() == 1 ? std::move(parts[0]) : ast::Expr{Kind::Tuple, at, std::move(parts)};
}

ast::Expr Syntax::tuple(const NameList& names) const {
  std::vector<ast::Expr> parts;
  for (const std::string& each : names) parts.push_back(name(each));
  return tuple(std::move(parts));
}

ast::Expr Syntax::call(const NameList& path, std::vector<ast::Expr> args) const {
  ast::Expr made = {Kind::Call, at, std::move(args)};
  for (const std::string& each : path) made.path.names.push_back({each, at});
  return made;
}

ast::Expr Syntax::method(ast::Expr receiver, const std::string& name,
                         std::vector<ast::Expr> args) const {
  args.insert(args.begin(), std::move(receiver));
  ast::Expr made = call({name}, std::move(args));
  made.kind = Kind::Method;
  return made;
}

ast::Expr Syntax::equal(ast::Expr left, ast::Expr right) const {
  return {Kind::Binary, at, {std::move(left), std::move(right)}, {"==", at}};
}

ast::Expr Syntax::closure(ast::Pattern parameter, ast::Expr body) const {
  return {.kind = Kind::Closure,
          .range = at,
          .args = {std::move(body)},
          .params = {{std::move(parameter)}}};
}

ast::Pattern Syntax::binder(const std::string& text) const {
  if (text.empty()) return {ast::Pattern::Kind::Wildcard, at};
  return {ast::Pattern::Kind::Name, at, {{{text, at}}}};
}

ast::Pattern Syntax::binders(const NameList& names) const {
  if (names.size() == 1) return binder(names[0]);
  ast::Pattern made = {ast::Pattern::Kind::Tuple, at};
  for (const std::string& each : names) made.parts.push_back(binder(each));
  return made;
}

ast::Pattern Syntax::pair(ast::Pattern first, ast::Pattern second) const {
  return {.kind = ast::Pattern::Kind::Tuple,
          .range = at,
          .parts = {std::move(first), std::move(second)}};
}

ast::Stage Syntax::op(const std::string& name, std::vector<ast::Expr> args) const {
  return {.range = at, .path = {{{name, at}}}, .is_call = true, .args = std::move(args)};
}

ast::Stage Syntax::op(const std::string& name, ast::Pattern parameter, ast::Expr body) const {
  return op(name, {closure(std::move(parameter), std::move(body))});
}

ast::Stage Syntax::stream(const std::string& name, const std::string& port) const {
  return {.range = at, .in = {port, at}, .path = {{{name, at}}}};
}

ast::Attribute Syntax::attribute(const std::string& name, const std::string& argument) const {
  return {{name, at}, {{argument, at}}};
}

}  // namespace hfc::sema::rules
