// Most operators look at one tick only. The rule for such an operator just says how alike its
// outputs are for inputs that are so alike, and within_tick() applies that to every kind of fact.
// An operator that looks across ticks has a rule from facts to facts.
#include "compiler/analysis/transfer.h"

#include <algorithm>
#include <optional>

#include "compiler/analysis/families.h"
#include "compiler/analysis/laws.h"
#include "compiler/analysis/replaying.h"

namespace hfc {
namespace {

// One output of one operator.
struct Site {
  const Sites& sites;
  const Program& program;
  const Node& node;
  Edge output;
  const std::vector<Facts>& in;

  const EdgeTraits& traits() const { return sites[output]; }
  const EdgeTraits& input_traits(size_t port) const { return sites[node.inputs[port].from]; }
  Laws laws() const { return sites.laws(output.node); }
  Horizon horizon() const { return sites.horizons().of(output.node); }
  bool closure_is_injective(size_t index) const {
    return is_injective(program, program.functions[node.functions[index]]);
  }
  bool has_plain_key() const {
    const TypeId key = program.types.part(program[node.inputs[0].from].type, 0);
    return lattice_parts(program.types, key, Motion::Rises).fixed();
  }
};

// Which collections are compared: whole ticks, all ticks together, or a tick and the next.
enum class View : uint8_t { Tick, Total, Growth };
using Likenesses = std::vector<Likeness>;  // One for each port.

constexpr Likeness when(bool holds, unsigned likeness) {
  return holds ? static_cast<Likeness>(likeness) : kUnlike;
}
// For an operator that makes nothing of lattices.
constexpr Likeness exact(unsigned likeness) { return when((likeness & kSet) != 0, likeness); }

Likeness least(const Likenesses& ports) {
  Likeness all = kIdentical;
  for (const Likeness port : ports) all &= port;
  return all;
}

// ---- Operators that look at one tick ----

// Equal sets give equal sets; for less, the operator must be monotone or a morphism.
template <class IsMorphism>
Likeness item_by_item(const Site& site, Likeness input, const IsMorphism& is_morphism) {
  if (has(input, kSet)) return input;
  return when(site.traits().keeps_presence, input & kCover) |
         when(has(input, kMerge) && is_morphism(), kMerge);
}

Likeness stateless(const Site& site, View, const Likenesses& in) {
  return item_by_item(site, least(in), [&] {
    return site.node.op == Op::Inspect || is_morphism(site.program, site.node);
  });
}

Likeness unite(const Site&, View, const Likenesses& in) { return least(in) & kAsBags; }

// Across ticks the two sides interleave, unless the first is over at once.
Likeness chain(const Site& site, View view, const Likenesses& in) {
  const bool in_order =
      view == View::Tick ||
      (view == View::Total ? site.in[0].moment == kTickZero : has(site.in[0].always, kSequence));
  return least(in) & (in_order ? kIdentical : kAsBags);
}

// Whether a value's atoms are still atoms of whatever it is merged into.
bool has_stable_atoms(const Types& types, TypeId type) {
  return types.kind(type) == TypeKind::SetUnion;
}

Likeness atoms(const Site& site, View, const Likenesses& in) {
  if (has(in[0], kSet)) return in[0];
  return when(has(in[0], kMerge),
              has_stable_atoms(site.program.types, site.program[site.output].type)
                  ? kAsSets
                  : Likeness{kMerge});
}

Likeness deduplicated(Likeness input) {
  return input | when(has(input, kSet), kBag) | when(has(input, kFirsts), kSequence);
}

Likeness unique(const Site& site, View view, const Likenesses& in) {
  if (view != View::Total) return deduplicated(in[0]);
  return site.input_traits(0).exclusive == Exclusive::Ever ? in[0] : in[0] & kButForRepeats;
}

Likeness join(const Site& site, View view, const Likenesses& in) {
  const Likeness both = item_by_item(site, least(in) & kAsBags, [&] {
    return is_cross_join(site.node.op) || site.has_plain_key();
  });
  if (!is_set_join(site.node.op)) return both;
  // Equal items merge only if they share a tick.
  const auto no_repeats = [&](size_t port) {
    return !persists(site.node, port) && site.input_traits(port).exclusive == Exclusive::Ever;
  };
  const bool counts_agree = view != View::Total ||
                            (no_repeats(0) && site.in[1].always != kUnlike) ||
                            (no_repeats(1) && site.in[0].always != kUnlike);
  return counts_agree ? deduplicated(both) : both & kAsSets;
}

Likeness negation(const Site& site, View view, const Likenesses& in) {
  const Likeness kept = item_by_item(
      site, in[0], [&] { return site.node.op == Op::AntiJoin && site.has_plain_key(); });
  // An item that [neg] lets go turns up in the middle.
  const bool in_order = view != View::Growth || has(site.in[1].always, kSet);
  return when(has(in[1], kSet), kept & (in_order ? kIdentical : kAsBags));
}

bool decides(Laws laws, Likeness rows) {
  if (laws.commutative) return has(rows, laws.idempotent ? kSet : kBag);
  return has(rows, laws.idempotent ? kFirsts : kSequence);
}

Likeness reduction(const Site& site, View view, const Likenesses& in) {
  const bool keyed = is_keyed_reduction(site.node.op);
  if (view == View::Tick && decides(site.laws(), in[0])) return keyed ? kAsBags : kIdentical;
  // The keys are the same, and so is whatever rises, if all the rows come together.
  const bool only_keys = site.traits().trend.part(1) == Trend{Motion::Wanders};
  return when(
      has(in[0], kSet) && (view == View::Growth || (keyed && (view == View::Tick || only_keys))),
      kCover);
}

Likeness merge(const Site& site, View view, const Likenesses& in) {
  const bool keyed = site.node.op == Op::LatticeMergeKeyed;
  if (!has(in[0], !keyed || site.has_plain_key() ? kMerge : kSet)) return kUnlike;
  if (view == View::Tick) return keyed ? kAsBags : kIdentical;
  return view == View::Growth ? kCover | kMerge : kMerge;
}

Likeness sort(const Site& site, View view, const Likenesses& in) {
  if (view != View::Tick) return in[0] & kAsBags;
  if (site.node.op == Op::SortByKey && !site.closure_is_injective(0)) return in[0];
  return in[0] | when(has(in[0], kSet), kFirsts) | when(has(in[0], kBag), kSequence);
}

// Whatever the order, each item comes out beside some running value.
Likeness running(const Site&, View view, const Likenesses& in) {
  return view != View::Total && has(in[0], kSequence) ? kIdentical : when(has(in[0], kSet), kCover);
}

Likeness zip(const Site&, View view, const Likenesses& in) {
  return when(view != View::Total && has(least(in), kSequence), kIdentical);
}

// Ties between right items go by their order.
Likeness asof_join(const Site& site, View, const Likenesses& in) {
  return when(has(in[1], site.closure_is_injective(1) ? kSet : kSequence), exact(in[0] & kAsBags));
}

Likeness as_of(const Site&, View, const Likenesses& in) { return exact(least(in) & kAsBags); }

// The ports whose items an operator answers: all together, as in a union; each with the rest held
// still, as in a join; or just one. With nothing there it gives nothing, and if the other ports
// never change, it does not matter how those items are cut into ticks.
enum class Answers : uint8_t { All, Each, First, Second };

struct TickRule {
  Likeness (*compare)(const Site&, View, const Likenesses&);
  Answers answers = Answers::All;

