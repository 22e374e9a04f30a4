#include "compiler/sema/exprs/changes.h"

#include <fmt/core.h>

namespace hfc::sema {
namespace {

// What a place is a part of. Where that is not a Local, the place is part of a temporary.
const TypedExpr* place_root(const TypedExpr* typed) {
  while (true) {
    if (typed->kind == ExprKind::Block && typed->prepares_place) {
      typed = typed->args.back();
    } else if (typed->kind == ExprKind::Field ||
               (typed->kind == ExprKind::Builtin && typed->builtin == Builtin::Index)) {
      typed = typed->args.front();
    } else {
      return typed;
    }
  }
}

// The variable that, in Rust, a value could be a reference into.
const Variable* borrowed_from(const TypedExpr* typed) {
  using enum Builtin;
  for (typed = place_root(typed); typed->kind == ExprKind::Builtin;
       typed = place_root(typed->args[0])) {
    const Builtin builtin = typed->builtin;
    if (builtin != Get && builtin != Unwrap && builtin != First && builtin != Last &&
        builtin != Values && builtin != Convert) {
      return nullptr;
    }
  }
  return typed->variable;
}

void check_temporary(const TypedExpr* place, const TypedExpr* call, Reporter& reporter) {
  const TypedExpr* const root = place_root(place);
  if (call == nullptr || root->kind == ExprKind::Global) {
    reporter
        .report(diag::kNotAssignable, place->range,
                root->kind == ExprKind::Global
                    ? "a constant cannot be changed"
                    : "only a variable, field or element can be assigned to")
        .help("copy it first, with `let mut`");
  } else if (Solver::is_unit(call->type) || borrowed_from(root) != nullptr) {
    reporter
        .report(diag::kLostChange, call->range, "this changes a temporary copy, which is then lost")
        .help("change a variable, a field, `v[i]`, `map[key]` or `map.entry(key).or_default()`");
  }
}

// Whether the program takes `changed`, a copy from `owner`, for a reference.
bool looks_shared(const TypedExpr* place, const Variable& changed, const Variable* owner) {
  if (changed.borrowed) return true;
  if (changed.declared_mut) return false;
  if (place->dereferenced || place_root(place)->dereferenced) return true;
  const bool gives_nothing =
      changed.passed_to != nullptr && Solver::is_unit(changed.passed_to->result);
  return owner != nullptr && owner->is_accumulator && (changed.destructured || gives_nothing);
}

void check_copy(const TypedExpr* place, const Variable& changed, Reporter& reporter) {
  const Variable* const owner = changed.origin != nullptr ? borrowed_from(changed.origin) : nullptr;
  if ((owner == nullptr && !changed.is_fn_parameter) || !looks_shared(place, changed, owner))
    return;
  const std::string original = owner == nullptr              ? "the caller"
                               : owner->name == changed.name ? "the original"
                                                             : "`" + owner->name + "`";
  reporter
      .report(
          diag::kLostChange, place->range,
          fmt::format("`{}` is a copy, so this change does not reach {}", changed.name, original))
      .note(changed.range, "everything is a value: `&mut` and `*` do nothing")
      .help(owner == nullptr || changed.passed_to != nullptr
                ? "return the new value"
                : fmt::format("assign to {} itself, or write `mut {}` to change only the copy",
                              original, changed.name));
}

}  // namespace

void note_change(Solver& solver, Reporter& reporter, const TypedExpr* place,
                 const TypedExpr* call) {
  solver.finally([&reporter, place, call] {
    Variable* const changed = place_root(place)->variable;
    if (changed == nullptr) return check_temporary(place, call, reporter);
    changed->mutated = true;
    if (!changed->is_accumulator) check_copy(place, *changed, reporter);
  });
}

void set_in_place(Routine& step) {
  step.in_place = true;
  each_variable(*step.params.front(),
                [](Variable* each) { each->is_accumulator = each->mutated = true; });
}

}  // namespace hfc::sema
