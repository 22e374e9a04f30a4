// What the printer and the parser of a plan's text must agree on. Each list is indexed by its enum.
#pragma once

#include <array>
#include <string_view>
#include <utility>

#include "compiler/plan/plan.h"

namespace hfc::plan {

template <class... Words>
constexpr std::array<std::string_view, sizeof...(Words)> words(Words... each) {
  return {each...};
}

inline constexpr auto kEndpointKinds = words("input", "timer", "output", "inlet", "outlet");
inline constexpr auto kStoreKinds =
    words("rows", "probes", "absent", "facts", "relation", "unmatched", "keys", "set", "counts",
          "sums", "changes", "groups", "versions", "accumulator", "counter", "flag", "log",
          "buffer", "sorter", "deferred", "expiring", "queue", "waiting", "rolling", "hopping",
          "sessions", "align", "by_time", "matched", "region", "history", "tuples", "transit");
inline constexpr auto kLifetimes = words("passing", "tick", "forever");
inline constexpr auto kReducers =
    words("none", "fold", "reduce", "merge", "aggregate", "latest", "scan");
inline constexpr auto kReports = words("nothing", "changes", "result", "growth", "delta");
inline constexpr auto kStepKinds =
    words("evaluate", "filter", "require", "each", "atoms", "branch_on_number", "branch_on_variant",
          "send", "count", "weigh", "negate", "repeat", "unweigh", "admit", "read", "emit",
          "exchange", "if_first_tick", "if_ended", "once", "insert", "append", "probe", "intersect",
          "accumulate", "advance", "flush", "scan", "zip", "derive");
inline constexpr auto kCallKinds = words("early_test", "test", "value", "each");
inline constexpr auto kCosts = words("constant", "logarithmic", "group", "all");
inline constexpr auto kPaces = words("blocks", "rounds", "opened");
inline constexpr auto kRoutes = words("gather", "deal", "by_key", "stay");
inline constexpr auto kMetadata = words("none", "numbers", "positions");

static_assert(kStoreKinds.size() == static_cast<size_t>(StoreKind::Transit) + 1);
static_assert(kStepKinds.size() == static_cast<size_t>(StepKind::Derive) + 1);

inline constexpr std::array<std::pair<std::string_view, bool Store::*>, 17> kStoreFlags = {
    {{"distinct", &Store::distinct},
     {"split", &Store::split},
     {"copied", &Store::copied},
     {"evens_out", &Store::evens_out},
     {"combines", &Store::combines},
     {"for_strays", &Store::for_strays},
     {"lends", &Store::lends},
     {"scatters", &Store::scatters},
     {"in_order", &Store::in_order},
     {"seeded", &Store::seeded},
     {"keeps_rows", &Store::keeps_rows},
     {"stays", &Store::stays},
     {"wakes", &Store::wakes},
     {"ordered", &Store::ordered},
     {"threshold", &Store::threshold},
     {"best_first", &Store::best_first},
     {"tallies", &Store::tallies}}};

template <size_t N, class Enum>
constexpr std::string_view word_for(const std::array<std::string_view, N>& list, Enum value) {
  return list.at(static_cast<size_t>(value));
}

// The places that a whole text lists for a function: its own, and then those of the expressions in
// it that can fail.
template <class FunctionOrConst, class Visit>
void for_each_place(FunctionOrConst& function, const Visit& visit) {
  visit(function.range);
  walk(function.body, [&](auto& expr) {
    if (expr.kind == ExprKind::Builtin || expr.kind == ExprKind::Update ||
        expr.kind == ExprKind::Call) {
      visit(expr.range);
    }
  });
}

}  // namespace hfc::plan
