#include "compiler/analysis/checks/fixes.h"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <set>

#include "compiler/analysis/checks/cycles.h"
#include "compiler/analysis/checks/edits.h"
#include "compiler/analysis/checks/traps.h"

namespace hfc {
namespace {

constexpr size_t kTrialBudget = 8000;
constexpr size_t kMaxAlternatives = 2;

// The sets of up to three edits, as bits: small ones first, and those with a last resort last.
std::vector<unsigned> combinations(const std::vector<Edit>& edits) {
  unsigned last_resorts = 0;
  for (size_t i = 0; i < edits.size(); ++i) last_resorts |= edits[i].last_resort ? 1U << i : 0;
  std::vector<unsigned> all;
  for (unsigned set = 1; set < 1U << edits.size(); ++set) {
    if (std::popcount(set) <= 3) all.push_back(set);
  }
  std::ranges::stable_sort(all, {}, [&](unsigned set) {
    return std::pair((set & last_resorts) != 0, std::popcount(set));
  });
  return all;
}

// The errors and the warnings of traps, each by its kind and place.
std::set<std::pair<std::string_view, SourceRange>> complaints_of(const Properties& properties) {
  Diagnostics diagnostics;
  check_cycles(properties.program(), properties.graph(), diagnostics);
  if (!diagnostics.has_errors()) warn_of_traps(properties, diagnostics);
  std::set<std::pair<std::string_view, SourceRange>> complaints;
  for (const Diagnostic& each : diagnostics.all()) complaints.emplace(each.kind.name, each.range);
  return complaints;
}

}  // namespace

std::string FixFinder::find(NodeId cause, NodeId sink, Verdict wanted) {
  const Program& program = properties_.program();
  if (spent_ + program.nodes.size() > kTrialBudget) return "";
  std::vector<Edit> edits = list_edits(properties_, cause, sink);
  edits.resize(std::min<size_t>(edits.size(), 12));

  const auto known = complaints_of(Properties(program));
  const auto is_harmless = [&](const Program& edited) {
    return std::ranges::includes(known, complaints_of(Properties(edited)));
  };

  std::vector<std::string> cures;
  std::string partial;
  int cure_size = 0;
  for (const unsigned set : combinations(edits)) {
    if (cures.size() == kMaxAlternatives || (!cures.empty() && std::popcount(set) != cure_size))
      break;
    if ((spent_ += program.nodes.size()) > kTrialBudget) break;
    Program edited = program;
    std::vector<std::string_view> steps;
    for (size_t i = 0; i < edits.size(); ++i) {
      if ((set >> i & 1U) == 0) continue;
      edits[i].apply(edited);
      steps.push_back(edits[i].text);
    }
    const Properties after(edited, excuses_);
    const std::string text = fmt::to_string(fmt::join(steps, ", and "));
    if (after.verdict(sink) >= wanted) {
      if (!is_harmless(edited)) continue;
      cures.push_back(fmt::format("{} (then it is {})", text, verdict_name(after.verdict(sink))));
      cure_size = std::popcount(set);
    } else if (partial.empty() && cause != sink &&
               properties_.verdict(Edge{cause, 0}) < after.verdict(Edge{cause, 0}) &&
               is_harmless(edited)) {
      partial = text;
    }
  }
  return cures.empty() ? partial : fmt::to_string(fmt::join(cures, "; or "));
}

}  // namespace hfc
