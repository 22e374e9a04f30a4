#include "compiler/plan/verify_rules.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "compiler/plan/signature.h"
#include "compiler/plan/verify_stores.h"

namespace hfc::plan {
namespace {

class RuleVerifier {
 public:
  RuleVerifier(const Program& program, const Dataflow& flow)
      : program_(program), types_(program.types), flow_(flow) {}

  void verify(const Store& head, const Rule& rule) {
    require(llvm::any_of(rule.body, [](const Atom& atom) { return !atom.negated; }),
            "a rule needs an atom that is not negated");
    for (const Atom& atom : rule.body) {
      if (!atom.negated) bind(atom.variables, columns_of(atom));
    }
    for (const Atom& atom : rule.body) {
      if (atom.negated) RuleVerifier(*this).bind(atom.variables, columns_of(atom));
    }
    for (const Call& call : rule.calls) {
      if (call.kind == Call::Kind::EarlyTest) verify(call);
    }
    for (const Call& call : rule.calls) verify(call);
    require(are_bound(rule.head, hfc::column_types(types_, head.row)),
            "a rule's head is not bound");
  }

 private:
  std::vector<TypeId> columns_of(const Atom& atom) const {
    const Store& store = flow_.stores[atom.store];
    require(store.kind == StoreKind::Tuples && store.row, "an atom needs a store of tuples");
    return hfc::column_types(types_, store.row);
  }

  void bind(const Columns& variables, const std::vector<TypeId>& types) {
    require(variables.size() == types.size(), "a rule needs a variable for each column");
    for (const auto [variable, type] : llvm::zip(variables, types)) {
      require(variable < kMostRuleVariables && bound_.emplace(variable, type).first->second == type,
              "a rule's variable has two types, or too high a number");
    }
  }

  bool are_bound(const Columns& variables, const std::vector<TypeId>& types) const {
    return std::ranges::equal(variables, types, [&](uint32_t variable, TypeId type) {
      return bound_.contains(variable) && bound_.at(variable) == type;
    });
  }

  std::vector<TypeId> some_columns(const std::vector<TypeId>& values, const Columns& listed) const {
    const std::vector<TypeId> all = column_types(types_, values);
    require(listed.size() <= kMostRuleColumns &&
                llvm::all_of(listed, [&](uint32_t column) { return column < all.size(); }),
            "a call names a column that its function lacks");
    return pick(all, listed);
  }

  void verify(const Call& call) {
    const Function& function = program_.functions[call.function];
    const TypeKind result = types_.kind(function.result);
    const bool tests = call.kind == Call::Kind::Test || call.kind == Call::Kind::EarlyTest;
    require(function.params.size() == 1 && !function.in_place &&
                are_bound(call.arguments, some_columns({function.params[0].type}, call.takes)) &&
                (tests ? result == TypeKind::Bool && call.gives.empty()
                       : call.kind == Call::Kind::Value || is_iterable(result)),
            "a call does not fit its function");
    bind(call.results, some_columns(values_given(program_, call), call.gives));
  }

  const Program& program_;
  const Types& types_;
  const Dataflow& flow_;
  std::map<uint32_t, TypeId> bound_;
};

}  // namespace

void verify_tuples(const Plan& plan, const Dataflow& flow, const Store& store) {
  const Columns all = all_columns(plan.declarations.types, store.row);
  require(all.size() <= kMostRuleColumns && std::ranges::is_permutation(store.layout, all),
          "its layout must have each column once");
  for (const Rule& rule : store.rules) RuleVerifier(plan.declarations, flow).verify(store, rule);
}

void verify_strata(const Dataflow& flow) {
  std::map<StoreId, const Step*> strata;
  for (const Path& path : flow.paths) {
    for (const Step& step : path.steps) {
      if (step.kind != StepKind::Derive) continue;
      for (const StoreId id : step.stores)
        require(strata.emplace(id, &step).second, "a store is derived twice");
    }
  }
  for (const StoreId id : flow.stores.ids()) {
    for (const Rule& rule : flow.stores[id].rules) {
      require(strata.contains(id), "a store with rules is never derived");
      for (const Atom& atom : rule.body) {
        require(!atom.negated || !llvm::is_contained(strata[id]->stores, atom.store),
                "a rule negates what is derived with it");
      }
    }
  }
}

}  // namespace hfc::plan
