#include "compiler/codegen/store_emitter.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

#include "compiler/codegen/bindings.h"

namespace hfc::codegen {
namespace {

using plan::Lifetime;
using plan::Store;

bool any_side_lasts(const plan::Dataflow& flow, StoreId id) {
  return llvm::any_of(sides_of(flow, id), [&](StoreId side) {
    return flow.stores[side].lifetime == Lifetime::Forever;
  });
}

std::string_view multiplicity(const Store& store) {
  return store.distinct ? "hf::kSet" : "hf::kMultiset";
}

}  // namespace

bool notes_keys(const plan::Dataflow& flow, StoreId id) {
  const Store& store = flow.stores[id];
  return is_side_of_join(store) && store.lifetime == Lifetime::Tick && any_side_lasts(flow, id);
}

StoreEmitter::StoreEmitter(Spelling& spelling, Upkeep& upkeep)
    : s_(spelling), flow_(spelling.flow), upkeep_(upkeep), rules_(spelling, upkeep) {
  for (const StoreId id : flow_.stores.ids()) {
    const StoreKind kind = flow_.stores[id].kind;
    if (kind == StoreKind::Tuples || kind == StoreKind::Transit) continue;
    if (!flow_.stores[id].beside) declare(id);
    write_warning(id);
    if (flow_.stores[id].lifetime == Lifetime::Forever) write_checkpoint(id);
  }
}

void StoreEmitter::declare(StoreId id) {
  const Store& store = flow_.stores[id];
  if (store.weight.time || store.kind == StoreKind::Region || store.kind == StoreKind::History) {
    s_.headers.insert("hf/timeline/timeline.h");
  }
  Structure made = structure(id);
  const bool initialised = made.is_plain_value || !made.arguments.empty();
  upkeep_.members.line("{} {}{};", made.type, s_.member(id),
                       initialised ? "{" + made.arguments + "}" : "");
  if (!made.is_plain_value) {
    upkeep_.sizes.line("bytes[{}] += {}.bytes();", store.origin.index, s_.member(id));
  }
  if (store.wakes) upkeep_.wakes.push_back(s_.member(id) + ".holds()");
  write_start(id);
  write_end(id, made.is_plain_value);
}

StoreEmitter::Structure StoreEmitter::structure(StoreId id) {
  const Store& store = flow_.stores[id];
  const auto spell = [&](TypeId type) { return type ? s_.type(type) : ""; };
  const std::string row = spell(store.row), key = spell(store.key_type);
  const std::string value = spell(store.value_type), time = spell(store.time);
  const std::string site = s_.site(store.origin);
  const size_t coordinates = store.time ? plan::coordinates(s_.program.types, store.time)
                             : store.weight.time
                                 ? plan::coordinates(s_.program.types, store.weight.time)
                                 : 0;
  const auto of = [](std::string_view name, const auto&... types) {
    return fmt::format("hf::{}<{}>", name, fmt::join(std::array{fmt::to_string(types)...}, ", "));
  };
  switch (store.kind) {
    case StoreKind::Rows:
    case StoreKind::Probes:
    case StoreKind::Absent:
    case StoreKind::Facts:
      return join(id);
    case StoreKind::Relation:
      return intersection(id);
    case StoreKind::Unmatched:
    case StoreKind::Keys:
      s_.headers.insert("hf/multiway/sieve.h");
      return {of("Sieve", key, value, s_.weight(store.weight),
                 s_.weight(flow_.stores[sides_of(flow_, id)[1]].weight)),
              site};
    case StoreKind::Set:
      return set(store);
    case StoreKind::Counts:
      return {of("Counts", row), site};
    case StoreKind::Sums:
      if (!store.weight.time) return {of("Integral", row, multiplicity(store)), site};
      return {of("TimedThreshold", row, multiplicity(store), coordinates,
                 coordinates + store.weight.ranked),
              site};
    case StoreKind::Changes:
      if (store.weight.time) return {of("TimedChanges", row, coordinates), site};
      return {of(store.distinct ? "SetChanges" : "Counts", row), site};
    case StoreKind::Groups:
      return groups(id);
    case StoreKind::Versions:
      return {of("RankedGrow", key, value, store.best_first), site};
    case StoreKind::Accumulator:
      return {(reducers_[id] = spell_reducer(s_, id)).state_type, "", true};
    case StoreKind::Counter:
      return {s_.type(store.result), "", true};
    case StoreKind::Flag:
      return {"bool", "", true};
    case StoreKind::Log:
      return {of("Log", row)};
    case StoreKind::Buffer:
    case StoreKind::Waiting:
      return {of("Array", row)};
    case StoreKind::Sorter:
      return {of("Array", of("Pair", key, value))};
    case StoreKind::Deferred:
      if (store.weight.counted) return {of("DeferredChanges", row), site};
      return {of("Deferred", row, store.stays)};
    case StoreKind::Expiring:
      return {of("Expiring", value, key)};
    case StoreKind::Queue:
      if (store.weight.time) return {of("TimedQueue", row, coordinates + 1), site};
      return {of("LoopQueue", row, s_.weight(store.weight))};
    case StoreKind::Rolling:
    case StoreKind::Hopping:
    case StoreKind::Sessions:
      return window(id);
    case StoreKind::Align:
      s_.headers.insert("hf/analytics/by_time.h");
      return {of("Align", row, time)};
    case StoreKind::ByTime:
      s_.headers.insert("hf/analytics/by_time.h");
      return {of("AsofIndex", key, time, value)};
    case StoreKind::Matched:
      s_.headers.insert("hf/ordered/live_asof_join.h");
      return {of("LiveAsofJoin", key, time, value, spell(s_.program.types.part(store.result, 0))),
              site};
    case StoreKind::Region:
      return {of("Region", time, coordinates), fmt::format("{}, {}", site, store.frontiers)};
    case StoreKind::History:
    case StoreKind::Tuples:  // These are declared elsewhere.
    case StoreKind::Transit:
      break;
  }
  return {of("AsOf", row, time, coordinates), site};
}

std::string StoreEmitter::side(const Store& store) const {
  const std::string value = s_.type(store.value_type ? store.value_type : store.row);
  const plan::Weight weight = store.weight;
  if (store.kind == StoreKind::Absent) return "hf::Absence";
  if (store.kind == StoreKind::Facts) return weight.ranked ? "hf::Facts" : "hf::Marks";
  if (store.lifetime == Lifetime::Passing) return fmt::format("hf::Probes<{}>", value);
  if (weight.time) {
    return fmt::format("hf::TimedRows<{}, {}>", value,
                       plan::coordinates(s_.program.types, weight.time) + weight.ranked);
  }
  if (weight.ranked) return fmt::format("hf::RankedRows<{}>", value);
  return fmt::format("hf::{}<{}, {}>", weight.counted ? "CountedRows" : "Rows", value,
                     multiplicity(store));
}

// For one that is ordered, this also declares what gives its rows' intervals.
std::string StoreEmitter::side_of_join(StoreId id) {
  const Store& store = flow_.stores[id];
  if (!store.ordered) return side(store);
  s_.headers.insert("hf/ordered/ordered_side.h");
  const auto type_of = [&](FunctionId end) {
    return end ? s_.type(s_.program.functions[end].result) : "hf::Unit";
  };
  const auto value_of = [&](FunctionId end) {
    return end ? fmt::format("hf::interval_end([&] {{ return in->{}(row); }})", s_.function(end))
               : "{}";
  };
  Writer& out = s_.types;
  out.open("struct Bounds{}", id.index);
  out.line("using Low = {};\nusing High = {};", type_of(store.low), type_of(store.high));
  out.open("hf::Interval<Low, High> operator()(const {}& row) const", s_.type(store.value_type));
  out.line("return {{{}, {}}};", value_of(store.low), value_of(store.high));
  out.close();
  out.line("const Functions* in;");
  out.close(";");
  out.blank();
  upkeep_.start_of(store).line("{}.side<{}>().start_tick({{this}}, {});", s_.member(id),
                               side_of(flow_, id),
                               store.lifetime == Lifetime::Forever ? "host.tick() > 0" : "false");
  return fmt::format("hf::Ordered<{}, Bounds{}, {}>", side(store), id.index, store.threshold);
}

StoreEmitter::Structure StoreEmitter::join(StoreId id) {
  const std::string left = side_of_join(id), right = side_of_join(sides_of(flow_, id)[1]);
  return {fmt::format("hf::Join<{}, {}, {}>", s_.type(flow_.stores[id].key_type), left, right),
          s_.site(flow_.stores[id].origin)};
}

StoreEmitter::Structure StoreEmitter::intersection(StoreId id) {
  s_.headers.insert("hf/multiway/multi_join.h");
  const Store& first = flow_.stores[id];
  std::vector<std::string> relations, tests;
  for (const StoreId each : sides_of(flow_, id)) {
    const Store& relation = flow_.stores[each];
    relations.push_back(
        fmt::format("hf::Relation<{}, {}>", bits(relation.variables), side(relation)));
  }
  for (const plan::Test& test : first.tests)
    tests.push_back(bits(variables_of(s_.program.types, first, test)));
  return {
      fmt::format("hf::MultiJoin<{},\n  {}>", s_.type(first.result), fmt::join(relations, ",\n  ")),
      fmt::format("{}, {{{}}}", s_.site(first.origin), fmt::join(tests, ", "))};
}

StoreEmitter::Structure StoreEmitter::set(const Store& store) const {
  if (!store.weight.counted) return {fmt::format("hf::Unique<{}>", s_.type(store.row))};
  return {fmt::format("hf::{}<{}>", store.weight.ranked ? "RankedUnique" : "Counts",
                      s_.type(store.row)),
          s_.site(store.origin)};
}

StoreEmitter::Structure StoreEmitter::groups(StoreId id) {
  const Store& store = flow_.stores[id];
  const std::string state = (reducers_[id] = spell_reducer(s_, id)).state_type;
  const std::string rows =
      fmt::format("{}, {}", s_.type(store.key_type), s_.type(store.value_type));
  if (store.weight.time) {
    const size_t outer = plan::coordinates(s_.program.types, store.weight.time);
    return {fmt::format("hf::TimedReduce<{}, {}, hf::Outcome<{}>, {}, {}>", rows, state,
                        s_.type(store.result), outer, outer + store.weight.ranked),
            s_.site(store.origin)};
  }
  if (store.best_first) return {fmt::format("hf::BestFirstGroups<{}>", rows)};
  const bool reports = store.report != plan::Report::Nothing;
  return {fmt::format("hf::{}<{}, {}, {}{}>", reports ? "TrackedGroups" : "Groups", rows,
                      s_.weight(store.weight), state, reports ? ", " + s_.type(store.result) : "")};
}

StoreEmitter::Structure StoreEmitter::window(StoreId id) {
  const Store& store = flow_.stores[id];
  const bool rolls = store.kind == StoreKind::Rolling;
  s_.headers.insert(rolls ? "hf/analytics/rolling.h" : "hf/analytics/windows.h");
  Accumulators& accumulators =
      accumulators_
          .try_emplace(id, s_, id,
                       rolls ? Accumulators::Mode::Sliding : Accumulators::Mode::Merging)
          .first->second;
  std::string arguments;
  for (const FunctionId constant : store.functions) arguments += s_.function(constant) + "(), ";
  return {fmt::format("hf::{}<{}, {}{}>",
                      rolls                              ? "Rolling"
                      : store.kind == StoreKind::Hopping ? "Hopping"
                                                         : "Sessions",
                      s_.type(store.key_type), rolls ? accumulators.declare_measured() + ", " : "",
                      accumulators.state_type()),
          arguments + s_.site(store.origin)};
}

void StoreEmitter::write_start(StoreId id) {
  const Store& store = flow_.stores[id];
  const std::string member = s_.member(id);
  Writer& out = upkeep_.start_of(store);
  if (store.kind == StoreKind::Log) out.line("{}.rewind();", member);
  if (store.kind == StoreKind::Deferred || store.kind == StoreKind::Region) {
    out.line("{}.start_tick();", member);
  }
  if (store.kind == StoreKind::Accumulator) {
    out.line("{}{} = {}();", store.lifetime == Lifetime::Tick ? "" : "if (host.tick() == 0) ",
             member, s_.function(store.functions[0]));
  }
  if (store.kind != StoreKind::Groups || !store.seeded) return;
  if (store.weight.time) return out.line("if (host.tick() == 0) {}.start();", member);
  out.line("{}.seed([&](auto& state) {{ {} }});", member, reducer(id).start);
}

void StoreEmitter::write_end(StoreId id, bool is_plain_value) {
  const Store& store = flow_.stores[id];
  const std::string member = s_.member(id);
  Writer& out = upkeep_.end_of(store);
  if (store.best_first) out.line("{}.order().end_tick();", member);
  if (store.kind == StoreKind::Region) upkeep_.check.line("{}.raise_failures();", member);
  if (store.region && (store.kind == StoreKind::Sums || store.kind == StoreKind::Groups)) {
    out.line("{}.end_tick({});", member, s_.member(store.region));
  }
  if (store.region && is_side(store) && flow_.stores[store.region].frontiers != 0) {
    out.line("if ({0}.compacts()) {1}.compact({0});", s_.member(store.region), member);
  }
  if (!is_side(store)) {
    if (store.lifetime == Lifetime::Tick)
      out.line("{}{};", member, is_plain_value ? " = {}" : ".clear()");
    return;
  }
  const bool sieves = store.kind == StoreKind::Unmatched;
  if (!sieves && !any_side_lasts(flow_, id)) return out.line("{}.clear();", member);
  for (const StoreId each : sides_of(flow_, id)) {
    if (flow_.stores[each].lifetime != Lifetime::Tick) continue;
    sieves ? out.line("{}.forget_{}();", member, each == id ? "rows" : "keys")
           : out.line("{}.forget<{}>();", member, side_of(flow_, each));
  }
}

void StoreEmitter::write_warning(StoreId id) {
  const Store& store = flow_.stores[id];
  if (!store.warns) return;
  const std::string member = s_.member(id), site = s_.site(store.warns);
  Writer& out = upkeep_.finish;
  if (store.kind == StoreKind::Counter) {
    s_.headers.insert("hf/analytics/watermark.h");
    return out.line("hf::warn_of_late_rows(host, {}, {});", member, site);
  }
  if (store.weight.time) return out.line("{}.warn_of_negatives(host);", member);
  if (store.kind == StoreKind::Sums)
    return out.line("{}.for_each(hf::NegativeSums(host, {}));", member, site);
  const plan::Variables row = plan::first_variables(column_count(s_.program.types, store.row));
  Bindings bindings(s_);
  bindings.bind_row(store, "key", "value", row);
  out.open(
      "{}.for_each_negative<{}>([warn = hf::NegativeSums(host, {})](const auto& key, "
      "const auto& value, hf::i64 sum) mutable",
      member, side_of(flow_, id), site);
  out.line("warn({}, sum);", bindings.value(store.row, row));
  out.close(");");
}

void StoreEmitter::write_checkpoint(StoreId id) {
  const Store& store = flow_.stores[id];
  const bool has_shares = store.split && store.kind != StoreKind::Region;
  Writer& out = has_shares ? upkeep_.checkpoint_share : upkeep_.checkpoint;
  if (has_shares) {
    upkeep_.checkpoint.line("checkpoint_shares({}, stores);", id.index);
    out.line("case {}:", id.index);
  }
  const auto add = [&](std::string_view side, std::string_view suffix, std::string_view more) {
    out.line("{}stores.add{}({}, {}, {}{});", flow_.teamed && !has_shares ? "if (is_leader_) " : "",
             side, cpp_literal(store.name + std::string(suffix)),
             cpp_literal(store.identity + std::string(suffix)), s_.member(id), more);
  };
  if (has_shares && store.kind == StoreKind::Counter) {
    out.line("stores.select({}, {});", cpp_literal(store.name), cpp_literal(store.identity));
    return out.line("return stores.highest_of_each(\"\", {});", s_.member(id));
  }
  add(is_side(store) ? fmt::format("<{}>", side_of(flow_, id)) : "", "",
      store.kind == StoreKind::Relation ? ", " + s_.helper("rules", first_side(flow_, id)) + "()"
                                        : "");
  if (has_shares) out.line("break;");
  for (uint32_t side = 0; side < store.frontiers; ++side) {
    add(fmt::format("<{}>", side), fmt::format("_{}", side), "");
  }
}

std::string StoreEmitter::pending(StoreId id) const {
  const Store& store = flow_.stores[id];
  const std::string member = s_.member(id);
  if (store.weight.time) {
    return is_side(store)
               ? member + ".pending() ? hf::TimedRounds::kInFlight : hf::TimedRounds::kNever"
               : member + ".due()";
  }
  constexpr std::array kInCycles = {StoreKind::Groups, StoreKind::Versions, StoreKind::Log,
                                    StoreKind::Queue};
  const bool is_set = store.kind == StoreKind::Set && store.weight != plan::kDifference;
  return is_side(store) || is_set || llvm::is_contained(kInCycles, store.kind)
             ? member + ".pending()"
             : "";
}

}  // namespace hfc::codegen
