#include "hf/program/host_state.h"

#include <algorithm>

#include "hf/connectors/registry.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"

namespace hf::host {

// The options that decide what a run writes, a line each. Paths may change; their kinds may not.
std::string HostState::describe_settings() const {
  std::string text = "--batch " + std::to_string(options_.batch) + "\n";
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
  if (before == settings) return;
  const size_t at = std::ranges::mismatch(before, settings).in1 - before.begin();
  const auto line = [&](std::string_view all) {
    all.remove_prefix(all.substr(0, at).rfind('\n') + 1);
    return io::printable(all.substr(0, all.find('\n')));
  };
  throw Error("error: the state in " + options_.state + " was saved with `" + line(before) +
              "`, but this run has `" + line(settings) + "`");
}

std::string HostState::save(RunPosition position) {
  std::string out;
  io::put_text(out, describe_settings());
  io::put_bits(out, position.tick);
  io::put_bits(out, position.finished, 1);
  const std::vector<uint64_t> sizes = outputs_.sync();
  connections_.flush();
  io::put_bits(out, sizes.size());
  for (const uint64_t size : sizes) io::put_bits(out, size);
  clock_.save(out);
  inputs_.save(out);
  return out;
}

RunPosition HostState::restore(std::string_view bytes) {
  io::ByteReader in(bytes);
  check_settings(in.text());
  const RunPosition position{static_cast<int64_t>(in.bits()), in.bits(1) != 0};
  std::vector<uint64_t> sizes;
  for (size_t count = in.bits(); count > 0; --count) sizes.push_back(in.bits());
  outputs_.resume_from(std::move(sizes));
  clock_.restore(in);
  inputs_.restore(in);
  return position;
}

}  // namespace hf::host
