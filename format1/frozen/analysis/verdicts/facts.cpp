#include "format1/frozen/analysis/verdicts/facts.h"

namespace frozen {

Facts common(const Facts& a, const Facts& b) {
  Facts both = a;
  for (const auto view : {&Facts::always, &Facts::each, &Facts::total, &Facts::last, &Facts::sums,
                          &Facts::grows, &Facts::shrinks}) {
    both.*view &= b.*view;
  }
  for (const auto flag : {&Facts::net, &Facts::reports, &Facts::driven, &Facts::framed})
    both.*flag &= b.*flag;
  if (a.moment != b.moment && b.moment != kNoTick)
    both.moment = a.moment == kNoTick ? b.moment : kAnyTick;
  return both;
}

Verdict verdict_of(const Facts& facts) {
  if (has(facts.total, kMerge))
    return has(facts.each, kBag) ? Verdict::Deterministic : Verdict::Consistent;
  return has(facts.last, kMerge) || facts.net || facts.reports ? Verdict::Convergent
                                                               : Verdict::Inconsistent;
}

}  // namespace frozen
