#include "compiler/analysis/verdicts/facts.h"

namespace hfc {

EdgeFacts common(const EdgeFacts& a, const EdgeFacts& b) {
  EdgeFacts both = a;
  for (const auto view : {&EdgeFacts::always, &EdgeFacts::each, &EdgeFacts::total, &EdgeFacts::last,
                          &EdgeFacts::sums, &EdgeFacts::grows, &EdgeFacts::shrinks}) {
    both.*view &= b.*view;
  }
  for (const auto flag :
       {&EdgeFacts::net, &EdgeFacts::reports, &EdgeFacts::driven, &EdgeFacts::framed})
    both.*flag &= b.*flag;
  if (a.moment != b.moment && b.moment != kNoTick)
    both.moment = a.moment == kNoTick ? b.moment : kAnyTick;
  return both;
}

Verdict verdict_of(const EdgeFacts& facts) {
  if (has(facts.total, kMerge))
    return has(facts.each, kBag) ? Verdict::Deterministic : Verdict::Consistent;
  return has(facts.last, kMerge) || facts.net || facts.reports ? Verdict::Convergent
                                                               : Verdict::Inconsistent;
}

}  // namespace hfc
