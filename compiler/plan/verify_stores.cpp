#include "compiler/plan/verify_stores.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "compiler/plan/sharing.h"
#include "compiler/plan/signature.h"
#include "compiler/plan/verify_rules.h"

namespace hfc::plan {
namespace {

class StoreVerifier {
 public:
  StoreVerifier(const Plan& plan, const Dataflow& flow, StoreId id)
      : program_(plan.declarations),
        types_(program_.types),
        flow_(flow),
        store_(flow.stores[id]),
        sides_(sides_of(flow, id)),
        side_(side_of(flow, id)) {}

  void verify() const {
    using enum StoreKind;
    require(side_ < sides_.size() && !first().beside, "it must follow the store that it is beside");
    const Weight weight = store_.weight;
    if (weight.time && store_.kind != Transit) {
      require(store_.region && flow_.stores[store_.region].kind == Region &&
                  flow_.stores[store_.region].time == weight.time,
              "it needs the region of its time");
    }
    if (store_.ordered || store_.threshold || store_.low || store_.high) ordered_side();
    if (store_.best_first || store_.tallies) special_merge();
    require(store_.kind == Tuples || store_.rules.empty(), "only tuples can have rules");
    require(store_.split == first().split, "it must be split as the store that it is beside");
    require(!store_.combines || merges_partial_results(store_) ||
                (store_.kind == Transit && store_.time && store_.in_order),
            "its results cannot be merged");
    require(!store_.for_strays ||
                (store_.kind == Transit ? !store_.time && !store_.copied
                                        : store_.combines && (store_.split || store_.key.empty())),
            "it cannot take strays");
    require(!store_.copied || store_.kind == Relation || store_.kind == Transit,
            "it cannot be copied");
    require(!store_.evens_out || (store_.kind == Transit && !store_.copied && !store_.time),
            "it cannot even out");
    switch (store_.kind) {
      case Rows:
        return join_side(true);
      case Probes:
        return join_side(!weight.counted);
      case Absent:
        return join_side(weight == kDifference && has_no_value());
      case Facts:
        return join_side(weight.counted == weight.ranked && !weight.time && has_no_value());
      case Relation:
        return relation();
      case Unmatched:
      case Keys:
        keyed();
        return require(sides_.size() == 2 && store_.kind == (side_ == 0 ? Unmatched : Keys) &&
                           store_.key_type == first().key_type && is_plain(weight),
                       "it is no side of a sieve");
      case Set:
        return unkeyed(!weight.time);
      case Counts:
        return unkeyed(weight == kDifference);
      case Sums:
      case Changes:
        return unkeyed(weight == kDifference || weight.time);
      case Groups:
        return keyed(), alone(weight.time || !weight.ranked), reducer();
      case Versions:
        keyed();
        return alone(weight.ranked && !weight.time && types_.is_lattice(store_.value_type));
      case Accumulator:
        return unkeyed(!weight.counted), steps(store_.row, true);
      case Counter:
        return alone(store_.result && is_integer(types_.kind(store_.result)) &&
                     (!store_.split || types_.kind(store_.result) == TypeKind::U64));
      case Flag:
        return alone(true);
      case Log:
      case Buffer:
      case Waiting:
        return unkeyed(!weight.counted);
      case Deferred:
        return unkeyed(is_plain(weight));
      case Queue:
        return unkeyed(!weight.time || weight.ranked);
      case Sorter:
      case Expiring:
        return keyed(), alone(!weight.counted);
      case Rolling:
        return window(1, TypeKind::I64);
      case Hopping:
        return timed(), window(3, TypeKind::Duration);
      case Sessions:
        return timed(), window(2, TypeKind::Duration);
      case Align:
        return timed(), unkeyed(!weight.counted);
      case Matched:
        timed();
        keyed();
        return alone(weight == kDifference && store_.result &&
                     types_.kind(store_.result) == TypeKind::Option);
      case ByTime:
        timed();
        keyed();
        return alone(store_.result && types_.kind(store_.result) == TypeKind::Option &&
                     types_.part(store_.result, 0) == store_.value_type);
      case Region:
        return timed(), alone(true);
      case History:
        return timed(), unkeyed(weight == kDifference);
      case Tuples:
        return unkeyed(!weight.time && (!weight.ranked || !store_.rules.empty()));
      case Transit:
        return keyed(), alone(store_.lifetime == Lifetime::Passing && !store_.split &&
                              (!store_.time || (!weight.counted &&
                                                types_.kind(store_.time) == TypeKind::Timestamp)));
    }
  }

