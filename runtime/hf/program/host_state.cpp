#include "hf/program/host_state.h"

#include <algorithm>

#include "hf/checkpoint/stored_plan.h"
#include "hf/connectors/registry.h"
#include "hf/formats/schema.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/program/outline.h"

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

// An upgrade may add and remove streams and change params, but an input stays what it is.
void keep_those_that_bind_upgrades(std::vector<std::string_view>& a,
                                   std::vector<std::string_view>& b) {
  const auto subject = [](std::string_view line) {
    line.remove_prefix(line.starts_with("no ") ? 3 : 0);
    return line.substr(0, line.find('='));
  };
  const auto keep = [&](std::vector<std::string_view>& lines,
                        const std::vector<std::string_view>& others) {
    std::erase_if(lines, [&](std::string_view line) {
      const std::string_view about = subject(line);
      const bool binds = about == "--ticks" || about.starts_with("--follow ") ||
                         line.starts_with("--in ") || line.starts_with("--format ");
      return !binds || std::ranges::count(others, about, subject) == 0;
    });
  };
  keep(a, b);
  keep(b, a);
  keep(a, b);
}

}  // namespace

void require_same_engine(const checkpoint::Header& saved, const Definition& definition,
                         const Options& options) {
  if (checkpoint::is_interpreted(saved.identity) != checkpoint::is_interpreted(definition.identity))
    throw Error("error: the state in " + options.state + " " +
                checkpoint::advise_on_plan(saved, definition, options.state));
}

RunPosition position_in(const checkpoint::HostPart& saved) {
  io::ByteReader in = checkpoint::entry(saved, "position");
  const RunPosition position{static_cast<int64_t>(in.bits()), in.bits(1) != 0};
  if (position.tick < 0 || position.tick > INT64_MAX / 2) io::ByteReader::damaged();
  return position;
}

std::string param_setting(const Definition& definition, const Options& options, size_t param) {
  const Definition::Stream& stream = definition.params[param];
  const std::optional<std::string>& value = options.params[param];
  return "--param " + stream.name + (value ? "=" + to_json(stream.shape, *value) : "");
}

void disown_state(const Options& options) {
  throw Error("error: the state in " + options.state +
              " belongs to another program, or to this one before a change; " +
              (options.cluster.wanted() ? "" : "go on from it with --upgrade, ") +
              "use another folder, or remove this one to start again");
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
  for (size_t i = 0; i < definition_.params.size(); ++i)
    add(param_setting(definition_, options_, i), options_.params[i].has_value());
  const auto kind = [](const std::string& path) {
    return scheme_of(path).connect ? "=" + path.substr(0, path.find(':') + 1) : "";
  };
  for (size_t i = 0; i < definition_.inputs.size(); ++i) {
    const InputOptions& input = options_.inputs[i];
    add("--in " + definition_.inputs[i].name + kind(input.path), !input.path.empty());
    add("--follow " + definition_.inputs[i].name, input.follow);
  }
  static constexpr const char* kFormats[] = {"",      "csv",      "tsv",     "jsonl", "lines",
                                             "table", "debezium", "parquet", "arrow"};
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
  std::vector<std::string_view> then = sorted_settings(before), now = sorted_settings(settings);
  if (is_upgrading_) keep_those_that_bind_upgrades(then, now);
  if (then == now) return;
  const size_t at = std::ranges::mismatch(then, now).in1 - then.begin();
  const auto line = [&](const std::vector<std::string_view>& all) {
    return at < all.size() ? io::printable(all[at]) : "";
  };
  throw Error("error: the state in " + options_.state + " was saved with `" + line(then) +
              "`, but this run has `" + line(now) + "`" +
              (line(now).find("--param ") != std::string::npos && !options_.cluster.wanted()
                   ? "; --upgrade changes it"
                   : ""));
}

