// The host's part of a checkpoint: where the run stands in its inputs and outputs.
#include <algorithm>

#include "hf/connectors/paths.h"
#include "hf/formats/text/unicode.h"
#include "hf/io/json.h"
#include "hf/program/runner.h"

namespace hf::host {
namespace {

constexpr int64_t kCheckpointNanos = 3'000'000'000;
// However large the state, the run works this many times as long as it spends saving.
constexpr int64_t kWorkPerCheckpoint = 10;

}  // namespace

// The options that decide what a run writes, a line each. Paths may change; their kinds may not.
std::string Runner::describe_settings() const {
  std::string text = "--batch " + std::to_string(options_.batch) + "\n";
  const auto add = [&](const std::string& option, bool given) {
    text.append(given ? "" : "no ").append(option) += '\n';
  };
  add("--ticks", script_.has_value());
  add("--record", recorder_.has_value());
  add("--rejects", !options_.rejects.empty());
  for (size_t i = 0; i < definition_.params.size(); ++i) {
    const Definition::Stream& param = definition_.params[i];
    const std::optional<std::string>& value = options_.params[i];
    add("--param " + param.name + (value ? "=" + to_json(param.shape, *value) : ""),
        value.has_value());
  }
  const auto kind = [](const std::string& path) {
    return is_listener(path) ? "=listen:" : is_subject(path) ? "=nats:" : "";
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

// Gives the sizes of the output files, if there was a checkpoint. It changes nothing on disk.
std::optional<std::vector<uint64_t>> Runner::resume() {
  next_checkpoint_ = coarse_nanos() + kCheckpointNanos;
  const std::optional<Checkpoint> saved =
      folder_->load([this](const std::string& line) { say(line); });
  if (!saved) return std::nullopt;
  if (saved->identity != definition_.identity) {
    throw Error("error: the state in " + options_.state +
                " belongs to another program, or to this one before a change; use another folder, "
                "or remove this one to start again");
  }
  io::ByteReader in(saved->host);
  const std::string settings = describe_settings();
  if (const std::string_view before = in.text(); before != settings) {
    const size_t at =
        std::mismatch(before.begin(), before.end(), settings.begin(), settings.end()).first -
        before.begin();
    const auto line = [&](std::string_view all) {
      all.remove_prefix(all.substr(0, at).rfind('\n') + 1);
      return io::printable(all.substr(0, all.find('\n')));
    };
    throw Error("error: the state in " + options_.state + " was saved with `" + line(before) +
                "`, but this run has `" + line(settings) + "`");
  }
  checkpointed_tick_ = tick_ = in.bits();
  finished_ = in.bits(1);
  std::vector<uint64_t> sizes;
  for (size_t count = in.bits(); count > 0; --count) sizes.push_back(in.bits());
  clock_.restore(in);
  if (script_) script_->restore(in);
  for (const auto& feed : feeds_) feed->restore(in);
  if (!finished_) flow_->restore(saved->flow);
  return sizes;
}

bool Runner::checkpoint_is_due() const {
  if (!folder_ || stopping_ || tick_ == checkpointed_tick_) return false;
  if (options_.checkpoint_every) return tick_ % options_.checkpoint_every == 0;
  return coarse_nanos() >= next_checkpoint_;
}

void Runner::checkpoint() {
  const int64_t started = coarse_nanos();
  std::string out;
  io::put_text(out, describe_settings());
  io::put_bits(out, tick_);
  io::put_bits(out, finished_, 1);
  // The outputs are durable before the checkpoint that counts on them.
  const std::vector<uint64_t> sizes = outputs_.sync();
  if (extension_) extension_->flush();
  io::put_bits(out, sizes.size());
  for (const uint64_t size : sizes) io::put_bits(out, size);
  clock_.save(out);
  if (script_) script_->save(out);
  for (const auto& feed : feeds_) feed->save(out);
  // No tick follows the last, so a finished run needs nothing of the flow.
  folder_->save(definition_.identity, out, finished_ ? nullptr : flow_.get());
  if (extension_) extension_->checkpointed(folder_->newest(), finished_);

  const int64_t ended = coarse_nanos();
  next_checkpoint_ = ended + std::max(kCheckpointNanos, kWorkPerCheckpoint * (ended - started));
  checkpointed_tick_ = tick_;
}

}  // namespace hf::host
