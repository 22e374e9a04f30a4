#include "compiler/plan/signature.h"

#include <llvm/ADT/STLExtras.h>

#include <initializer_list>
#include <span>

namespace hfc::plan {
namespace {

using enum StoreKind;

class Signer {
 public:
  Signer(const Plan& plan, const Dataflow& flow, const Path& path, size_t position,
         const Step& step)
      : program_(plan.declarations),
        types_(plan.declarations.types),
        flow_(flow),
        path_(path),
        step_(step),
        position_(position),
        before_(weight_before(path, position)) {}

  Signature sign() const {
    switch (step_.kind) {
      case StepKind::Evaluate:
        return evaluate();
      case StepKind::Require:
        need_region();
        [[fallthrough]];
      case StepKind::Filter:
        return {{subject(TypeKind::Bool)}, {}, before_};
      case StepKind::Each:
        need(is_iterable(types_.kind(subject())), "needs a collection");
        return {{subject()}, types_[subject()].parts, before_};
      case StepKind::Atoms:
        return atoms();
      case StepKind::BranchOnNumber:
        return branch_on_number();
      case StepKind::BranchOnVariant:
        return branch_on_variant();
      case StepKind::Send:
        return {{target(0, before_).row}, {}, before_};
      case StepKind::Count:
      case StepKind::IfFirstTick:
        return {{}, {}, before_};
      case StepKind::Weigh:
        return weigh();
      case StepKind::Negate:
        need(before_.counted, "needs a difference");
        return {{}, {}, before_};
      case StepKind::Repeat:
        need(before_ == kDifference, "needs a plain difference");
        return {};
      case StepKind::Unweigh:
        need(before_ == kDifference, "needs a plain difference");
        return {{}, {built_in(TypeKind::I64)}};
      case StepKind::Admit:
        need(before_ == kDifference, "needs a plain difference");
        return {{timeline().time}, {}, {.counted = true, .time = timeline().time}};
      case StepKind::Read:
        need_start();
        return {{}, {endpoint(is_source).row}, endpoint(is_source).weight};
      case StepKind::Emit:
        return write(EndpointKind::Output);
      case StepKind::Exchange:
        return step_.stores.empty() ? write(EndpointKind::Outlet) : exchange();
      case StepKind::IfEnded:
        for (const EndpointId id : step_.endpoints) need(is_source(flow_.endpoints[id].kind));
        for (const StoreId id : step_.stores) need(flow_.stores[id].kind == Deferred);
        return {{}, {}, before_};
      case StepKind::Once:
        store({Flag});
        return {{}, {}, before_};
      case StepKind::Insert:
        return insert();
      case StepKind::Append:
        return append();
      case StepKind::Probe:
        return probe();
      case StepKind::Intersect:
        return intersect();
      case StepKind::Accumulate:
        return accumulate();
      case StepKind::Advance:
        return advance();
      case StepKind::Flush:
        return flush();
      case StepKind::Scan:
        return scan();
      case StepKind::Zip:
        need(before_ == Weight{});
        return {{}, {store({Buffer}).row, store({Buffer}, 1).row}};
      case StepKind::Derive:
        return derive();
    }
    throw PlanError("is of no known kind");
  }

 private:
  static void need(bool holds, const char* otherwise = "does not fit its operands") {
    if (!holds) throw PlanError(otherwise);
  }
  static bool is_source(EndpointKind kind) {
    return kind != EndpointKind::Output && kind != EndpointKind::Outlet;
  }

  // A step that runs a store or an input cannot be reached twice, nor from within itself.
  void need_start() const { need(!path_.row && position_ == 0, "must start a scheduled path"); }
  void need_head() const {
    need(position_ == 0 && path_.queue == step_.stores[0],
         "must start the path queued in its store");
  }
  void need_weight(const Store& of) const { need(before_ == of.weight, "has the wrong weight"); }
  // On a timeline, failures are counted there.
  void need_region() const {
    if (before_.time) need(store({Region}).time == before_.time);
  }

