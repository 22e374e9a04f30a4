// The table of all rules, and those of the operators that look across ticks. The rest are in
// tick_rules.cpp.
#include "compiler/analysis/verdicts/transfer.h"

#include <algorithm>
#include <optional>

#include "compiler/analysis/replaying.h"
#include "compiler/analysis/signature.h"
#include "compiler/analysis/verdicts/tick_rules.h"

namespace hfc::rules {
namespace {

// All items come in tick 0.
Facts at_start(Likeness likeness) {
  return {.each = likeness, .total = likeness, .moment = kTickZero, .driven = true};
}

// For an operator that gives items only when it gets some.
Facts in_step_with(const Facts& in) { return {.moment = in.moment, .driven = in.driven}; }

// For an operator that repeats a state made from all input so far, as alike as `state` says.
template <class State>
Facts stored(const Facts& in, const State& state) {
  return {.always = when(in.moment == kTickZero || in.moment == kNoTick, state(in.each)),
          .each = state(in.each),
          .last = state(in.total)};
}

Facts live_source(const Site& site) {
  const InputStream& input = site.program.inputs[site.node.stream];
  if (input.is_network) return {};  // It may lose any message.
  return {.total = static_cast<Likeness>((input.ordered ? kIdentical : kAsBags) &
                                         (input.at_least_once ? kButForRepeats : kIdentical))};
}

Facts persisted(const Facts& in) {
  Facts out = stored(in, [](Likeness all) { return all; });
  // Repeats of what never changes add nothing to a set.
  out.always |= in.always & kButForRepeats;
  out.total = in.total & kButForRepeats;
  out.grows = kAsBags | in.total;
  return out;
}

Facts unite_or_persist(const Site& site) {
  const Facts fresh = within_tick(site);
  const std::optional<Carry> carry = site.sites.carry(site.output.node);
  if (!carry) return fresh;
  Facts out = persisted(fresh);
  if (!carry->distinct) return out;
  for (const auto view : {&Facts::always, &Facts::last, &Facts::grows}) out.*view &= kAsSets;
  return out;
}

Facts unpersist(const Site& site) {
  const Facts& in = site.in[0];
  if (has(in.always, kBag)) return at_start(kAsBags);
  return {.each = when(has(in.each, kBag), kAsBags),
          .total = static_cast<Likeness>((in.total & kAsSets) |
                                         when(has(in.grows & in.last, kBag), kAsBags)),
          .reports = has(in.last, kMerge),
          .moment = in.moment,
          .driven = in.driven};
}

Facts unique_ever(const Site& site) {
  const Facts& in = site.in[0];
  if (has(in.always, kSet)) return at_start(deduplicated(in.always));
  Facts out = in_step_with(in);
  out.each = exact(deduplicated(in.each));
  out.total = deduplicated(in.total);
  return out;
}

Facts running_ever(const Site& site) {
  Facts out = in_step_with(site.in[0]);
  out.each = when(has(site.in[0].each, kSequence), kIdentical);
  out.total =
      has(site.in[0].total, kSequence) ? kIdentical : when(has(site.in[0].total, kSet), kCover);
  return out;
}

// The run may end before a lazy one hands its items on.
Facts defer(const Site& site) {
  const Facts& in = site.in[0];
  Facts out = {.each = in.each, .grows = in.grows};
  if (site.node.op == Op::DeferTickLazy) return out;
  out.total = in.total;
  // Once it holds a state that only grows, it never rests, and so catches up.
  out.last = when(has(in.grows, kCover), in.last);
  out.sums = in.sums;
  out.net = in.net;
  out.reports = in.reports;
  out.driven = in.driven && has(in.each, kSet);
  return out;
}

Facts seal(const Site& site) {
  const Facts& in = site.in[0];
  const bool on_cue = site.sites.horizons().self_driven(site.horizon()) && has(in.each, kSet);
  const Likeness last = in.last | when(in.moment == site.horizon(), in.total);
  return {.each = when(on_cue, exact(in.each)),
          .total = static_cast<Likeness>(exact(last) | (last & kCombined)),
          .moment = site.horizon(),
          .driven = on_cue};
}

Facts changes(const Site& site) {
  const Facts& in = site.in[0];
  const bool on_timeline = static_cast<bool>(site.program[site.node.inputs[0].from].time);
  if (on_timeline && site.lags()) return {.total = when(in.framed && has(in.last, kBag), kAsBags)};
  if (has(in.always, kBag)) return at_start(kAsBags);
  // Each item then changes just once, or each time is reported just once.
  const bool once = on_timeline
                        ? in.framed
                        : has(in.grows, kSet) && site.input_traits(0).exclusive != Exclusive::No;
  return {.each = when(has(in.each, kBag), kAsBags),
          .total = once && has(in.last, kBag) ? kAsBags
                                              : when(!on_timeline && has(in.total, kSet), kCover),
          .sums = when(!on_timeline, exact(in.total & kAsBags)),
          .net = has(in.last, kBag)};
}

Facts integrated(const Facts& in) {
  Facts out = stored(in, [](Likeness all) { return when(has(all, kBag), kAsBags); });
  out.total = in.sums;
  out.last = when(in.net, kAsBags);
  return out;
}

Facts upsert(const Site& site) {
  return stored(site.in[0], [](Likeness all) { return when(has(all, kSequence), kAsBags); });
}

Facts persist_until(const Site& site) {
  const Facts items = persisted(site.in[0]);
  const Facts clock = persisted(site.in[1]);
  Facts out;
  for (const auto view : {&Facts::always, &Facts::each, &Facts::last}) {
    out.*view = when(has(clock.*view, kSet), exact(items.*view & kAsBags));
  }
  out.grows = when(has(clock.always, kSet), kAsBags);
  out.shrinks = exact(items.always & kAsBags);
  return out;
}

Facts delta(const Site& site) {
  const Facts& in = site.in[0];
  if (has(in.always, kMerge)) return at_start(kIdentical);
  Facts out = in_step_with(in);
  out.each = when(has(in.each, kMerge), kIdentical);
  const bool by_atoms = site.node.op == Op::DeltaToAtoms && site.has_stable_atoms();
  out.total = when(has(in.total, kMerge), in.moment != kAnyTick ? kIdentical
                                          : by_atoms            ? kAsBags
                                                                : Likeness{kMerge});
  return out;
}

// For an operator that holds items back, until the end at the latest.
Facts held_back(const Site& site, Likeness total) {
  return site.horizon() == kTickZero && site.common_input().moment == kTickZero
             ? at_start(total)
             : Facts{.total = total};
}

// Rows that move the watermark must come in order. A [watermark] races with all but tick 0's rows.
Facts window(const Site& site) {
  const Facts& rows = site.in[0];
  if (!site.node.inputs[1].from) return held_back(site, when(has(rows.total, kSequence), kAsBags));
  const bool in_step = has(rows.each, kSequence) && has(site.in[1].each, kSet) && rows.driven;
  return held_back(site, when(in_step || (rows.moment == kTickZero && site.surely_ends(0) &&
                                          decides(site.laws(), rows.total)),
                              kAsBags));
}

Facts align(const Site& site) {
  const Likeness both = site.common_input().total;
  return held_back(site, has(both, kSequence)
                             ? both
                             : when(site.surely_ends(0) && site.surely_ends(1), both & kAsBags));
}

// In a run that does not fail, a frontier decides only when changes come out.
Facts timeline(const Site& site) {
  Facts out = integrated(site.in[0]);
  out.total = kUnlike;
  if (!site.node.inputs[1].from) return out;
  // One that never ends must itself be the same in every run, or it would hold back other times.
  if (!site.surely_ends(1) && !has(site.in[1].total, kSet)) return {};
  if (site.horizon() == kTickZero && out.always != kUnlike)
    return {.always = out.always, .framed = true};
  return {.last = out.last, .framed = true};
}

Facts source(const Site& site) {
  const Op op = site.node.op;
  if (op == Op::SourceStream) return live_source(site);
  if (op == Op::RepeatIter) return {.always = kIdentical};
  return op == Op::SourceBatch || op == Op::SourceIter ? at_start(kIdentical) : Facts();
}

Facts apply_rule(const Site& site) {
  const Op op = site.node.op;
  // What only passes make is promised nothing.
  if (info(op).has(kInternal)) return {};
  switch (family(op)) {
    // clang-format off
    case Family::Source:     return source(site);
    case Family::Stateless:  return op == Op::Union ? unite_or_persist(site) : within_tick(site);
    case Family::Unique:     return remembers(site.node) ? unique_ever(site) : within_tick(site);
    case Family::Running:    return remembers(site.node) ? running_ever(site) : within_tick(site);
    case Family::Persist:    return persisted(site.in[0]);
    case Family::Difference: return op == Op::Unpersist ? unpersist(site) : changes(site);
    case Family::Defer:      return defer(site);
    case Family::Replay:     return seal(site);
    case Family::Integrate:  return integrated(site.in[0]);
    case Family::Upsert:     return upsert(site);
    case Family::Expire:     return persist_until(site);
    case Family::Delta:      return delta(site);
    case Family::Window:     return window(site);
    case Family::Align:      return align(site);
    case Family::Timeline:   return timeline(site);
    case Family::Chain: case Family::Join: case Family::Reduction: case Family::Sort:
    case Family::Zip: case Family::AsofJoin: case Family::AsOf:
                             return within_tick(site);
    case Family::Sink: case Family::Sieve: case Family::Grow:
                             break;
      // clang-format on
  }
  return {};
}

// Adds what follows for any edge.
Facts with_consequences(Facts facts) {
  facts.each |= facts.always;
  facts.last |= facts.always;
  facts.grows |= facts.always;
  facts.shrinks |= exact(facts.always & kAsBags);
  if (facts.moment == kTickZero || facts.moment == kNoTick) {
    facts.driven = true;
    facts.each |= facts.total;
  }
  facts.total |= when(facts.driven, facts.each) | (facts.last & facts.grows & kButForRepeats);
  facts.last |= facts.total & facts.grows & kButForRepeats;
  facts.net |= has(facts.total, kBag);
  return facts;
}

Likeness from_cover(const Movement& movement) {
  return movement.trend.fixed() ? kAsSets : when(movement.only_lattices, kMerge);
}

// Adds what follows from this edge's type, trend and lack of duplicates.
Facts with_traits(const Site& site, Facts facts) {
  const EdgeTraits& edge = site.traits();
  const bool in_cycle = site.sites.graph().in_cycle(site.output.node);
  for (const auto view :
       {&Facts::always, &Facts::each, &Facts::total, &Facts::last, &Facts::grows}) {
    Likeness& likeness = facts.*view;
    likeness |= when(has(likeness, kCover), from_cover(edge.lattices)) |
                when(has(likeness, kPlainCover), from_cover(edge.plain));
    if (!has(likeness, kBag) && !site.sites.partials().on(site.output)) likeness &= ~kCombined;
    if (has(likeness, kMerge) && !edge.has_lattices) likeness |= kAsSets;
    if (edge.exclusive >= (view == &Facts::total ? Exclusive::Ever : Exclusive::InTick))
      likeness = deduplicated(likeness);
    if (in_cycle) likeness &= kAsBags;
  }
  return facts;
}

Facts output_facts(const Site& site) {
  if (std::ranges::any_of(site.in, is_lost)) return {};
  if (site.lags() && waits_for_end(site.node)) return {};
  Facts facts = apply_rule(site);
  if (const Varies varies = site.sites.varies(site.output.node); varies != Varies::Never) {
    facts = {.each = when(varies == Varies::WithTick, exact(facts.each | facts.always)),
             .moment = facts.moment,
             .driven = facts.driven};
  }
  return with_traits(site, with_consequences(with_traits(site, facts)));
}

}  // namespace
}  // namespace hfc::rules

namespace hfc {

Facts seen_by(const Node& node, size_t port, const Facts& edge) {
  if (node.op == Op::AsOf && port == 0) return rules::with_consequences(rules::integrated(edge));
  return persists(node, port) ? rules::with_consequences(rules::persisted(edge)) : edge;
}

Facts transfer(const Sites& sites, Edge output, const std::vector<Facts>& inputs) {
  return rules::output_facts(
      {sites, sites.program(), sites.program().nodes[output.node], output, inputs});
}

}  // namespace hfc
