// What may be changed. Everything is a value, so a change that Rust would make through a reference
// reaches only a copy here, and is refused.
#pragma once

#include "compiler/sema/exprs/typed_expr.h"

namespace hfc::sema {

// `place` is assigned to, or else changed by a method whose expression is `call`.
void note_change(Solver& solver, Reporter& reporter, const TypedExpr* place,
                 const TypedExpr* call = nullptr);

// Makes a fold's or scan's step change its first parameter in place.
void set_in_place(Routine& step);

}  // namespace hfc::sema
