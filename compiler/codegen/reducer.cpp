#include "compiler/codegen/reducer.h"

#include "compiler/codegen/accumulators.h"

namespace hfc::codegen {
namespace {

Reducer plain_reducer(Spelling& s, StoreId id) {
  const plan::Store& store = s.flow.stores[id];
  const auto function = [&](size_t index) { return s.function(store.functions[index]); };
  const auto step = [&](size_t index) {
    return s.blaming(store.functions[index], function(index) + "(state, value)", "value");
  };
  const auto from_start = [&] {
    return Reducer{s.type(s.program.functions[store.functions[0]].result),
                   fmt::format("state = {}();", function(0)), "", "state"};
  };
  const auto from_first = [&](std::string_view combine) {
    return Reducer{s.type(store.value_type), "",
                   fmt::format("if (first) state = value;\nelse {};", combine), "state"};
  };
  switch (store.reducer) {
    case plan::Reducer::Fold: {
      Reducer fold = from_start();
      fold.add = step(1) + ";";
      return fold;
    }
    case plan::Reducer::Scan: {
      Reducer scan = from_start();
      scan.result = step(1);
      return scan;
    }
    case plan::Reducer::Reduce:
      return from_first(step(0));
    case plan::Reducer::Merge:
      return from_first("hf::merge_into(state, value)");
    case plan::Reducer::Latest:
      return {s.type(store.value_type), "", "state = value;", "*state", "state.has_value()"};
    case plan::Reducer::Aggregate:
    case plan::Reducer::None:
      break;
  }
  const bool retracts = store.weight.counted && !store.keeps_rows;
  const Accumulators accumulators(
      s, id, retracts ? Accumulators::Mode::Retracting : Accumulators::Mode::Adding);
  return {accumulators.state_type(), "", accumulators.add_row("value"), accumulators.result(),
          retracts ? accumulators.has_rows() : ""};
}

// Keeps the rows, and goes over them again for each result.
Reducer over_kept_rows(Spelling& s, StoreId id, const Reducer& adding) {
  const plan::Store& store = s.flow.stores[id];
  if (store.tallies) {
    return {fmt::format("hf::TalliedSets<{}>", s.type(s.program.types.part(store.value_type, 0))),
            "", fmt::format("state.adjust(value, weight, {});", s.site(store.origin)),
            "state.merged()", "state.size() != 0"};
  }
  const std::string rows = fmt::format("hf::GroupRows<{}>", s.type(store.value_type));
  Writer& out = s.helpers;
  out.open("{} {}(const {}& rows)", s.type(store.result), s.helper("recompute", id), rows);
  out.line("{} state{{}};", adding.state_type);
  out.lines(adding.start);
  out.open("hf::for_each_copy(rows, [&](const auto& value, bool first)");
  out.lines(adding.add);
  out.close(");");
  out.line("return {};", adding.result);
  out.close();
  return {rows, "", fmt::format("hf::adjust(state, value, weight, {});", s.site(store.origin)),
          s.helper("recompute", id) + "(state)", "state.size() != 0"};
}

}  // namespace

Reducer spell_reducer(Spelling& s, StoreId id) {
  const plan::Store& store = s.flow.stores[id];
  Reducer reducer = plain_reducer(s, id);
  if (store.keeps_rows) reducer = over_kept_rows(s, id, reducer);
  if (store.report == plan::Report::Nothing) return reducer;
  Writer body;
  body.open("return [this](const {}& state) -> hf::Option<{}>", reducer.state_type,
            s.type(store.result));
  if (!reducer.has_rows.empty() && !store.seeded)
    body.line("if (!({})) return {{}};", reducer.has_rows);
  body.line("return hf::some({});", reducer.result);
  body.close(";");
  reducer.result_of = s.define_helper("result", id, body.text());
  return reducer;
}

}  // namespace hfc::codegen
