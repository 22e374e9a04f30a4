#include "hf/program/host_state.h"

#include <algorithm>

#include "hf/connectors/registry.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"

namespace hf::host {
namespace {

// By what they are about, whether it was given or not. Any --batch will do.
std::vector<std::string_view> sorted_settings(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    const std::string_view line = text.substr(0, text.find('\n'));
    if (!line.starts_with("--batch ")) lines.push_back(line);
    text.remove_prefix(std::min(line.size() + 1, text.size()));
  }
  std::ranges::sort(lines, {}, [](std::string_view line) {
    line.remove_prefix(line.starts_with("no ") ? 3 : 0);
    return std::pair(line.starts_with("--format "), line.substr(0, line.find('=')));
  });
  return lines;
}

}  // namespace

void disown_state(const Options& options) {
  throw Error("error: the state in " + options.state +
              " belongs to another program, or to this one before a change; use another folder, or "
              "remove this one to start again");
}

// The options that decide what a run writes, a line each. Paths may change; their kinds may not.
std::string HostState::describe_settings() const {
  std::string text;
  const auto add = [&](const std::string& option, bool given) {
    text.append(given ? "" : "no ").append(option) += '\n';
  };
  add("--ticks", !options_.ticks.empty());
  add("--record", !options_.record.empty());
  add("--rejects", !options_.rejects.empty());
  for (size_t i = 0; i < definition_.params.size(); ++i) {
    const Definition::Stream& param = definition_.params[i];
    const std::optional<std::string>& value = options_.params[i];
    add("--param " + param.name + (value ? "=" + to_json(param.shape, *value) : ""),
        value.has_value());
  }
  const auto kind = [](const std::string& path) {
    return scheme_of(path).connect ? "=" + path.substr(0, path.find(':') + 1) : "";
  };
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    const InputOptions& input = options_.inputs[i];
    add("--in " + definition_.inputs[i].name + kind(input.path), !input.path.empty());
    add("--follow " + definition_.inputs[i].name, input.follow);
  }
  static constexpr const char* kFormats[] = {"", "csv", "tsv", "jsonl", "lines", "table"};
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    const OutputOptions& output = options_.outputs[i];
    const std::string& name = definition_.outputs[i].name;
    add("--out " + name + kind(output.path), !output.path.empty() && output.path != "-");
    if (is_file_path(output.path))
      add("--format " + name + "=" + kFormats[static_cast<size_t>(output.write.format)], true);
  }
  return text;
}

void HostState::check_settings(std::string_view before) const {
  const std::string settings = describe_settings();
  const std::vector<std::string_view> then = sorted_settings(before),
                                      now = sorted_settings(settings);
  if (then == now) return;
  const size_t at = std::ranges::mismatch(then, now).in1 - then.begin();
  const auto line = [&](const std::vector<std::string_view>& all) {
    return at < all.size() ? io::printable(all[at]) : "";
  };
  throw Error("error: the state in " + options_.state + " was saved with `" + line(then) +
              "`, but this run has `" + line(now) + "`");
}

checkpoint::HostPart HostState::save(RunPosition position) {
  checkpoint::HostPart saved = {{"settings", describe_settings()}};
  io::put_bits(saved["position"], position.tick);
  io::put_bits(saved["position"], position.finished, 1);
  outputs_.sync(saved);
  connections_.flush();
  clock_.save(saved["clock"]);
  inputs_.save(saved);
  return saved;
}

RunPosition HostState::restore(const checkpoint::HostPart& saved) {
  check_settings(checkpoint::entry(saved, "settings").rest());
  io::ByteReader in = checkpoint::entry(saved, "position");
  const RunPosition position{static_cast<int64_t>(in.bits()), in.bits(1) != 0};
  if (position.tick < 0 || position.tick > INT64_MAX / 2) io::ByteReader::damaged();
  outputs_.resume_from(saved);
  clock_.restore(checkpoint::entry(saved, "clock"));
  restore_inputs(position.tick, saved);
  return position;
}

// They go on after the ticks of the journal.
void HostState::restore_inputs(int64_t tick, checkpoint::HostPart saved) {
  if (DurableInputs* const durable = inputs_.durable()) {
    checkpoint::HostPart later = durable->recover(
        tick, {{"source", definition_.source_digest}, {"settings", describe_settings()}});
    if (!later.empty() && saved.empty() && later["source"] != definition_.source_digest)
      disown_state(options_);
    if (!later.empty()) check_settings(later["settings"]);
    later.merge(saved);
    saved = std::move(later);
  } else if (!checkpoint::Journal(options_.state).recover(tick).empty()) {
    throw Error("error: the state in " + options_.state +
                " has ticks that only its journal holds; go on with --durable");
  }
  if (!saved.empty()) inputs_.restore(saved);
}

void HostState::checkpointed(int64_t tick) {
  if (DurableInputs* const durable = inputs_.durable()) return durable->checkpointed(tick);
  checkpoint::Journal(options_.state).remove_all();
}

}  // namespace hf::host
