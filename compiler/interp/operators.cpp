// What each operator means: a function from a tick's whole input to its whole output.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "compiler/interp/analytics.h"
#include "compiler/interp/application.h"
#include "compiler/interp/lattice.h"
#include "compiler/interp/timeline.h"

namespace hfc::interp {
namespace {

void append(Items& to, const Items& more) { to.insert(to.end(), more.begin(), more.end()); }

Items pairs_of(const Table& table) {
  Items out;
  for (const auto& [key, value] : table) out.push_back(Value::pair(key, value));
  return out;
}

// What a stateless operator makes of one item.
void transform(const Application& step, const Value& item, std::vector<Items>& out) {
  const Value subject =
      step.node.functions.empty() ? item : step.evaluator.call_on(step.node.functions[0], item);
  switch (info(step.node.op).per_item) {
    case PerItem::Give:
      if (step.node.op != Op::Unzip) return out[0].push_back(subject);
      out[0].push_back(item[0]);
      return out[1].push_back(item[1]);
    case PerItem::GiveEach:
      return append(out[0], subject.items());
    case PerItem::GiveAtoms:
      return append(out[0], atoms(step.types(), step.input_type(0), subject));
    case PerItem::KeepIf:
      if (subject.truth()) out[0].push_back(item);
      return;
    case PerItem::Require:
      if (!subject.truth()) step.fail("assertion failed");
      return out[0].push_back(item);
    case PerItem::Ignore:
      return out[0].push_back(item);
    case PerItem::RouteByNumber:
      if (subject.i64() < 0 || subject.i64() >= std::ssize(out)) {
        step.fail(fmt::format("partition() has no port [{}]", subject.i64()));
      }
      return out[subject.i64()].push_back(item);
    case PerItem::RouteByVariant:
      return out[subject[0].i64()].push_back(subject[1]);
  }
}

std::vector<Items> stateless(const Application& step) {
  std::vector<Items> out(step.node.outputs.size());
  for (const Items& input : step.inputs) {
    for (const Value& item : input) {
      transform(step, item, out);
      step.check_size(out[0].size());
    }
  }
  return out;
}

// table: the items seen.
Items first_occurrences(const Application& step) {
  Items out;
  for (const Value& item : step.inputs[0]) {
    if (step.memory.table.try_emplace(item).second) out.push_back(item);
  }
  return out;
}

Items join(const Application& step, const Items& left, const Items& right) {
  std::map<Value, Items> by_key;
  for (const Value& item : right) by_key[item[0]].push_back(item[1]);
  Items out;
  for (const Value& item : left) {
    for (const Value& match : by_key[item[0]]) {
      out.push_back(Value::pair(item[0], Value::pair(item[1], match)));
    }
    step.check_size(out.size());
  }
  return out;
}

Items cross_join(const Application& step, const Items& left, const Items& right) {
  step.check_size(Wide{left.size()} * right.size());
  Items out;
  for (const Value& a : left) {
    for (const Value& b : right) out.push_back(Value::pair(a, b));
  }
  return out;
}

Items subtract(const Application& step) {
  const Value negated = Value::set(step.inputs[1]);
  Items out;
  for (const Value& item : step.inputs[0]) {
    const Value& key = step.node.op == Op::AntiJoin ? item[0] : item;
    if (!find_member(negated, key).found) out.push_back(item);
  }
  return out;
}

// The one value, if there is one, that a fold, reduce, merge or aggregate gives for a group.
std::optional<Value> summarize(const Application& step, const Items& group) {
  const Node& node = step.node;
  if (node.aggregation) return aggregate(step, group);
  std::optional<Value> total;
  if (node.op == Op::Fold || node.op == Op::FoldKeyed) total = step.call(0);
  for (const Value& item : group) {
    if (!total) {
      total = item;
    } else if (node.op == Op::LatticeMerge) {
      merge_into(step.evaluator, step.input_type(0), *total, item);
    } else if (node.op == Op::LatticeMergeKeyed) {
      merge_into(step.evaluator, step.types().part(step.input_type(0), 1), *total, item);
    } else {
      step.evaluator.fold(node.functions.back(), *total, item);
    }
  }
  return total;
}

Items summarize_all(const Application& step) {
  const std::optional<Value> total = summarize(step, step.inputs[0]);
  return total ? Items{*total} : Items{};
}

Items summarize_by_key(const Application& step) {
  std::map<Value, Items> groups;
  for (const Value& item : step.inputs[0]) groups[item[0]].push_back(item[1]);
  Items out;
  for (const auto& [key, group] : groups) out.push_back(Value::pair(key, *summarize(step, group)));
  return out;
}

Items sort_by_key(const Application& step) {
  std::multimap<Value, Value> by_key;
  for (const Value& item : step.inputs[0]) by_key.emplace(step.call(0, {item}), item);
  Items out;
  for (const auto& [key, item] : by_key) out.push_back(item);
  return out;
}

// count: the next number.
Items enumerate(const Application& step) {
  Items out;
  for (const Value& item : step.inputs[0]) {
    out.push_back(Value::pair(Value::integer(step.memory.count++), item));
  }
  return out;
}

// table: each key's accumulator. A plain scan has the one key ().
Items scan(const Application& step) {
  const auto advance = [&](const Value& key, const Value& item) {
    const auto [at, added] = step.memory.table.try_emplace(key);
    if (added) at->second = step.call(0);
    return step.evaluator.scan(step.node.functions[1], at->second, item);
  };
  Items out;
  for (const Value& item : step.inputs[0]) {
    out.push_back(step.node.op == Op::Scan ? advance({}, item)
                                           : Value::pair(item[0], advance(item[0], item[1])));
  }
  return out;
}

Items zip(const Items& left, const Items& right) {
  Items out;
  for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
    out.push_back(Value::pair(left[i], right[i]));
  }
  return out;
}

// count: whether it has fired.
Items seal(const Application& step) {
  if (!step.ended[0] || step.memory.count != 0) return {};
  step.memory.count = 1;
  return step.inputs[0];
}

// ports[0]: the previous tick's items.
Table differences(const Application& step) {
  Table counts;
  for (const Value& item : step.inputs[0]) step.add(counts, item, 1);
  for (const Value& item : step.memory.ports[0]) step.add(counts, item, -1);
  step.memory.ports[0] = step.inputs[0];
  return counts;
}

Items changes(const Application& step) {
  Items out = pairs_of(differences(step));
  std::stable_partition(out.begin(), out.end(), [](const Value& c) { return c[1].i64() < 0; });
  return out;
}

// table: each item's count.
Items integrate(const Application& step) {
  for (const Value& change : step.inputs[0]) {
    step.add(step.memory.table, change[0], change[1].integer());
  }
  return step.expand(step.memory.table);
}

// table: each key's value.
Items upsert(const Application& step) {
  for (const Value& update : step.inputs[0]) {
    step.memory.table.erase(update[0]);
    if (!update[1].empty()) step.memory.table.emplace(update[0], update[1][0]);
  }
  return pairs_of(step.memory.table);
}

// ports[0]: (time, item) for what has not expired. mark: the greatest clock.
Items persist_until(const Application& step) {
  std::optional<Value>& clock = step.memory.mark;
  Items& kept = step.memory.ports[0];
  for (const Value& item : step.inputs[0]) kept.push_back(Value::pair(step.call(0, {item}), item));
  for (const Value& time : step.inputs[1]) clock = std::max(clock.value_or(time), time);
  std::erase_if(kept, [&](const Value& entry) { return clock && entry[0] <= *clock; });
  Items out;
  for (const Value& entry : kept) out.push_back(entry[1]);
  return out;
}

// mark: the merge of all earlier input.
Items growth(const Application& step) {
  const TypeId type = step.input_type(0);
  const std::optional<Value> before =
      step.memory.mark ? step.memory.mark : bottom(step.types(), type);
  std::optional<Value> after = before;
  for (const Value& item : step.inputs[0]) {
    if (after) {
      merge_into(step.evaluator, type, *after, item);
    } else {
      after = item;
    }
  }
  if (after == before) return {};
  step.memory.mark = after;
  const Value grown = before ? delta(step.types(), type, *after, *before) : *after;
  return step.node.op == Op::Delta ? Items{grown} : atoms(step.types(), type, grown);
}

Items any_join(const Application& step) {
  const OpInfo& op = info(step.node.op);
  if (op.has(kNegates)) return subtract(step);
  const auto side = [&](size_t port) {
    return op.has(kSetInputs) ? Value::set(step.inputs[port]).items() : step.inputs[port];
  };
  return op.has(kKeyed) ? join(step, side(0), side(1)) : cross_join(step, side(0), side(1));
}

std::vector<Items> only(Items items) {
  std::vector<Items> outputs;
  outputs.push_back(std::move(items));
  return outputs;
}

std::vector<Items> outputs_of(const Application& step) {
  const Op op = step.node.op;
  const std::vector<Items>& in = step.inputs;
  switch (family(op)) {
    case Family::Sink:
      if (op == Op::DestSink) return {in[0]};
      for (const Value& item : op == Op::ForEach ? in[0] : Items()) step.call(0, {item});
      return {};
    case Family::Stateless:
    case Family::Chain:
      return stateless(step);
    case Family::Persist:
      append(step.memory.ports[0], in[0]);
      return only(step.memory.ports[0]);
    case Family::Difference:
      return only(op == Op::Changes ? changes(step) : step.expand(differences(step)));
    case Family::Unique:
      return only(first_occurrences(step));
    case Family::Join:
      return only(any_join(step));
    case Family::Reduction:
      return only(info(op).has(kKeyed) ? summarize_by_key(step) : summarize_all(step));
    case Family::Sort:
      return only(op == Op::Sort ? sorted(in[0]) : sort_by_key(step));
    case Family::Running:
      return only(op == Op::Enumerate ? enumerate(step)
                  : op == Op::Rolling ? rolling(step)
                                      : scan(step));
    case Family::Zip:
      return only(zip(in[0], in[1]));
    case Family::Replay:
      return only(seal(step));
    case Family::Integrate:
      return only(integrate(step));
    case Family::Upsert:
      return only(upsert(step));
    case Family::Expire:
      return only(persist_until(step));
    case Family::Delta:
      return only(growth(step));
    case Family::Window:
      return windows(step);
    case Family::Align:
      return only(align(step));
    case Family::AsofJoin:
      return only(asof_join(step));
    case Family::AsOf:
      return only(as_of(step));
    case Family::Source:
    case Family::Defer:
    case Family::Timeline:
    case Family::Sieve:
    case Family::Grow:
      break;
  }
  throw std::logic_error("this operator has no meaning within one tick");
}

// Gives 'static its meaning, so that the operators above need not know of lifetimes.
void apply_lifetimes(Application& step) {
  if (info(step.node.op).static_means == StaticMeans::Remember && !remembers(step.node)) {
    step.memory.table.clear();
    step.memory.count = 0;
  }
  for (size_t port = 0; port < step.inputs.size(); ++port) {
    if (persists(step.node, port)) {
      append(step.memory.ports[port], step.inputs[port]);
      step.inputs[port] = step.memory.ports[port];
    }
    step.check_size(step.inputs[port].size());
  }
}

}  // namespace

void Application::check_size(Wide items) const {
  if (items <= Wide{max_items}) return;
  fail(fmt::format("the interpreter holds at most {} items on an edge; run without --interpret",
                   max_items));
}

void Application::add(Table& counts, const Value& item, Wide difference) const {
  const auto at = counts.try_emplace(item, Value::integer(0)).first;
  const Wide sum = at->second.integer() + difference;
  if (sum < INT64_MIN || sum > INT64_MAX) fail("overflow in an item's count");
  at->second = Value::integer(sum);
  if (sum == 0) counts.erase(at);
}

Items Application::expand(const Table& counts) const {
  Items out;
  for (const auto& [item, count] : counts) {
    if (count.i64() < 0) continue;
    check_size(out.size() + count.integer());
    out.insert(out.end(), count.i64(), item);
  }
  return out;
}

std::vector<Items> apply(Application& step) {
  apply_lifetimes(step);
  return outputs_of(step);
}

std::vector<Items> pass_through(Application& step) {
  apply_lifetimes(step);
  return step.inputs;
}

}  // namespace hfc::interp