 private:
  const Store& first() const { return flow_.stores[sides_[0]]; }
  static bool is_plain(Weight weight) { return !weight.ranked && !weight.time; }
  bool has_no_value() const {
    return store_.value_type && column_count(types_, store_.value_type) == 0;
  }
  std::vector<TypeId> columns(TypeId type) const { return hfc::column_types(types_, type); }
  static bool lists(const Columns& listed, size_t count) {
    return llvm::all_of(listed, [&](uint32_t column) { return column < count; });
  }

  void timed() const { require(static_cast<bool>(store_.time), "it needs a type of time"); }
  void alone(bool fits) const {
    require(sides_.size() == 1, "it cannot share a table");
    require(fits, "its weight or its types do not suit its kind");
  }
  void unkeyed(bool fits) const {
    require(store_.row && !store_.key_type, "it needs a row, and no key");
    alone(fits);
  }
  void keyed() const {
    require(store_.row && store_.key_type, "it needs a row and a key");
    const std::vector<TypeId> row = columns(store_.row);
    require(
        lists(store_.key, row.size()) && pick(row, store_.key) == columns(store_.key_type) &&
            pick(row, other_columns(types_, store_.row, store_.key)) == columns(store_.value_type),
        "its key and its value do not make up its row");
  }

  void join_side(bool fits) const {
    using enum StoreKind;
    keyed();
    require(sides_.size() == 2 && fits, "it is no side of a join");
    const Store& other = flow_.stores[sides_[1 - side_]];
    require(is_side_of_join(other) && other.key_type == store_.key_type &&
                other.weight.time == store_.weight.time,
            "it does not suit the other side");
  }

  bool takes(FunctionId id, const std::vector<TypeId>& params) const {
    return std::ranges::equal(program_.functions[id].params, params, {}, &Pattern::type);
  }
  TypeId result_of(FunctionId id) const { return program_.functions[id].result; }

  void ordered_side() const {
    require(sides_.size() == 2 && store_.value_type, "only a side of a join can be ordered");
    const Store& other = flow_.stores[sides_[1 - side_]];
    const auto type_of = [&](FunctionId end) { return end ? result_of(end) : TypeId(); };
    for (const FunctionId end : {store_.low, store_.high}) {
      require(!end || takes(end, {store_.value_type}), "an end must be a function of its value");
    }
    require((store_.kind == StoreKind::Rows || store_.kind == StoreKind::Probes) &&
                is_plain(store_.weight) && store_.ordered && other.ordered &&
                type_of(store_.low) == type_of(other.high),
            "its intervals do not suit the other side's");
    require(
        !store_.threshold || (store_.weight.counted && other.weight.counted && !other.threshold),
        "a threshold needs differences on both sides");
  }

  void special_merge() const {
    require(store_.value_type && !(store_.best_first && store_.tallies), "it is no such merge");
    const TypeKind kind = types_.kind(store_.value_type);
    const bool merges = store_.kind == StoreKind::Groups && store_.reducer == Reducer::Merge;
    const bool grows = merges && !store_.weight.counted &&
                       (store_.report == Report::Growth || store_.report == Report::Result);
    require(store_.tallies ? merges && store_.keeps_rows && kind == TypeKind::SetUnion
                           : (grows || store_.kind == StoreKind::Versions) &&
                                 (kind == TypeKind::Min || kind == TypeKind::Max),
            "it is no such merge");
  }

  void relation() const {
    require(store_.row && store_.result && store_.result == first().result &&
                types_.kind(store_.result) == TypeKind::Tuple &&
                store_.weight.time == first().weight.time &&
                (!store_.weight.time || store_.weight == first().weight) &&
                first().kind == StoreKind::Relation && sides_.size() > 1 &&
                std::max({sides_.size(), types_[store_.result].parts.size(),
                          store_.tests.size()}) <= kMostRelations,
            "it is no input of an intersection");
    std::vector<TypeId> row = columns(store_.row);
    for (const FunctionId computed : store_.functions) {
      require(store_.functions.size() == 1 && takes(computed, {store_.row}),
              "its computed columns need one function of its row");
      llvm::append_range(row, columns(result_of(computed)));
    }
    const std::vector<TypeId>& variables = types_[store_.result].parts;
    require(!store_.variables.empty() && lists(store_.variables, variables.size()) &&
                lists(store_.key, row.size()) &&
                pick(row, store_.key) == column_types(types_, pick(variables, store_.variables)),
            "its columns do not make up its variables");
    require(!store_.distinct || is_plain(store_.weight),
            "rows with ranks or times cannot be distinct");
    require(store_.copied == (store_.split && store_.variables[0] != 0),
            "it is copied just if it is split and lacks the first variable");
    for (const Test& test : store_.tests) {
      std::vector<TypeId> params;
      for (const Pattern& param : program_.functions[test.function].params) {
        params.push_back(param.type);
      }
      require(lists(test.columns, column_count(types_, store_.result)) &&
                  pick(columns(store_.result), test.columns) == column_types(types_, params) &&
                  types_.kind(result_of(test.function)) == TypeKind::Bool,
              "a test does not fit its variables");
    }
    if (side_ == 0) connected(variables.size());
  }

