#include "compiler/codegen/exchange_emitter.h"

#include <llvm/ADT/SetVector.h>

#include "compiler/codegen/path_emitter.h"
#include "compiler/plan/sharing.h"

namespace hfc::codegen {
namespace {

void write_case(Writer& out, StoreId id, std::string_view body) {
  out.open("case {}:", id.index);
  out.lines(body);
  out.close(" break;");
}

// If the path only writes its rows to an output: that output.
plan::EndpointId output_of(const plan::Path& path) {
  const bool only_writes = !path.queue && path.steps.size() == 2 &&
                           path.steps[0].kind == StepKind::Count &&
                           path.steps[1].kind == StepKind::Emit;
  return only_writes ? path.steps[1].endpoints[0] : plan::EndpointId();
}

// A store that sends something of its own has a transit under its own number.
void declare_own_transit(const Spelling& s, StoreId id, Upkeep& upkeep) {
  const plan::Store& store = s.flow.stores[id];
  const std::string member = s.member(id), transit = s.helper("transit", id);
  upkeep.members.line("hf::Transit {}{{host, {}, {}}};", transit, id.index, store.in_order);
  write_case(upkeep.hand_over, id, member + ".hand_over();");
  if (!store.combines) {
    upkeep.setup.line("{}.share_by({}{});", member, transit,
                      store.kind == StoreKind::Region ? ", is_leader_" : "");
    return write_case(upkeep.receive, id, member + ".adopt(parcel);");
  }
  upkeep.setup.line("{}.combine_for({}, {}, {});", member, transit, store.split, store.for_strays);
  const std::string merge =
      store.weight.counted
          ? fmt::format("agg::merge_balances(state, later, {})", s.site(store.origin))
      : store.reducer == plan::Reducer::Merge ? "merge_into(state, later)"
                                              : "agg::merge(state, later)";
  write_case(
      upkeep.receive, id,
      fmt::format(
          "{}.adopt(parcel, [](auto& state, const auto& later) {{ hf::{}; }}{});", member, merge,
          store.report == plan::Report::Nothing ? "" : ", " + s.helper("before", id) + "()"));
}

// Tasks travel under the number of the side whose rows they take.
void declare_lending(Spelling& s, StoreId side, Upkeep& upkeep) {
  const std::string member = s.helper("lending", side);
  s.headers.insert("hf/skew/lending.h");
  upkeep.members.line("hf::Lending<decltype({0}), {1}> {2}{{host, {3}, {0}}};", s.member(side),
                      side_of(s.flow, side), member, side.index);
  write_case(upkeep.receive, side,
             fmt::format("{}.receive(parcel, profile_, {}, {}());", member,
                         s.flow.stores[side].origin.index, s.helper("pairs", side)));
}

// The numbers of its sides are taken, so its rows travel under one past those of all stores.
void declare_scattering(Spelling& s, StoreId join, Upkeep& upkeep) {
  const std::string member = s.helper("scattering", join);
  const StoreId number(s.flow.stores.size() + join.index);
  s.headers.insert("hf/skew/scattering.h");
  upkeep.members.line("hf::Scattering<decltype({0})> {1}{{host, {2}, {0}}};", s.member(join),
                      member, number.index);
  upkeep.shared_start.line("{}.start_tick({});", member,
                           s.flow.stores[join].lifetime == plan::Lifetime::Forever);
  write_case(upkeep.receive, number,
             fmt::format("{}.receive(parcel, profile_, {}, {}(), {}());", member,
                         s.flow.stores[join].origin.index, s.helper("pairs", join),
                         s.helper("pairs", sides_of(s.flow, join)[1])));
}

// A worker that is busy sending rows also takes the tasks that those lead to. No operator after
// them can be running then, since rows reach them without waiting for a round of a cycle.
void deliver_tasks_with(const Spelling& s, StoreId transit, PathId target, Upkeep& upkeep) {
  llvm::SetVector<const plan::Path*> reached;
  reached.insert(&s.flow.paths[target]);
  for (size_t next = 0; next < reached.size(); ++next) {
    const plan::Path& path = *reached[next];
    if (path.queue && path.pace == plan::Pace::Rounds) continue;
    if (path.queue && s.flow.stores[path.queue].lends) {
      upkeep.setup.line("{}.deliver_after({}.transit());", s.member(transit),
                        s.helper("lending", path.queue));
    }
    for (const plan::Step& step : path.steps) {
      if (step.kind == StepKind::Exchange) continue;
      for (const PathId to : step.paths) reached.insert(&s.flow.paths[to]);
    }
  }
}

// Copies travel under the number of the store that is copied, which has no pairs to lend.
void declare_evening_out(Spelling& s, StoreId transit, const plan::Path& to, Upkeep& upkeep) {
  const std::string member = s.helper("hot", transit),
                    key = s.type(s.flow.stores[transit].key_type);
  const StoreId copied = looked_up_by(s.flow, to);
  s.headers.insert(copied ? "hf/skew/copies.h" : "hf/skew/hot_keys.h");
  upkeep.shared_end.line("{}.end_tick({});", member, copied ? s.member(copied) : "");
  if (!copied)
    return upkeep.members.line("hf::HotRows<{}> {}{{{}}};", key, member, s.member(transit));
  upkeep.members.line("hf::Copies<{}> {}{{host, {}, {}}};", key, member, copied.index,
                      s.member(transit));
  write_case(upkeep.receive, copied,
             fmt::format("{}.receive(parcel, {}{});", member, s.member(copied),
                         s.flow.stores[copied].kind == StoreKind::Relation
                             ? ", " + s.helper("rules", first_side(s.flow, copied)) + "()"
                             : ""));
}

void declare_window_transit(Spelling& s, StoreId id, const plan::Path& to, Upkeep& upkeep) {
  const plan::Store& transit = s.flow.stores[id];
  const StoreId arrivals = store_of(s.flow, to, {StoreKind::Counter});
  s.headers.insert("hf/analytics/window_transit.h");
  upkeep.members.line("hf::WindowTransit<{0}, decltype({1})> {2}{{host, {3}, {4}, {5}, {1}{6}}};",
                      s.type(transit.row), s.member(window_of(s.flow, to)), s.member(id), id.index,
                      transit.in_order, transit.combines,
                      arrivals ? ", &" + s.member(arrivals) : "");
  write_case(upkeep.hand_over, id, s.member(id) + ".hand_over();");
}

void declare_transit(const Spelling& s, StoreId id, const plan::Path& to, Upkeep& upkeep) {
  const plan::EndpointId output = output_of(to);
  upkeep.members.line("hf::Transit {}{{host, {}, {}{}}};", s.member(id), id.index,
                      s.flow.stores[id].in_order,
                      output ? fmt::format(", {}", s.flow.endpoints[output].index) : "");
  if (output) upkeep.shared_end.line("if (!is_leader_) {}.flush();", s.member(output));
}

}  // namespace

void declare_transits(const plan::Plan& plan, Spelling& s, const StoreEmitter& stores,
                      Upkeep& upkeep) {
  std::map<StoreId, std::array<PathId, 2>> targets;  // Of rows, and of a clock.
  for (const plan::Path& path : s.flow.paths) {
    for (const plan::Step& step : path.steps) {
      if (step.kind == StepKind::Exchange && !step.stores.empty())
        targets[step.stores[0]][step.side] = step.paths[0];
    }
  }
  for (const auto& [id, to] : targets) {
    const plan::Store& transit = s.flow.stores[id];
    const plan::Path& path = s.flow.paths[to[0]];
    transit.time ? declare_window_transit(s, id, path, upkeep)
                 : declare_transit(s, id, path, upkeep);
    if (transit.evens_out) declare_evening_out(s, id, path, upkeep);
    if (const StoreId join = scattered_by(s.flow, path)) {
      upkeep.setup.line("{}.deliver_after({}.transit());", s.member(id),
                        s.helper("scattering", join));
    }
    deliver_tasks_with(s, id, to[0], upkeep);
    write_case(upkeep.receive, id,
               PathEmitter(plan, s, stores, to[0]).emit_arrivals(id, to[1]).text());
  }
  for (const StoreId id : s.flow.stores.ids()) {
    const plan::Store& store = s.flow.stores[id];
    if ((store.combines && store.kind != StoreKind::Transit) || shares_clock(store))
      declare_own_transit(s, id, upkeep);
    if (store.lends) declare_lending(s, id, upkeep);
    if (store.scatters) declare_scattering(s, id, upkeep);
  }
}

}  // namespace hfc::codegen
