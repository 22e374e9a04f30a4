// All stores of Tuples, in the runtime's database.
#include <deque>
#include <map>
#include <numeric>

#include "compiler/plan/signature.h"
#include "compiler/plan_interp/structure.h"
#include "hf/datalog/database.h"

namespace hfc::plan_interp {
namespace {

using plan::Call;

class Rules final : public Structure, hf::datalog::Database {
 public:
  Rules(Context& context, StoreId first)
      : Structure(context, first), Database(context.host, context.items.data(), {}) {
    const plan::Dataflow& flow = context.flow;
    for (const StoreId id : flow.stores.ids()) {
      if (flow.stores[id].kind == StoreKind::Tuples) describe_relation(id);
    }
    for (const plan::Path& path : flow.paths) {
      for (const plan::Step& step : path.steps) {
        if (step.kind == StepKind::Derive) describe_stratum(step.stores);
      }
    }
  }

  void run(Turn& turn) override {
    const StoreId id = turn.step.stores[0];
    if (turn.step.kind == StepKind::Derive) return derive(strata_.at(id));
    const Relation& relation = relations_.at(id);
    if (turn.step.kind == StepKind::Flush) {
      return flush(relation.index, [&](const uint32_t* tuple, int64_t difference) {
        turn.go_on(row_of(relation, tuple), difference);
      });
    }
    const Row row = turn.columns();
    std::vector<uint32_t> tuple;
    for (const uint32_t column : relation.store.layout)
      tuple.push_back(numbers(relation.columns[column]).of(row[column]));
    relation.store.weight.counted ? change(relation.index, tuple, turn.weight)
                                  : insert(relation.index, tuple);
    turn.go_on({}, turn.weight);
  }

  void end_tick() override { Database::end_tick(); }
  void finish() override {
    for (const auto& entry : relations_) {
      const Relation& relation = entry.second;
      bool warned = false;
      if (!relation.store.warns) continue;
      for_each_count(relation.index, [&](const uint32_t* tuple, int64_t sum) {
        warned = warned || context_.warn_if_negative(relation.store, row_of(relation, tuple), sum);
      });
    }
  }
  size_t bytes() const override {
    std::vector<uint64_t> by_origin(context_.items.size());
    measure(by_origin.data());
    return std::reduce(by_origin.begin(), by_origin.end());
  }

 private:
  struct Relation {
    const plan::Store& store;
    uint32_t index;
    std::vector<TypeId> columns;
  };
  struct Function {
    const Call& call;
    TypeId parameter;
    std::vector<TypeId> taken_columns, given, given_columns;
  };

  hf::datalog::Numbers<Value>& numbers(TypeId type) {
    const auto [entry, is_new] = numbers_.try_emplace(type);
    if (is_new) add_values(entry->second, store_.origin.index);
    return entry->second;
  }

  Value row_of(const Relation& relation, const uint32_t* tuple) {
    Row row(relation.columns.size());
    for (const uint32_t column : relation.store.layout)
      row[column] = numbers(relation.columns[column])[*tuple++];
    return value_of(types_, relation.store.row, row);
  }

  void describe_relation(StoreId id) {
    const plan::Store& store = context_.flow.stores[id];
    const Relation relation = {store, static_cast<uint32_t>(relations_.size()),
                               column_types(types_, store.row)};
    relations_.emplace(id, relation);
    std::vector<hf::datalog::Numbering*> numberings;
    for (const TypeId type : pick(relation.columns, store.layout))
      numberings.push_back(&numbers(type));
    const Traits traits = store.lifetime != plan::Lifetime::Forever     ? kForgets
                          : store.weight.counted && store.rules.empty() ? kCounted
                                                                        : kPlain;
    add_relation(numberings, traits, store.origin.index, context_.site(store.origin));
  }

  void describe_stratum(const std::vector<StoreId>& derived) {
    strata_.emplace(derived[0], strata_.size());
    std::vector<uint32_t> indexes;
    indexes.reserve(derived.size());
    for (const StoreId id : derived) indexes.push_back(relations_.at(id).index);
    add_stratum(indexes);
    for (const StoreId id : derived) {
      for (const plan::Rule& rule : context_.flow.stores[id].rules) describe_rule(id, rule);
    }
  }

  void describe_rule(StoreId head, const plan::Rule& rule) {
    std::deque<std::vector<uint8_t>> lists;
    const auto list = [&](const Columns& variables) -> Variables {
      return lists.emplace_back(variables.begin(), variables.end());
    };
    const auto text = [&](const plan::Atom& atom) -> AtomText {
      const Relation& relation = relations_.at(atom.store);
      return {relation.index, list(pick(atom.variables, relation.store.layout)), atom.negated};
    };
    std::vector<AtomText> body;
    body.reserve(rule.body.size());
    for (const plan::Atom& atom : rule.body) body.push_back(text(atom));
    std::vector<CallText> calls;
    for (const Call& call : rule.calls) {
      calls.push_back({static_cast<uint32_t>(functions_.size()), list(call.arguments),
                       list(call.results), call.kind == Call::Kind::EarlyTest});
      describe_call(call);
    }
    add_rule(rule.origin.index, text({head, rule.head}), body, calls);
  }

  void describe_call(const Call& call) {
    const TypeId parameter = context_.program.functions[call.function].params[0].type;
    const std::vector<TypeId> given = values_given(context_.program, call);
    functions_.push_back({call, parameter, column_types(types_, parameter), given,
                          plan::column_types(types_, given)});
    for (const TypeId type : pick(functions_.back().given_columns, call.gives)) numbers(type);
  }

  // A column that the function does not read gets any value.
  size_t call(uint32_t which, const uint32_t* arguments, hf::Array<uint32_t>& out) override {
    context_.spend(1);
    const Function& function = functions_[which];
    const Call& call = function.call;
    Row row(function.taken_columns.size());
    for (const uint32_t column : call.takes)
      row[column] = numbers(function.taken_columns[column])[*arguments++];
    const Value result =
        context_.evaluator.call(call.function, {value_of(types_, function.parameter, row)});
    if (call.kind == Call::Kind::Test || call.kind == Call::Kind::EarlyTest)
      return result.truth() ? 1 : 0;
    const Items results = call.kind == Call::Kind::Each ? result.items() : Items{result};
    for (const Value& each : results) {
      const Row given = function.given.size() == 1
                            ? columns_of(types_, function.given, each)
                            : columns_of(types_, function.given, each.items());
      for (const uint32_t column : call.gives)
        out.push(numbers(function.given_columns[column]).of(given[column]));
    }
    return results.size();
  }

  std::map<TypeId, hf::datalog::Numbers<Value>> numbers_;
  std::map<StoreId, Relation> relations_;
  std::map<StoreId, uint32_t> strata_;  // By the first store of each.
  std::vector<Function> functions_;
};

}  // namespace

std::unique_ptr<Structure> make_rules(Context& context, StoreId first) {
  return std::make_unique<Rules>(context, first);
}

}  // namespace hfc::plan_interp
