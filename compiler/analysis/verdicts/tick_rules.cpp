// Each rule just says how alike an operator's outputs are for inputs that are so alike, and
// within_tick() applies that to every kind of fact.
#include "compiler/analysis/verdicts/tick_rules.h"

#include <llvm/Support/ErrorHandling.h>

#include <algorithm>

#include "compiler/analysis/families.h"
#include "compiler/analysis/laws.h"
#include "compiler/analysis/replaying.h"

namespace hfc::rules {
namespace {

// Which collections are compared: whole ticks, all ticks together, or a tick and the next.
enum class View : uint8_t { Tick, Total, Growth };
using Likenesses = std::vector<Likeness>;  // One for each port.

Likeness least(const Likenesses& ports) {
  Likeness all = kIdentical;
  for (const Likeness port : ports) all &= port;
  return all;
}

// Equal sets give equal sets; for less, the operator must be monotone or a morphism.
template <class IsMorphism>
Likeness item_by_item(const Subject& subject, Likeness input, const IsMorphism& is_morphism) {
  if (has(input, kSet)) return input;
  return when(subject.traits().lattices.keeps_presence, input & kCover) |
         when(subject.traits().plain.keeps_presence, input & kPlainCover) | (input & kCombined) |
         when(has(input, kMerge) && is_morphism(), kMerge);
}

Likeness stateless(const Subject& subject, View, const Likenesses& in) {
  return item_by_item(subject, least(in), [&] {
    return subject.node.op == Op::Inspect || is_morphism(subject.program, subject.node);
  });
}

Likeness unite(const Subject&, View, const Likenesses& in) { return least(in) & kAsBags; }

// Across ticks the two sides interleave, unless the first is over at once.
Likeness chain(const Subject& subject, View view, const Likenesses& in) {
  const bool in_order =
      view == View::Tick || (view == View::Total ? subject.in[0].moment == kTickZero
                                                 : has(subject.in[0].always, kSequence));
  return least(in) & (in_order ? kIdentical : kAsBags);
}

Likeness atoms(const Subject& subject, View, const Likenesses& in) {
  if (has(in[0], kSet)) return in[0];
  return when(has(in[0], kMerge), subject.has_stable_atoms() ? kAsSets : Likeness{kMerge});
}

Likeness unique(const Subject& subject, View view, const Likenesses& in) {
  if (view != View::Total) return deduplicated(in[0]);
  return subject.input_traits(0).exclusive == Exclusive::Ever ? in[0] : in[0] & kSameExceptRepeats;
}

Likeness join(const Subject& subject, View view, const Likenesses& in) {
  const Likeness both = item_by_item(subject, least(in) & kAsBags, [&] {
    return is_cross_join(subject.node.op) || subject.has_plain_key();
  });
  if (!is_set_join(subject.node.op)) return both;
  // Equal items merge only if they share a tick.
  const auto no_repeats = [&](size_t port) {
    return !persists(subject.node, port) && subject.input_traits(port).exclusive == Exclusive::Ever;
  };
  const bool counts_agree = view != View::Total ||
                            (no_repeats(0) && subject.in[1].always != kUnlike) ||
                            (no_repeats(1) && subject.in[0].always != kUnlike);
  return counts_agree ? deduplicated(both) : both & kAsSets;
}

Likeness negation(const Subject& subject, View view, const Likenesses& in) {
  const Likeness kept = item_by_item(
      subject, in[0], [&] { return subject.node.op == Op::AntiJoin && subject.has_plain_key(); });
  // An item that [neg] lets go turns up in the middle.
  const bool in_order = view != View::Growth || has(subject.in[1].always, kSet);
  return when(has(in[1], kSet), kept & (in_order ? kIdentical : kAsBags));
}

Likeness reduction(const Subject& subject, View view, const Likenesses& in) {
  const bool keyed = is_keyed_reduction(subject.node.op);
  const bool decided =
      decides(subject.laws(), in[0]) ||
      (has(in[0], kCombined) && subject.summaries.partials().combined_by(subject.output.node));
  if (view == View::Tick && decided) return keyed ? kAsBags : kIdentical;
  // The keys are the same, and so is whatever rises, if all the rows come together.
  const bool only_keys = subject.traits().lattices.trend.part(1) == Trend{Motion::Wanders};
  const bool covers =
      has(in[0], kSet) && (view == View::Growth || (keyed && (view == View::Tick || only_keys)));
  // A count climbs only if no copy of a row is ever taken away.
  const bool climbs = view == View::Growth && has(in[0], subject.laws().idempotent ? kSet : kBag);
  return when(covers, kCover) | when(climbs, kPlainCover) |
         when(view == View::Total && decided, kCombined);
}

Likeness merge(const Subject& subject, View view, const Likenesses& in) {
  const bool keyed = subject.node.op == Op::LatticeMergeKeyed;
  if (!has(in[0], !keyed || subject.has_plain_key() ? kMerge : kSet)) return kUnlike;
  if (view == View::Tick) return keyed ? kAsBags : kIdentical;
  return view == View::Growth ? kCover | kPlainCover | kMerge : kMerge;
}

Likeness sort(const Subject& subject, View view, const Likenesses& in) {
  if (view != View::Tick) return in[0] & kAsBags;
  if (subject.node.op == Op::SortByKey &&
      !subject.summaries.keys().closure_tells_apart(subject.node))
    return in[0];
  return in[0] | when(has(in[0], kSet), kFirsts) | when(has(in[0], kBag), kSequence);
}

// Whatever the order, each item comes out beside some running value.
Likeness running(const Subject&, View view, const Likenesses& in) {
  return view != View::Total && has(in[0], kSequence) ? kIdentical : when(has(in[0], kSet), kCover);
}

Likeness zip(const Subject&, View view, const Likenesses& in) {
  return when(view != View::Total && has(least(in), kSequence), kIdentical);
}

// Ties between right items go by their order.
Likeness asof_join(const Subject& subject, View, const Likenesses& in) {
  return when(has(in[1], subject.closure_is_injective(1) ? kSet : kSequence),
              exact(in[0] & kAsBags));
}

Likeness as_of(const Subject&, View, const Likenesses& in) { return exact(least(in) & kAsBags); }

// The ports whose items an operator answers: all together, as in a union; each with the rest held
// still, as in a join; or just one. With nothing there it gives nothing, and if the other ports
// never change, it does not matter how those items are cut into ticks.
enum class Answers : uint8_t { All, Each, First, Second };

struct TickRule {
  Likeness (*compare)(const Subject&, View, const Likenesses&);
  Answers answers = Answers::All;

