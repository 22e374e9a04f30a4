#include "web/measures.h"

#include <algorithm>

#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/system/time.h"
#include "hf/values/text.h"

namespace hf::web {
namespace {

std::string valid_text(const std::string& text) {
  return text::is_utf8(text) ? text : io::printable(text);
}

std::string label(const std::string& name, const std::string& value) {
  return name + "=\"" +
         text::replace(text::replace(text::replace(valid_text(value), "\\", "\\\\"), "\"", "\\\""),
                       "\n", "\\n") +
         "\"";
}

double seconds(uint64_t nanos) { return static_cast<double>(nanos) / 1e9; }

class Metrics {
 public:
  void begin(const std::string& name, const std::string& type, const std::string& help) {
    name_ = "hf_" + name;
    heading_ = "# HELP " + name_ + " " + help + "\n# TYPE " + name_ + " " + type + "\n";
  }
  void add(double value, const std::string& labels = "", const std::string& suffix = "") {
    text += std::exchange(heading_, {}) + name_ + suffix +
            (labels.empty() ? "" : "{" + labels + "}") + " " + text::of_float(value) + "\n";
  }

  std::string text;

 private:
  std::string name_, heading_;
};

std::string json(const std::string& text) {
  std::string out;
  io::append_json_string(out, valid_text(text));
  return out;
}

void append_item(std::string& list, const std::string& item) {
  list += (list.empty() ? "" : ",") + item;
}

}  // namespace

std::string prometheus_text(const host::RunStats& stats) {
  Metrics metrics;
  for (const std::string side : {"input", "output"}) {
    metrics.begin(side + "_rows_total", "counter", "Rows of each " + side + ".");
    for (const auto& [stream, rows] : stats.streams) {
      if (stream.starts_with(side))
        metrics.add(static_cast<double>(rows), label(side, stream.substr(side.size() + 1)));
    }
  }
  metrics.begin("tick_duration_seconds", "histogram", "How long the ticks of this run took.");
  double ticks = 0;
  uint64_t limit = 1000;
  for (const uint64_t& count : stats.ticks_by_duration) {
    const bool is_last = &count == &stats.ticks_by_duration.back();
    metrics.add(ticks += static_cast<double>(count),
                label("le", is_last ? "+Inf" : text::of_float(seconds(limit))), "_bucket");
    limit *= 10;
  }
  metrics.add(seconds(stats.first_tick_nanos + stats.later_ticks_nanos), "", "_sum");
  metrics.add(ticks, "", "_count");

  const auto of_operators = [&](const auto& value_of) {
    for (const OperatorStats& each : stats.operators) {
      const auto value = static_cast<double>(value_of(each));
      if (value != 0)
        metrics.add(value, label("id", std::to_string(each.index)) + "," +
                               label("operator", each.name) + "," + label("place", each.place));
    }
  };
  metrics.begin("store_bytes", "gauge", "Memory that each operator's stores take.");
  of_operators([](const OperatorStats& each) { return each.state_bytes; });
  metrics.begin("operator_rows_total", "counter", "Rows that each operator has given.");
  of_operators([](const OperatorStats& each) { return each.items; });
  metrics.begin("operator_seconds_total", "counter", "Time spent in each operator.");
  of_operators([](const OperatorStats& each) { return seconds(each.nanos); });

  metrics.begin("input_lag_seconds", "gauge",
                "How long an input's latest rows took from their source to a tick.");
  for (const auto& [input, lag] : stats.lags) metrics.add(lag, label("input", input));
  metrics.begin("rejects_total", "counter", "Bad rows and failing items that were skipped.");
  metrics.add(static_cast<double>(stats.rejects));
  metrics.begin("checkpoint_age_seconds", "gauge", "Time since the state on disk was saved.");
  if (stats.saved_at) metrics.add(seconds(host::coarse_nanos() - *stats.saved_at));
  return metrics.text;
}

std::string plan_json(const Definition& definition, const host::Outline& outline,
                      const std::vector<std::pair<std::string, size_t>>& views,
                      const host::RunStats& stats) {
  std::vector<std::string> verdicts(outline.operators.size());
  for (const host::Outline::Output& output : outline.outputs) {
    if (output.sink < verdicts.size()) verdicts[output.sink] = output.verdict;
  }
  std::string operators, names;
  for (const OperatorStats& each : stats.operators) {
    const bool is_outlined = each.index < outline.operators.size();
    const host::Outline::Operator op = is_outlined
                                           ? outline.operators[each.index]
                                           : host::Outline::Operator{each.name, "", each.place};
    std::string feeders;
    for (const uint32_t feeder : op.feeders) append_item(feeders, std::to_string(feeder));
    append_item(operators,
                "{\"id\":" + std::to_string(each.index) + ",\"title\":" + json(op.title) +
                    ",\"place\":" + json(op.place) + ",\"text\":" + json(op.text) +
                    ",\"verdict\":" + json(is_outlined ? verdicts[each.index] : "") +
                    ",\"feeders\":[" + feeders + "],\"rows\":" + std::to_string(each.items) +
                    ",\"bytes\":" + std::to_string(each.state_bytes) +
                    ",\"nanos\":" + std::to_string(each.nanos) + "}");
  }
  for (const auto& [name, output] : views)
    append_item(names,
                "{\"name\":" + json(name) + ",\"verdict\":" +
                    json(output < outline.outputs.size() ? outline.outputs[output].verdict : "") +
                    "}");
  return "{\"program\":" + json(definition.path) + ",\"ticks\":" + std::to_string(stats.ticks) +
         ",\"rejects\":" + std::to_string(stats.rejects) + ",\"views\":[" + names +
         "],\"operators\":[" + operators + "]}\n";
}

}  // namespace hf::web