// A stored plan has no outline, and its outputs are what they were.
void HostState::describe_outputs(const checkpoint::HostPart& before) {
  const Outline outline = Outline::parse(definition_.outline);
  for (size_t i = 0; i < definition_.outputs.size(); ++i) {
    const auto view = std::ranges::find(options_.view_changes, i, &ViewChanges::output);
    const std::string name =
        view != options_.view_changes.end() ? view->name : definition_.outputs[i].name;
    const std::string entry = output_entry(name);
    if (name.empty() || output_entries_.contains(entry)) continue;
    if (i < outline.outputs.size()) {
      io::put_text(output_entries_[entry], io::schema_text(definition_.outputs[i].shape));
      io::put_text(output_entries_[entry], outline.outputs[i].identity);
    } else if (before.contains(entry)) {
      output_entries_[entry] = before.at(entry);
    }
  }
}

HostState::Saved HostState::save(RunPosition position, bool is_last) {
  checkpoint::HostPart saved = output_entries_;
  saved["settings"] = describe_settings();
  io::put_bits(saved["position"], position.tick);
  io::put_bits(saved["position"], position.finished, 1);
  outputs_.sync(saved);
  connections_.flush();
  connections_.checkpointing();
  clock_.save(saved["clock"]);
  inputs_.save(saved);
  if (DurableInputs* const durable = inputs_.durable()) durable->checkpointing(position.tick);
  std::function<void()> sync = history_.save(saved, is_last);
  return {std::move(saved), std::move(sync)};
}

RunPosition HostState::restore(const checkpoint::HostPart& saved) {
  check_settings(checkpoint::entry(saved, "settings").rest());
  const RunPosition position = position_in(saved);
  describe_outputs(saved);
  outputs_.resume_from(saved);
  clock_.restore(checkpoint::entry(saved, "clock"));
  restore_inputs(position.tick, saved);
  history_.restore(saved);
  return position;
}

void HostState::upgrade(const checkpoint::Checkpoint& saved, Flow& flow,
                        std::optional<Upgrade>& begun) {
  is_upgrading_ = true;
  Upgrade& upgrade = begun.emplace(saved, definition_, options_, history_);
  restore(upgrade.plan().host);
  upgrade.load(saved, flow, inputs_, clock_);
}

void HostState::start_afresh() {
  is_upgrading_ = options_.upgrade || definition_.skips_errors;
  describe_outputs({});
  restore_inputs(0, {});
}

checkpoint::HostPart HostState::journal_constants() const {
  checkpoint::HostPart constants = {{"source", definition_.source_digest},
                                    {"settings", describe_settings()}};
  for (const Definition::Stream& input : definition_.inputs)
    constants["type of " + input.name] = io::schema_text(input.shape);
  return constants;
}

// They go on after the ticks of the journal.
void HostState::restore_inputs(int64_t tick, checkpoint::HostPart saved) {
  if (DurableInputs* const durable = inputs_.durable()) {
    const checkpoint::HostPart constants = journal_constants();
    checkpoint::HostPart later = durable->recover(tick, constants);
    if (!later.empty() && saved.empty() && !is_upgrading_ &&
        later["source"] != definition_.source_digest)
      disown_state(options_);
    if (!later.empty()) check_settings(later["settings"]);
    for (const auto& [name, schema] : constants) {
      if (!name.starts_with("type of ") || !later.contains(name) || later[name] == schema) continue;
      throw Error("error: the journal in " + options_.state + " has ticks with another " + name +
                  "; first run the old program with --max-ticks 0, which saves them");
    }
    later.merge(saved);
    saved = std::move(later);
  } else if (!checkpoint::Journal(options_.state).recover(tick).empty()) {
    throw Error("error: the state in " + options_.state +
                " has ticks that only its journal holds; go on with --durable");
  }
  if (!saved.empty()) inputs_.restore(saved);
}

void HostState::checkpointed(int64_t tick) {
  history_.checkpointed();
  connections_.checkpointed();
  if (DurableInputs* const durable = inputs_.durable()) return durable->checkpointed(tick);
  checkpoint::Journal(options_.state).remove_all();
}

}  // namespace hf::host
