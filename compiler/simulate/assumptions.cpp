#include "compiler/simulate/assumptions.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "compiler/analysis/families.h"
#include "compiler/analysis/naming.h"
#include "compiler/interp/analytics.h"
#include "compiler/interp/encoding.h"
#include "compiler/interp/interp.h"
#include "compiler/simulate/lattice_laws.h"
#include "hf/values/error.h"

namespace hfc::simulation {
namespace {

using interp::Items;
using interp::Value;

constexpr size_t kTrialsOfEachLength = 100;

// Whether `high` is `low` or a later version of it.
bool covers(interp::Evaluator& evaluator, TypeId type, const Trend& trend, const Value& high,
            const Value& low) {
  const Types& types = evaluator.program().types;
  if (trend.motion == Motion::Wanders || high == low) return true;
  if (trend.fixed()) return false;
  const TypeKind kind = types.kind(type);
  if (kind == TypeKind::Bool) return high.truth();
  if (types.is_lattice(type)) {
    Value merged = high;
    merge_lattices(evaluator, type, merged, low);
    return merged == high;
  }
  const auto part = [&](size_t i, const Value& a, const Value& b) {
    return covers(evaluator, types.part(type, i), trend.part(i), a, b);
  };
  if (kind == TypeKind::Enum)
    return high[0] == low[0] && part(static_cast<size_t>(low[0].i64()), high[1], low[1]);
  for (size_t i = 0; i < low.size(); ++i) {
    const bool found = is_record(kind) ? part(i, high[i], low[i])
                                       : std::ranges::any_of(high.items(), [&](const Value& each) {
                                           return part(0, each, low[i]);
                                         });
    if (!found) return false;
  }
  return true;
}

// Each law gives a counter-example, or nothing if it holds for the items that it picked.
class Trial {
 public:
  Trial(const Properties& properties, NodeId id, interp::Evaluator& evaluator, Items samples,
        Inventor& inventor, Dice& dice)
      : summaries_(properties.summaries()),
        types_(properties.program().types),
        id_(id),
        node_(properties.program().nodes[id]),
        evaluator_(evaluator),
        inventor_(inventor),
        dice_(dice),
        samples_(std::move(samples)),
        item_(properties.program()[node_.inputs[0].from].type) {
    if (samples_.size() < kEnoughSamples) {
      while (samples_.size() < kMadeUpSamples) samples_.push_back(inventor.value(item_));
    }
    if (!folds() || (is_reduction(node_.op) && !is_keyed_reduction(node_.op))) return;
    item_ = types_.part(item_, 1);
    for (Value& sample : samples_) sample = Value(sample[1]);
  }

  bool folds() const {
    return node_.aggregation || (is_reduction(node_.op) && !is_merge(node_.op));
  }
  bool combines_items() const { return folds() && !node_.aggregation && result_type() == item_; }
  bool maps() const { return info(node_.op).has(kStateless) && !node_.functions.empty(); }

  std::string commutative(size_t length) {
    const Items items = draw(length + 1);
    Items shuffled = items;
    dice_.shuffle(shuffled);
    return unless_same(items, shuffled);
  }

  std::string idempotent(size_t length) {
    const Items items = draw(length);
    Items repeated = items;
    repeated.push_back(dice_.pick(items));
    return unless_same(items, repeated);
  }

  std::string associative(size_t) {
    const Items x = draw(3);
    const auto f = [&](Value a, const Value& b) {
      evaluator_.fold(node_.functions.back(), a, b);
      return a;
    };
    const Value left = rounding_(f(f(x[0], x[1]), x[2]));
    const Value right = rounding_(f(x[0], f(x[1], x[2])));
    if (left == right) return "";
    return fmt::format("f(f({0}, {1}), {2}) is {3}, but f({0}, f({1}, {2})) is {4}",
                       json(item_, x[0]), json(item_, x[1]), json(item_, x[2]), json(item_, left),
                       json(item_, right));
  }

  std::string monotone(size_t length) {
    Value low = dice_.percent(50) ? dice_.pick(samples_) : inventor_.value(item_);
    for (size_t i = 1; i < length; ++i)
      merge_lattices(evaluator_, item_, low, inventor_.value(item_));
    Value high = low;
    merge_lattices(evaluator_, item_, high,
                   dice_.percent(50) ? dice_.pick(samples_) : inventor_.value(item_));
    const std::vector<Items> before = apply({low});
    const std::vector<Items> after = apply({high});
    for (uint32_t port = 0; port < before.size(); ++port) {
      const TypeId type = node_.outputs[port].type;
      const Trend trend = weakest(summaries_[{id_, port}].lattices.trend,
                                  lattice_parts(types_, type, Motion::Rises));
      for (const Value& given : before[port]) {
        if (std::ranges::any_of(after[port], [&](const Value& later) {
              return covers(evaluator_, type, trend, later, given);
            }))
          continue;
        return fmt::format("{} gives {}, but the greater {} gives {}", json(item_, low),
                           list(type, before[port]), json(item_, high), list(type, after[port]));
      }
    }
    return "";
  }