  bool answers_alone(size_t port) const {
    return answers == Answers::Each || answers == (port == 0 ? Answers::First : Answers::Second);
  }
};

TickRule tick_rule(Op op) {
  switch (family(op)) {
    case Family::Stateless:
      return {op == Op::Union ? unite : op == Op::Atoms ? atoms : stateless};
    case Family::Chain:
      return {chain};
    case Family::Unique:
      return {unique};
    case Family::Join:
      return is_negation(op) ? TickRule{negation, Answers::First} : TickRule{join, Answers::Each};
    case Family::Reduction:
      return {is_merge(op) ? merge : reduction};
    case Family::Running:
      return {running};
    case Family::Sort:
      return {sort};
    case Family::Zip:
      return {zip, Answers::Each};
    case Family::AsofJoin:
      return {asof_join, Answers::First};
    case Family::AsOf:
      return {as_of, Answers::Second};
      // clang-format off
    case Family::Source: case Family::Sink: case Family::Persist: case Family::Difference:
    case Family::Sieve: case Family::Grow: case Family::Delta: case Family::Defer:
    case Family::Replay: case Family::Integrate: case Family::Upsert: case Family::Expire:
    case Family::Window: case Family::Align: case Family::Timeline:
      // clang-format on
      break;
  }
  llvm_unreachable("an operator that looks across ticks has its rule in transfer.cpp");
}

template <class Pick>
Likeness compare(const Subject& subject, TickRule rule, View view, const Pick& pick) {
  Likenesses ports;
  for (size_t i = 0; i < subject.in.size(); ++i) ports.push_back(pick(i, subject.in[i]));
  return rule.compare(subject, view, ports);
}

void find_timing(const Subject& subject, TickRule rule, EdgeFacts& out) {
  if (emits_on_empty(subject.node)) return;
  const EdgeFacts all = subject.common_input();
  out.moment = all.moment;
  out.driven = all.driven;
  for (size_t i = 0; i < subject.in.size(); ++i) {
    if (!rule.answers_alone(i)) continue;
    out.driven |= subject.in[i].driven;
    if (out.moment == kAnyTick || subject.in[i].moment == kNoTick)
      out.moment = subject.in[i].moment;
  }
}

Likeness total_over_ticks(const Subject& subject, TickRule rule, Horizon moment) {
  const auto totals = [](size_t, const EdgeFacts& in) { return in.total; };
  if (subject.summaries.sees_whole_groups(subject.output.node))
    return compare(subject, rule, View::Tick, totals) & kAsBags;
  Likeness total =
      rule.answers == Answers::All ? compare(subject, rule, View::Total, totals) : kUnlike;
  for (size_t port = 0; port < subject.in.size(); ++port) {
    if (!rule.answers_alone(port)) continue;
    total |= compare(subject, rule, View::Total, [&](size_t i, const EdgeFacts& in) {
      return i == port ? in.total : in.always;
    });
  }
  if (moment == kAnyTick) return total;
  // All happens in one tick, in which each port has either all its items or its final state.
  const Horizons& horizons = subject.summaries.horizons();
  return total | compare(subject, rule, View::Tick, [&](size_t i, const EdgeFacts& in) -> Likeness {
           if (moment == kNoTick || in.moment == kNoTick || in.moment == moment) return in.total;
           const bool settled =
               !subject.lags() &&
               horizons.not_after(horizons.of(subject.node.inputs[i].from.node), moment);
           return in.always | when(settled, in.last) | when(moment == kTickZero, in.each);
         });
}

}  // namespace

EdgeFacts within_tick(const Subject& subject) {
  const TickRule rule = tick_rule(subject.node.op);
  EdgeFacts out;
  for (const auto view : {&EdgeFacts::always, &EdgeFacts::each, &EdgeFacts::last}) {
    out.*view =
        compare(subject, rule, View::Tick, [&](size_t, const EdgeFacts& in) { return in.*view; });
  }
  const auto trend = [&](Likeness EdgeFacts::*along, Likeness EdgeFacts::*against) {
    return compare(subject, rule, View::Growth, [&](size_t i, const EdgeFacts& in) {
      if (rule.answers == Answers::All || rule.answers_alone(i)) return in.*along;
      return is_negation(subject.node.op) ? in.*against : in.always;
    });
  };
  out.grows = trend(&EdgeFacts::grows, &EdgeFacts::shrinks);
  out.shrinks = exact(trend(&EdgeFacts::shrinks, &EdgeFacts::grows) & kAsBags);
  find_timing(subject, rule, out);
  out.total = total_over_ticks(subject, rule, out.moment);

  const EdgeFacts all = subject.common_input();
  out.framed = all.framed;
  if (info(subject.node.op).has(kStateless) || rule.compare == sort) {
    const bool of_changes = (all.net || all.sums != kUnlike) && !has(out.total, kBag) &&
                            keeps_differences(subject.program, subject.node);
    out.net = of_changes && all.net;
    out.sums = when(of_changes, all.sums);
    out.reports = std::ranges::any_of(subject.in, &EdgeFacts::reports) &&
                  std::ranges::all_of(subject.in, [](const EdgeFacts& in) {
                    return in.reports || has(in.total, kBag);
                  });
  }
  return out;
}

}  // namespace hfc::rules