  // The search gets from any relation to all variables.
  void connected(size_t variables) const {
    std::set<uint32_t> reached(store_.variables.begin(), store_.variables.end());
    for (size_t round = 0; round < sides_.size(); ++round) {
      for (const StoreId side : sides_) {
        const Columns& its = flow_.stores[side].variables;
        if (llvm::any_of(its, [&](uint32_t v) { return reached.contains(v); })) {
          reached.insert(its.begin(), its.end());
        }
      }
    }
    require(reached.size() == variables, "its relations are not connected");
  }

  // A start and a step.
  void steps(TypeId value, bool scans) const {
    require(store_.functions.size() == 2 && takes(store_.functions[0], {}) &&
                takes(store_.functions[1], {result_of(store_.functions[0]), value}) &&
                store_.result == result_of(store_.functions[scans ? 1 : 0]),
            "its functions do not fit its rows");
  }

  void aggregation() const {
    require(store_.aggregation.has_value(), "it needs an aggregation");
    std::vector<TypeId> results;
    for (const AggregateCall& call : store_.aggregation->calls) {
      require(call.argument ? takes(call.argument, {store_.value_type})
                            : call.kind == AggregateKind::Count,
              "an aggregate's argument must take one value");
      require(call.limit ? takes(call.limit, {})
                         : call.kind != AggregateKind::Top && call.kind != AggregateKind::Bottom,
              "an aggregate's limit must be a constant");
      results.push_back(call.result);
    }
    require(takes(store_.aggregation->finish, results) &&
                result_of(store_.aggregation->finish) == store_.result,
            "the formula must take each aggregate, and give the result");
  }

  void reducer() const {
    const TypeId value = store_.value_type;
    const bool undoes = store_.reducer == Reducer::Aggregate && store_.aggregation &&
                        !depends_on_arrival(*store_.aggregation);
    require(store_.result &&
                (store_.keeps_rows ? store_.weight.counted : undoes || !store_.weight.counted),
            "its reducer cannot take its rows");
    switch (store_.reducer) {
      case Reducer::None:
        return require(false, "it needs a reducer");
      case Reducer::Fold:
        return steps(value, false);
      case Reducer::Scan:
        return steps(value, true);
      case Reducer::Reduce:
        return require(store_.functions.size() == 1 && store_.result == value &&
                           takes(store_.functions[0], {value, value}),
                       "its function does not fit its rows");
      case Reducer::Merge:
        return require(store_.result == value && types_.is_lattice(value), "it needs a lattice");
      case Reducer::Aggregate:
        return aggregation();
      case Reducer::Latest:
        return require(
            types_.kind(value) == TypeKind::Option && types_.part(value, 0) == store_.result,
            "its values must be Options");
    }
  }

  void window(size_t constants, TypeKind kind) const {
    keyed();
    aggregation();
    alone(!store_.weight.counted && store_.functions.size() == constants &&
          llvm::all_of(store_.functions, [&](FunctionId id) {
            return takes(id, {}) && types_.kind(result_of(id)) == kind;
          }));
  }

  const Program& program_;
  const Types& types_;
  const Dataflow& flow_;
  const Store& store_;
  const std::vector<StoreId> sides_;
  const uint32_t side_;
};

}  // namespace

void verify_store(const Plan& plan, const Dataflow& flow, StoreId id) {
  StoreVerifier(plan, flow, id).verify();
  if (flow.stores[id].kind == StoreKind::Tuples) verify_tuples(plan, flow, flow.stores[id]);
}

}  // namespace hfc::plan
