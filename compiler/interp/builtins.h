// The builtins, applied to arguments that have been evaluated.
#pragma once

#include <functional>

#include "compiler/interp/evaluator.h"

namespace hfc::interp {

struct BuiltinCall {
  Evaluator& evaluator;
  const Expr& expr;
  Items arguments;  // A builtin that mutates leaves its receiver's new value in arguments[0].
  std::function<Value(const Value&)> lambda = {};  // The closure among the arguments, if any.
};

// Any builtin but And and Or, which do not evaluate all of their arguments.
Value apply_builtin(BuiltinCall& call);

// The position of `index` in a Vec, or of a key's pair in a Map; fails if there is none.
size_t locate(const Evaluator& evaluator, const Expr& indexing, const Value& collection,
              const Value& index);

}  // namespace hfc::interp
