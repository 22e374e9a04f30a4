// Connects a run's inputs and outputs to what the options name.
#include <utility>

#include "hf/connectors/file/file_feed.h"
#include "hf/connectors/paths.h"
#include "hf/program/lanes.h"
#include "hf/program/runner.h"

namespace hf::host {

Runner::Runner(const Definition& definition, const Options& options, Extension* extension)
    : definition_(definition),
      options_(options),
      extension_(extension),
      clock_(!options.ticks.empty()),
      outputs_(definition, options, tick_),
      bad_rows_(*options.skip_bad_rows,
                options.rejects.empty() ? nullptr : &outputs_.add_side_file(options.rejects)) {
  std::vector<std::vector<std::string>> input_paths = check_paths();
  if (!options.state.empty()) {
    if (definition.identity.empty())
      throw UsageError("--state: the state of this program cannot be saved");
    folder_.emplace(options.state);
  }
  if (!options.ticks.empty()) {
    script_.emplace(definition, options, clock_, [this](int descriptor) {
      if (!pulse()) sleep({descriptor}, kForever);
      return !pulse();
    });
  }
  if (!options.record.empty())
    recorder_.emplace(definition, outputs_.add_side_file(options.record));
  for (size_t i = 0; i < definition.inputs.size(); ++i) open_input(i, std::move(input_paths[i]));
  for (size_t i = 0; i < definition.outputs.size(); ++i) {
    const OutputOptions& output = options.outputs[i];
    if (is_subject(output.path))
      outputs_.divert(i, extension_->make_sink(definition.outputs[i], output));
    if (is_listener(output.path))
      outputs_.divert(i, server_at(output.path).make_sink(definition.outputs[i], output));
  }
}

// Gives the files of each input.
std::vector<std::vector<std::string>> Runner::check_paths() const {
  std::vector<std::vector<std::string>> input_paths;
  std::vector<std::string> read = {options_.ticks, definition_.path == "-" ? "" : definition_.path};
  read.insert(read.end(), options_.unread_paths.begin(), options_.unread_paths.end());
  std::vector<std::string> written = {"-"};
  for (const InputOptions& input : options_.inputs) {
    const std::vector<std::string>& paths = input_paths.emplace_back(expand_path(input.path));
    read.insert(read.end(), paths.begin(), paths.end());
  }
  const auto add_written = [&](const std::string& path) {
    if (path != "-" && path != "/dev/stdout") written.push_back(path);
  };
  for (const OutputOptions& output : options_.outputs) add_written(output.path);
  add_written(options_.rejects);
  add_written(options_.record);
  check_overwrites(read, written);
  return input_paths;
}

void Runner::open_input(size_t index, std::vector<std::string> paths) {
  const Definition::Stream& stream = definition_.inputs[index];
  InputOptions input = options_.inputs[index];
  Source* source = script_ ? &script_->input(index) : &no_items_;
  if (!input.path.empty()) {
    input.read.workers = &workers_;
    input.read.on_warning = [this](const std::string& warning) { say(warning); };
    input.read.on_bad_row = [this, &stream](const io::BadRow& row) {
      say(bad_rows_.report(stream.name, row));
    };
    const Feed::Pace pace{stream.batch, options_.batch};
    FeedContext& context = *this;
    feeds_.push_back(is_subject(input.path) ? extension_->make_feed(context, stream, pace, input)
                     : is_listener(input.path)
                         ? server_at(input.path).make_feed(context, stream, pace, input)
                         : std::make_unique<FileFeed>(context, stream, pace, input,
                                                      std::move(paths), folder_.has_value()));
    source = feeds_.back().get();
  }
  sources_.push_back(recorder_ ? &recorder_->watch(*source) : source);
}

void Runner::offer_lanes() {
  for (size_t i = 0; i < sources_.size(); ++i) {
    for (const auto& feed : feeds_) {
      if (feed.get() == sources_[i] && flow_->has_lane(i)) {
        feed->offer_lanes(lanes_for(definition_, i, *flow_, *this));
      }
    }
  }
}

Server& Runner::server_at(const std::string& path) {
  std::string address = path;
  if (address.find(':') == address.rfind(':')) address.insert(address.find(':'), ":127.0.0.1");
  return servers_.try_emplace(address, path, [this](const std::string& line) { say(line); })
      .first->second;
}

}  // namespace hf::host
