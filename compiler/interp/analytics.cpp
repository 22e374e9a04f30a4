#include "compiler/interp/analytics.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "compiler/interp/arithmetic.h"
#include "compiler/interp/statistics.h"

namespace hfc::interp {
namespace {

// What a row gives to each of the aggregate calls: for each, an Option, since None is skipped.
Value measure(Evaluator& evaluator, const Aggregation& aggregation, const Value& row) {
  Items arguments;
  for (const AggregateCall& call : aggregation.calls) {
    if (!call.argument) {
      arguments.push_back(Value::some({}));
      continue;
    }
    const TypeId type = evaluator.program().functions[call.argument].result;
    const Value value = evaluator.call_on(call.argument, row);
    arguments.push_back(
        evaluator.program().types.kind(type) == TypeKind::Option ? value : Value::some(value));
  }
  return Value::list(std::move(arguments));
}

// Of a column that is not empty.
double real_sum(const AggregateCall& call, const Items& column) {
  if (call.precision == Precision::Exact || column[0].kind() != Value::Kind::Real)
    return exact_sum(column);
  double sum = 0;
  for (const Value& x : column) sum += x.real();
  return sum;
}

Items halves(const Items& pairs, size_t side) {
  Items column;
  for (const Value& pair : pairs) column.push_back(pair[side]);
  return column;
}

double median_of(const Items& ascending) {
  const double low = as_real(ascending[(ascending.size() - 1) / 2]);
  const double high = as_real(ascending[ascending.size() / 2]);
  return low == high ? low : low / 2 + high / 2;
}

Value best_of(Evaluator& evaluator, const AggregateCall& call, Items column) {
  std::sort(column.begin(), column.end());
  if (call.kind == AggregateKind::Top) std::reverse(column.begin(), column.end());
  const Wide limit = evaluator.call(call.limit).integer();
  column.resize(static_cast<size_t>(std::clamp<Wide>(limit, 0, column.size())));
  return Value::list(std::move(column));
}

// The aggregates that have no value on nothing.
Value summary_of_some(const AggregateCall& call, const Items& column) {
  switch (call.kind) {
    case AggregateKind::Mean:
      return Value::real(real_sum(call, column) / static_cast<double>(column.size()));
    case AggregateKind::Variance:
      return Value::real(covariance(column, column));
    case AggregateKind::Stddev:
      return Value::real(std::sqrt(covariance(column, column)));
    case AggregateKind::Covariance:
      return Value::real(covariance(halves(column, 0), halves(column, 1)));
    case AggregateKind::Correlation:
      return Value::real(correlation(halves(column, 0), halves(column, 1)));
    case AggregateKind::Median:
      return Value::real(median_of(sorted(column)));
    case AggregateKind::Min:
      return *std::min_element(column.begin(), column.end());
    case AggregateKind::Max:
      return *std::max_element(column.begin(), column.end());
    case AggregateKind::First:
      return column.front();
    default:
      return column.back();
  }
}

Value summary(Evaluator& evaluator, const AggregateCall& call, const Items& column) {
  const auto is_true = [](const Value& x) { return x.truth(); };
  switch (call.kind) {
    case AggregateKind::Count:
      return Value::integer(column.size());
    case AggregateKind::Sum:
      if (call.precision == Precision::Exact) return Value::real(exact_sum(column));
      return sum({evaluator, call.range, call.result}, column);
    case AggregateKind::CountDistinct:
      return Value::integer(Value::set(column).size());
    case AggregateKind::Any:
      return Value::boolean(std::any_of(column.begin(), column.end(), is_true));
    case AggregateKind::All:
      return Value::boolean(std::all_of(column.begin(), column.end(), is_true));
    case AggregateKind::Collect:
      return Value::list(column);
    case AggregateKind::Top:
    case AggregateKind::Bottom:
      return best_of(evaluator, call, column);
    default:
      if (column.empty()) return {};
      const Value value = summary_of_some(call, column);
      const TypeId argument = evaluator.program().functions[call.argument].result;
      return evaluator.program().types.kind(argument) == TypeKind::Option ? Value::some(value)
                                                                          : value;
  }
}

Value aggregate_measured(Evaluator& evaluator, const Aggregation& aggregation,
                         const Items& measured) {
  Items results;
  for (size_t i = 0; i < aggregation.calls.size(); ++i) {
    Items column;
    for (const Value& row : measured) {
      if (!row[i].empty()) column.push_back(row[i][0]);
    }
    results.push_back(summary(evaluator, aggregation.calls[i], column));
  }
  return evaluator.call(aggregation.finish, std::move(results));
}

// One tick of a window operator. Memory::table maps each open window's (end, key, start) to its
// (arrival number, measured row)s, and Memory::mark is the greatest time seen.
class Windows {
 public:
  explicit Windows(const Application& step)
      : step_(step),
        open_(step.memory.table),
        time_(step.node.functions.size() - 1),
        width_(step.call(0).integer()),
        stride_(step.node.op == Op::Hopping ? step.call(1).integer() : width_),
        lateness_(step.call(time_ - 1).integer()) {
    if (width_ <= 0 || stride_ <= 0) step.fail("a window's width, step or gap must be positive");
    if (lateness_ < 0) step.fail("a window's lateness must not be negative");
    step.check_size(width_ / stride_);
  }

  std::vector<Items> run() && {
    for (const Value& row : step_.inputs[0]) {
      const Value time = step_.call(time_, {row[1]});
      const bool on_time = step_.node.op == Op::Sessions ? join_session(row, time.integer())
                                                         : join_windows(row, time.integer());
      if (!on_time) late_.push_back(row);
      if (!step_.node.inputs[1].from) advance(time);
    }
    for (const Value& time : step_.inputs[1]) advance(time);
    while (step_.ended[0] && !open_.empty()) close_first();
    step_.memory.count += std::ssize(late_);
    return {closed_, late_};
  }

