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
EdgeFacts at_start(Likeness likeness) {
  return {.each = likeness, .total = likeness, .moment = kTickZero, .driven = true};
}

// For an operator that gives items only when it gets some.
EdgeFacts in_step_with(const EdgeFacts& in) { return {.moment = in.moment, .driven = in.driven}; }

// For an operator that repeats a state made from all input so far, as alike as `state` says.
template <class State>
EdgeFacts stored(const EdgeFacts& in, const State& state) {
  return {.always = when(in.moment == kTickZero || in.moment == kNoTick, state(in.each)),
          .each = state(in.each),
          .last = state(in.total)};
}

EdgeFacts live_source(const Subject& subject) {
  const InputStream& input = subject.program.inputs[subject.node.stream];
  if (input.is_network) return {};  // It may lose any message.
  return {.total = static_cast<Likeness>((input.ordered ? kIdentical : kAsBags) &
                                         (input.at_least_once ? kSameExceptRepeats : kIdentical))};
}

EdgeFacts persisted(const EdgeFacts& in) {
  EdgeFacts out = stored(in, [](Likeness all) { return all; });
  // Repeats of what never changes add nothing to a set.
  out.always |= in.always & kSameExceptRepeats;
  out.total = in.total & kSameExceptRepeats;
  out.grows = kAsBags | in.total;
  return out;
}

EdgeFacts unite_or_persist(const Subject& subject) {
  const EdgeFacts fresh = within_tick(subject);
  const std::optional<Carry> carry = subject.summaries.carry(subject.output.node);
  if (!carry) return fresh;
  EdgeFacts out = persisted(fresh);
  if (!carry->distinct) return out;
  for (const auto view : {&EdgeFacts::always, &EdgeFacts::last, &EdgeFacts::grows})
    out.*view &= kAsSets;
  return out;
}

EdgeFacts unpersist(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  if (has(in.always, kBag)) return at_start(kAsBags);
  return {.each = when(has(in.each, kBag), kAsBags),
          .total = static_cast<Likeness>((in.total & kAsSets) |
                                         when(has(in.grows & in.last, kBag), kAsBags)),
          .reports = has(in.last, kMerge),
          .moment = in.moment,
          .driven = in.driven};
}

EdgeFacts unique_ever(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  if (has(in.always, kSet)) return at_start(deduplicated(in.always));
  EdgeFacts out = in_step_with(in);
  out.each = exact(deduplicated(in.each));
  out.total = deduplicated(in.total);
  return out;
}

EdgeFacts running_ever(const Subject& subject) {
  EdgeFacts out = in_step_with(subject.in[0]);
  out.each = when(has(subject.in[0].each, kSequence), kIdentical);
  out.total = has(subject.in[0].total, kSequence) ? kIdentical
                                                  : when(has(subject.in[0].total, kSet), kCover);
  return out;
}

// The run may end before a lazy one hands its items on.
EdgeFacts defer(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  EdgeFacts out = {.each = in.each, .grows = in.grows};
  if (subject.node.op == Op::DeferTickLazy) return out;
  out.total = in.total;
  // Once it holds a state that only grows, it never rests, and so catches up.
  out.last = when(has(in.grows, kCover), in.last);
  out.sums = in.sums;
  out.net = in.net;
  out.reports = in.reports;
  out.driven = in.driven && has(in.each, kSet);
  return out;
}

EdgeFacts seal(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  const bool at_fixed_tick =
      subject.summaries.horizons().self_driven(subject.horizon()) && has(in.each, kSet);
  const Likeness last = in.last | when(in.moment == subject.horizon(), in.total);
  return {.each = when(at_fixed_tick, exact(in.each)),
          .total = static_cast<Likeness>(exact(last) | (last & kCombined)),
          .moment = subject.horizon(),
          .driven = at_fixed_tick};
}

EdgeFacts changes(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  const bool on_timeline = static_cast<bool>(subject.program[subject.node.inputs[0].from].time);
  if (on_timeline && subject.lags())
    return {.total = when(in.framed && has(in.last, kBag), kAsBags)};
  if (has(in.always, kBag)) return at_start(kAsBags);
  // Each item then changes just once, or each time is reported just once.
  const bool once = on_timeline
                        ? in.framed
                        : has(in.grows, kSet) && subject.input_traits(0).exclusive != Exclusive::No;
  return {.each = when(has(in.each, kBag), kAsBags),
          .total = once && has(in.last, kBag) ? kAsBags
                                              : when(!on_timeline && has(in.total, kSet), kCover),
          .sums = when(!on_timeline, exact(in.total & kAsBags)),
          .net = has(in.last, kBag)};
}