  const Store& store(std::initializer_list<StoreKind> kinds, size_t index = 0) const {
    need(index < step_.stores.size() &&
             llvm::is_contained(kinds, flow_.stores[step_.stores[index]].kind),
         "does not work on such a store");
    return flow_.stores[step_.stores[index]];
  }
  const Store& timeline() const {
    const Store& region = store({Region});
    need(region.frontiers == 0 || step_.side < region.frontiers, "names no timeline of its region");
    return region;
  }
  const Store& other_side(StoreId id) const {
    return flow_.stores[sides_of(flow_, id).at(1 - side_of(flow_, id))];
  }
  const Endpoint& endpoint(llvm::function_ref<bool(EndpointKind)> fits) const {
    need(step_.endpoints.size() == 1 && fits(flow_.endpoints[step_.endpoints[0]].kind));
    return flow_.endpoints[step_.endpoints[0]];
  }
  const Path& target(size_t index, Weight weight) const {
    need(index < step_.paths.size() && flow_.paths[step_.paths[index]].row,
         "needs a path for rows");
    need(flow_.paths[step_.paths[index]].weight == weight, "has another weight than its path");
    return flow_.paths[step_.paths[index]];
  }
  TypeId subject() const {
    need(!step_.in.empty(), "needs a variable");
    return path_.variables[step_.in[0]];
  }
  TypeId subject(TypeKind kind) const {
    need(types_.kind(subject()) == kind, "has a variable of the wrong type");
    return subject();
  }
  TypeId built_in(TypeKind kind, const std::vector<TypeId>& parts = {}) const {
    for (const TypeId id : types_.ids()) {
      if (types_.kind(id) == kind && types_[id].parts == parts) return id;
    }
    throw PlanError("needs a type that the plan lacks");
  }

  Signature exchange() const {
    const Store& transit = store({Transit});
    need_weight(transit);
    need(step_.paths.size() == 1 && step_.side <= 1 &&
         target(0, before_).row == (step_.side == 0 ? transit.row : transit.time));
    return {{target(0, before_).row}, {}, before_};
  }

  Signature evaluate() const {
    need(static_cast<bool>(step_.function), "needs a function");
    need_region();
    const Function& function = program_.functions[step_.function];
    need(!function.in_place, "cannot call a function that works in place");
    Signature result = {{}, {function.result}, before_};
    for (const Pattern& param : function.params) result.takes.push_back(param.type);
    return result;
  }

  // A record of lattices has several columns, so the path that gets the atoms gives their type.
  Signature atoms() const {
    const TypeId lattice = target(0, before_).row;
    need(types_.is_lattice(lattice), "needs a lattice");
    return {{lattice}, {}, before_};
  }

  Signature branch_on_number() const {
    need_region();
    Signature result = {{subject(TypeKind::I64), target(0, before_).row}, {}, before_};
    for (size_t i = 0; i < step_.paths.size(); ++i) need(target(i, before_).row == result.takes[1]);
    return result;
  }

  Signature branch_on_variant() const {
    const std::vector<TypeId>& payloads = types_[subject(TypeKind::Enum)].parts;
    need(payloads.size() == step_.paths.size(), "needs a path for each variant");
    for (size_t i = 0; i < payloads.size(); ++i) need(target(i, before_).row == payloads[i]);
    return {{subject()}, {}, before_};
  }

  Signature weigh() const {
    const Weight after = step_.weight;
    if (!before_.counted) {
      need(after == kDifference, "can give a row without weight only a plain difference");
      return {step_.in.empty() ? std::vector<TypeId>() : std::vector{subject(TypeKind::I64)},
              {},
              after};
    }
    need(after == Weight{true, !before_.ranked, before_.time}, "can only add or drop a rank");
    return {{}, {}, after};
  }