 private:
  bool passed(Wide time) const {
    return step_.memory.mark && time <= step_.memory.mark->integer() - lateness_;
  }

  Value window(const Value& key, Wide start, Wide end) const {
    if (start < INT64_MIN || end > INT64_MAX) step_.fail("overflow in a window's start or end");
    return Value::list({Value::integer(end), key, Value::integer(start)});
  }

  // The entry for a row that comes after all of those in open windows.
  Value entry(const Value& row) const {
    Items& arrivals = step_.memory.ports[0];
    arrivals = {Value::integer(arrivals.empty() ? 0 : arrivals[0].integer() + 1)};
    return Value::pair(arrivals[0], measure(step_.evaluator, *step_.node.aggregation, row[1]));
  }

  bool join_windows(const Value& row, Wide time) {
    std::optional<Value> measured;
    for (Wide start = round_down(time, stride_); start + width_ > time; start -= stride_) {
      if (passed(start + width_)) return false;
      if (!measured) measured = entry(row);
      open_[window(row[0], start, start + width_)].edit().push_back(*measured);
    }
    return true;
  }

  bool join_session(const Value& row, Wide time) {
    if (passed(time + 1)) return false;
    Items rows = {entry(row)};
    Wide start = time;
    Wide end = time + width_;
    std::erase_if(open_, [&](const auto& session) {
      const Value& id = session.first;
      if (id[1] != row[0] || time >= id[0].integer() || time + width_ <= id[2].integer()) {
        return false;
      }
      start = std::min(start, id[2].integer());
      end = std::max(end, id[0].integer());
      rows.insert(rows.end(), session.second.items().begin(), session.second.items().end());
      return true;
    });
    open_[window(row[0], start, end)] = Value::list(sorted(std::move(rows)));
    return true;
  }

  void advance(const Value& time) {
    step_.memory.mark = std::max(step_.memory.mark.value_or(time), time);
    while (!open_.empty() && passed(open_.begin()->first[0].integer())) close_first();
  }

  void close_first() {
    const auto& [id, rows] = *open_.begin();
    Items measured;
    for (const Value& row : rows.items()) measured.push_back(row[1]);
    closed_.push_back(Value::list(
        {id[1], id[2], aggregate_measured(step_.evaluator, *step_.node.aggregation, measured)}));
    open_.erase(open_.begin());
  }

  const Application& step_;
  Table& open_;
  size_t time_;  // Which of the node's functions gives a row's time.
  Wide width_, stride_, lateness_;
  Items closed_, late_;
};

}  // namespace

Value aggregate_rows(Evaluator& evaluator, const Aggregation& aggregation, const Items& rows) {
  Items measured;
  for (const Value& row : rows) measured.push_back(measure(evaluator, aggregation, row));
  return aggregate_measured(evaluator, aggregation, measured);
}

std::optional<Value> aggregate(const Application& step, const Items& rows) {
  if (rows.empty() && !step.node.aggregation->emits_on_empty) return std::nullopt;
  return aggregate_rows(step.evaluator, *step.node.aggregation, rows);
}

// table: each key's last rows, measured.
Items rolling(const Application& step) {
  const int64_t length = step.call(0).i64();
  if (length < 1) step.fail(fmt::format("rolling() needs at least 1 row, not {}", length));
  Items out;
  for (const Value& row : step.inputs[0]) {
    Items& recent = step.memory.table[row[0]].edit();
    if (std::ssize(recent) == length) recent.erase(recent.begin());
    recent.push_back(measure(step.evaluator, *step.node.aggregation, row[1]));
    out.push_back(Value::pair(
        row[0],
        Value::pair(row[1], aggregate_measured(step.evaluator, *step.node.aggregation, recent))));
  }
  return out;
}

std::vector<Items> windows(const Application& step) { return Windows(step).run(); }

// ports: (time, item) for what waits on each side.
Items align(const Application& step) {
  std::vector<Items>& waiting = step.memory.ports;
  for (const size_t side : {0, 1}) {
    for (const Value& item : step.inputs[side]) {
      waiting[side].push_back(Value::pair(step.call(0, {item}), item));
    }
  }
  std::vector<size_t> taken(2);
  const auto has = [&](size_t side) { return taken[side] < waiting[side].size(); };
  Items out;
  while ((has(0) && (has(1) || step.ended[1])) || (has(1) && step.ended[0])) {
    const bool left = has(0) && (!has(1) || waiting[0][taken[0]][0] <= waiting[1][taken[1]][0]);
    const size_t side = left ? 0 : 1;
    out.push_back(waiting[side][taken[side]++][1]);
  }
  for (const size_t side : {0, 1}) {
    waiting[side].erase(waiting[side].begin(), waiting[side].begin() + ptrdiff_t(taken[side]));
  }
  return out;
}

Items asof_join(const Application& step) {
  std::map<Value, Table> by_key_and_time;
  for (const Value& item : step.inputs[1]) {
    by_key_and_time[item[0]][step.call(1, {item[1]})] = item[1];
  }
  Items out;
  for (const Value& item : step.inputs[0]) {
    const Table& by_time = by_key_and_time[item[0]];
    const auto after = by_time.upper_bound(step.call(0, {item[1]}));
    const Value match = after == by_time.begin() ? Value() : Value::some(std::prev(after)->second);
    out.push_back(Value::pair(item[0], Value::pair(item[1], match)));
  }
  return out;
}

}  // namespace hfc::interp
