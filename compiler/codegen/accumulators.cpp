#include "compiler/codegen/accumulators.h"

#include <fmt/format.h>
#include <llvm/ADT/STLExtras.h>

namespace hfc::codegen {

Accumulators::Accumulators(Spelling& spelling, StoreId id, Mode mode)
    : s_(spelling),
      id_(id),
      store_(spelling.flow.stores[id]),
      mode_(mode),
      state_type_(fmt::format("{}{}", weighs() ? "Balances" : "Totals", id.index)) {
  s_.headers.insert(weighs() ? "hf/analytics/retractable.h" : "hf/analytics/accumulators.h");
  // Its check for overflow also covers the counts in all the other accumulators.
  if (mode == Mode::Retracting) member_for(recipe_for({}), {});

  for (const AggregateCall& call : store_.aggregation->calls) {
    if (call.argument && !llvm::is_contained(arguments_, call.argument)) {
      arguments_.push_back(call.argument);
    }
    const Recipe recipe = recipe_for(call);
    const bool optional = is_optional(call.argument);
    const bool every_row = call.kind == AggregateKind::Count && !optional;
    std::string value = fmt::format(
        "state.{}.{}", member_for(recipe, every_row ? FunctionId() : call.argument), recipe.read);
    if (call.kind == AggregateKind::Stddev) value = fmt::format("hf::agg::root({})", value);
    results_.push_back(recipe.may_be_none && !optional ? "*" + value : value);
  }
  declare_struct();
}

bool Accumulators::is_optional(FunctionId argument) const {
  return argument && s_.program.types.kind(result_of(argument)) == TypeKind::Option;
}

Accumulators::Recipe Accumulators::recipe_for(const AggregateCall& call) const {
  using enum AggregateKind;
  if (call.kind == Count)
    return {"Count", "count", "result()", weighs() ? s_.site(store_.origin) : ""};
  TypeId item = result_of(call.argument);
  if (is_optional(call.argument)) item = s_.program.types.part(item, 0);
  const std::string value = s_.type(item);
  const bool real = s_.program.types.kind(item) == TypeKind::F64;
  const bool exact = weighs() || call.precision == Precision::Exact;
  if (call.precision != Precision::Plain)
    s_.headers.insert(exact ? "hf/analytics/exact.h" : "hf/analytics/moments.h");
  const std::string sum = exact && real ? "ExactSum" : "Sum<" + value + ">";
  switch (call.kind) {
    case Sum:
      return {sum, "sum", "result(" + cpp_literal(place(s_.program.sources, call.range)) + ")"};
    case Mean:
      return {"Mean<hf::agg::" + sum + ">", "mean", "result()", "", true};
    case Variance:
    case Stddev:
      if (call.precision == Precision::Plain)
        return {exact ? "ExactVariance" : "Variance", "variance", "result()", "", true};
      if (!exact) return {"ShiftedVariance<" + value + ">", "variance", "result()", "", true};
      return {real ? "ExactVariance" : "ExactIntegerVariance", "variance", "result()", "", true};
    case Covariance:
    case Correlation:
      return {exact ? "ExactComoments" : "ShiftedComoments<" + value + ">", "comoments",
              call.kind == Covariance ? "covariance()" : "correlation()", "", true};
    case Median:
      return {weighs() ? "MovingMedian" : "Median", "median", "result()", "", true};
    case Any:
      return {"Any", "any", "result()"};
    case All:
      return {"All", "all", "result()"};
    case First:
    case Last:
    case Collect:
      return recipe_by_arrival(call, value);
    default:
      return recipe_by_rank(call, value);
  }
}

// min, max, top, bottom and count_distinct. When rows can leave, they share one ordered multiset.
Accumulators::Recipe Accumulators::recipe_by_rank(const AggregateCall& call,
                                                  const std::string& value) const {
  using enum AggregateKind;
  const std::string values = "Values<" + value + ">";
  if (call.kind == CountDistinct) {
    if (weighs()) return {values, "values", "distinct()"};
    return {"CountDistinct<" + value + ">", "distinct", "result()"};
  }
  const bool least = call.kind == Min || call.kind == Bottom;
  const std::string end = least ? "hf::agg::Least" : "hf::agg::Greatest";
  const std::string parameters = fmt::format("<{}, {}>", value, end);
  if (call.kind == Top || call.kind == Bottom) {
    const std::string limit = s_.function(call.limit) + "()";
    if (weighs()) return {values, "values", fmt::format("template best_few<{}>({})", end, limit)};
    return {"BestFew" + parameters, least ? "bottom" : "top", "result()", limit};
  }
  if (mode_ == Mode::Retracting)
    return {values, "values", "template best<" + end + ">()", "", true};
  return {(weighs() ? "SlidingBest" : "Best") + parameters, least ? "min" : "max", "result()", "",
          true};
}

Accumulators::Recipe Accumulators::recipe_by_arrival(const AggregateCall& call,
                                                     const std::string& value) const {
  const bool first = call.kind == AggregateKind::First;
  const bool single = call.kind != AggregateKind::Collect;
  const std::string_view name = !single ? "collect" : first ? "first" : "last";
  if (mode_ == Mode::Sliding) {
    return {"SlidingRows<" + value + ">", "rows", fmt::format("{}()", name), "", single};
  }
  if (mode_ == Mode::Merging) {
    const std::string type =
        single ? fmt::format("ByArrival<{}, hf::agg::{}>", value, first ? "Least" : "Greatest")
               : "CollectByArrival<" + value + ">";
    return {type, name, "result()", "arrival", single};
  }
  const std::string_view type = !single ? "Collect" : first ? "First" : "Last";
  return {fmt::format("{}<{}>", type, value), name, "result()", "", single};
}

// Calls that need the same accumulator over the same argument share it.
std::string Accumulators::member_for(const Recipe& recipe, FunctionId argument) {
  for (const Member& member : members_) {
    if (member.type == recipe.type && member.argument == argument && member.extra == recipe.extra) {
      return member.name;
    }
  }
  members_.push_back(
      {recipe.type, fmt::format("{}_{}", recipe.name, members_.size()), recipe.extra, argument});
  return members_.back().name;
}

void Accumulators::declare_struct() {
  Writer& out = s_.types;
  std::vector<std::string_view> names;
  out.open("struct {}", state_type_);
  for (const Member& member : members_) {
    out.line("hf::agg::{} {};", member.type, member.name);
    names.push_back(member.name);
  }
  out.line("HF_FIELDS({})", fmt::join(names, ", "));
  out.close(";");
  out.blank();
}

std::string Accumulators::add_to(const Member& member, const std::string& value) const {
  std::vector<std::string_view> arguments;
  if (member.type != "Count") arguments.push_back(value);
  if (weighs()) arguments.emplace_back("weight");
  if (!member.extra.empty()) arguments.push_back(member.extra);
  return fmt::format("state.{}.add({});", member.name, fmt::join(arguments, ", "));
}

// `values` has an expression for each of arguments_. Each is evaluated once, and None is skipped.
std::string Accumulators::add_arguments(const std::vector<std::string>& values) const {
  Writer out;
  for (const Member& member : members_) {
    if (!member.argument) out.lines(add_to(member, ""));
  }
  for (size_t i = 0; i < arguments_.size(); ++i) {
    std::vector<const Member*> takers;
    for (const Member& member : members_) {
      if (member.argument == arguments_[i]) takers.push_back(&member);
    }
    if (is_optional(arguments_[i])) {
      out.open("if (const auto& x = {}; x.has_value())", values[i]);
      for (const Member* member : takers) out.lines(add_to(*member, "*x"));
      out.close();
    } else if (takers.size() > 1) {
      out.line("const auto& x{} = {};", i, values[i]);
      for (const Member* member : takers) out.lines(add_to(*member, fmt::format("x{}", i)));
    } else if (takers.empty()) {
      out.line("static_cast<void>({});", values[i]);  // Only counted, but it may fail.
    } else {
      out.lines(add_to(*takers[0], values[i]));
    }
  }
  return out.text();
}

std::vector<std::string> Accumulators::arguments_of(std::string_view row) const {
  std::vector<std::string> values;
  for (const FunctionId argument : arguments_) {
    values.push_back(s_.blaming(argument, fmt::format("{}({})", s_.function(argument), row), row));
  }
  return values;
}

std::string Accumulators::add_row(std::string_view row) const {
  return add_arguments(arguments_of(row));
}

std::string Accumulators::result() const {
  return fmt::format("{}({})", s_.function(store_.aggregation->finish), fmt::join(results_, ", "));
}

std::string Accumulators::has_rows() const {
  return fmt::format("state.{}.rows != 0", members_[0].name);
}

std::string Accumulators::declare_measured() {
  std::string name = fmt::format("Measured{}", id_.index);
  Writer& out = s_.types;
  std::vector<std::string> names;
  out.open("struct {}", name);
  for (const FunctionId argument : arguments_) {
    names.push_back(fmt::format("x{}", names.size()));
    out.line("{} {};", s_.type(result_of(argument)), names.back());
  }
  out.line("HF_FIELDS({})", fmt::join(names, ", "));
  out.close(";");
  out.blank();
  return name;
}

std::string Accumulators::measure(std::string_view row) const {
  return fmt::format("{{{}}}", fmt::join(arguments_of(row), ", "));
}

std::string Accumulators::add_measured(std::string_view measured) const {
  std::vector<std::string> values;
  for (size_t i = 0; i < arguments_.size(); ++i)
    values.push_back(fmt::format("{}.x{}", measured, i));
  return add_arguments(values);
}

}  // namespace hfc::codegen
