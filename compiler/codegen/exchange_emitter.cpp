#include "compiler/codegen/exchange_emitter.h"

#include "compiler/codegen/path_emitter.h"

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
  if (store.kind == StoreKind::Region) {
    upkeep.setup.line("{}.share_by({}, is_leader_);", member, transit);
    return write_case(upkeep.receive, id, member + ".adopt(parcel);");
  }
  upkeep.setup.line("{}.combine_for({}, {});", member, transit, store.split);
  write_case(
      upkeep.receive, id,
      fmt::format(
          "{}.adopt(parcel, [](auto& state, const auto& later) {{ hf::{}(state, later); }}{});",
          member, store.reducer == plan::Reducer::Merge ? "merge_into" : "agg::merge",
          store.report == plan::Report::Nothing ? "" : ", " + s.helper("before", id) + "()"));
}

// They travel under the number of the join's probes.
void declare_hot_keys(Spelling& s, StoreId transit, StoreId probes, Upkeep& upkeep) {
  const uint32_t built = 1 - side_of(s.flow, probes);
  const std::string member = s.helper("hot_keys", transit);
  s.headers.insert("hf/exchange/hot_keys.h");
  upkeep.members.line("hf::HotKeys<{}, {}> {}{{host, {}, {}}};",
                      s.type(s.flow.stores[probes].key_type), built, member, probes.index,
                      s.member(transit));
  write_case(upkeep.receive, probes,
             fmt::format("{}.receive(parcel, {});", member, s.member(probes)));
  upkeep.shared_end.line("{}.clear();", member);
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
    const plan::EndpointId output = output_of(s.flow.paths[to[0]]);
    upkeep.members.line(
        "{} {}{{host, {}, {}{}}};",
        transit.time ? fmt::format("hf::ClockedTransit<{}>", s.type(transit.row)) : "hf::Transit",
        s.member(id), id.index, transit.in_order,
        output ? fmt::format(", {}", s.flow.endpoints[output].index) : "");
    if (transit.evens_out) declare_hot_keys(s, id, s.flow.paths[to[0]].queue, upkeep);
    if (output) upkeep.shared_end.line("if (!is_leader_) {}.flush();", s.member(output));
    if (transit.time) write_case(upkeep.hand_over, id, s.member(id) + ".hand_over();");
    write_case(upkeep.receive, id, PathEmitter(plan, s, stores, to[0]).emit_arrivals(to[1]).text());
  }
  for (const StoreId id : s.flow.stores.ids()) {
    const plan::Store& store = s.flow.stores[id];
    if (store.combines || (store.split && store.kind == StoreKind::Region))
      declare_own_transit(s, id, upkeep);
  }
}

}  // namespace hfc::codegen
