#include "hf/program/inputs.h"

#include <algorithm>
#include <utility>

#include "hf/connectors/file/file_feed.h"
#include "hf/connectors/file/files.h"

namespace hf::host {
namespace {

// Gives the files of each input, having checked that no output would overwrite one.
std::vector<std::vector<std::string>> find_input_files(const Definition& definition,
                                                       const Options& options) {
  std::vector<std::vector<std::string>> files;
  std::vector<std::string> read = {options.ticks, definition.path == "-" ? "" : definition.path};
  read.insert(read.end(), options.unread_paths.begin(), options.unread_paths.end());
  for (const InputOptions& input : options.inputs) {
    const std::vector<std::string>& paths = files.emplace_back(expand_path(input.path));
    read.insert(read.end(), paths.begin(), paths.end());
  }
  std::vector<std::string> written = {"-"};
  const auto add_written = [&](const std::string& path) {
    if (path != "-" && path != "/dev/stdout") written.push_back(path);
  };
  for (const OutputOptions& output : options.outputs) add_written(output.path);
  add_written(options.rejects);
  add_written(options.record);
  check_overwrites(read, written);
  return files;
}

}  // namespace

Inputs::Inputs(const Definition& definition, const Options& options, Clock& clock, Outputs& outputs,
               Connections& connections, Console& console, Shutdown& shutdown, Waiter& waiter,
               ThreadPool& threads, History& history, Connector* web)
    : definition_(definition),
      options_(options),
      clock_(clock),
      connections_(connections),
      console_(console),
      shutdown_(shutdown),
      waiter_(waiter),
      threads_(threads),
      bad_rows_(*options.skip_bad_rows, options.rejects.empty()
                                            ? nullptr
                                            : &outputs.add_side_file(options.rejects, "rejects")) {
  std::vector<std::vector<std::string>> files = find_input_files(definition, options);
  if (!options.ticks.empty()) {
    script_.emplace(definition, options, clock, [this](int descriptor) {
      if (!pulse()) waiter_.sleep({descriptor}, kForever);
      return !pulse();
    });
  }
  if (!options.record.empty())
    recorder_.emplace(definition, outputs.add_side_file(options.record, "record"));
  if (options.durable) durable_.emplace(options.state, clock, bad_rows_);
  // What is saved or recorded must be whole.
  const bool may_leave_unread = options.state.empty() && options.record.empty();
  const Outline outline = Outline::parse(may_leave_unread ? definition.outline : "");
  for (size_t i = 0; i < definition.inputs.size(); ++i) {
    Source* source = script_ ? &script_->input(i) : &no_items_;
    if (!options.inputs[i].path.empty())
      source = &add_feed(open_feed(i, std::move(files[i]), outline));
    if (Definition::Stream posted = definition.inputs[i]; web != nullptr && takes_posts(posted)) {
      posted.name += " (posted)";
      source = &joined_.emplace_back(
          *source, add_feed(web->make_feed(*this, posted, {}, options.inputs[i])));
    }
    source = &history.watch(i, *source);
    sources_.push_back(recorder_ ? &recorder_->watch(*source) : source);
  }
}

Source& Inputs::add_feed(std::unique_ptr<Feed> feed) {
  Feed& added = *feeds_.emplace_back(std::move(feed));
  return durable_ ? durable_->add(added) : added;
}

bool Inputs::has_told_end(size_t index) {
  const auto feed = std::ranges::find(feeds_, definition_.inputs[index].name, &Feed::name);
  if (feed != feeds_.end()) return (*feed)->end_told();
  return script_ ? script_->input(index).ended() : options_.serve.empty();
}

std::unique_ptr<Feed> Inputs::open_feed(size_t index, std::vector<std::string> files,
                                        const Outline& outline) {
  const Definition::Stream& stream = definition_.inputs[index];
  InputOptions input = options_.inputs[index];
  input.read.threads = &threads_;
  if (index < outline.unread_fields.size()) input.read.unread_fields = outline.unread_fields[index];
  input.read.on_warning = [this](const std::string& warning) { console_.say(warning); };
  input.read.on_bad_row = [this, &stream](const io::BadRow& row) {
    console_.say(bad_rows_.report(stream.name, row));
  };
  input.notes_bad_rows = bad_rows_.are_noted();
  const Feed::Pace pace{stream.batch, options_.batch, options_.keep_open && !stream.batch};
  FeedContext& context = *this;
  if (Connector* connector = connections_.connector_for(input.path))
    return connector->make_feed(context, stream, pace, input);
  return std::make_unique<FileFeed>(context, stream, pace, input, std::move(files),
                                    !options_.state.empty());
}

bool Inputs::all_exhausted() const { return std::ranges::all_of(feeds_, &Feed::exhausted); }

bool Inputs::anything_live() const {
  return ((clock_.timers_running() || clock_.has_alarm()) && !script_) || !all_exhausted();
}

bool Inputs::all_stored() const {
  return (script_ ? script_->stored() : !clock_.has_timers() && !definition_.has_timeouts) &&
         std::ranges::all_of(feeds_, [](auto& feed) { return feed->stored() && !feed->endless(); });
}

bool Inputs::all_trickle() const {
  return !feeds_.empty() && std::ranges::none_of(feeds_, [](auto& feed) {
    return feed->stored() || feed->endless() || feed->comes_whole();
  });
}

bool Inputs::have_news() {
  bool news = connections_.poll();
  news |= script_ && script_->has_more();
  // Every feed is asked, since that is also when it reads.
  for (const auto& feed : feeds_)
    news |= feed->ready() || (definition_.waits_for_end && feed->has_end_to_tell());
  if (clock_.timers_end_next()) return news || definition_.waits_for_end;
  return news || clock_.until_next_timer() == 0;
}

void Inputs::await_news(int64_t nanos) {
  if (!clock_.timers_end_next())
    nanos = std::min(nanos, clock_.until_next_timer().value_or(kForever));
  std::vector<int> descriptors;
  for (const auto& feed : feeds_) {
    if (feed->exhausted()) continue;
    descriptors.push_back(feed->descriptor());
    // Not every file system announces changes.
    if (feed->endless() && feed->stored()) nanos = std::min(nanos, kNanosPerSecond);
  }
  waiter_.sleep(std::move(descriptors), nanos);
}

void Inputs::await_first_rows() {
  constexpr int64_t kGraceNanos = 100 * kNanosPerMilli;
  const int64_t deadline = steady_nanos() + kGraceNanos;
  connections_.poll();
  for (const auto& feed : feeds_) {
    while (!feed->ready() && !feed->exhausted() && !feed->endless() && steady_nanos() < deadline)
      waiter_.sleep({feed->descriptor()}, deadline - steady_nanos());
  }
}

std::optional<std::string> Inputs::find_offered_rows() {
  for (const auto& feed : feeds_) {
    if (!feed->stored() && !feed->endless()) feed->set_exhausted(false);
  }
  await_first_rows();
  const auto found = std::ranges::find_if(feeds_, &Feed::ready);
  return found == feeds_.end() ? std::nullopt : std::optional((*found)->name());
}

bool Inputs::begin_tick(bool first) {
  if (durable_ && durable_->has_old_ticks()) {
    durable_->begin_old_tick();
  } else {
    if (script_) script_->begin_tick();
    for (const auto& feed : feeds_) feed->begin_tick();
    timers_end_ = clock_.timers_end_next();
    clock_.begin_tick();
    if (durable_ && !durable_->write_tick(shutdown_)) return false;
  }
  seed_ = first ? std::optional(clock_.seed()) : std::nullopt;
  return true;
}

void Inputs::drain() {
  for (Source* source : sources_) {
    while (source->next_in_any_form().count > 0) {
    }
    if (definition_.waits_for_end) source->ended();
  }
}

void Inputs::record_tick(bool open) {
  if (recorder_) recorder_->end_tick(clock_, seed_, timers_end_, open);
}

bool Inputs::pulse() {
  if (console_.wants_progress()) {
    uint64_t done = 0, total = 0;
    for (const auto& feed : feeds_) {
      done += std::min(feed->bytes_read(), feed->bytes_in_all());
      total += feed->bytes_in_all();
    }
    console_.show_progress(done, total);
  }
  return shutdown_.interrupts_tick();
}

void Inputs::save(checkpoint::HostPart& saved) {
  if (script_) script_->save(saved);
  for (const auto& feed : feeds_) saved[entry_of(*feed)] = position_of(*feed);
}

void Inputs::restore(const checkpoint::HostPart& saved) {
  if (script_) script_->restore(saved);
  for (const auto& feed : feeds_) {
    if (!saved.contains(entry_of(*feed))) continue;  // It is new in an upgrade.
    io::ByteReader in = checkpoint::entry(saved, entry_of(*feed));
    feed->restore(in);
    feed->resume(in);
  }
}

void Inputs::add_counts(RunStats& stats) const {
  stats.rejects = bad_rows_.count();
  for (const auto& feed : feeds_) {
    stats.streams.emplace_back("input " + feed->name(), feed->items());
    if (const std::optional<double> lag = feed->lag_seconds())
      stats.lags.emplace_back(feed->name(), *lag);
  }
}

void Inputs::report() {
  for (const auto& feed : feeds_) {
    if (feed->cut_short() && feed->stored() && !feed->endless()) {
      console_.say("warning: interrupted after " + std::to_string(feed->items()) + " rows of " +
                   feed->name() + "; the rest was not read");
    }
  }
  console_.say(bad_rows_.summary());
}

}  // namespace hf::host
