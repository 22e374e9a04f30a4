// How a function uses its locals: which it reads, which it changes, and where it reads a value for
// the last time. A last use may move the value, so that `s + x` can append in place.
#pragma once

#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/SmallBitVector.h>

#include "compiler/codegen/values/type_speller.h"
#include "compiler/ir/expr.h"

namespace hfc::values {

using LocalSet = llvm::SmallBitVector;

// What is left of an expression once fields are peeled off it.
const Expr& path_root(const Expr& expr);

// The locals that an expression assigns to or changes in place.
LocalSet written_in(const Function& function, const Expr& expr);

// Calls visit(local) for each that a pattern binds; for an Or, once.
template <class Visit>
void each_binding(const Pattern& pattern, const Visit& visit) {
  if (pattern.kind == PatternKind::Bind) visit(pattern.index);
  for (const Pattern& part : pattern.parts) {
    each_binding(part, visit);
    if (pattern.kind == PatternKind::Or) break;
  }
}

struct Usage {
  Usage(const Function& function, const Types& types, const TypeSpeller& speller);

  LocalSet mentioned;
  LocalSet written;
  // Locals, and fields of them, that own heap memory and that nothing reads afterwards.
  llvm::DenseSet<const Expr*> last_uses;
};

}  // namespace hfc::values
