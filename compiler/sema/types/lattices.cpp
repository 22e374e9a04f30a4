#include "compiler/sema/types/lattices.h"

#include <fmt/core.h>

namespace hfc::sema {
namespace {

// Whether a type is a lattice; if it is not, the part that is to blame. An unknown is no lattice.
Ty non_lattice_part(Solver& solver, Ty type, size_t& budget) {
  const TypeKind kind = Solver::kind(type);
  if (is_lattice_kind(kind) || budget == 0) return nullptr;
  if (Solver::is_reverse(type)) return type;
  --budget;
  if ((!is_record(kind) && kind != TypeKind::Option) || Solver::member_count(type) == 0)
    return type;
  for (size_t i = 0; i < Solver::member_count(type); ++i) {
    if (Ty part = non_lattice_part(solver, solver.member(type, i), budget)) return part;
  }
  return nullptr;
}

}  // namespace

void require_lattice(Solver& solver, Reporter& reporter, Ty type, SourceRange at) {
  solver.finally([&solver, &reporter, type, at] {
    size_t budget = kMaxTypeDepth * 4;
    Ty part = non_lattice_part(solver, type, budget);
    if (part == nullptr) return;
    reporter
        .report(diag::kNotALattice, at, fmt::format("`{}` is not a lattice", Solver::spell(type)))
        .help(fmt::format(
            "say how `{}` merges: wrap it in Max::new, Min::new, SetUnion::of or the like",
            Solver::spell(part)));
  });
}

}  // namespace hfc::sema
