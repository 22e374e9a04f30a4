#include "compiler/codegen/function_uses.h"

namespace hfc::codegen {
namespace {

void add_uses(const plan::Store& store, const std::string& role, std::vector<FunctionUse>& uses) {
  for (const FunctionId function : store.functions) uses.push_back({function, role});
  if (store.reducer == plan::Reducer::Scan) uses.back().manner = FunctionUse::Scans;
  if (store.reducer == plan::Reducer::Fold || store.reducer == plan::Reducer::Reduce) {
    uses.back().manner = FunctionUse::Folds;
  }
  for (const FunctionId end : {store.low, store.high}) {
    if (end) uses.push_back({end, "end"});
  }
  for (const plan::Test& test : store.tests) uses.push_back({test.function, role});
  for (const plan::Rule& rule : store.rules) {
    for (const plan::Call& call : rule.calls) {
      const bool iterated = call.kind == plan::Call::Kind::Each;
      uses.push_back(
          {call.function, "rule", iterated ? FunctionUse::Iterates : FunctionUse::Calls});
    }
  }
  if (!store.aggregation) return;
  uses.push_back({store.aggregation->finish, "finish"});
  for (const AggregateCall& call : store.aggregation->calls) {
    for (const FunctionId function : {call.argument, call.limit}) {
      if (function) uses.push_back({function, role});
    }
  }
}

}  // namespace

std::vector<FunctionUse> function_uses(const plan::Plan& plan) {
  std::vector<FunctionUse> uses;
  for (const plan::Dataflow& flow : plan.dataflows) {
    for (const plan::Endpoint& endpoint : flow.endpoints) {
      if (endpoint.interval) uses.push_back({endpoint.interval, "interval"});
    }
    for (const plan::Store& store : flow.stores)
      add_uses(store, flow.origins[store.origin].op, uses);
    for (const plan::Path& path : flow.paths) {
      for (auto step = path.steps.begin(); step != path.steps.end(); ++step) {
        if (!step->function) continue;
        const auto next = step + 1;
        const bool iterated = next != path.steps.end() && next->kind == plan::StepKind::Each &&
                              next->in == step->out && next->origin == step->origin;
        uses.push_back({step->function, flow.origins[step->origin].op,
                        iterated ? FunctionUse::Iterates : FunctionUse::Calls});
      }
    }
  }
  return uses;
}

}  // namespace hfc::codegen
