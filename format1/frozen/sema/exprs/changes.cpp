// What may be changed. Everything is a value, so a change that Rust would make through a reference
// reaches only a copy here, and is refused.
#include "format1/frozen/sema/exprs/checker.h"

namespace frozen::sema {
namespace {

// What a place is a part of. Where that is not a Local, the place is part of a temporary.
const Term* place_root(const Term* term) {
  while (true) {
    if (term->kind == ExprKind::Block && term->prepares_place) {
      term = term->args.back();
    } else if (term->kind == ExprKind::Field ||
               (term->kind == ExprKind::Builtin && term->builtin == Builtin::Index)) {
      term = term->args.front();
    } else {
      return term;
    }
  }
}

// The variable that, in Rust, a value could be a reference into.
const Variable* borrowed_from(const Term* term) {
  using enum Builtin;
  for (term = place_root(term); term->kind == ExprKind::Builtin; term = place_root(term->args[0])) {
    const Builtin builtin = term->builtin;
    if (builtin != Get && builtin != Unwrap && builtin != First && builtin != Last &&
        builtin != Values && builtin != Convert) {
      return nullptr;
    }
  }
  return term->variable;
}

void check_temporary(const Term* place, const Term* call, Reporter& reporter) {
  const Term* const root = place_root(place);
  if (call == nullptr || root->kind == ExprKind::Global) {
    reporter.report(diag::kNotAssignable, place->range,
                    root->kind == ExprKind::Global
                        ? "a constant cannot be changed"
                        : "only a variable, field or element can be assigned to");
  } else if (Solver::is_unit(call->type) || borrowed_from(root) != nullptr) {
    reporter.report(diag::kLostChange, call->range,
                    "this changes a temporary copy, which is then lost");
  }
}

// Whether the program takes `changed`, a copy from `owner`, for a reference.
bool looks_shared(const Term* place, const Variable& changed, const Variable* owner) {
  if (changed.borrowed) return true;
  if (changed.declared_mut) return false;
  if (place->dereferenced || place_root(place)->dereferenced) return true;
  const bool gives_nothing =
      changed.passed_to != nullptr && Solver::is_unit(changed.passed_to->result);
  return owner != nullptr && owner->is_accumulator && (changed.destructured || gives_nothing);
}

void check_copy(const Term* place, const Variable& changed, Reporter& reporter) {
  const Variable* const owner = changed.origin != nullptr ? borrowed_from(changed.origin) : nullptr;
  if ((owner == nullptr && !changed.is_fn_parameter) || !looks_shared(place, changed, owner))
    return;
  const std::string original = owner == nullptr              ? "the caller"
                               : owner->name == changed.name ? "the original"
                                                             : "`" + owner->name + "`";
  reporter.report(
      diag::kLostChange, place->range,
      fmt::format("`{}` is a copy, so this change does not reach {}", changed.name, original));
}

}  // namespace

void Checker::note_change(const Term* place, const Term* call) {
  solver_.finally([this, place, call] {
    Variable* const changed = place_root(place)->variable;
    if (changed == nullptr) return check_temporary(place, call, reporter_);
    changed->mutated = true;
    if (!changed->is_accumulator) check_copy(place, *changed, reporter_);
  });
}

}  // namespace frozen::sema
