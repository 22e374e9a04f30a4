#include "format1/frozen/passes/pipeline.h"

#include <array>

#include "format1/frozen/passes/absorb.h"
#include "format1/frozen/passes/deliver.h"
#include "format1/frozen/passes/desugar.h"
#include "format1/frozen/passes/drop_uniques.h"
#include "format1/frozen/passes/fuse_joins.h"
#include "format1/frozen/passes/hoist_seals.h"
#include "format1/frozen/passes/open_lattice_cycles.h"
#include "format1/frozen/passes/sieve_joins.h"

namespace frozen {
namespace {

constexpr Pass kDesugar = {"desugar", "Spells operators in terms of a smaller core.", desugar};
constexpr Pass kOpenLatticeCycles = {"open-lattice-cycles", "Lets a lattice cycle only add items.",
                                     open_lattice_cycles};

constexpr std::array kOptimized = {
    kDesugar,
    kOpenLatticeCycles,
    // Before deliveries, which would put a replay in front of the sort.
    Pass{"hoist-seals", "Moves seal() above work that only the last tick needs.", hoist_seals},
    Pass{"deliver", "Chooses deliveries and lifetimes, and inserts replays.", deliver},
    // After deliveries: only Δ+ shows that an unpersist() never repeats an item.
    Pass{"drop-uniques", "Removes unique() from edges without duplicates.", drop_uniques},
    // After drop-uniques: a unique() that is left between two joins really merges rows.
    Pass{"fuse-joins", "Makes one operator of joins that close a loop of relations.", fuse_joins},
    Pass{"sieve-joins", "Holds back rows that a later join would drop.", sieve_joins},
    Pass{"absorb", "Folds persist(), unique() and integrate() into ports.", absorb},
};

constexpr std::array kNaive = {
    kDesugar,
    kOpenLatticeCycles,
    Pass{"deliver-naively", "Replays everything that is stored.", deliver_naively},
};

}  // namespace

std::span<const Pass> pipeline(bool optimize) {
  if (optimize) return kOptimized;
  return kNaive;
}

}  // namespace frozen
