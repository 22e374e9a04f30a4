// From routines to the IR's functions, one for each list of types, and its globals.
#include "format1/frozen/sema/lower/lowering.h"

namespace frozen::sema {

FunctionId Lowering::add(Function made) {
  traits_.add(traits(made.body));
  return program_.functions.add(std::move(made));
}

Lowering::Traits Lowering::traits(const Expr& expr) const {
  Traits found;
  walk(expr, [&](const Expr& part) {
    const Traits callee = part.kind == ExprKind::Call ? traits_[FunctionId(part.index)] : Traits();
    const bool operates = part.kind == ExprKind::Builtin || part.kind == ExprKind::Update;
    found.impure |= callee.impure || (operates && builtin_effect(part.builtin) == Effect::Impure);
    found.panics |= callee.panics || part.is(Builtin::Panic);
    found.divides |= callee.divides ||
                     (operates && (part.builtin == Builtin::Div || part.builtin == Builtin::Rem));
  });
  return found;
}

FunctionId Lowering::function(const Routine& routine) {
  std::vector<TypeId> signature = {type(routine.result, routine.range)};
  for (const Pat* param : routine.params) signature.push_back(type(param->type, param->range));
  for (Ty generic : routine.generics) signature.push_back(type(generic, routine.range));
  if (const auto known = instances_.find({routine.decl, signature}); known != instances_.end()) {
    const auto open = unfinished_.find(known->second);
    if (open != unfinished_.end() && open->second < unfinished_globals_.size()) {
      global(*unfinished_globals_.back());
    }
    return known->second;
  }
  const FunctionId id = add({});
  Body body{{.range = routine.range, .result = signature.front(), .in_place = routine.in_place}};
  if (routine.decl != nullptr) {
    instances_[{routine.decl, signature}] = id;
    body.function.name = routine.decl->name.text;
    body.function.header = routine.decl->header.text;
    body.function.assumed_pure = routine.assumed_pure;
  }
  for (const Pat* param : routine.params) {
    Pattern lowered = pattern(*param, body);
    if (routine.in_place && body.function.params.empty() &&
        (lowered.kind != PatternKind::Bind || !lowered.parts.empty())) {
      body.function.locals.clear();
      lowered = new_local("acc", lowered.type, body);
      bind_accumulator(*param, local_expr(lowered, param->range), body);
    }
    body.function.params.push_back(std::move(lowered));
  }
  unfinished_[id] = unfinished_globals_.size();
  body.function.body = routine.body != nullptr ? expr(*routine.body, body)
                                               : Expr{ExprKind::Record, program_.types.unit()};
  unfinished_.erase(id);
  traits_[id] = traits(body.function.body);
  traits_[id].impure |= routine.body == nullptr && !routine.assumed_pure;
  program_.functions[id] = std::move(body.function);
  return id;
}

// In `|(n, sum), x| { *n += 1; ... }` the names stand for the accumulator's own fields.
void Lowering::bind_accumulator(const Pat& pattern, const Expr& place, Body& body) {
  if (pattern.variable != nullptr) body.values[pattern.variable] = place;
  if (pattern.kind == PatternKind::Variant || pattern.kind == PatternKind::Or) {
    reporter_.report(diag::kBadPattern, pattern.range,
                     "an accumulator that changes in place is a name, a tuple or a struct");
  }
  for (size_t i = 0; i < pattern.parts.size(); ++i) {
    const Pat& part = *pattern.parts[i];
    bind_accumulator(part,
                     pattern.kind != PatternKind::Record ? place
                                                         : Expr{ExprKind::Field,
                                                                type(part.type, part.range),
                                                                part.range,
                                                                {place},
                                                                static_cast<uint32_t>(i)},
                     body);
  }
}

uint32_t Lowering::global(const GlobalValue& value) {
  const ast::Name& name = value.decl->name;
  const auto [at, added] = globals_.try_emplace(&value);
  if (!added) {
    if (!at->second) {
      reporter_.report(diag::kRecursiveDefinition, name.range,
                       fmt::format("the value of `{}` depends on itself", name.text));
    }
    return at->second.value_or(0);
  }
  unfinished_globals_.push_back(&value);
  const FunctionId id = function(*value.value);
  unfinished_globals_.pop_back();
  if (is_impure(id)) {
    reporter_.report(diag::kImpureConstant, value.value->range,
                     fmt::format("the value of `{}` must be the same in every run", name.text));
  }
  const auto index = static_cast<uint32_t>(program_.globals.size());
  program_.globals.push_back({name.text, id, value.decl->is_param});
  at->second = index;
  return index;
}

}  // namespace frozen::sema