EdgeFacts integrated(const EdgeFacts& in) {
  EdgeFacts out = stored(in, [](Likeness all) { return when(has(all, kBag), kAsBags); });
  out.total = in.sums;
  out.last = when(in.net, kAsBags);
  return out;
}

EdgeFacts upsert(const Subject& subject) {
  return stored(subject.in[0], [](Likeness all) { return when(has(all, kSequence), kAsBags); });
}

EdgeFacts persist_until(const Subject& subject) {
  const EdgeFacts items = persisted(subject.in[0]);
  const EdgeFacts clock = persisted(subject.in[1]);
  EdgeFacts out;
  for (const auto view : {&EdgeFacts::always, &EdgeFacts::each, &EdgeFacts::last}) {
    out.*view = when(has(clock.*view, kSet), exact(items.*view & kAsBags));
  }
  out.grows = when(has(clock.always, kSet), kAsBags);
  out.shrinks = exact(items.always & kAsBags);
  return out;
}

EdgeFacts delta(const Subject& subject) {
  const EdgeFacts& in = subject.in[0];
  if (has(in.always, kMerge)) return at_start(kIdentical);
  EdgeFacts out = in_step_with(in);
  out.each = when(has(in.each, kMerge), kIdentical);
  const bool by_atoms = subject.node.op == Op::DeltaToAtoms && subject.has_stable_atoms();
  out.total = when(has(in.total, kMerge), in.moment != kAnyTick ? kIdentical
                                          : by_atoms            ? kAsBags
                                                                : Likeness{kMerge});
  return out;
}

// For an operator that holds items back, until the end at the latest.
EdgeFacts held_back(const Subject& subject, Likeness total) {
  return subject.horizon() == kTickZero && subject.common_input().moment == kTickZero
             ? at_start(total)
             : EdgeFacts{.total = total};
}

// Rows that move the watermark must come in order. A [watermark] races with all but tick 0's rows.
EdgeFacts window(const Subject& subject) {
  const EdgeFacts& rows = subject.in[0];
  if (!subject.node.inputs[1].from)
    return held_back(subject, when(has(rows.total, kSequence), kAsBags));
  const bool in_step = has(rows.each, kSequence) && has(subject.in[1].each, kSet) && rows.driven;
  return held_back(subject, when(in_step || (rows.moment == kTickZero && subject.surely_ends(0) &&
                                             decides(subject.laws(), rows.total)),
                                 kAsBags));
}

EdgeFacts align(const Subject& subject) {
  const Likeness both = subject.common_input().total;
  return held_back(subject,
                   has(both, kSequence)
                       ? both
                       : when(subject.surely_ends(0) && subject.surely_ends(1), both & kAsBags));
}

// In a run that does not fail, a frontier decides only when changes come out.
EdgeFacts timeline(const Subject& subject) {
  EdgeFacts out = integrated(subject.in[0]);
  out.total = kUnlike;
  if (!subject.node.inputs[1].from) return out;
  // One that never ends must itself be the same in every run, or it would hold back other times.
  if (!subject.surely_ends(1) && !has(subject.in[1].total, kSet)) return {};
  if (subject.horizon() == kTickZero && out.always != kUnlike)
    return {.always = out.always, .framed = true};
  return {.last = out.last, .framed = true};
}

EdgeFacts source(const Subject& subject) {
  const Op op = subject.node.op;
  if (op == Op::SourceStream) return live_source(subject);
  if (op == Op::RepeatIter) return {.always = kIdentical};
  return op == Op::SourceBatch || op == Op::SourceIter ? at_start(kIdentical) : EdgeFacts();
}