  Signature write(EndpointKind kind) const {
    const Endpoint& to = endpoint([&](EndpointKind given) { return given == kind; });
    need(to.weight == before_, "has the wrong weight");
    return {{to.row}, {}, before_};
  }

  Signature insert() const {
    const Store& into =
        store({Rows, Absent, Facts, Unmatched, Keys, Set, Counts, Sums, Changes, Versions, Align});
    need_weight(into);
    if (into.kind == Align) {
      need(step_.side < 2);
      return {{into.row, into.time}, {into.row}};
    }
    need_head();
    Signature result = {{into.row}, {}, before_};
    result.ends = into.kind == Counts || into.kind == Sums || into.kind == Changes;
    if (into.kind == Versions) result.gives = {into.key_type, into.value_type};
    if (into.kind == Unmatched || into.kind == Keys) {
      const Store& rows = flow_.stores[first_side(flow_, step_.stores[0])];
      result.gives = {rows.value_type};
      result.weight = rows.weight;
    }
    return result;
  }

  Signature append() const {
    const Store& into = store({Relation, Changes, Log, Buffer, Sorter, Deferred, Expiring, ByTime,
                               Matched, History, Tuples});
    need(into.rules.empty(), "cannot add to what is derived");
    if (into.kind == History && step_.side == 1) return {{into.time}, {}, before_};
    if (into.kind == Matched && step_.side == 1) {
      need(before_ == Weight{}, "has the wrong weight");
      return {{into.key_type, into.time, types_.part(into.result, 0)}};
    }
    need_weight(into);
    need(into.kind != Relation || into.lifetime != Lifetime::Passing);
    need(into.kind != Changes || into.weight.time, "needs a queue, unless it is on a timeline");
    if (into.kind == ByTime || into.kind == Matched || into.kind == History)
      return {{into.row, into.time}, {}, before_};
    return {{into.row}, {}, before_};
  }

  Signature probe() const {
    const Store& index = store({Rows, Absent, Facts, ByTime});
    if (index.kind == ByTime) return {{index.key_type, index.time}, {index.result}, before_};
    const Store& own = other_side(step_.stores[0]);
    const auto before_probe = std::span(path_.steps).first(position_);
    const auto prepares = [&](const Step& step) {
      return step.kind == StepKind::Insert ||
             (own.kind == Facts && (step.kind == StepKind::Send || step.kind == StepKind::Count));
    };
    need(path_.queue && &flow_.stores[path_.queue] == &own &&
             llvm::all_of(before_probe, prepares) && before_probe.empty() == (own.kind == Probes),
         "must follow the insertion into the other side");
    return {{index.key_type},
            {index.value_type},
            {before_.counted || index.weight.counted, before_.ranked || index.weight.ranked,
             before_.time}};
  }

  Signature intersect() const {
    const Store& own = store({Relation});
    Signature result = {.weight = kDifference};
    if (own.lifetime == Lifetime::Passing && path_.row) {
      need_head();
      result.takes = {own.row};
    } else {
      need_start();
    }
    for (const StoreId side : sides_of(flow_, step_.stores[0])) {
      result.gives.push_back(flow_.stores[side].row);
      result.weight.ranked |= flow_.stores[side].weight.ranked;
      result.weight.time = flow_.stores[side].weight.time;
      // If one side only looks up, no match arises while the others are built.
      result.ends |= !path_.row && flow_.stores[side].lifetime == Lifetime::Passing;
    }
    // A phased one only says which rows the next takes from outside a cycle with deletions.
    need(!path_.phased || (result.weight.ranked && !result.weight.time));
    return result.ends || path_.phased ? Signature{.ends = true} : result;
  }

