#include "compiler/simulate/lattice_laws.h"

#include <fmt/format.h>

#include <array>

#include "compiler/interp/encoding.h"

namespace hfc::simulation {
namespace {

using interp::Items;
using interp::Value;

// Adds the values of type `wanted` that are merged when `value` is.
void collect(const Types& types, TypeId type, const Value& value, TypeId wanted,
             std::set<Value>& found) {
  const TypeKind kind = types.kind(type);
  if (type == wanted) {
    found.insert(value);
  } else if (kind == TypeKind::MapUnion) {
    for (const Value& pair : value.items())
      collect(types, types.part(type, 1), pair[1], wanted, found);
  } else if (is_record(kind) || kind == TypeKind::Option || kind == TypeKind::DomPair) {
    for (size_t i = 0; i < value.size(); ++i)
      collect(types, types.part(type, i), value[i], wanted, found);
  }
}

Items samples_of(const Program& program, TypeId lattice, const Observer& observer,
                 Inventor& inventor) {
  std::set<Value> seen;
  for (const NodeId id : program.nodes.ids()) {
    for (const Value& item : observer.samples(id))
      collect(program.types, program[program.nodes[id].inputs[0].from].type, item, lattice, seen);
  }
  Items samples(seen.begin(), seen.end());
  while (seen.size() < kEnoughSamples && samples.size() < kMadeUpSamples)
    samples.push_back(inventor.value(lattice));
  return samples;
}

// A value, and how it was come by.
struct Worked {
  Value value;
  std::string formula;
};

class Merger {
 public:
  Merger(interp::Evaluator& evaluator, TypeId lattice) : evaluator_(evaluator), lattice_(lattice) {}

  Worked given(const Value& value) const { return {value, json(value)}; }
  Worked operator()(const Worked& a, const Worked& b) const {
    return {evaluator_.merge(lattice_, a.value, b.value),
            fmt::format("merge({}, {})", a.formula, b.formula)};
  }
  // Empty if they are the same.
  std::string difference(const Worked& a, const Worked& b) const {
    if (a.value == b.value) return "";
    std::string first = fmt::format("{} is {}", a.formula, json(a.value));
    if (b.formula == json(b.value)) return first;
    return fmt::format("{}, but {} is {}", first, b.formula, json(b.value));
  }

 private:
  std::string json(const Value& value) const {
    return interp::to_json(evaluator_.program().types, lattice_, value);
  }

  interp::Evaluator& evaluator_;
  TypeId lattice_;
};

using Three = std::array<Worked, 3>;

struct Law {
  std::string_view name;
  std::string (*counter_example)(const Merger& f, const Three& x);
};

constexpr std::array kLatticeLaws = {
    Law{"commutative",
        [](const Merger& f, const Three& x) { return f.difference(f(x[0], x[1]), f(x[1], x[0])); }},
    Law{"associative",
        [](const Merger& f, const Three& x) {
          return f.difference(f(f(x[0], x[1]), x[2]), f(x[0], f(x[1], x[2])));
        }},
    Law{"idempotent",
        [](const Merger& f, const Three& x) { return f.difference(f(x[0], x[0]), x[0]); }},
};

}  // namespace

void test_lattice_laws(const Program& program, TypeId lattice, FunctionId merge,
                       const Observer& observer, Inventor& inventor, Dice& dice,
                       std::vector<AssumptionTest>& results) {
  const Items samples = samples_of(program, lattice, observer, inventor);
  const Merger merger(observer.evaluator(), lattice);
  const auto any = [&] { return merger.given(dice.pick(samples)); };
  for (const Law& law : kLatticeLaws) {
    AssumptionTest& test = results.emplace_back(
        AssumptionTest{fmt::format("that lattice {} at line {} is {}", program.types.spell(lattice),
                                   program.functions[merge].range.line, law.name)});
    for (size_t i = 0; i < kTrials && test.counter_example.empty(); ++i) {
      try {
        test.counter_example = law.counter_example(merger, {any(), any(), any()});
        ++test.trials;
      } catch (const hf::Error&) {
        continue;  // Laws say nothing of values on which the merge fails.
      }
    }
  }
}

}  // namespace hfc::simulation