EdgeFacts apply_rule(const Subject& subject) {
  const Op op = subject.node.op;
  // What only passes make is promised nothing.
  if (info(op).has(kInternal)) return {};
  switch (family(op)) {
    // clang-format off
    case Family::Source:     return source(subject);
    case Family::Stateless:  return op == Op::Union ? unite_or_persist(subject) : within_tick(subject);
    case Family::Unique:     return remembers(subject.node) ? unique_ever(subject) : within_tick(subject);
    case Family::Running:    return remembers(subject.node) ? running_ever(subject) : within_tick(subject);
    case Family::Persist:    return persisted(subject.in[0]);
    case Family::Difference: return op == Op::Unpersist ? unpersist(subject) : changes(subject);
    case Family::Defer:      return defer(subject);
    case Family::Replay:     return seal(subject);
    case Family::Integrate:  return integrated(subject.in[0]);
    case Family::Upsert:     return upsert(subject);
    case Family::Expire:     return persist_until(subject);
    case Family::Delta:      return delta(subject);
    case Family::Window:     return window(subject);
    case Family::Align:      return align(subject);
    case Family::Timeline:   return timeline(subject);
    case Family::Chain: case Family::Join: case Family::Reduction: case Family::Sort:
    case Family::Zip: case Family::AsofJoin: case Family::AsOf:
                             return within_tick(subject);
    case Family::Sink: case Family::Sieve: case Family::Grow:
                             break;
      // clang-format on
  }
  return {};
}

// Adds what follows for any edge.
EdgeFacts with_consequences(EdgeFacts facts) {
  facts.each |= facts.always;
  facts.last |= facts.always;
  facts.grows |= facts.always;
  facts.shrinks |= exact(facts.always & kAsBags);
  if (facts.moment == kTickZero || facts.moment == kNoTick) {
    facts.driven = true;
    facts.each |= facts.total;
  }
  facts.total |= when(facts.driven, facts.each) | (facts.last & facts.grows & kSameExceptRepeats);
  facts.last |= facts.total & facts.grows & kSameExceptRepeats;
  facts.net |= has(facts.total, kBag);
  return facts;
}

Likeness from_cover(const Movement& movement) {
  return movement.trend.fixed() ? kAsSets : when(movement.only_lattices, kMerge);
}

// Adds what follows from this edge's type, trend and lack of duplicates.
EdgeFacts with_traits(const Subject& subject, EdgeFacts facts) {
  const EdgeTraits& edge = subject.traits();
  const bool in_cycle = subject.summaries.graph().in_cycle(subject.output.node);
  for (const auto view : {&EdgeFacts::always, &EdgeFacts::each, &EdgeFacts::total, &EdgeFacts::last,
                          &EdgeFacts::grows}) {
    Likeness& likeness = facts.*view;
    likeness |= when(has(likeness, kCover), from_cover(edge.lattices)) |
                when(has(likeness, kPlainCover), from_cover(edge.plain));
    if (!has(likeness, kBag) && !subject.summaries.partials().on(subject.output))
      likeness &= ~kCombined;
    if (has(likeness, kMerge) && !edge.has_lattices) likeness |= kAsSets;
    if (edge.exclusive >= (view == &EdgeFacts::total ? Exclusive::Ever : Exclusive::InTick))
      likeness = deduplicated(likeness);
    if (in_cycle) likeness &= kAsBags;
  }
  return facts;
}

EdgeFacts output_facts(const Subject& subject) {
  if (std::ranges::any_of(subject.in, is_lost)) return {};
  if (subject.lags() && waits_for_end(subject.node)) return {};
  EdgeFacts facts = apply_rule(subject);
  if (const Varies varies = subject.summaries.varies(subject.output.node);
      varies != Varies::Never) {
    facts = {.each = when(varies == Varies::WithTick, exact(facts.each | facts.always)),
             .moment = facts.moment,
             .driven = facts.driven};
  }
  return with_traits(subject, with_consequences(with_traits(subject, facts)));
}

}  // namespace
}  // namespace hfc::rules

namespace hfc {

EdgeFacts seen_by(const Node& node, size_t port, const EdgeFacts& edge) {
  if (node.op == Op::AsOf && port == 0) return rules::with_consequences(rules::integrated(edge));
  return persists(node, port) ? rules::with_consequences(rules::persisted(edge)) : edge;
}

EdgeFacts transfer(const Summaries& summaries, Edge output, const std::vector<EdgeFacts>& inputs) {
  return rules::output_facts(
      {summaries, summaries.program(), summaries.program().nodes[output.node], output, inputs});
}

}  // namespace hfc
