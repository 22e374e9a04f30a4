#include "compiler/passes/pipeline.h"

#include <array>

#include "compiler/passes/absorb.h"
#include "compiler/passes/deliver.h"
#include "compiler/passes/desugar.h"
#include "compiler/passes/drop_uniques.h"
#include "compiler/passes/find_rules.h"
#include "compiler/passes/fuse_joins.h"
#include "compiler/passes/hoist_seals.h"
#include "compiler/passes/join_clocks.h"
#include "compiler/passes/limit_sorts.h"
#include "compiler/passes/open_lattice_cycles.h"
#include "compiler/passes/prune_columns.h"
#include "compiler/passes/push_conditions.h"
#include "compiler/passes/share.h"
#include "compiler/passes/sieve_joins.h"
#include "compiler/passes/volatile_state.h"

namespace hfc {
namespace {

constexpr Pass kDesugar = {"desugar", "Spells operators in terms of a smaller core.",
                           [](Program& program) {
                             spell_volatile_state(program);
                             desugar(program);
                           }};
constexpr Pass kOpenLatticeCycles = {"open-lattice-cycles", "Lets a lattice cycle only add items.",
                                     open_lattice_cycles};

constexpr std::array kOptimized = {
    kDesugar,
    kOpenLatticeCycles,
    Pass{"join-clocks", "Makes a join of a comparison with the clock.", join_clocks},
    Pass{"limit-sorts", "Keeps only the first rows of a sort, if no others are used.", limit_sorts},
    Pass{"push-conditions", "Moves conditions up, and makes keys of equalities.", push_conditions},
    // Before deliveries, which would put a replay in front of the sort.
    Pass{"hoist-seals", "Moves seal() above work that only the last tick needs.", hoist_seals},
    Pass{"deliver", "Chooses deliveries and lifetimes, and inserts replays.", deliver},
    // After deliveries: only Δ+ shows that an unpersist() never repeats an item.
    Pass{"drop-uniques", "Removes unique() from edges without duplicates.", drop_uniques},
    Pass{"restrict-cycles", "Lets a cycle derive only what a later join asks for.",
         restrict_cycles},
    // The passes after it leave the nodes of rules as they are.
    Pass{"find-rules", "Marks joins and cycles of sets, to be run as Datalog.", find_rules},
    // After drop-uniques: a unique() that is left between two joins really merges rows.
    Pass{"fuse-joins", "Makes one operator of joins that close a loop of relations.", fuse_joins},
    Pass{"sieve-joins", "Holds back rows that a later join would drop.", sieve_joins},
    Pass{"absorb", "Folds persist(), unique() and integrate() into ports.", absorb},
    // After absorb, which settles which ports are sets.
    Pass{"prune-columns", "Drops unread columns before a join stores them.", prune_columns},
    Pass{"share", "Computes equal subgraphs once.", share},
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

}  // namespace hfc
