// Which variables are iterators.
//
// An iterator is a Vec here, and reading a Vec does not change it. But in Rust, after
// `let mut words = line.split(' ')`, a call of `words.nth(1)` or `words.find(f)` uses up the items
// that it passes, and programs rely on that.
#pragma once

#include <span>

#include "compiler/sema/exprs/typed_expr.h"

namespace hfc::sema {

// For the variable of a `let`, from its text and the statements that follow it.
Advanced how_advanced(const ast::Expr& let, std::span<const ast::Expr> following);

}  // namespace hfc::sema