  bool answers_alone(size_t port) const {
    return answers == Answers::Each || answers == (port == 0 ? Answers::First : Answers::Second);
  }
};

template <class Pick>
Likeness compare(const Site& site, TickRule rule, View view, const Pick& pick) {
  Likenesses ports;
  for (size_t i = 0; i < site.in.size(); ++i) ports.push_back(pick(i, site.in[i]));
  return rule.compare(site, view, ports);
}

Facts common_input(const Site& site) {
  Facts all = kEveryFact;
  for (const Facts& input : site.in) all = common(all, input);
  return all;
}

void find_timing(const Site& site, TickRule rule, Facts& out) {
  if (emits_on_empty(site.node)) return;
  const Facts all = common_input(site);
  out.moment = all.moment;
  out.driven = all.driven;
  for (size_t i = 0; i < site.in.size(); ++i) {
    if (!rule.answers_alone(i)) continue;
    out.driven |= site.in[i].driven;
    if (out.moment == kAnyTick || site.in[i].moment == kNoTick) out.moment = site.in[i].moment;
  }
}

Likeness total_over_ticks(const Site& site, TickRule rule, Horizon moment) {
  Likeness total = kUnlike;
  if (rule.answers == Answers::All)
    total = compare(site, rule, View::Total, [](size_t, const Facts& in) { return in.total; });
  for (size_t port = 0; port < site.in.size(); ++port) {
    if (!rule.answers_alone(port)) continue;
    total |= compare(site, rule, View::Total,
                     [&](size_t i, const Facts& in) { return i == port ? in.total : in.always; });
  }
  if (moment == kAnyTick) return total;
  // All happens in one tick, in which each port has either all its items or its final state.
  const Horizons& horizons = site.sites.horizons();
  return total | compare(site, rule, View::Tick, [&](size_t i, const Facts& in) -> Likeness {
           if (moment == kNoTick || in.moment == kNoTick || in.moment == moment) return in.total;
           const bool settled =
               horizons.not_after(horizons.of(site.node.inputs[i].from.node), moment);
           return in.always | when(settled, in.last) | when(moment == kTickZero, in.each);
         });
}

Facts within_tick(const Site& site, TickRule rule) {
  Facts out;
  for (const auto view : {&Facts::always, &Facts::each, &Facts::last}) {
    out.*view = compare(site, rule, View::Tick, [&](size_t, const Facts& in) { return in.*view; });
  }
  const auto trend = [&](Likeness Facts::*along, Likeness Facts::*against) {
    return compare(site, rule, View::Growth, [&](size_t i, const Facts& in) {
      if (rule.answers == Answers::All || rule.answers_alone(i)) return in.*along;
      return is_negation(site.node.op) ? in.*against : in.always;
    });
  };
  out.grows = trend(&Facts::grows, &Facts::shrinks);
  out.shrinks = exact(trend(&Facts::shrinks, &Facts::grows) & kAsBags);
  find_timing(site, rule, out);
  out.total = total_over_ticks(site, rule, out.moment);

  const Facts all = common_input(site);
  out.framed = all.framed;
  if (info(site.node.op).has(kStateless) || rule.compare == sort) {
    const bool of_changes = (all.net || all.sums != kUnlike) && !has(out.total, kBag) &&
                            keeps_differences(site.program, site.node);
    out.net = of_changes && all.net;
    out.sums = when(of_changes, all.sums);
    out.reports = std::ranges::any_of(site.in, &Facts::reports) &&
                  std::ranges::all_of(
                      site.in, [](const Facts& in) { return in.reports || has(in.total, kBag); });
  }
  return out;
}

// ---- Operators that look across ticks ----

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
  const Facts fresh = within_tick(site, {unite});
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
  out.total = running(site, View::Tick, {site.in[0].total});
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
  return {.each = when(on_cue, exact(in.each)),
          .total = exact(in.last | when(in.moment == site.horizon(), in.total)),
          .moment = site.horizon(),
          .driven = on_cue};
}

Facts changes(const Site& site) {
  const Facts& in = site.in[0];
  if (has(in.always, kBag)) return at_start(kAsBags);
  const bool on_timeline = static_cast<bool>(site.program[site.node.inputs[0].from].time);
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
  const bool by_atoms = site.node.op == Op::DeltaToAtoms &&
                        has_stable_atoms(site.program.types, site.program[site.output].type);
  out.total = when(has(in.total, kMerge), in.moment != kAnyTick ? kIdentical
                                          : by_atoms            ? kAsBags
                                                                : Likeness{kMerge});
  return out;
}

// For an operator that holds items back, until the end at the latest.
Facts held_back(const Site& site, Likeness total) {
  return site.horizon() == kTickZero && common_input(site).moment == kTickZero
             ? at_start(total)
             : Facts{.total = total};
}

// Rows that move the watermark must come in order. A [watermark] races with all but tick 0's rows.
Facts window(const Site& site) {
  const Facts& rows = site.in[0];
  if (!site.node.inputs[1].from) return held_back(site, when(has(rows.total, kSequence), kAsBags));
  const bool in_step = has(rows.each, kSequence) && has(site.in[1].each, kSet) && rows.driven;
  return held_back(
      site,
      when(in_step || (rows.moment == kTickZero && decides(site.laws(), rows.total)), kAsBags));
}

Facts align(const Site& site) {
  const Likeness both = common_input(site).total;
  return held_back(site, has(both, kSequence) ? both : both & kAsBags);
}

// In a run that does not fail, a frontier decides only when changes come out.
Facts timeline(const Site& site) {
  Facts out = integrated(site.in[0]);
  out.total = kUnlike;
  if (!site.node.inputs[1].from) return out;
  if (site.horizon() == kTickZero && out.always != kUnlike)
    return {.always = out.always, .framed = true};
  return {.last = out.last, .framed = true};
}

// ---- The table ----

Facts apply_rule(const Site& site) {
  const bool remembers = !site.in.empty() && site.node.inputs[0].lifetime == Lifetime::Static;
  switch (site.node.op) {
    // clang-format off
    case Op::SourceStream:                    return live_source(site);
    case Op::SourceBatch: case Op::SourceIter: return at_start(kIdentical);
    case Op::RepeatIter:                      return {.always = kIdentical};
    case Op::SourceInterval:                  return {};

    case Op::Map: case Op::Filter: case Op::FilterMap: case Op::FlatMap: case Op::Flatten:
    case Op::Inspect: case Op::Identity: case Op::Assert: case Op::Tee: case Op::Unzip:
    case Op::Partition: case Op::Demux:       return within_tick(site, {stateless});
    case Op::Union:                           return unite_or_persist(site);
    case Op::Chain:                           return within_tick(site, {chain});
    case Op::Atoms:                           return within_tick(site, {atoms});
    case Op::Join: case Op::JoinMultiset: case Op::CrossJoin: case Op::CrossJoinMultiset:
                                              return within_tick(site, {join, Answers::Each});
    case Op::Difference: case Op::AntiJoin:   return within_tick(site, {negation, Answers::First});
    case Op::Fold: case Op::Reduce: case Op::FoldKeyed: case Op::ReduceKeyed: case Op::Aggregate:
    case Op::AggregateKeyed:                  return within_tick(site, {reduction});
    case Op::LatticeMerge: case Op::LatticeMergeKeyed:
                                              return within_tick(site, {merge});
    case Op::Sort: case Op::SortByKey:        return within_tick(site, {sort});
    case Op::Zip:                             return within_tick(site, {zip, Answers::Each});
    case Op::AsofJoin:                        return within_tick(site, {asof_join, Answers::First});
    case Op::AsOf:                            return within_tick(site, {as_of, Answers::Second});
    case Op::Unique:                          return remembers ? unique_ever(site) : within_tick(site, {unique});
    case Op::Enumerate: case Op::Scan: case Op::ScanKeyed: case Op::Rolling:
                                              return remembers ? running_ever(site) : within_tick(site, {running});

    case Op::Persist:                         return persisted(site.in[0]);
    case Op::Unpersist:                       return unpersist(site);
    case Op::DeferTick: case Op::DeferTickLazy: return defer(site);
    case Op::Seal:                            return seal(site);
    case Op::Changes:                         return changes(site);
    case Op::Integrate:                       return integrated(site.in[0]);
    case Op::Upsert:                          return upsert(site);
    case Op::PersistUntil:                    return persist_until(site);
    case Op::Delta: case Op::DeltaToAtoms:    return delta(site);
    case Op::Tumbling: case Op::Hopping: case Op::Sessions:
                                              return window(site);
    case Op::Align:                           return align(site);
    case Op::Timeline:                        return timeline(site);

    // The rest have no output, or are not in a program as written.
    default:                                  return {};
      // clang-format on
  }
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

// Adds what follows from this edge's type, trend and lack of duplicates.
Facts with_traits(const Site& site, Facts facts) {
  const EdgeTraits& edge = site.traits();
  const bool in_cycle = site.sites.graph().in_cycle(site.output.node);
  for (const auto view :
       {&Facts::always, &Facts::each, &Facts::total, &Facts::last, &Facts::grows}) {
    Likeness& likeness = facts.*view;
    if (has(likeness, kCover))
      likeness |= edge.trend.fixed() ? kAsSets : when(edge.only_lattices, kMerge);
    if (has(likeness, kMerge) && !edge.has_lattices) likeness |= kAsSets;
    if (edge.exclusive >= (view == &Facts::total ? Exclusive::Ever : Exclusive::InTick))
      likeness = deduplicated(likeness);
    if (in_cycle) likeness &= kAsBags;
  }
  return facts;
}

}  // namespace

Facts seen_by(const Node& node, size_t port, const Facts& edge) {
  if (node.op == Op::AsOf && port == 0) return with_consequences(integrated(edge));
  return persists(node, port) ? with_consequences(persisted(edge)) : edge;
}

Facts transfer(const Sites& sites, Edge output, const std::vector<Facts>& inputs) {
  const Site site{sites, sites.program(), sites.program().nodes[output.node], output, inputs};
  if (std::ranges::any_of(inputs, is_lost)) return {};
  Facts facts = apply_rule(site);
  if (const Varies varies = sites.varies(output.node); varies != Varies::Never) {
    facts = {.each = when(varies == Varies::WithTick, exact(facts.each | facts.always)),
             .moment = facts.moment,
             .driven = facts.driven};
  }
  return with_traits(site, with_consequences(with_traits(site, facts)));
}

}  // namespace hfc