  Signature accumulate() const {
    const Store& into = store({Groups, Accumulator, Counter, Rolling, Hopping, Sessions});
    need_weight(into);
    if (into.kind == Counter) return {{}, {into.result}};
    if (into.kind == Hopping || into.kind == Sessions) {
      need(target(0, {}).row == into.row, "needs a path for late rows");
      Signature result = {{into.row, into.time}};
      if (depends_on_arrival(*into.aggregation)) result.takes.push_back(built_in(TypeKind::U64));
      return result;
    }
    if (into.kind != Groups) return {{into.row}, {into.result}};
    need_head();
    if (into.reducer == Reducer::Scan) return {{into.row}, {into.result}};
    // Its path, if it has one, takes each old result back before the group changes.
    need(step_.paths.empty() || (into.report == Report::Changes && !into.weight.counted &&
                                 column_types(types_, target(0, kDifference).row) ==
                                     column_types(types_, {into.key_type, into.result})));
    return {.takes = {into.row}, .ends = true};
  }

  Signature advance() const {
    const Store& of = store({Expiring, Hopping, Sessions, Region});
    need(before_ == Weight{}, "has the wrong weight");
    if (of.kind == Expiring) return {{of.key_type}};
    if (of.kind != Region) return {{of.time}, {of.key_type, of.time, of.result}};
    need(timeline().frontiers != 0, "needs a region with frontiers");
    if (step_.in.empty()) return {};  // The frontier ends.
    return {{built_in(TypeKind::Vec, {of.time})}};
  }

  Signature flush() const {
    const Store& of = store(
        {Sums, Changes, Groups, Deferred, Expiring, Hopping, Sessions, Align, Matched, Tuples});
    need(!path_.row && before_ == Weight{}, "must be in a scheduled path");
    if (of.kind == Hopping || of.kind == Sessions) return {{}, {of.key_type, of.time, of.result}};
    if (of.kind == Align) return need(step_.side < 2), Signature{{}, {of.row}};
    need_start();
    need(path_.phased == (of.kind == Changes && !of.weight.time), "is not phased as its store is");
    if (of.kind == Matched) return {{}, {of.key_type, of.value_type, of.result}, kDifference};
    if (of.kind == Expiring) return {{}, {of.value_type}, kDifference};
    if (of.kind == Changes && of.weight.time) return {{}, {of.row, of.weight.time}, kDifference};
    if (of.kind != Groups) return {{}, {of.row}, of.weight};
    need(of.report != Report::Nothing, "needs groups that report");
    return {{},
            {of.key_type, of.result},
            of.weight.time ? of.weight : Weight{.counted = of.report == Report::Changes}};
  }

  Signature derive() const {
    need_start();
    for (size_t index = 0; index == 0 || index < step_.stores.size(); ++index) {
      need(!store({Tuples}, index).rules.empty(), "needs stores with rules");
    }
    return {.ends = true};
  }

  Signature scan() const {
    const Store& of = store({Counts, Changes, Groups, Log, Buffer, Sorter, History});
    need(!path_.row && before_ == Weight{} && !of.weight.time, "must be in a scheduled path");
    if (of.kind == Groups) {
      need(of.reducer != Reducer::Scan && of.reducer != Reducer::Latest);
      return {{}, {of.key_type, of.result}};
    }
    if (of.kind == Sorter) return {{}, {of.key_type, of.value_type}};
    if (of.kind == History) return {{}, {of.time, of.row}};
    return {{}, {of.row}};
  }

  const Program& program_;
  const Types& types_;
  const Dataflow& flow_;
  const Path& path_;
  const Step& step_;
  const size_t position_;
  const Weight before_;
};

}  // namespace

Signature signature(const Plan& plan, const Dataflow& flow, const Path& path, size_t position,
                    const Step& step) {
  return Signer(plan, flow, path, position, step).sign();
}

std::vector<TypeId> column_types(const Types& types, const std::vector<TypeId>& values) {
  std::vector<TypeId> columns;
  for (const TypeId value : values) llvm::append_range(columns, hfc::column_types(types, value));
  return columns;
}

}  // namespace hfc::plan
