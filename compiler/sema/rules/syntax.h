// Makes and reads the pieces of syntax that rules become.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "compiler/syntax/ast.h"

namespace hfc::sema::rules {

using NameList = std::vector<std::string>;
using NameSet = std::set<std::string>;

// Its name, if the expression is one name alone. `_` is one.
const std::string* bare_name(const ast::Expr& expr);
// The names that an expression reads and does not bind itself. They may be of constants too.
std::vector<ast::Name> free_names(const ast::Expr& expr);
// Those of the patterns in it that are one name alone.
std::vector<ast::Name*> names_in(ast::Pattern& pattern);
// Whether it only compares and arranges values, and so cannot fail.
bool is_harmless(const ast::Expr& expr);

// Everything that it makes is at one place. A tuple of one part is that part.
struct Syntax {
  SourceRange at;

  ast::Expr name(const std::string& text) const;
  ast::Expr tuple(std::vector<ast::Expr> parts) const;
  ast::Expr tuple(const NameList& names) const;
  ast::Expr call(const NameList& path, std::vector<ast::Expr> args) const;
  ast::Expr method(ast::Expr receiver, const std::string& name,
                   std::vector<ast::Expr> args = {}) const;
  ast::Expr equal(ast::Expr left, ast::Expr right) const;
  ast::Expr closure(ast::Pattern parameter, ast::Expr body) const;

  // `_` for an empty name.
  ast::Pattern binder(const std::string& text) const;
  ast::Pattern binders(const NameList& names) const;
  ast::Pattern pair(ast::Pattern first, ast::Pattern second) const;

  ast::Stage op(const std::string& name, std::vector<ast::Expr> args = {}) const;
  // An operator with the closure `|parameter| body`.
  ast::Stage op(const std::string& name, ast::Pattern parameter, ast::Expr body) const;
  ast::Stage stream(const std::string& name, const std::string& port = "") const;
  ast::Attribute attribute(const std::string& name, const std::string& argument) const;
};

}  // namespace hfc::sema::rules