 private:
  Items draw(size_t count) {
    Items items(count);
    for (Value& item : items) item = dice_.pick(samples_);
    return items;
  }

  TypeId result_type() const {
    const Program& program = summaries_.program();
    return node_.aggregation ? program.functions[node_.aggregation->finish].result
                             : program.functions[node_.functions.back()].params[0].type;
  }

  std::vector<Items> apply(const Items& items) {
    interp::Memory memory;
    memory.ports.resize(1);
    interp::Application step{evaluator_, node_, memory, {items}, {}, kMaxInterpretedItems};
    return interp::apply(step);
  }

  Value fold(const Items& items) {
    if (node_.aggregation) {
      interp::Memory memory;
      return rounding_(
          interp::aggregate({evaluator_, node_, memory, {}, {}, kMaxInterpretedItems}, items)
              .value_or(Value()));
    }
    const bool reduces = node_.functions.size() == 1;
    Value result = reduces ? items[0] : evaluator_.call(node_.functions[0]);
    for (size_t i = reduces ? 1 : 0; i < items.size(); ++i)
      evaluator_.fold(node_.functions.back(), result, items[i]);
    return rounding_(result);
  }

  std::string unless_same(const Items& a, const Items& b) {
    const Value of_a = fold(a);
    const Value of_b = fold(b);
    if (of_a == of_b) return "";
    return fmt::format("{} gives {}, but {} gives {}", list(item_, a), json(result_type(), of_a),
                       list(item_, b), json(result_type(), of_b));
  }

  std::string json(TypeId type, const Value& value) const {
    return interp::to_json(types_, type, value);
  }
  std::string list(TypeId type, const Items& items) const {
    std::vector<std::string> texts;
    for (const Value& item : items) texts.push_back(json(type, item));
    return fmt::format("[{}]", fmt::join(texts, ", "));
  }

  const Summaries& summaries_;
  const Types& types_;
  NodeId id_;
  const Node& node_;
  interp::Evaluator& evaluator_;
  Inventor& inventor_;
  Dice& dice_;
  Items samples_;
  TypeId item_;  // For a keyed fold: without the key.
  Rounding rounding_;
};

struct TestableLaw {
  std::string_view name;
  bool Laws::*assumed;
  bool (Trial::*applies)() const;
  std::string (Trial::*test)(size_t length);
};

constexpr std::array kTestableLaws = {
    TestableLaw{"commutative", &Laws::commutative, &Trial::folds, &Trial::commutative},
    TestableLaw{"associative", &Laws::associative, &Trial::combines_items, &Trial::associative},
    TestableLaw{"idempotent", &Laws::idempotent, &Trial::folds, &Trial::idempotent},
    TestableLaw{"monotone", &Laws::monotone, &Trial::maps, &Trial::monotone},
};

// Short lists first, so that the first counter-example is a small one.
void try_law(Trial&& trial, const TestableLaw& law, AssumptionTest& result) {
  if (!(trial.*law.applies)()) return;
  for (size_t i = 0; i < kTrials && result.counter_example.empty(); ++i) {
    try {
      result.counter_example = (trial.*law.test)(1 + i / kTrialsOfEachLength);
      ++result.trials;
    } catch (const hf::Error&) {
      continue;  // Laws say nothing of items on which the closure fails.
    }
  }
}

}  // namespace

bool has_assumptions(const Program& program) {
  return !merge_functions(program).empty() ||
         std::any_of(program.nodes.begin(), program.nodes.end(), [](const Node& node) {
           return std::ranges::any_of(kLaws,
                                      [&](const auto& law) { return node.assumed.*law.second; });
         });
}

std::vector<AssumptionTest> test_assumptions(const Properties& properties, const Observer& observer,
                                             Inventor& inventor, Dice& dice) {
  const Program& program = properties.program();
  std::vector<AssumptionTest> results;
  for (const NodeId id : program.nodes.ids()) {
    const Node& node = program.nodes[id];
    for (const TestableLaw& law : kTestableLaws) {
      if (!(node.assumed.*law.assumed) || node.inputs.empty()) continue;
      try_law(Trial(properties, id, observer.evaluator(), observer.samples(id), inventor, dice),
              law,
              results.emplace_back(
                  AssumptionTest{fmt::format("#[assume({})] on {} at line {}", law.name,
                                             mention(program, node), node.range.line)}));
    }
  }
  for (const auto& [lattice, merge] : merge_functions(program))
    test_lattice_laws(program, lattice, merge, observer, inventor, dice, results);
  return results;
}

}  // namespace hfc::simulation
