#include "compiler/codegen/operators/reducer.h"

#include "compiler/analysis/state.h"
#include "compiler/codegen/operators/keyed_rows.h"

namespace hfc {

Reducer reducer_for(NodeEmitter& e) {
  if (e.node.aggregation) return aggregate_reducer(e, false);
  Reducer reducer = {reduced_type(e), "", "", "state"};
  switch (e.node.op) {
    case Op::Fold:
    case Op::FoldKeyed:
      reducer.start = fmt::format("state = {}();", e.function(0));
      reducer.add = fmt::format("{}(state, value);", e.function(1));
      break;
    case Op::Reduce:
    case Op::ReduceKeyed:
      reducer.add = fmt::format("if (first) state = value;\nelse {}(state, value);", e.function(0));
      break;
    default:
      reducer.add = "if (first) state = value;\nelse hf::merge_into(state, value);";
  }
  return reducer;
}

Reducer retracting_reducer(NodeEmitter& e, std::string_view value_type,
                           std::string_view result_type) {
  if (can_retract(e.node)) return aggregate_reducer(e, true);
  const Reducer adding = reducer_for(e);
  const std::string rows = fmt::format("hf::GroupRows<{}>", value_type);
  Writer body;
  body.line("{} state{{}};", adding.state_type);
  body.lines(adding.start);
  body.open("hf::for_each_copy(rows, [&](const auto& value, bool first)");
  body.lines(adding.add);
  body.close(");");
  body.line("return {};", adding.result);
  const std::string recompute =
      e.method("recompute", body.text(), fmt::format("const {}& rows", rows), result_type);
  return {rows, "", fmt::format("hf::adjust(state, value, weight, {});", e.site()),
          recompute + "(state)", "state.size() != 0"};
}

std::string define_result(NodeEmitter& e, const Reducer& reducer, std::string_view result_type) {
  Writer body;
  body.open("return [this](const {}& state) -> hf::Option<{}>", reducer.state_type, result_type);
  if (!reducer.has_rows.empty() && !emits_on_empty(e.node)) {
    body.line("if (!({})) return {{}};", reducer.has_rows);
  }
  body.line("return hf::some({});", reducer.result);
  body.close(";");
  return e.method("result", body.text(), "", "auto") + "()";
}

}  // namespace hfc
